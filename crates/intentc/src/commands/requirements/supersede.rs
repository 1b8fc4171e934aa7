use intentc_base::Diagnostic;
use intentc_engine::{Result, Workspace};
use intentc_spec::requirement::Status;
use serde_json::json;

use crate::reply::{Exit, Reply};

/// Replace an accepted requirement. It stays readable, and is no longer checked
#[derive(clap::Args)]
pub struct Args {
    /// The requirement that is replaced
    id: String,
    /// Its replacement
    #[arg(long, value_name = "ID")]
    by: String,
    /// Why, for the record
    #[arg(long)]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let (moved, replacement) = workspace.supersede(&self.id, &self.by, self.reason.as_deref())?;
        let by = self.by.to_uppercase();
        let unchecked = (replacement == Status::Proposed).then(|| {
            Diagnostic::warning("replacement-proposed", format!("{by} is only proposed, so neither is checked now"))
                .help(format!("`intentc requirements transition {by} --to accepted`"))
        });
        let said = format!("{} is superseded by {by}", moved.id);
        Ok(Reply::new(Exit::Done)
            .saying([said])
            .noting(unchecked)
            .advising(["Next: `intentc plan`".to_owned()])
            .with(json!({ "requirements": [moved] })))
    }
}
