//! The backends that plans run on, and how `intentc.toml` names them.

pub mod shop;

use std::path::{Path, PathBuf};

use intentc_run::{Backend, Failure};
use serde::{Deserialize, Serialize};

/// One `[backends.NAME]` table. An approval covers its hash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum BackendConfig {
    Shop { database: PathBuf },
}

impl BackendConfig {
    /// Paths are relative to `root`.
    pub fn connect(&self, root: &Path) -> Result<Box<dyn Backend>, Failure> {
        match self {
            BackendConfig::Shop { database } => Ok(Box::new(shop::Shop::open(&root.join(database))?)),
        }
    }
}
