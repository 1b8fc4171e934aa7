use std::path::PathBuf;

use intentc_engine::{Result, Workspace};
use intentc_eval::coverage::{self, Covered, Outcome};
use intentc_ir::Intent;
use serde_json::{Value, json};

use crate::reply::{Exit, Reply};
use crate::show::{counted, indented, one_line, table};

/// Generate a request for each operation, and show which pass parse, validation and compilation. No tool is called
#[derive(clap::Args)]
pub struct Args {
    /// Only these operations
    #[arg(value_name = "OPERATION")]
    operations: Vec<String>,
    /// Do not ask the model
    #[arg(long)]
    no_parse: bool,
    /// Add the cases to this suite, for `eval`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let mut covered = coverage::without_model(workspace, &self.operations)?;
        let mut advice = Vec::new();
        if let Some(file) = &self.save {
            let saved = counted(coverage::save(workspace, &covered, file)?, "case");
            advice.push(format!("Saved {saved} in {}.", file.display()));
        }
        if !self.no_parse {
            coverage::parse_each(workspace, &mut covered)?;
        }
        let failed: Vec<&Covered> = covered.iter().filter(|one| one.has_failed()).collect();
        let (passed, all) = (covered.len() - failed.len(), counted(covered.len(), "operation"));
        advice.push(format!("{passed} of {all} passed{}.", if self.no_parse { ", without the model" } else { "" }));
        let heading = ["operation", "parse", "validation", "compilation"].map(str::to_owned);
        let rows = covered
            .iter()
            .map(|one| [one_line(&one.operation, 200), word(one.parse), word(one.validation), word(one.compilation)]);
        Ok(Reply::new(if failed.is_empty() { Exit::Done } else { Exit::Refused })
            .with(json!({ "operations": covered.iter().map(member).collect::<Value>() }))
            .saying(table(std::iter::once(heading).chain(rows)))
            .saying(failed.into_iter().flat_map(failure))
            .saying([String::new()])
            .advising(advice))
    }
}

fn word(outcome: Outcome) -> String {
    intentc_base::word_for(outcome)
}

fn member(one: &Covered) -> Value {
    let Covered { operation, case, parse, parsed, validation, compilation, faults } = one;
    let (request, expected) = case.as_ref().map(|case| (&case.request, &case.intent)).unzip();
    json!({
        "name": operation, "request": request, "expected": expected, "parsed": parsed,
        "parse": parse, "validation": validation, "compilation": compilation, "diagnostics": faults,
    })
}

fn failure(one: &Covered) -> Vec<String> {
    let row = |name: &str, text: &str| [name.to_owned(), one_line(text, 400)];
    let steps = |name: &str, intent: &Intent| -> Vec<_> {
        let names = std::iter::once(name).chain(std::iter::repeat(""));
        names.zip(&intent.steps).map(|(name, step)| row(name, &step.to_string())).collect()
    };
    let mut rows = Vec::new();
    if let Some(case) = &one.case {
        rows.push(row("request", &case.request));
        rows.extend(steps("expected", &case.intent));
    }
    rows.extend(one.parsed.iter().filter(|_| one.parse == Outcome::Fail).flat_map(|parsed| steps("parsed", parsed)));
    for fault in one.faults.iter() {
        rows.push(row("cause", &fault.message));
        rows.extend(fault.help.iter().map(|help| row("help", help)));
    }
    [vec![String::new(), one_line(&one.operation, 200)], indented(table(rows))].concat()
}
