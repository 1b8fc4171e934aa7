//! Public suites, read from the files that their makers publish.

use std::path::Path;

use intentc_engine::Result;

use crate::Suite;

/// None if `path` is no folder or file of a suite that is known here.
pub fn read(_path: &Path) -> Result<Option<Suite>> {
    Ok(None)
}
