use intentc_base::Severity;
use intentc_engine::{Result, Workspace};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::verdicts::{next_step, state_rows};
use crate::show::{indented, one_line};

/// Show one requirement's governance, execution and liveness. It runs no test
#[derive(clap::Args)]
pub struct Args {
    /// A requirement's id, or the one that its source gives it
    id: String,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let mut trace = workspace.requirement_trace(&self.id)?;
        // With two documents under one id, there is no telling whose status was asked for.
        let is_ambiguous = trace.faults.iter().any(|fault| fault.code == "duplicate-id");
        trace.faults.iter_mut().filter(|_| !is_ambiguous).for_each(|fault| fault.severity = Severity::Warning);
        let reasons = trace.requirement.iter().flat_map(|state| &state.reasons).map(|reason| one_line(reason, 300));
        let reply = Reply::new(if is_ambiguous { Exit::Refused } else { Exit::Done })
            .with(json!(trace.requirement))
            .with(json!({ "history": trace.history }));
        Ok(reply
            .saying(state_rows(&trace.requirement))
            .saying(indented(reasons))
            .advising(next_step(&trace))
            .noting(trace.faults))
    }
}
