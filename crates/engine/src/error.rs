//! Why a use case could not be carried out, and whose fault that is.

use intentc_base::{Diagnostic, Diagnostics};
use intentc_parse::{ModelError, ParseError};
use intentc_store::StoreError;
use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    pub kind: ErrorKind,
    pub diagnostics: Diagnostics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The input was refused.
    Refused,
    /// A model, a tool or the disk is unavailable.
    Environment,
}

impl Error {
    pub fn environment(diagnostic: Diagnostic) -> Error {
        Error { kind: ErrorKind::Environment, diagnostics: diagnostic.into() }
    }
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Error {
        Error { kind: ErrorKind::Refused, diagnostics }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        if ["git-failed", "tool-unavailable", "unwritable"].contains(&diagnostic.code.as_str()) {
            Error::environment(diagnostic)
        } else {
            Diagnostics::from(diagnostic).into()
        }
    }
}

impl From<StoreError> for Error {
    fn from(fault: StoreError) -> Error {
        Error::environment(Diagnostic::error("store", format!("the store in .intentc cannot be used: {fault}")))
    }
}

impl From<ModelError> for Error {
    fn from(fault: ModelError) -> Error {
        Error::environment(
            Diagnostic::error("model-unavailable", fault.0).help("`intentc doctor` shows what is missing"),
        )
    }
}

impl From<ParseError> for Error {
    fn from(fault: ParseError) -> Error {
        match fault {
            ParseError::Refused(diagnostic) => diagnostic.into(),
            ParseError::Model(fault) => fault.into(),
        }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.diagnostics.fmt(f)
    }
}

impl std::error::Error for Error {}
