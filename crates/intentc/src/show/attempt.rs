//! The events of an agent's attempt.

use intentc_engine::implementing::Event;

use super::{indented, one_line};

const CAUSES_SHOWN: usize = 8;

pub fn event_lines(event: &Event) -> Vec<String> {
    let short = |commit: &str| commit.chars().take(12).collect::<String>();
    match event {
        Event::Started(start) => {
            vec![format!(
                "Bundle {}, from commit {}, in {}",
                start.bundle.short(),
                short(&start.commit),
                start.worktree.display()
            )]
        }
        Event::Prepared { .. } | Event::Ended { succeeded: true, .. } => Vec::new(),
        Event::Began { round, command, log, .. } => {
            vec![format!("Round {round}: `{}` is at work; its output goes to {log}", one_line(&command.join(" "), 60))]
        }
        Event::Ended { round, ending, .. } => vec![format!("Round {round}: the agent {ending}")],
        Event::Judged(judged) => {
            let checks = if judged.full { "full gates" } else { "fast checks" };
            let heading =
                format!("Round {}: {checks}: {} (commit {})", judged.round, judged.conclusion, short(&judged.commit));
            [vec![heading], indented(judged.causes.iter().take(CAUSES_SHOWN).map(|cause| one_line(cause, 200)))]
                .concat()
        }
        Event::Finished { branch, .. } => branch.iter().map(|branch| format!("Left the branch {branch}")).collect(),
    }
}
