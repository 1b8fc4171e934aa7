use intentc_base::Diagnostic;
use intentc_engine::Result;
use intentc_engine::request::{Export, Replay};
use serde_json::json;

use super::temporal::TemporalArgs;
use crate::reply::{Exit, Reply};
use crate::show::verdicts::chain;

/// Recompute a run, or the runs behind a requirement, from the record. It has no effect, and reports any difference
#[derive(clap::Args)]
pub struct Args {
    /// A run, any hash, an exported file, a requirement or a contract
    id: String,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        if Export::is_named_by(&self.id) {
            return Ok(of_run(Export::read(self.id.as_ref())?.replay()));
        }
        let workspace = self.temporal.workspace_with(&self.id)?;
        let Some(trace) = workspace.trace(&self.id)? else {
            return Ok(of_run(workspace.replay(&self.id)?));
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

fn of_run(replay: Replay) -> Reply {
    let reply = Reply::new(Exit::Done).with(json!({ "run": replay.run, "provenance": replay.provenance }));
    let hash = replay.provenance.map(|hash| format!("Provenance {hash}"));
    verdict(reply, &[replay]).saying(hash)
}

fn verdict(mut reply: Reply, replays: &[Replay]) -> Reply {
    let confirmed: Vec<&String> = replays.iter().flat_map(|replay| &replay.confirmed).collect();
    let differences: Vec<&String> = replays.iter().flat_map(|replay| &replay.differences).collect();
    let drift =
        replays.iter().flat_map(|replay| &replay.drift).map(|drift| Diagnostic::warning("vocabulary-changed", drift));
    let same = differences.is_empty();
    reply.exit = if same { Exit::Done } else { Exit::Refused };
    reply
        .with(json!({ "same": same, "differences": differences }))
        .saying(confirmed.iter().map(|what| format!("same  {what}")))
        .noting(differences.into_iter().map(|difference| Diagnostic::error("replay-differs", difference)).chain(drift))
        .advising(same.then(|| "No difference.".to_owned()))
}
