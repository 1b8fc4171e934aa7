use intentc_engine::Result;
use intentc_engine::request::Export;
use serde_json::json;

use super::temporal::TemporalArgs;
use crate::reply::{Exit, Reply};
use crate::show;
use crate::show::verdicts::{chain, next_step};

/// Trace a result back to its words, or a requirement to its evidence, and explain a failure
#[derive(clap::Args)]
pub struct Args {
    /// A run, RUN/LABEL for one step, any hash, an exported file, a requirement or a contract
    id: String,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        if Export::is_named_by(&self.id) {
            return Ok(show::why::reply(&Export::read(self.id.as_ref())?.why()?));
        }
        let workspace = self.temporal.workspace_with(&self.id)?;
        Ok(match workspace.trace(&self.id)? {
            Some(trace) => Reply::new(Exit::Done).with(json!(trace)).saying(chain(&trace)).advising(next_step(&trace)),
            None => show::why::reply(&workspace.why(&self.id)?),
        })
    }
}
