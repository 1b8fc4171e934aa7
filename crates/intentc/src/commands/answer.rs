use intentc_engine::Result;
use intentc_engine::request::Answered;
use serde_json::json;

use super::attend::attend;
use super::temporal::TemporalArgs;
use crate::reply::{Exit, Reply};
use crate::{Options, interrupts, show};

/// Answer a question, settle a write whose outcome is unknown, or give a review
#[derive(clap::Args)]
pub struct Args {
    /// The question's id, or the run's if it has just one
    id: String,
    /// The answer; `stop` drops the request
    #[arg(required = true, allow_negative_numbers = true)]
    value: Vec<String>,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self, options: &Options) -> Result<Reply> {
        let workspace = self.temporal.workspace_with(&self.id)?;
        if self.id.starts_with("review-") {
            let (subject, passed) = workspace.review(&self.id, &self.value.join(" "))?;
            let said = format!(
                "Recorded: {subject} {}. Next: `intentc verify`, or `intentc implement ID` if that asked",
                if passed { "passes" } else { "fails" }
            );
            return Ok(Reply::new(Exit::Done).with(json!({ "passed": passed })).saying([said]));
        }
        match interrupts::deferred(|| workspace.answer(&self.id, &self.value.join(" ")))? {
            Answered::Run(run, view) => attend(run, Some(view), options),
            Answered::Parse(submission) => show::submission::intent(&submission, None),
        }
    }
}
