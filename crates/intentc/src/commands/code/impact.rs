use intentc_engine::{Result, Workspace};
use serde_json::{Value, json};

use crate::reply::{Exit, Reply};
use crate::show::{indented, one_line, table};

/// How many rows of a list are printed. JSON has them all.
const ROWS_SHOWN: usize = 40;

/// Show the symbols, tests and requirements that the change since the last commit may bear on
#[derive(clap::Args)]
pub struct Args {
    /// Suppose that these changed instead
    #[arg(value_name = "SYMBOL|FILE")]
    names: Vec<String>,
    /// Take the change since HEAD forked from this commit
    #[arg(long, value_name = "REF", conflicts_with = "names")]
    base: Option<String>,
}

fn cell(symbol: &Value, member: &str) -> String {
    one_line(symbol[member].as_str().unwrap_or_default(), 200)
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let report = workspace.impact(&self.names, self.base.as_deref())?;
        let place = |symbol: &Value| format!("{}:{}", cell(symbol, "file"), symbol["line"]);
        let changed = report.changed.iter().map(|symbol| [cell(symbol, "how"), cell(symbol, "id"), place(symbol)]);
        let dependents =
            report.symbols.iter().filter(|symbol| !symbol["through"].is_null() && symbol["kind"] != "test");
        let requirements = report.requirements.iter().map(|one| {
            [
                one.id.to_string(),
                one_line(&one.title, 60),
                one_line(&Vec::from_iter(one.reasons.clone()).join("; "), 200),
            ]
        });
        let lists = [
            ("Changed symbols", table(changed)),
            ("Changed files that have no symbols to compare", report.files.clone()),
            (
                "Symbols that depend on them",
                table(dependents.map(|one| [cell(one, "id"), format!("through {}", cell(one, "through"))])),
            ),
            ("Tests", table(report.tests.iter().map(|test| [cell(test, "id"), place(test)]))),
            ("Requirements", table(requirements)),
        ];
        let mut lines = Vec::new();
        for (heading, rows) in lists.into_iter().filter(|(_, rows)| !rows.is_empty()) {
            let more = (rows.len() > ROWS_SHOWN).then(|| format!("and {} more", rows.len() - ROWS_SHOWN));
            lines.push(format!("{heading} ({})", rows.len()));
            lines.extend(indented(rows.into_iter().take(ROWS_SHOWN).chain(more)));
        }
        if lines.is_empty() {
            lines.push(match (&self.base, self.names.is_empty()) {
                (_, false) => "Nothing in the graph depends on that.".to_owned(),
                (Some(base), _) => format!("No symbol has changed since {base}."),
                (None, _) => "No symbol has changed since the last commit. `--base REF` looks further back.".to_owned(),
            });
        }
        Ok(Reply::new(Exit::Done).with(json!(report)).saying(lines).noting(report.warnings))
    }
}
