//! A cargo command that compiles, such as `check` or `clippy`, judged by the compiler's own messages.

use std::sync::{Arc, OnceLock};

use super::cargo::{Cargo, both};
use super::output::how_many;
use super::{Adapter, Evidence, Outcome, Provider, Role, Stopped, Task, error};

pub(super) struct CargoLint {
    id: String,
    adapter: Adapter,
    cargo: Result<Arc<Cargo>, String>,
    detected: OnceLock<Result<String, String>>,
}

impl CargoLint {
    pub fn new(id: &str, adapter: Adapter, cargo: Result<Arc<Cargo>, String>) -> CargoLint {
        CargoLint { id: id.to_owned(), adapter, cargo, detected: OnceLock::new() }
    }

    fn is_clippy(&self) -> bool {
        self.adapter.command[1] == "clippy"
    }

    fn check(&self, cargo: &Cargo) -> Result<Evidence, Stopped> {
        self.refuse_alias(cargo).map_err(error)?;
        let command: Vec<&str> = self.adapter.command[1..].iter().map(String::as_str).collect();
        let name = if self.is_clippy() { "Clippy" } else { &self.id };
        let build = cargo.build(&command, if self.is_clippy() { &["clippy.toml", ".clippy.toml"] } else { &[] })?;
        if build.succeeded() {
            let warnings = how_many(build.findings("warning", cargo).len(), "warning");
            return Ok(Evidence::new(Outcome::Pass, format!("{name} found no errors and {warnings}")));
        }
        let errors = build.findings("error", cargo);
        if !errors.is_empty() {
            let summary = format!("{name} found {}", how_many(errors.len(), "error"));
            return Ok(Evidence::new(Outcome::Fail, summary).with_findings(errors));
        }
        if build.finished.succeeded() {
            return Err(error(format!(
                "`cargo {}` exited without finishing a build, so nothing was checked",
                command[0]
            )));
        }
        self.detect().map_err(|cause| self.unavailable(&cause))?;
        let failure = cargo.failure(&format!("`cargo {}` failed", command[0]), &build.finished);
        // Once the build has begun, what stops it is the project's: a build script, for one.
        Ok(if build.success == Some(false) { Evidence { outcome: Outcome::Fail, ..*failure } } else { *failure })
    }

    fn unavailable(&self, cause: &str) -> Evidence {
        let help = if self.cargo.is_ok() { self.adapter.install.clone() } else { Some(super::NOT_CARGO.to_owned()) };
        Evidence { help, ..Evidence::new(Outcome::Unavailable, cause) }
    }

    /// `clippy = "check"` would finish a build without running a lint.
    fn refuse_alias(&self, cargo: &Cargo) -> Result<(), String> {
        match cargo.config.as_ref()?.get(&["alias", "clippy"]).filter(|_| self.is_clippy()) {
            Some(_) => Err("a cargo alias named `clippy` hides Clippy itself; rename the alias".to_owned()),
            None => Ok(()),
        }
    }
}

impl Provider for CargoLint {
    fn id(&self) -> &str {
        &self.id
    }

    fn role(&self) -> Role {
        Role::Diagnostic
    }

    fn detect(&self) -> Result<String, String> {
        let cargo = self.cargo.as_ref()?;
        let detect = || {
            self.refuse_alias(cargo)?;
            let words: Vec<&str> = self.adapter.version.iter().map(String::as_str).collect();
            let ask = || words.split_first().map(|(tool, args)| cargo.ask(tool, args)).transpose();
            let (toolchain, version) = both(|| cargo.toolchain(), ask);
            let toolchain = toolchain?;
            let version = version.map_err(|cause| format!("{} is not installed ({cause})", self.id))?;
            Ok(version.into_iter().chain([toolchain]).collect::<Vec<_>>().join("\n"))
        };
        self.detected.get_or_init(detect).clone()
    }

    fn settle(&self) {
        self.cargo.iter().for_each(|cargo| cargo.settle());
    }

    fn run(&self, task: &Task) -> Evidence {
        match (&self.cargo, task) {
            (Err(cause), _) => self.unavailable(cause),
            (Ok(cargo), Task::Whole) => self.check(cargo).unwrap_or_else(|stopped| *stopped),
            (Ok(_), _) => Evidence::new(Outcome::Error, format!("that is not the role of {}", self.id)),
        }
    }
}
