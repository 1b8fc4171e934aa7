use intentc_engine::Result;
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show;

/// Approve one run of a plan, with its inputs, context and backends
#[derive(clap::Args)]
pub struct Args {
    /// The hash that `compile`, `run` or `do` printed, or its first digits
    hash: String,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let workspace = super::workspace()?;
        let submission = workspace.submission_named(&self.hash)?;
        let approval = workspace.approve(&submission)?;
        let plan = submission.compiled.iter().flat_map(show::submission::plan);
        let next = format!("Approved for one run. Next: `intentc run {}`", approval.proposal.short());
        let members =
            json!({ "approval": approval.id, "hash": approval.proposal, "by": approval.by, "at": approval.at });
        Ok(Reply::new(Exit::Done).with(members).saying(plan).advising([next]))
    }
}
