//! Where a run stands.

use std::fmt;

use intentc_base::Hash;
use intentc_ir::Arguments;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::CallId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub progress: Progress,
    pub steps: Vec<StepReport>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waits: Vec<Wait>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    Succeeded,
    Failed,
    /// For a person.
    Waiting,
    /// A tool could not be reached. Resuming tries again.
    Unavailable,
    Unfinished,
}

impl Progress {
    pub fn is_over(self) -> bool {
        matches!(self, Progress::Succeeded | Progress::Failed)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepReport {
    pub label: String,
    pub op: String,
    pub status: StepStatus,
    /// The operands of its call. A fan-out's are in the journal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Arguments>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub result: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Judgement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    pub micros: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Succeeded,
    Failed,
    /// Its guard was false, or it needs a step that was skipped.
    Skipped,
    NotRun,
    Unfinished,
    /// A write that may or may not have taken effect.
    Unknown,
    /// For a person's choice.
    Waiting,
}

impl fmt::Display for StepStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    /// `requires …` or `ensures …`
    pub condition: String,
    pub held: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub code: String,
    pub message: String,
}

impl Fault {
    pub(crate) fn new(code: &str, message: impl ToString) -> Fault {
        Fault { code: code.to_owned(), message: message.to_string() }
    }
}

/// Something that only a person can settle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Wait {
    UnknownOutcome { call: CallId, attempt: u32, op: String, args: Arguments, cause: String },
    Choice { call: CallId, selection: String, matched: usize, candidates: Vec<Value> },
}

impl Wait {
    /// The key under which a choice among `candidates` is recorded.
    pub fn key_of(candidates: &[Value]) -> Hash {
        Hash::of("candidates", 1, &candidates)
    }
}
