//! The backends that plans run on, and how `intentc.toml` names them.

pub mod http;
mod limits;
pub mod mcp;
pub mod program;
mod secrets;
pub mod shop;

use std::path::{Path, PathBuf};

use intentc_run::{Backend, Failure};
use serde::{Deserialize, Serialize};

/// One `[backends.NAME]` table. An approval covers its hash, so it names secrets and never holds one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum BackendConfig {
    Mcp(mcp::Config),
    Http(http::Config),
    Program(program::Config),
    Shop { database: PathBuf },
}

impl BackendConfig {
    /// Paths are relative to `root`.
    pub fn connect(&self, root: &Path) -> Result<Box<dyn Backend>, Failure> {
        match self {
            BackendConfig::Mcp(config) => config.connect(root),
            BackendConfig::Http(config) => config.connect(),
            BackendConfig::Program(config) => config.connect(root),
            BackendConfig::Shop { database } => Ok(Box::new(shop::Shop::open(&root.join(database))?)),
        }
    }
}

/// Must come before any HTTPS client is built.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but its successor is a far heavier build")]
fn choose_tls_provider() {
    // It fails only if a provider is installed already.
    drop(rustls::crypto::ring::default_provider().install_default());
}
