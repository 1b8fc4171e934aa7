use intentc_engine::Result;

use super::attend::attend;
use super::temporal::TemporalArgs;
use crate::Options;
use crate::reply::Reply;

/// Take up a run that waits or was interrupted. No finished step is repeated
#[derive(clap::Args)]
pub struct Args {
    /// The run's id
    run: String,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self, options: &Options) -> Result<Reply> {
        let workspace = self.temporal.workspace_with(&self.run)?;
        attend(workspace.reopen_run(&self.run)?, None, options)
    }
}
