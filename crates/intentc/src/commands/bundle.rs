use intentc_engine::Result;
use intentc_engine::implementing::Bundled;
use serde_json::json;

use crate::reply::{Exit, Reply};

/// Give all that an agent needs for one unit: a brief to read or, with `--format json`, the Execution Bundle
#[derive(clap::Args)]
pub struct Args {
    /// A work unit, or its requirement
    unit: String,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let Bundled { bundle, faults } = super::workspace()?.bundle(&self.unit)?;
        let brief = bundle.brief();
        let reply = Reply::new(Exit::Done).with(json!({ "hash": bundle.hash() })).with(json!(bundle));
        Ok(reply.with(json!({ "brief": brief })).saying(brief.lines().map(str::to_owned)).noting(faults))
    }
}
