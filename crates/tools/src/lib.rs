//! The backends that plans run on, and how `intentc.toml` names them.

pub mod caller;
pub mod http;
mod limits;
pub mod mcp;
mod network;
pub mod program;
mod secrets;
pub mod shop;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use intentc_run::{Backend, Failure};
use serde::{Deserialize, Serialize};

pub use limits::{OutputLimit, Timeout};
pub use secrets::Credentials;

/// One `[backends.NAME]` table. An approval covers its hash, so it names secrets and never holds one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum BackendConfig {
    Mcp(mcp::Config),
    Http(http::Config),
    Program(program::Config),
    Caller(caller::Config),
    Shop { database: PathBuf },
}

/// What the sender of a submission brings to its backends.
#[derive(Clone, Default)]
pub struct Supplies {
    pub credentials: Credentials,
    /// Where it takes the calls that it makes itself.
    pub desk: Option<Arc<caller::Desk>>,
}

impl BackendConfig {
    /// Paths are relative to `root`.
    pub fn connect(&self, root: &Path) -> Result<Box<dyn Backend>, Failure> {
        self.connect_with(root, &Supplies::default(), &[])
    }

    /// The variables that hold its credentials.
    pub fn variables(&self) -> Vec<&String> {
        match self {
            BackendConfig::Mcp(config) => config.secrets.iter().chain(&config.token_from).collect(),
            BackendConfig::Http(config) => config.variables(),
            BackendConfig::Program(config) => config.secrets.iter().collect(),
            BackendConfig::Caller(_) | BackendConfig::Shop { .. } => Vec::new(),
        }
    }

    /// Whether a connection made with `supplies` is their sender's alone.
    pub fn uses(&self, supplies: &Supplies) -> bool {
        matches!(self, BackendConfig::Caller(_))
            || self.variables().into_iter().any(|variable| supplies.credentials.contains_key(variable))
    }

    /// With a sender's credentials, a program finds the workspace's other `secrets` blank.
    pub fn connect_with(
        &self,
        root: &Path,
        supplies: &Supplies,
        secrets: &[&String],
    ) -> Result<Box<dyn Backend>, Failure> {
        let (mut own, variables) = (supplies.credentials.clone(), self.variables());
        own.retain(|variable, _| variables.contains(&variable));
        if !own.is_empty() {
            secrets.iter().for_each(|variable| _ = own.entry((*variable).clone()).or_default());
        }
        match self {
            BackendConfig::Mcp(config) => config.connect(root, &own),
            BackendConfig::Http(config) => config.connect(own),
            BackendConfig::Program(config) => config.connect(root, &own),
            BackendConfig::Caller(config) => config.connect(supplies.desk.clone()),
            BackendConfig::Shop { database } => Ok(Box::new(shop::Shop::open(&root.join(database))?)),
        }
    }
}
