//! Sends each call to the backend that its operation names, connecting on first use.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use intentc_base::Hash;
use intentc_ir::Operation;
use intentc_run::{Backend, Call, Failure};
use intentc_tools::BackendConfig;
use serde_json::Value;

const SCRATCH: &str = "scratch";

pub(crate) struct Backends {
    root: PathBuf,
    slots: IndexMap<String, Slot>,
    /// In a scratch workspace, what gets every call.
    only: Option<Arc<dyn Backend>>,
}

struct Slot {
    config: BackendConfig,
    connected: Mutex<Option<Arc<dyn Backend>>>,
}

impl Backends {
    pub fn new(root: &Path, configs: &IndexMap<String, BackendConfig>) -> Backends {
        let slot = |(name, config): (&String, &BackendConfig)| {
            (name.clone(), Slot { config: config.clone(), connected: Mutex::default() })
        };
        Backends { root: root.to_owned(), slots: configs.iter().map(slot).collect(), only: None }
    }

    pub fn only(backend: Arc<dyn Backend>) -> Backends {
        Backends { root: PathBuf::new(), slots: IndexMap::new(), only: Some(backend) }
    }

    /// The name and the hash of the backend of `operation`, if it has one that is configured.
    pub fn identity(&self, operation: &Operation) -> Option<(String, Hash)> {
        if self.only.is_some() {
            return Some((SCRATCH.to_owned(), Hash::of("backend", 1, &SCRATCH)));
        }
        let (name, slot) = self.slots.get_key_value(operation.backend.as_ref()?)?;
        Some((name.clone(), Hash::of("backend", 1, &slot.config)))
    }

    pub fn connect(&self, name: &str) -> Result<Arc<dyn Backend>, Failure> {
        if let Some(only) = &self.only {
            return Ok(only.clone());
        }
        let slot = self
            .slots
            .get(name)
            .ok_or_else(|| Failure::unavailable(format!("intentc.toml has no [backends.{name}]")))?;
        let mut connected = slot.connected.lock().unwrap_or_else(PoisonError::into_inner);
        match &*connected {
            Some(backend) => Ok(backend.clone()),
            None => Ok(connected.insert(slot.config.connect(&self.root)?.into()).clone()),
        }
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
