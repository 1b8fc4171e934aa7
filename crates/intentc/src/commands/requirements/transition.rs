use intentc_base::Diagnostic;
use intentc_engine::{Result, Workspace};
use intentc_spec::governance::Move;
use intentc_spec::requirement::Status;
use serde_json::json;

use crate::reply::{Exit, Reply};

/// Move requirements' status, recording who, when, why and the hash of the text
#[derive(clap::Args)]
pub struct Args {
    /// Requirements, or a source for all that were imported from it
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// accepted, rejected or deprecated; proposed, for one that has no status
    #[arg(long, value_name = "STATE", value_parser = status)]
    to: Status,
    /// Accept it with no work on it yet: it is unproven, and fails nothing until a contract for it is accepted
    #[arg(long)]
    backlog: bool,
    /// Why, for the record
    #[arg(long)]
    reason: Option<String>,
}

fn status(text: &str) -> std::result::Result<Status, serde_json::Error> {
    serde_json::from_value(text.to_lowercase().into())
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        if self.backlog && self.to != Status::Accepted {
            return Ok(
                Reply::new(Exit::Usage).noting([Diagnostic::error("usage", "`--backlog` goes with `--to accepted`")])
            );
        }
        let moved = workspace.transition(
            &self.ids,
            if self.backlog { Move::ToBacklog } else { Move::To(self.to) },
            self.reason.as_deref(),
            None,
        )?;
        let place = if self.backlog { ", in the backlog" } else { "" };
        let lines = moved.iter().map(|one| match one.changed {
            true => format!("{}: {} → {}{place} (text {})", one.id, one.from, one.to, one.hash.short()),
            false => format!("{} is {}{place} already", one.id, one.to),
        });
        let bare: Vec<&str> = moved
            .iter()
            .filter(|one| one.to == Status::Accepted && !one.has_contract)
            .map(|one| one.id.as_str())
            .collect();
        let next = match bare.len() {
            _ if self.backlog => "Next: `intentc plan`".to_owned(),
            0 => "Next: `intentc verify`".to_owned(),
            1 => format!("Next: `intentc contract draft {}`", bare[0]),
            _ => "Next: `intentc contract draft`".to_owned(),
        };
        Ok(Reply::new(Exit::Done).saying(lines).advising([next]).with(json!({ "requirements": moved })))
    }
}
