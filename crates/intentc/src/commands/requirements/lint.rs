use intentc_base::Severity;
use intentc_engine::{Result, Workspace};

use crate::reply::{Exit, Reply};
use crate::show::counted;

/// Check requirements and contracts for structure, wording and links. Warnings fail nothing
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let corpus = workspace.corpus();
        let faults = workspace.lint(&corpus)?;
        let errors = faults.iter().filter(|fault| fault.severity == Severity::Error).count();
        let summary = format!(
            "{} and {}: {}, {}.{}",
            counted(corpus.knowledge.requirements.len(), "requirement"),
            counted(corpus.contracts.contracts.len(), "contract"),
            counted(errors, "error"),
            counted(faults.len() - errors, "warning"),
            if errors == 0 { " Next: `intentc plan`" } else { "" }
        );
        Ok(Reply::new(if errors == 0 { Exit::Done } else { Exit::Refused }).noting(faults).advising([summary]))
    }
}
