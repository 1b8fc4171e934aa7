use std::path::Path;

use intentc_engine::Result;
use intentc_engine::request::is_file;

use super::attend::attend;
use super::given::InputArgs;
use super::temporal::TemporalArgs;
use crate::Options;
use crate::reply::Reply;

/// Run an intent. It asks before any write, unless the plan has an unused approval
#[derive(clap::Args)]
pub struct Args {
    /// An intent's file, or the hash of an intent or a plan
    #[arg(value_name = "FILE|HASH")]
    subject: String,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self, options: &Options) -> Result<Reply> {
        let (workspace, given) = (self.temporal.workspace()?, self.inputs.read()?);
        let submission = match is_file(&self.subject) {
            true => workspace.submit_file(Path::new(&self.subject), &given)?,
            false => workspace.submit_hash(&self.subject, &given)?,
        };
        attend(workspace.begin_run(submission)?, None, options)
    }
}
