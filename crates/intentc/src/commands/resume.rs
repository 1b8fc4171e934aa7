use intentc_engine::Result;

use super::attend::attend;
use crate::Options;
use crate::reply::Reply;

/// Take up a run that waits or was interrupted. No finished step is repeated
#[derive(clap::Args)]
pub struct Args {
    /// The run's id
    run: String,
}

impl Args {
    pub fn run(self, options: &Options) -> Result<Reply> {
        let workspace = super::workspace()?;
        attend(workspace.reopen_run(&self.run)?, None, options)
    }
}
