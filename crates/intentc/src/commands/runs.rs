use intentc_engine::Result;
use intentc_store::RunStatus;
use serde_json::json;

use super::temporal::TemporalArgs;
use crate::reply::{Exit, Reply};
use crate::show::{one_line, table};

/// List runs, newest first
#[derive(clap::Args)]
pub struct Args {
    /// How many to list at most
    #[arg(long, value_name = "COUNT")]
    limit: Option<usize>,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let workspace = self.temporal.workspace()?;
        let (under_way, mut runs) = (workspace.collect(None)?, workspace.runs(self.limit.unwrap_or(usize::MAX))?);
        runs.iter_mut().filter(|run| under_way.contains(&run.id)).for_each(|run| run.status = RunStatus::Running);
        // A copy is added when it is first seen, which may be long after it began.
        runs.sort_by(|one, other| other.at.cmp(&one.at));
        let rows = runs
            .iter()
            .map(|run| [run.id.to_string(), run.status.to_string(), run.at.clone(), one_line(&run.origin, 70)]);
        let none = runs.is_empty().then(|| "No runs yet.".to_owned());
        Ok(Reply::new(Exit::Done).saying(table(rows)).saying(none).with(json!({ "runs": runs })))
    }
}
