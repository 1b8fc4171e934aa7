//! The crate's one error.

use intentc_parse::ModelError;

pub(crate) type Result<T, E = ModelError> = std::result::Result<T, E>;

macro_rules! fail {
    ($($message:tt)*) => { return Err(intentc_parse::ModelError(format!($($message)*))) };
}
pub(crate) use fail;
