use std::path::PathBuf;

use intentc_engine::Result;
use intentc_engine::request::Lookups;

use super::given::ContextArgs;
use crate::reply::Reply;
use crate::show;

/// Turn a request into an intent. No tool is called
#[derive(clap::Args)]
pub struct Args {
    /// What you want, in your own words
    #[arg(required = true)]
    request: Vec<String>,
    /// Save the intent, as JSON if the name ends in .json
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    context: ContextArgs,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let submission =
            super::workspace()?.submit_request(&self.request.join(" "), &self.context.read()?, Lookups::Skip)?;
        show::submission::intent(&submission, self.out.as_deref())
    }
}
