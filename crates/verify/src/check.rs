//! One line of a verdict: what was checked, how it came out, and how to say so.

use std::fmt;

use intentc_base::{Diagnostic, Severity, Source, Span};
use intentc_code::Target;
use serde::{Deserialize, Serialize};

use crate::providers::{Finding, Outcome};
use crate::{Gate, Question};

/// How many of a check's findings a diagnostic spells out. JSON has them all.
const FINDINGS_SHOWN: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Fail,
    Unavailable,
    Error,
    Skip,
    /// There is no evidence for the code as it is.
    NotRun,
    /// For a person's review.
    Waiting,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Verdict {
        match outcome {
            Outcome::Pass => Verdict::Pass,
            Outcome::Fail => Verdict::Fail,
            Outcome::Unavailable => Verdict::Unavailable,
            Outcome::Error => Verdict::Error,
            Outcome::Skip => Verdict::Skip,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckKind {
    Scenario,
    Review,
    Boundaries,
    BannedText,
    Symbols,
    Provider,
    /// A bound test's body against the one that was accepted.
    Pin,
    Harness,
    Regressions,
    AllTests,
    /// That a test which an agent wrote fails on the code as it was.
    NewTest,
    /// Tests that are bound to nothing, and that an agent removed or rewrote.
    OtherTests,
    /// What an agent changed that was not its to change.
    Tampering,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub kind: CheckKind,
    pub name: String,
    pub outcome: Verdict,
    /// False where the policy lets it be skipped, or fail.
    pub required: bool,
    pub summary: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Target>,
    /// The run that gave the evidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The id under which a person gives or changes a review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    #[serde(skip)]
    pub asks: Option<Question>,
    #[serde(skip)]
    pub gate: Option<Gate>,
    /// In the contract.
    #[serde(skip)]
    pub span: Span,
}

impl Check {
    pub fn new(kind: CheckKind, name: &str, outcome: Verdict, summary: impl Into<String>) -> Check {
        Check {
            kind,
            name: name.to_owned(),
            outcome,
            required: true,
            summary: summary.into(),
            findings: Vec::new(),
            help: None,
            test: None,
            targets: Vec::new(),
            gate: None,
            run: None,
            commit: None,
            question: None,
            asks: None,
            span: Span::default(),
        }
    }

    pub(crate) fn skipped(kind: CheckKind, name: &str, reason: &str) -> Check {
        Check { required: false, ..Check::new(kind, name, Verdict::Skip, format!("the policy skips it: {reason}")) }
    }

    /// Whether it keeps the gate shut.
    pub fn blocks(&self) -> bool {
        self.required && self.outcome != Verdict::Pass
    }

    pub fn finding_lines(&self) -> Vec<String> {
        let lines = |Finding { message, file, line, column }: &Finding| {
            let numbers: String = line.iter().chain(column).map(|number| format!(":{number}")).collect();
            let place =
                file.as_ref().filter(|file| !message.starts_with(*file)).map(|file| format!("{file}{numbers}: "));
            format!("{}{message}", place.unwrap_or_default()).lines().take(40).map(str::to_owned).collect::<Vec<_>>()
        };
        let more = self.findings.len().checked_sub(FINDINGS_SHOWN + 1).map(|more| format!("and {} more", more + 1));
        self.findings.iter().take(FINDINGS_SHOWN).flat_map(lines).chain(more).collect()
    }

    pub(crate) fn code(&self) -> String {
        format!("{}-{}", self.kind, self.outcome).replace('_', "-")
    }

    /// For one that did not pass: the assertion, and where it is.
    pub fn diagnostic(&self, contract: Option<&Source>) -> Diagnostic {
        let subject = match self.kind {
            CheckKind::Scenario => format!("the scenario “{}”", self.name),
            _ => self.name.clone(),
        };
        let message = [vec![format!("{subject}: {}", self.summary)], self.finding_lines()].concat().join("\n");
        let severity = if self.required { Severity::Error } else { Severity::Warning };
        let mut fault = Diagnostic::new(severity, &self.code(), message).at(self.span);
        fault.source = contract.cloned();
        let review = self.question.as_ref().map(|id| format!("review it, then `intentc answer {id} pass`, or `fail`"));
        fault.help = review.or(self.help.clone());
        fault
    }
}

impl fmt::Display for CheckKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What some checks come to, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Passed,
    /// For a person.
    Waiting,
    /// A tool is missing.
    Unavailable,
    Failed,
}

impl Conclusion {
    pub fn of<'c>(checks: impl IntoIterator<Item = &'c Check>) -> Conclusion {
        let of_check = |check: &Check| match (check.outcome, check.kind) {
            (Verdict::Waiting, _) => Conclusion::Waiting,
            (
                Verdict::Unavailable,
                CheckKind::Provider | CheckKind::Scenario | CheckKind::Regressions | CheckKind::AllTests,
            ) => Conclusion::Unavailable,
            _ => Conclusion::Failed,
        };
        checks.into_iter().filter(|check| check.blocks()).map(of_check).max().unwrap_or(Conclusion::Passed)
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
