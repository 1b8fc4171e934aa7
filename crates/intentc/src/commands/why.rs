use intentc_engine::Result;
use serde_json::json;

use super::temporal::TemporalArgs;
use crate::reply::{Exit, Reply};
use crate::show;
use crate::show::verdicts::{chain, next_step};

/// Trace a result back to its words, or a requirement to its evidence, and explain a failure
#[derive(clap::Args)]
pub struct Args {
    /// A run, RUN/LABEL for one step, any hash, a requirement or a contract
    id: String,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let workspace = self.temporal.workspace_with(&self.id)?;
        Ok(match workspace.trace(&self.id)? {
            Some(trace) => Reply::new(Exit::Done).with(json!(trace)).saying(chain(&trace)).advising(next_step(&trace)),
            None => show::why::reply(&workspace.why(&self.id)?),
        })
    }
}
