use intentc_code::Target;
use intentc_engine::Result;
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{counted, indented, one_line, table};

/// Bind the symbols that contracts declare, and suggest some for work that has none. It edits no requirement or contract
#[derive(clap::Args)]
pub struct Args {
    /// Suggest for these requirements only, whatever they declare
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// How many symbols to suggest for each
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
}

fn cells(target: &Target) -> (String, String) {
    (
        format!("- {}: {}", target.provider, one_line(&target.node_id, 400)),
        format!("({} in {}:{})", target.kind, target.file, target.line),
    )
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let linked = super::workspace()?.link(&self.ids, self.top)?;
        let mut lines = Vec::new();
        for entry in &linked.entries {
            let caveat = if entry.accepted { "" } else { ", which is not accepted as it is" };
            lines.push(format!("{} is bound by {}{caveat}", entry.work_unit_id, entry.contract));
            lines.extend(indented(table(
                entry.targets.iter().map(|target| cells(target).into()).collect::<Vec<[_; 2]>>(),
            )));
        }
        lines.extend(linked.unbound.iter().map(|unit| format!("{unit} is not bound")));
        for unit in &linked.suggestions {
            let what = if unit.targets.is_empty() { "has nothing in common with the code" } else { "may be about" };
            lines.push(format!("{} {what}", unit.work_unit_id));
            let rows = unit.targets.iter().map(|one| {
                let (declared, place) = cells(&one.target);
                [declared, place, one_line(&one.reasons.join("; "), 120)]
            });
            lines.extend(indented(table(rows)));
        }
        lines.push(format!("Wrote {} to {}", counted(linked.entries.len(), "binding"), linked.file));
        let has_offers = linked.suggestions.iter().any(|unit| !unit.targets.is_empty());
        let advice = (has_offers && !linked.faults.has_errors()).then(|| {
            "To accept a suggestion, put its line under `### Symbols` in the contract's Boundaries, then `intentc contract accept FILE`".to_owned()
        });
        let reply = Reply::new(if linked.faults.has_errors() { Exit::Refused } else { Exit::Done });
        Ok(reply.with(json!(linked)).saying(lines).noting(linked.faults).advising(advice))
    }
}
