use intentc_base::Severity;
use intentc_engine::Result;
use intentc_spec::plan::WorkPlan;
use serde_json::json;

use crate::reply::{Exit, Reply};

/// Show the work: requirements, units and contracts in parallel batches, and the gaps in coverage
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let workspace = super::workspace()?;
        let corpus = workspace.corpus();
        let (plan, mut faults) = (WorkPlan::of(&corpus), workspace.lint(&corpus)?);
        faults.retain(|fault| fault.severity == Severity::Error);
        let next = plan.next.as_ref().filter(|_| faults.is_empty()).map(|next| format!("Next: `{next}`"));
        let reply = Reply::new(if faults.is_empty() { Exit::Done } else { Exit::Refused });
        Ok(reply.with(json!(plan)).saying(plan.text()).noting(faults).noting(plan.gaps).advising(next))
    }
}
