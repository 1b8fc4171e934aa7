use intentc_base::Severity;
use intentc_engine::{Result, Workspace};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::verdicts::state_rows;

/// List the requirements on their three axes. It runs no test
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let (states, mut faults) = workspace.requirement_states(&workspace.corpus())?;
        // The list itself is right whatever is at fault, so `lint` and `verify` fail on these, and this only shows them.
        faults.retain(|fault| fault.severity == Severity::Error);
        faults.iter_mut().for_each(|fault| fault.severity = Severity::Warning);
        let none =
            states.is_empty().then(|| "No requirements yet. Next: `intentc requirements import FILE`".to_owned());
        let members = json!({ "requirements": states.values().collect::<Vec<_>>() });
        Ok(Reply::new(Exit::Done).with(members).saying(state_rows(states.values())).noting(faults).advising(none))
    }
}
