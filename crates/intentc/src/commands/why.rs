use intentc_engine::Result;

use crate::reply::Reply;
use crate::show;

/// Trace a result back to the words that caused it, and put a failure to its stage
#[derive(clap::Args)]
pub struct Args {
    /// A run, RUN/LABEL for one step, or any hash
    id: String,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        Ok(show::why::reply(&super::workspace()?.why(&self.id)?))
    }
}
