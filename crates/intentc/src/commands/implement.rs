use std::time::Duration;

use intentc_engine::Result;
use intentc_engine::implementing::{Implement, Implemented};
use intentc_verify::Conclusion;
use serde_json::json;

use crate::reply::Reply;
use crate::show::attempt::event_lines;
use crate::show::verdicts::{check_members, check_tables};
use crate::terminal;

/// Have a coding agent do one unit in a worktree of its own, judge each round, and leave a branch to review
#[derive(clap::Args)]
pub struct Args {
    /// A work unit, or its requirement
    unit: String,
    /// How often the agent is called, at most
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=100))]
    rounds: u32,
    /// For each call of the agent
    #[arg(long, value_name = "SECONDS", default_value_t = 3600, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Go on from the latest attempt's work, with this command
    #[arg(long)]
    resume: bool,
    /// The agent. It gets the brief on standard input, and `{brief}` stands for its file. With none, the latest attempt goes on
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let timeout = Duration::from_secs(self.timeout.into());
        let asked =
            Implement { unit: &self.unit, command: &self.command, rounds: self.rounds, timeout, resume: self.resume };
        let implemented = super::workspace()?.implement(&asked, &|event| terminal::tell(event_lines(event)))?;
        let Implemented { attempt, bundle, start, changed, verification } = &implemented;
        let conclusion = verification.conclusion();
        let left = attempt.branch().filter(|_| conclusion <= Conclusion::Waiting);
        let members = json!({
            "passed": conclusion == Conclusion::Passed,
            "conclusion": conclusion,
            "branch": left.map(|(branch, _)| branch),
            "start": start,
            "changed": changed,
            "bundle": bundle,
            "attempt": attempt,
        });
        let (again, start) = (format!("`intentc implement {}`", attempt.unit.trim_start_matches("WU-")), &start[..12]);
        let next = match (conclusion, left) {
            (Conclusion::Passed, Some((branch, _))) => {
                format!(
                    "Implemented, on the branch {branch}. Review it with `git diff {start} {branch}`, commit what is \
                     pending, and `git merge {branch}`. Then `intentc verify` and `intentc archive`, which pins the new tests"
                )
            }
            (_, Some((branch, _))) => {
                format!("Not verified: it waits for a person. Read `git diff {start} {branch}`, answer, then {again}")
            }
            _ => format!(
                "Not implemented. `git diff {start} {}` shows the work so far, and {again} goes on with it",
                attempt.reference()
            ),
        };
        let reply = Reply::new(conclusion.into()).with(members).with(check_members(verification));
        Ok(reply.saying(check_tables(verification)).noting(verification.diagnostics()).advising([next]))
    }
}
