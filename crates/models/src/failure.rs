//! Turns lower-level errors into messages that say what was being done.

use std::fmt::Display;
use std::path::Path;

use intentc_parse::ModelError;

pub(crate) type Result<T, E = ModelError> = std::result::Result<T, E>;

macro_rules! fail {
    ($($message:tt)*) => { return Err(intentc_parse::ModelError(format!($($message)*))) };
}
pub(crate) use fail;

pub(crate) trait Explain<T> {
    /// Reads as "cannot VERB PATH: cause".
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: Display> Explain<T> for Result<T, E> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            // candle appends a backtrace when RUST_BACKTRACE is set.
            let cause = cause.to_string();
            ModelError(format!("cannot {verb} {}: {}", path.display(), cause.lines().next().unwrap_or_default()))
        })
    }
}
