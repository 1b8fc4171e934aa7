//! What parsing takes and gives.

use intentc_base::Diagnostic;
use intentc_ir::Intent;
use serde::{Deserialize, Serialize};

use crate::ModelError;

/// The `[parse]` table of `intentc.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// A parse with less confidence than this asks before anything is done.
    pub threshold: f64,
    /// The most calls that the model may make for one request.
    pub max_calls: usize,
    /// Requests that a person has given the right intent for.
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Example>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Example {
    pub request: String,
    pub intent: Intent,
}

impl Default for Options {
    fn default() -> Options {
        Options { threshold: 0.5, max_calls: 16, examples: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parse {
    /// The best guess, with everything spelt out. It has no steps if no operation fits or earlier rounds left nothing to
    /// do, and a step lacks any operand that a [`QuestionKind::MissingValue`] asks for.
    pub intent: Intent,
    /// The probability, before masking, of the model's least likely answer.
    pub confidence: f64,
    /// Nothing may be done while there is one.
    pub questions: Vec<Question>,
    pub choices: Vec<Choice>,
    /// The intent only reads, and the request is to be parsed again with its results in the context.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
    /// The operations that the model was shown, if not all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shortlist: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub kind: QuestionKind,
    /// Plain words, addressed to the user.
    pub text: String,
    pub options: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    MissingValue,
    NoOperation,
    /// A part of the request has no step. "Yes" accepts the best guess.
    Unserved,
    /// "Yes" accepts the best guess.
    Uncertain,
}

/// A question that was put to the model, and its answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub about: String,
    pub chosen: String,
    /// Before masking.
    pub probability: f64,
    pub runner_up: Option<(String, f64)>,
}

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    /// The request is empty or too long for the model, or the vocabulary is empty.
    #[error("{}", .0.message)]
    Refused(Diagnostic),
    #[error(transparent)]
    Model(#[from] ModelError),
}
