//! Turns lower-level errors into messages that say what was being done.

use std::fmt::Display;
use std::path::Path;

use intentc_parse::ModelError;

use crate::failure::Result;

pub(crate) trait Explain<T> {
    /// Reads as "cannot VERB PATH: cause".
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Display> Explain<T> for Result<T, E> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| ModelError(format!("cannot {verb} {}: {}", path.display(), first_line(cause))))
    }
}

/// candle appends a backtrace when RUST_BACKTRACE is set.
pub(crate) fn first_line(cause: impl Display) -> String {
    cause.to_string().lines().next().unwrap_or_default().to_owned()
}
