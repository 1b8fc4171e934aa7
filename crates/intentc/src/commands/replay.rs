use intentc_base::Diagnostic;
use intentc_engine::Result;
use intentc_engine::request::Replay;
use serde_json::json;

use super::temporal::TemporalArgs;
use crate::reply::{Exit, Reply};
use crate::show::verdicts::chain;

/// Recompute a run, or the runs behind a requirement, from the record. It has no effect, and reports any difference
#[derive(clap::Args)]
pub struct Args {
    /// A run, any hash, a requirement or a contract
    id: String,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let workspace = self.temporal.workspace_with(&self.id)?;
        let Some(trace) = workspace.trace(&self.id)? else {
            let replay = workspace.replay(&self.id)?;
            return Ok(verdict(Reply::new(Exit::Done).with(json!({ "run": replay.run })), &[replay]));
        };
        let (reply, replays) =
            (Reply::new(Exit::Done).with(json!(trace)).saying(chain(&trace)), workspace.replay_trace(&trace)?);
        if replays.is_empty() {
            let nothing = Diagnostic::error("no-evidence", format!("{} has no evidence to replay", self.id));
            return Err(nothing.help("`intentc verify` gives some").into());
        }
        Ok(verdict(
            reply.with(json!({ "runs": replays.iter().map(|replay| &replay.run).collect::<Vec<_>>() })),
            &replays,
        ))
    }
}

fn verdict(mut reply: Reply, replays: &[Replay]) -> Reply {
    let confirmed: Vec<&String> = replays.iter().flat_map(|replay| &replay.confirmed).collect();
    let differences: Vec<&String> = replays.iter().flat_map(|replay| &replay.differences).collect();
    let drift =
        replays.iter().flat_map(|replay| &replay.drift).map(|drift| Diagnostic::warning("vocabulary-changed", drift));
    let same = differences.is_empty();
    reply.exit = if same { Exit::Done } else { Exit::Refused };
    reply
        .with(json!({ "same": same, "confirmed": confirmed, "differences": differences }))
        .saying(confirmed.iter().map(|what| format!("same  {what}")))
        .noting(differences.into_iter().map(|difference| Diagnostic::error("replay-differs", difference)).chain(drift))
        .advising(same.then(|| "No difference.".to_owned()))
}
