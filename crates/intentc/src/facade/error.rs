//! Why something could not be done.

use std::fmt;

use intentc_base::Diagnostics;

/// It is displayed as the command line would, with the place, the cause and what to do.
pub struct Error {
    pub(super) kind: ErrorKind,
    pub(super) diagnostics: Diagnostics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    Refused,
    /// The parser has a question. Parse the request again with the answer added to it.
    Unclear,
    /// The model, a tool or the disk is unavailable.
    Environment,
}

impl Error {
    pub(super) fn of(error: intentc_engine::Error) -> Error {
        let is_refusal = error.kind == intentc_engine::ErrorKind::Refused;
        Error {
            kind: if is_refusal { ErrorKind::Refused } else { ErrorKind::Environment },
            diagnostics: error.diagnostics,
        }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The code and the message of each fault or question.
    pub fn faults(&self) -> impl Iterator<Item = (&str, &str)> {
        self.diagnostics.iter().map(|fault| (fault.code.as_str(), fault.message.as_str()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics.fmt(f)
    }
}

/// The same, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
