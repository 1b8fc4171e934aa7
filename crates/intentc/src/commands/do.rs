use intentc_engine::Result;
use intentc_engine::request::Lookups;

use super::attend::attend;
use super::given::ContextArgs;
use super::temporal::TemporalArgs;
use crate::Options;
use crate::reply::Reply;

/// Parse, validate, compile and run a request. It asks before any write
#[derive(clap::Args)]
pub struct Args {
    /// What you want, in your own words
    #[arg(required = true)]
    request: Vec<String>,
    #[command(flatten)]
    context: ContextArgs,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self, options: &Options) -> Result<Reply> {
        let workspace = self.temporal.workspace()?;
        let submission = workspace.submit_request(&self.request.join(" "), &self.context.read()?, Lookups::Make)?;
        attend(workspace.begin_run(submission)?, None, options)
    }
}
