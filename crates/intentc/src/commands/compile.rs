use std::path::PathBuf;

use intentc_engine::Result;
use intentc_engine::request::plain_words;
use serde_json::json;

use super::given::InputArgs;
use super::temporal::TemporalArgs;
use crate::reply::Reply;
use crate::show;

/// Compile an intent to a plan, ready to approve
#[derive(clap::Args)]
pub struct Args {
    /// An intent, as text or JSON; - reads standard input
    file: PathBuf,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let submission = self.temporal.workspace()?.submit_file(&self.file, &self.inputs.read()?)?;
        let reply = show::submission::verdict(&submission);
        let Some(compiled) = &submission.compiled else { return Ok(reply.with(json!({ "hash": null, "steps": [] }))) };
        let (plan, proposal) = (&compiled.proposal.plan, submission.runnable().map(|compiled| compiled.proposal_hash));
        let next = proposal.map(|hash| match plan.writes() {
            true => format!("Next: `intentc approve {0}`, then `intentc run {0}`", hash.short()),
            false => format!("Next: `intentc run {}`", hash.short()),
        });
        let members = json!({
            "hash": compiled.plan_hash,
            "intent": compiled.intent_hash,
            "proposal": proposal,
            "steps": plain_words(&compiled.proposal),
            "downgrades": plan.downgrades,
        });
        Ok(reply.with(members).saying(show::submission::plan(compiled)).advising(next))
    }
}
