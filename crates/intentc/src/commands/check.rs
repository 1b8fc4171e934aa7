use std::path::PathBuf;

use intentc_engine::Result;

use super::given::InputArgs;
use super::temporal::TemporalArgs;
use crate::reply::Reply;
use crate::show;

/// Validate an intent, and report all its faults
#[derive(clap::Args)]
pub struct Args {
    /// An intent, as text or JSON; - reads standard input
    file: PathBuf,
    /// Save the intent, as JSON if the name ends in .json
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let submission = self.temporal.workspace()?.submit_file(&self.file, &self.inputs.read()?)?;
        show::submission::intent(&submission, self.out.as_deref())
    }
}
