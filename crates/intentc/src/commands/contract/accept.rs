use intentc_engine::{Result, Workspace};
use serde_json::json;

use crate::reply::{Exit, Reply};

/// Accept contracts as they are written. A contract's change is measured from its first acceptance
#[derive(clap::Args)]
pub struct Args {
    /// Contracts, or intentc.toml for the verification policy
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// Why, for the record
    #[arg(long)]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let (accepted, warnings) = workspace.accept(&self.files, self.reason.as_deref(), None)?;
        let lines = accepted.iter().map(|one| {
            format!(
                "{} {} (text {})",
                if one.changed { "Accepted" } else { "Already accepted:" },
                one.file,
                one.hash.short()
            )
        });
        let next = "Next: write the code and its tests, then `intentc verify`; or commit, then `intentc implement ID -- AGENT COMMAND…`".to_owned();
        Ok(Reply::new(Exit::Done)
            .saying(lines)
            .noting(warnings)
            .advising([next])
            .with(json!({ "contracts": accepted })))
    }
}
