//! Sends each call to the backend that its operation names, connecting on first use.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use intentc_base::Hash;
use intentc_ir::Operation;
use intentc_run::{Backend, Call, Failure};
use intentc_tools::{BackendConfig, Supplies};
use serde_json::Value;

const SCRATCH: &str = "scratch";
const PROGRAM: &str = "the program";

#[derive(Default)]
pub(crate) struct Backends {
    root: PathBuf,
    configs: IndexMap<String, BackendConfig>,
    pub shared: Arc<Connections>,
    /// Those that were made with `supplies`.
    private: Connections,
    pub supplies: Supplies,
    /// In a program that embeds intentc, what gets the calls of operations that name no backend.
    pub own: Option<Arc<dyn Backend>>,
    /// In a scratch workspace, what gets every call.
    only: Option<Arc<dyn Backend>>,
}

/// By the backend's name.
#[derive(Default)]
pub(crate) struct Connections(Mutex<HashMap<String, Arc<Slot>>>);

type Slot = Mutex<Option<(BackendConfig, Arc<dyn Backend>)>>;

impl Connections {
    fn get_or_make(
        &self,
        name: &str,
        config: &BackendConfig,
        make: impl FnOnce() -> Result<Box<dyn Backend>, Failure>,
    ) -> Result<Arc<dyn Backend>, Failure> {
        let slot = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(name.to_owned()).or_default().clone();
        let mut connected = slot.lock().unwrap_or_else(PoisonError::into_inner);
        match connected.as_ref().filter(|(made_from, _)| made_from == config) {
            Some((_, backend)) => Ok(backend.clone()),
            None => Ok(connected.insert((config.clone(), make()?.into())).1.clone()),
        }
    }
}

impl Backends {
    pub fn new(root: &Path, configs: &IndexMap<String, BackendConfig>) -> Backends {
        Backends { root: root.to_owned(), configs: configs.clone(), ..Backends::default() }
    }

    pub fn only(backend: Arc<dyn Backend>) -> Backends {
        Backends { only: Some(backend), ..Backends::default() }
    }

    /// The name and the hash of the backend of `operation`, if it has one that is configured.
    pub fn identity(&self, operation: &Operation) -> Option<(String, Hash)> {
        let built_in = |name: &str| (name.to_owned(), Hash::of("backend", 1, &name));
        match &operation.backend {
            _ if self.only.is_some() => Some(built_in(SCRATCH)),
            None => self.own.as_ref().map(|_| built_in(PROGRAM)),
            Some(name) => Some((name.clone(), Hash::of("backend", 1, self.configs.get(name)?))),
        }
    }

    /// Whether it is a client of the API, which is handed only approved and journalled calls.
    pub fn is_callers(&self, name: &str) -> bool {
        matches!(self.configs.get(name), Some(BackendConfig::Caller(_)))
    }

    pub fn connect(&self, name: &str) -> Result<Arc<dyn Backend>, Failure> {
        if let Some(backend) = self.only.as_ref().or(self.own.as_ref().filter(|_| name.is_empty())) {
            return Ok(backend.clone());
        }
        let config = self
            .configs
            .get(name)
            .ok_or_else(|| Failure::unavailable(format!("intentc.toml has no [backends.{name}]")))?;
        let connections = if config.uses(&self.supplies) { &self.private } else { &self.shared };
        connections.get_or_make(name, config, || config.connect_with(&self.root, &self.supplies, &self.variables()))
    }

    /// Those that hold credentials.
    pub fn variables(&self) -> Vec<&String> {
        self.configs.values().flat_map(BackendConfig::variables).collect()
    }
}

impl Backend for Backends {
    fn confirm(&self, op: &str, operation: &Operation) -> Result<(), Failure> {
        self.connect(operation.backend.as_deref().unwrap_or_default())?.confirm(op, operation)
    }

    fn call(&self, call: &Call) -> Result<Value, Failure> {
        self.connect(call.operation.backend.as_deref().unwrap_or_default())?.call(call)
    }
}
