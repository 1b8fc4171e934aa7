use intentc_engine::{Result, Workspace};
use serde_json::json;

use crate::reply::{Exit, Reply};

/// End an accepted contract without its work being done, so that its file can go
#[derive(clap::Args)]
pub struct Args {
    /// The contract's file or id
    contract: String,
    /// Why, for the record
    #[arg(long)]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let id = workspace.withdraw(&self.contract, self.reason.as_deref())?;
        let said = format!("Withdrew {id}. It proves nothing now, and its file can be deleted.");
        Ok(Reply::new(Exit::Done)
            .saying([said])
            .advising(["Next: `intentc plan`".to_owned()])
            .with(json!({ "contract": id })))
    }
}
