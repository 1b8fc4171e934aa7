use intentc_engine::Result;
use intentc_engine::request::Change;
use serde_json::json;

use super::given::ContextArgs;
use crate::reply::{Exit, Reply};

/// Show how two intents, plans or runs differ
#[derive(clap::Args)]
pub struct Args {
    /// A file, a run or a hash
    a: String,
    /// Another
    b: String,
    #[command(flatten)]
    context: ContextArgs,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let diff = super::workspace()?.diff(&self.a, &self.b, &self.context.read()?)?;
        let steps = diff.steps.iter().filter(|_| !diff.same_plan).map(|change| match change {
            Change::Same(step) => format!("  {step}"),
            Change::Removed(step) => format!("- {step}"),
            Change::Added(step) => format!("+ {step}"),
        });
        let verdict = match (diff.same_intent, diff.same_plan) {
            (true, true) => "The same intent and the same plan.",
            (false, true) => "Different intents that compile to the same plan.",
            (true, false) => "The same intent, but different plans.",
            (false, false) => "Different intents and different plans.",
        };
        let others = diff.others.iter().map(|other| format!("~ {other}"));
        Ok(Reply::new(Exit::Done).saying(steps).saying(others).saying([verdict.to_owned()]).with(json!(diff)))
    }
}
