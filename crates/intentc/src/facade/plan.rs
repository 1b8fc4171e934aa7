//! A plan that passed validation, and one that was approved.

use std::fmt;

use intentc_base::{Diagnostic, printable};
use intentc_engine::request::{Compiled, Submission, plain_words};

use super::{Error, ErrorKind};

/// It is displayed in plain words, a step to a line, for the person who approves it.
#[derive(Debug)]
pub struct Plan {
    pub(super) submission: Box<Submission>,
    /// A later round of a request has its run already.
    pub(super) run: Option<String>,
}

/// Good for one run.
#[derive(Debug)]
pub struct Approved(pub(super) String);

impl Approved {
    /// The id by which its run can be resumed if this process ends.
    pub fn run(&self) -> &str {
        &self.0
    }
}

impl Plan {
    pub(super) fn of(submission: Submission, run: Option<String>) -> Result<Plan, Error> {
        let questions = submission.questions();
        if !questions.is_empty() {
            let diagnostics =
                questions.into_iter().map(|question| Diagnostic::error(&question.kind, question.text)).collect();
            return Err(Error { kind: ErrorKind::Unclear, diagnostics });
        }
        match submission.runnable() {
            Some(_) => Ok(Plan { submission: submission.into(), run }),
            None => Err(Error { kind: ErrorKind::Refused, diagnostics: submission.faults }),
        }
    }

    fn compiled(&self) -> &Compiled {
        self.submission.runnable().expect("only what can run is made a plan")
    }

    /// What an approval names.
    pub fn hash(&self) -> String {
        self.compiled().proposal_hash.to_string()
    }

    pub fn writes(&self) -> bool {
        self.compiled().proposal.plan.writes()
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, step) in (1..).zip(plain_words(&self.compiled().proposal)) {
            let effect = if step.effect.writes() { "WRITE" } else { "read" };
            writeln!(f, "{number}. {effect}: {}", printable(&step.words))?;
            step.provisos.iter().try_for_each(|proviso| writeln!(f, "   {}", printable(proviso)))?;
        }
        Ok(())
    }
}
