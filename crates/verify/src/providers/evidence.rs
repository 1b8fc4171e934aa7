//! What a provider finds.

use intentc_base::Hash;
use intentc_code::{Graph, Node, Target};
use serde::{Deserialize, Serialize};

/// Why a step gave no result, as the evidence to report.
pub type Stopped = Box<Evidence>;

pub(super) fn error(summary: impl Into<String>) -> Stopped {
    Box::new(Evidence::new(Outcome::Error, summary))
}

/// Only pass is pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Pass,
    /// It ran, and the code is at fault.
    Fail,
    /// The tool is not there.
    Unavailable,
    /// It gave no verdict: a broken build, a selector that names no test or several, a test that did not run.
    Error,
    /// The policy or the test itself says not to run it.
    Skip,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub outcome: Outcome,
    /// One sentence that names the cause or, for a pass, what ran.
    pub summary: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The test that ran, with its package and target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The symbols that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Target>,
    /// The hash of what a person may have to review: the test's body, or what changed in the harness.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<Hash>,
}

impl Evidence {
    pub fn new(outcome: Outcome, summary: impl Into<String>) -> Evidence {
        let (findings, help, test, targets, content) = Default::default();
        Evidence { outcome, summary: summary.into(), findings, help, test, targets, content }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Evidence {
        Evidence { help: Some(help.into()), ..self }
    }

    pub(crate) fn with_findings(self, findings: Vec<Finding>) -> Evidence {
        Evidence { findings, ..self }
    }
}

/// A failed assertion, a compiler's error or a file at fault.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub message: String,
    /// From the workspace's root, if it is inside it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
}

impl Finding {
    pub fn in_file(file: &str, message: String) -> Finding {
        Finding { message, file: Some(file.to_owned()), line: None, column: None }
    }

    pub fn at(graph: &Graph, symbol: Node, message: String) -> Finding {
        Finding { line: Some(graph[symbol].line as usize), ..Finding::in_file(&graph.file_of(symbol).path, message) }
    }
}
