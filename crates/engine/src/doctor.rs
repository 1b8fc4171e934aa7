//! Whether each part that intentc needs is in order. It loads no model and fetches nothing.

use std::path::Path;

use intentc_base::{Diagnostic, Diagnostics};
use intentc_verify::tree::is_git_installed;
use serde::Serialize;

use crate::config::ModelConfig;
use crate::{Error, ErrorKind, Result, Workspace, embedded};

#[derive(Debug, Serialize)]
pub struct Checkup {
    pub name: String,
    pub status: Health,
    pub detail: String,
    #[serde(skip)]
    pub diagnostics: Diagnostics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Not there yet, and made or fetched when it is needed.
    Absent,
    /// A file of the user's is at fault.
    Invalid,
    Unavailable,
}

fn checkup(name: &str, result: Result<(Health, String)>) -> Checkup {
    let (status, detail, diagnostics) = match result {
        Ok((status, detail)) => (status, detail, Diagnostics::default()),
        Err(Error { kind, diagnostics }) => {
            let status = if kind == ErrorKind::Refused { Health::Invalid } else { Health::Unavailable };
            (status, diagnostics.first().map(|first| first.message.clone()).unwrap_or_default(), diagnostics)
        }
    };
    Checkup { name: name.to_owned(), status, detail, diagnostics }
}

pub fn doctor(folder: &Path) -> Vec<Checkup> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut checkups =
        vec![checkup("processor", Ok((Health::Ok, format!("{cores} cores, {}", embedded::vector_instructions()))))];
    match Workspace::find(folder) {
        Ok(workspace) => checkups.extend(workspace.checkups()),
        Err(error) if error.diagnostics.iter().all(|fault| fault.code == "no-workspace") => {
            checkups.push(checkup("workspace", Ok((Health::Absent, "none here; `intentc init` makes one".to_owned()))));
            checkups.push(checkup("model", embedded::health(&ModelConfig::default().name, folder)));
        }
        Err(error) => checkups.push(checkup("workspace", Err(error))),
    }
    checkups
}

impl Workspace {
    fn checkups(&self) -> Vec<Checkup> {
        let vocabulary = self.vocabulary().map(|vocabulary| match vocabulary.operations().len() {
            0 => (Health::Absent, "no operation yet; `intentc vocab add FILE` adds some".to_owned()),
            operations => (Health::Ok, format!("{operations} operations, {} types", vocabulary.types().len())),
        });
        let store = self.store().and_then(|store| match store.integrity()? {
            verdict if verdict == "ok" => Ok((Health::Ok, ".intentc/store.db".to_owned())),
            verdict => Err(Error::environment(Diagnostic::error("store", format!("the store is damaged: {verdict}")))),
        });
        let mut checkups = vec![
            checkup("workspace", Ok((Health::Ok, self.root.display().to_string()))),
            checkup("vocabulary", vocabulary),
            checkup("store", store),
            checkup("model", self.model_health()),
        ];
        checkups.extend(self.config.backends.keys().map(|name| {
            if self.backends.is_callers(name) {
                return checkup(&format!("backend {name}"), Ok((Health::Ok, "a client of `intentc serve`".to_owned())));
            }
            let connected = self.backends.connect(name).map(|_| (Health::Ok, "reachable".to_owned()));
            checkup(
                &format!("backend {name}"),
                connected.map_err(|fault| Error::environment(Diagnostic::error("tool-unavailable", fault.message))),
            )
        }));
        if self.root.join("knowledge").is_dir() || self.root.join("specs").is_dir() {
            checkups.extend(self.verification_checkups());
        }
        checkups
    }

    fn model_health(&self) -> Result<(Health, String)> {
        let Some(settings) = self.endpoint()? else { return embedded::health(&self.model_name(), &self.root) };
        settings.open()?;
        Ok((Health::Ok, format!("{}; it is set up, but was not called", settings.identity()?)))
    }

    fn verification_checkups(&self) -> Vec<Checkup> {
        let git = self.repository().map(|repository| match repository {
            Some(_) => (Health::Ok, "a repository".to_owned()),
            None if !is_git_installed(&self.root) => {
                (Health::Absent, "not installed, so boundaries cannot be checked; install git".to_owned())
            }
            None => (Health::Absent, "no repository, so boundaries cannot be checked; run `git init`".to_owned()),
        });
        let adapters = self.config.verify.adapters();
        let providers = self.providers().0.into_iter().map(|provider| {
            let help = || adapters.get(provider.id()).and_then(|adapter| adapter.install.clone());
            let found = match provider.detect() {
                Ok(tools) => Ok((Health::Ok, tools.lines().next().unwrap_or_default().to_owned())),
                Err(why) if !self.config.verify.required.contains(provider.id()) => Ok((Health::Absent, why)),
                Err(why) => {
                    Err(help().into_iter().fold(Diagnostic::error("tool-unavailable", why), Diagnostic::help).into())
                }
            };
            checkup(provider.id(), found)
        });
        std::iter::once(checkup("git", git)).chain(providers).collect()
    }
}
