//! Turns lower-level errors into messages that say what was being done.

#[cfg(feature = "embedded")]
use std::{fmt::Display, path::Path};

use intentc_parse::ModelError;

pub(crate) type Result<T, E = ModelError> = std::result::Result<T, E>;

macro_rules! fail {
    ($($message:tt)*) => { return Err(intentc_parse::ModelError(format!($($message)*))) };
}
pub(crate) use fail;

#[cfg(feature = "embedded")]
pub(crate) trait Explain<T> {
    /// Reads as "cannot VERB PATH: cause".
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;
}

#[cfg(feature = "embedded")]
impl<T, E: Display> Explain<T> for Result<T, E> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| ModelError(format!("cannot {verb} {}: {}", path.display(), first_line(cause))))
    }
}

/// candle appends a backtrace when RUST_BACKTRACE is set.
#[cfg(feature = "embedded")]
pub(crate) fn first_line(cause: impl Display) -> String {
    cause.to_string().lines().next().unwrap_or_default().to_owned()
}
