use intentc_engine::Result;
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{one_line, table};

/// List runs, newest first
#[derive(clap::Args)]
pub struct Args {
    /// How many to list at most
    #[arg(long, value_name = "COUNT")]
    limit: Option<usize>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let runs = super::workspace()?.runs(self.limit.unwrap_or(usize::MAX))?;
        let rows = runs
            .iter()
            .map(|run| [run.id.to_string(), run.status.to_string(), run.at.clone(), one_line(&run.origin, 70)]);
        let none = runs.is_empty().then(|| "No runs yet.".to_owned());
        Ok(Reply::new(Exit::Done).saying(table(rows)).saying(none).with(json!({ "runs": runs })))
    }
}
