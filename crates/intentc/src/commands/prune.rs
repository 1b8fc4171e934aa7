use std::time::Duration;

use intentc_engine::Result;
use intentc_engine::request::Pruning;
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::counted;
use crate::{Options, terminal};

/// Remove old runs that are over and that nothing needs, and give their disk space back. It asks first
#[derive(clap::Args)]
pub struct Args {
    /// Only what has not been touched for this long, such as 90d or 12h
    #[arg(long, value_name = "TIME", value_parser = super::duration::parse)]
    older_than: Duration,
}

impl Args {
    pub fn run(self, options: &Options) -> Result<Reply> {
        let workspace = super::workspace()?;
        let shown = workspace.prunable(self.older_than)?;
        if shown.submissions() > 0 && !options.yes {
            let proposed = format!("This would remove {} for good.", extent(&shown));
            if !terminal::is_attended() {
                let advice = "Nothing has been removed. Next: the same command with `--yes`".to_owned();
                return Ok(reply(Exit::Waiting, &shown, proposed).advising([advice]));
            }
            terminal::tell([proposed]);
            if !terminal::confirm("Remove them?") {
                return Ok(reply(Exit::Refused, &shown, "Nothing was removed.".to_owned()));
            }
        }
        // With nothing to remove, this still finishes a pruning that was killed before it had given the space back.
        let (removed, bytes) = workspace.prune(shown)?;
        let said = format!("Removed {}, and freed {:.1} MB.", extent(&removed), bytes as f64 / 1e6);
        Ok(reply(Exit::Done, &removed, said).with(json!({ "removed": true, "freed_bytes": bytes })))
    }
}

fn extent(pruning: &Pruning) -> String {
    let (runs, submissions) = (counted(pruning.runs().count(), "run"), counted(pruning.submissions(), "submission"));
    format!("{runs} and {submissions} from before {}", pruning.before)
}

fn reply(exit: Exit, pruning: &Pruning, said: String) -> Reply {
    let kept = format!("Kept, as not over or still needed: {} from before then.", counted(pruning.kept, "run"));
    let members = json!({
        "removed": false,
        "before": pruning.before,
        "runs": Vec::from_iter(pruning.runs()),
        "submissions": pruning.submissions(),
        "kept": pruning.kept,
        "freed_bytes": 0,
    });
    Reply::new(exit).with(members).saying([said]).saying((pruning.kept > 0).then_some(kept))
}
