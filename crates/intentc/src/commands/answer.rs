use intentc_engine::Result;
use intentc_engine::request::Answered;

use super::attend::attend;
use crate::reply::Reply;
use crate::{Options, show};

/// Answer a question, or settle a write whose outcome is unknown, and go on
#[derive(clap::Args)]
pub struct Args {
    /// The question's id, or the run's if it has just one
    id: String,
    /// The answer; `stop` drops the request
    #[arg(required = true, allow_negative_numbers = true)]
    value: Vec<String>,
}

impl Args {
    pub fn run(self, options: &Options) -> Result<Reply> {
        let workspace = super::workspace()?;
        match workspace.answer(&self.id, &self.value.join(" "))? {
            Answered::Run(run, view) => attend(&workspace, run, Some(view), options),
            Answered::Parse(submission) => show::submission::intent(&submission, None),
        }
    }
}
