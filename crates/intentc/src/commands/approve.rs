use std::time::Duration;

use intentc_base::Diagnostic;
use intentc_engine::Result;
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show;

/// Approve one run of a plan, with its inputs, context and backends
#[derive(clap::Args)]
pub struct Args {
    /// The hash that `compile`, `run` or `do` printed, or its first digits
    hash: String,
    /// Let no call begin once this time is over, such as 15m, 2h or 7d
    #[arg(long, value_name = "TIME", value_parser = super::duration::parse)]
    expires_in: Option<Duration>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let workspace = super::workspace()?;
        let submission = workspace.submission_named(&self.hash)?;
        let approval = workspace.approve(&submission, self.expires_in)?;
        let plan = submission.compiled.iter().flat_map(show::submission::plan);
        let latest = workspace.latest_run_of(approval.proposal)?;
        let next = match (&submission.sender, latest.as_ref().filter(|run| !run.status.is_over())) {
            (Some(sender), Some(run)) => format!("Approved for one run. `{}` can now resume {}", sender.client, run.id),
            _ => format!("Approved for one run. Next: `intentc run {}`", approval.proposal.short()),
        };
        let late = latest.filter(|run| run.status.is_over()).map(|run| {
            let message =
                format!("the last run of this plan, {}, is over ({}), so this approves another", run.id, run.status);
            Diagnostic::warning("already-run", message)
        });
        let members = json!({ "approval": approval.id, "hash": approval.proposal, "by": approval.by, "at": approval.at, "expires": approval.expires });
        Ok(Reply::new(Exit::Done).with(members).saying(plan).noting(late).advising([next]))
    }
}
