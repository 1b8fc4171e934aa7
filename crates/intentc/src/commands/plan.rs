use intentc_base::Severity;
use intentc_engine::Result;
use intentc_spec::plan::WorkPlan;
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{indented, one_line, table};

/// Show the work: requirements, units and contracts in parallel batches, their code, collisions and gaps
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let workspace = super::workspace()?;
        let corpus = workspace.corpus();
        let (mut plan, mut faults) = (WorkPlan::of(&corpus), workspace.lint(&corpus)?);
        let code = workspace.plan_code(&corpus, &mut plan)?;
        let bound = code.targets.iter().map(|(unit, targets)| {
            [unit.clone(), one_line(&targets.iter().map(|target| &*target.node_id).collect::<Vec<_>>().join(", "), 200)]
        });
        let heading = (!code.targets.is_empty()).then(|| "code".to_owned());
        faults.retain(|fault| fault.severity == Severity::Error);
        let next = plan.next.as_ref().filter(|_| faults.is_empty()).map(|next| format!("Next: `{next}`"));
        let reply = Reply::new(if faults.is_empty() { Exit::Done } else { Exit::Refused });
        let reply = reply
            .with(json!(plan))
            .with(json!(code))
            .saying(plan.text())
            .saying(heading)
            .saying(indented(table(bound)));
        Ok(reply.noting(faults).noting(plan.gaps).noting(code.warnings()).advising(next))
    }
}
