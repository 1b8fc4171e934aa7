//! A folder with `intentc.toml` at its root. Its parts are opened when they are first needed.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use intentc_base::{Diagnostic, Source};
use intentc_ir::Vocabulary;
use intentc_run::Sender;
use intentc_store::{Store, Syncing};
use intentc_verify::tree::Repository;

use crate::backends::Backends;
use crate::config::{self, Config};
use crate::embedded::SharedModel;
use crate::request::remote::Remote;
use crate::{Parser, Result, files};

pub struct Workspace {
    pub(crate) root: PathBuf,
    /// Where its store and its cache are: `root`, unless that is a checkout of intentc's own.
    pub(crate) home: PathBuf,
    pub(crate) config: Config,
    pub(crate) backends: Backends,
    pub(crate) model: Arc<SharedModel>,
    pub(crate) remote: Remote,
    /// Who is asking, if that is not whoever runs this process.
    pub(crate) sender: Option<Sender>,
    /// Vocabularies that the program brings, beside the files.
    pub(crate) own_vocabulary: Vec<Source>,
    pub(crate) vocabulary: OnceCell<Vocabulary>,
    /// Only a scratch workspace has one.
    pub(crate) parser: Option<Parser>,
    pub(crate) store: OnceCell<Store>,
    repository: OnceCell<Option<Repository>>,
    /// Once this is set, a run begins no further call.
    pub interrupt: Arc<AtomicBool>,
    /// Is given a line now and then, while something takes long.
    pub progress: fn(&str),
}

impl Workspace {
    /// The workspace that `folder` is in.
    pub fn find(folder: &Path) -> Result<Workspace> {
        let Some(root) = Workspace::root_of(folder) else {
            let message = format!("there is no {} in {} or above it", config::FILE, folder.display());
            let help = "`intentc init` makes a workspace here, and `intentc init --example shop` makes one to try";
            return Err(Diagnostic::error("no-workspace", message).help(help).into());
        };
        Ok(Workspace::new(root, Config::read(&files::read_as(&root.join(config::FILE), config::FILE)?)?))
    }

    pub(crate) fn root_of(folder: &Path) -> Option<&Path> {
        folder.ancestors().find(|folder| folder.join(config::FILE).is_file())
    }

    pub(crate) fn new(root: &Path, config: Config) -> Workspace {
        Workspace {
            root: root.to_owned(),
            home: root.to_owned(),
            backends: Backends::new(root, &config.backends),
            config,
            model: Arc::default(),
            remote: Remote::default(),
            sender: None,
            own_vocabulary: Vec::new(),
            vocabulary: OnceCell::new(),
            parser: None,
            store: OnceCell::new(),
            repository: OnceCell::new(),
            interrupt: Arc::default(),
            progress: |_| {},
        }
    }

    /// Another checkout of this workspace, under this one's configuration.
    pub(crate) fn visiting(&self, root: &Path) -> Workspace {
        Workspace { home: self.home.clone(), progress: self.progress, ..Workspace::new(root, self.config.clone()) }
    }

    /// Reads a file by its path from the root.
    pub(crate) fn read(&self, path: &str) -> Result<Source> {
        files::read_as(&self.root.join(path), path)
    }

    /// `.intentc`, which keeps itself out of version control.
    pub(crate) fn private_folder(&self) -> Result<PathBuf> {
        let folder = self.home.join(".intentc");
        if !folder.join(".gitignore").exists() {
            files::write(&folder.join(".gitignore"), "*\n")?;
        }
        Ok(folder)
    }

    /// Deleting this folder changes no answer.
    pub(crate) fn cache_folder(&self) -> Result<PathBuf> {
        Ok(self.private_folder()?.join("cache"))
    }

    pub(crate) fn store(&self) -> Result<&Store> {
        once(&self.store, || Ok(Store::open(&self.private_folder()?, Syncing::On)?))
    }

    pub(crate) fn repository(&self) -> Result<Option<&Repository>> {
        Ok(once(&self.repository, || Ok(Repository::find(&self.root)?))?.as_ref())
    }

    /// The repository and its HEAD, for `what` cannot do without them.
    pub(crate) fn history(&self, what: &str) -> Result<(&Repository, &str)> {
        let found = self.repository()?.and_then(|repository| Some((repository, repository.head()?)));
        let message = format!("{what} needs a git repository with a commit");
        Ok(found.ok_or_else(|| Diagnostic::error("bad-base", message).help("run `git init`, and commit"))?)
    }

    /// The name under which approvals and answers are recorded.
    pub fn person(&self) -> String {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        (self.sender.as_ref().map(Sender::name))
            .or_else(|| variable("INTENTC_USER"))
            .or_else(|| self.repository().ok()??.person())
            .or_else(|| ["USER", "USERNAME", "LOGNAME"].into_iter().find_map(variable))
            .unwrap_or_else(|| "the local user".to_owned())
    }
}

pub(crate) fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
