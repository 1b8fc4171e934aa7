//! A workspace that stays open for many threads. The model stays loaded and the backends connected, and each visit
//! sees the files as they are then.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use intentc_base::{Diagnostic, Source, did_you_mean};
use intentc_ir::Vocabulary;
use intentc_run::{Backend, Sender};
use intentc_store::Store;
use intentc_tools::Supplies;

use crate::backends::Connections;
use crate::config::{self, Config};
use crate::embedded::SharedModel;
use crate::request::remote::Remote;
use crate::{Result, Workspace, files};

/// Each holds a connection to the store, with its cache.
const MOST_KEPT: usize = 64;
const LONGEST_CREDENTIAL: usize = 16 << 10;

pub struct Host {
    root: PathBuf,
    model: Arc<SharedModel>,
    connections: Arc<Connections>,
    own: Option<(Vec<Source>, Arc<dyn Backend>)>,
    remote: Remote,
    idle: Mutex<Vec<Kept>>,
    interrupt: Arc<AtomicBool>,
}

#[derive(Clone, Default)]
pub struct Visitor {
    /// With none, it is whoever runs this process.
    pub client: Option<String>,
    pub user: Option<String>,
    pub supplies: Supplies,
}

impl Visitor {
    /// An approval must name somebody, and one by `policy` would be taken for no person's.
    pub fn may_be_called(name: &str) -> bool {
        !matches!(name.trim(), "" | "policy")
    }
}

/// What one visit leaves for the next.
#[derive(Default)]
struct Kept {
    /// The names and the bytes of the files that `config` and `vocabulary` were read from.
    files: Vec<(String, Vec<u8>)>,
    config: Option<Config>,
    vocabulary: OnceCell<Vocabulary>,
    store: OnceCell<Store>,
}

impl Host {
    pub fn of(workspace: &Workspace) -> Host {
        Host {
            interrupt: workspace.interrupt.clone(),
            remote: workspace.remote.clone(),
            ..Host::new(&workspace.root, None)
        }
    }

    /// For a program with operations of its own. Its folder needs no `intentc.toml`.
    pub fn embedding(folder: &Path, vocabulary: Vec<Source>, backend: Arc<dyn Backend>) -> Host {
        Host::new(folder, Some((vocabulary, backend)))
    }

    fn new(root: &Path, own: Option<(Vec<Source>, Arc<dyn Backend>)>) -> Host {
        let (model, connections, remote, idle, interrupt) = Default::default();
        Host { root: root.to_owned(), model, connections, own, remote, idle, interrupt }
    }

    /// Once this is set, no run begins a further call.
    pub fn interrupt(&self) -> &AtomicBool {
        &self.interrupt
    }

    pub fn visit<T>(&self, visitor: &Visitor, work: impl FnOnce(&Workspace) -> Result<T>) -> Result<T> {
        let (files, mut kept) = (self.files()?, self.idle().pop().unwrap_or_default());
        if kept.files != files {
            kept = Kept { files, store: kept.store, ..Kept::default() };
        }
        let mut workspace = Workspace::new(&self.root, kept.config.map_or_else(|| self.config(), Ok)?);
        (workspace.vocabulary, workspace.store) = (kept.vocabulary, kept.store);
        (workspace.model, workspace.interrupt) = (self.model.clone(), self.interrupt.clone());
        (workspace.backends.shared, workspace.backends.supplies) = (self.connections.clone(), visitor.supplies.clone());
        workspace.set_remote(self.remote.clone());
        if let Some((vocabulary, backend)) = self.own.clone() {
            (workspace.own_vocabulary, workspace.backends.own) = (vocabulary, Some(backend));
        }
        workspace.sender = visitor.client.clone().map(|client| Sender {
            client,
            user: visitor.user.clone(),
            credentials: visitor.supplies.credentials.keys().cloned().collect(),
        });
        let outcome = check_credentials(&workspace).and_then(|()| work(&workspace));
        // What was read during the visit belongs to `files` only if they have not changed meanwhile.
        let files = self.files().ok().filter(|files| *files == kept.files).unwrap_or_default();
        let Workspace { config, vocabulary, store, .. } = workspace;
        let mut idle = self.idle();
        if idle.len() < MOST_KEPT {
            idle.push(Kept { files, config: Some(config), vocabulary, store });
        }
        outcome
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Kept>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn has_config(&self) -> bool {
        self.own.is_none() || self.root.join(config::FILE).exists()
    }

    fn config(&self) -> Result<Config> {
        match self.has_config() {
            true => Ok(Config::read(&files::read_as(&self.root.join(config::FILE), config::FILE)?)?),
            false => Ok(Config::default()),
        }
    }

    fn files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let config =
            if self.has_config() { files::bytes(&self.root.join(config::FILE), config::FILE)? } else { Vec::new() };
        let read = |name: String| files::bytes(&self.root.join(&name), &name).map(|bytes| (name, bytes));
        let vocabulary = crate::vocabulary::files_in(&self.root)?.into_iter().map(read);
        std::iter::once(Ok((config::FILE.to_owned(), config))).chain(vocabulary).collect()
    }
}

/// Any other variable, such as `PATH`, is not a sender's to set.
fn check_credentials(workspace: &Workspace) -> Result<()> {
    let known = workspace.backends.variables();
    for (name, value) in &workspace.backends.supplies.credentials {
        if !known.contains(&name) {
            let unknown = Diagnostic::error("bad-credential", format!("no backend reads a credential from `{name}`"));
            return Err(unknown.help(did_you_mean(name, known.iter().map(|name| name.as_str()))).into());
        }
        if value.trim().is_empty() || value.contains('\0') || value.len() > LONGEST_CREDENTIAL {
            let message = format!("the value of `{name}` is empty, has a NUL or is over {LONGEST_CREDENTIAL} bytes");
            return Err(Diagnostic::error("bad-credential", message).into());
        }
    }
    workspace.refuse_credentials()
}
