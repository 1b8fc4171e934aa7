//! A generated case for each operation, and how far it gets.

mod generate;
mod misparse;
mod sentence;

use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use intentc_base::{Diagnostic, Diagnostics, did_you_mean, printable};
use intentc_engine::{ErrorKind, Result, Workspace};
use intentc_ir::Intent;
use serde::Serialize;

use crate::saving::{Entry, SuiteText};
pub use generate::{Generated, generate};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pass,
    Fail,
    /// It was not tried.
    Skip,
}

/// Validation and compilation are of the expected intent, so they do not depend on the model.
pub struct Covered {
    pub operation: String,
    /// Absent if no operands were found, which fails validation.
    pub case: Option<Generated>,
    pub parse: Outcome,
    /// What the model gave.
    pub parsed: Option<Intent>,
    pub validation: Outcome,
    pub compilation: Outcome,
    /// The cause of each failure, and what would help.
    pub faults: Diagnostics,
}

impl Covered {
    pub fn has_failed(&self) -> bool {
        [self.parse, self.validation, self.compilation].contains(&Outcome::Fail)
    }
}

/// Generates, validates and compiles a case for each of `operations`, or for all if none is named.
pub fn without_model(workspace: &Workspace, operations: &[String]) -> Result<Vec<Covered>> {
    let known = workspace.vocabulary()?.operations();
    let unknown = operations.iter().filter(|name| !known.contains_key(*name)).map(|name| {
        Diagnostic::error("unknown-operation", format!("there is no operation `{name}`"))
            .help(did_you_mean(name, known.keys().map(String::as_str)))
    });
    unknown.collect::<Diagnostics>().or(())?;
    if known.is_empty() {
        let empty = Diagnostic::error("empty-vocabulary", "the vocabulary has no operation");
        return Err(empty.help("`intentc vocab add FILE` adds some").into());
    }
    let chosen = known.keys().filter(|name| operations.is_empty() || operations.contains(name));
    chosen.map(|name| checked(workspace, name)).collect()
}

fn checked(workspace: &Workspace, op: &str) -> Result<Covered> {
    let (case, validation, compilation, faults) =
        match generate(workspace.vocabulary()?, op, &workspace.standing_context()) {
            Err(fault) => (None, Outcome::Fail, Outcome::Skip, fault.into()),
            Ok(case) => match workspace
                .validate_unrecorded(case.intent.clone(), &case.request, &case.context)
                .map(|valid| workspace.compile_unrecorded(&valid))
            {
                Err(error) => (Some(case), Outcome::Fail, Outcome::Skip, error.diagnostics),
                Ok(Err(error)) => (Some(case), Outcome::Pass, Outcome::Fail, error.diagnostics),
                Ok(Ok(_)) => (Some(case), Outcome::Pass, Outcome::Pass, Diagnostics::default()),
            },
        };
    Ok(Covered { operation: op.to_owned(), case, parse: Outcome::Skip, parsed: None, validation, compilation, faults })
}

/// Gives each valid case's request to the workspace's model. Progress goes to standard error.
pub fn parse_each(workspace: &Workspace, covered: &mut [Covered]) -> Result<()> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {eta} {msg}");
    let bar = ProgressBar::new(covered.len() as u64).with_style(style.unwrap_or(ProgressStyle::default_bar()));
    let total = covered.len();
    for (number, one) in (1..).zip(covered) {
        let name = printable(&one.operation).into_owned();
        if bar.is_hidden() {
            drop(std::io::Write::write_all(&mut std::io::stderr(), format!("{number}/{total} {name}\n").as_bytes()));
        }
        bar.set_message(name);
        parse(workspace, one).inspect_err(|_| bar.finish_and_clear())?;
        bar.inc(1);
    }
    bar.finish_and_clear();
    Ok(())
}

fn parse(workspace: &Workspace, covered: &mut Covered) -> Result<()> {
    let Some(case) = covered.case.as_ref().filter(|_| covered.validation == Outcome::Pass) else { return Ok(()) };
    let vocabulary = workspace.vocabulary()?;
    let hash = |intent: &Intent| {
        let intent = misparse::without_defaults(intent.clone(), vocabulary);
        workspace.validate_unrecorded(intent, &case.request, &case.context).ok().map(|valid| valid.hash())
    };
    let faults = match workspace.parse_unrecorded(&case.request, &case.context) {
        Ok(parse) => {
            let is_right = hash(&parse.intent).is_some_and(|given| Some(given) == hash(&case.intent));
            let fault = misparse::fault(&parse, is_right, &case.intent);
            covered.parsed = Some(parse.intent);
            fault.into_iter().collect()
        }
        // A bad configuration or example is no operation's fault.
        Err(error) if error.kind == ErrorKind::Environment => return Err(error),
        Err(error) if error.diagnostics.iter().any(|fault| fault.code.starts_with("bad-")) => return Err(error),
        Err(error) => error.diagnostics,
    };
    covered.parse = if faults.is_empty() { Outcome::Pass } else { Outcome::Fail };
    covered.faults.extend(faults);
    Ok(())
}

/// Adds the valid cases to the suite at `path`, each with its operation's name as its id. Gives how many there are.
pub fn save(workspace: &Workspace, covered: &[Covered], path: &Path) -> Result<usize> {
    let entries: Vec<Entry> = (covered.iter().filter(|one| one.validation == Outcome::Pass))
        .filter_map(|one| {
            let Generated { request, context, intent } = one.case.as_ref()?;
            Some(Entry { id: Some(&one.operation), request, context, expected: Some(intent) })
        })
        .collect();
    SuiteText::open(path)?.put(&entries, workspace)?;
    Ok(entries.len())
}
