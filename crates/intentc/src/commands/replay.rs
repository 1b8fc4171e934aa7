use intentc_base::Diagnostic;
use intentc_engine::Result;
use serde_json::json;

use crate::reply::{Exit, Reply};

/// Recompute a run from its record, with no effect, and report any difference
#[derive(clap::Args)]
pub struct Args {
    /// A run, or any hash
    id: String,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let replay = super::workspace()?.replay(&self.id)?;
        let same = replay.differences.is_empty();
        let differences = replay.differences.iter().map(|difference| Diagnostic::error("replay-differs", difference));
        let drift = replay.drift.iter().map(|drift| Diagnostic::warning("vocabulary-changed", drift));
        Ok(Reply::new(if same { Exit::Done } else { Exit::Refused })
            .with(json!({ "run": replay.run, "same": same, "confirmed": replay.confirmed, "differences": replay.differences }))
            .saying(replay.confirmed.iter().map(|what| format!("  same  {what}")))
            .noting(differences.chain(drift))
            .advising(same.then(|| "No difference.".to_owned())))
    }
}
