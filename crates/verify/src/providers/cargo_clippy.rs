//! `cargo-clippy`: Clippy over every target of the cargo workspace.

use std::sync::{Arc, OnceLock};

use super::cargo::{Cargo, Stopped, both, error};
use super::{CARGO_CLIPPY, Evidence, Outcome, Provider, Role, Task};

pub(super) struct CargoClippy {
    cargo: Result<Arc<Cargo>, String>,
    detected: OnceLock<Result<String, String>>,
}

impl CargoClippy {
    pub fn new(cargo: Result<Arc<Cargo>, String>) -> CargoClippy {
        CargoClippy { cargo, detected: OnceLock::new() }
    }

    fn check(&self, cargo: &Cargo) -> Result<Evidence, Stopped> {
        refuse_alias(cargo).map_err(error)?;
        let build = cargo.build(&["clippy", "--all-targets"], &["clippy.toml", ".clippy.toml"])?;
        if build.succeeded() {
            let warnings = count(build.findings("warning", cargo).len(), "warning");
            return Ok(Evidence::new(Outcome::Pass, format!("Clippy found no errors and {warnings}")));
        }
        let errors = build.findings("error", cargo);
        if !errors.is_empty() {
            let summary = format!("Clippy found {}", count(errors.len(), "error"));
            return Ok(Evidence::new(Outcome::Fail, summary).with_findings(errors));
        }
        if build.finished.succeeded() {
            return Err(error("`cargo clippy` exited without finishing a build, so nothing was checked"));
        }
        self.detect().map_err(|cause| Evidence::new(Outcome::Unavailable, cause))?;
        let failure = cargo.failure("`cargo clippy` failed", &build.finished);
        // Once the build has begun, what stops it is the project's: a build script, for one.
        Ok(if build.success == Some(false) { Evidence { outcome: Outcome::Fail, ..*failure } } else { *failure })
    }
}

/// `clippy = "check"` would finish a build without running a lint.
fn refuse_alias(cargo: &Cargo) -> Result<(), String> {
    match cargo.config.as_ref()?.get(&["alias", "clippy"]) {
        Some(_) => Err("a cargo alias named `clippy` hides Clippy itself; rename the alias".to_owned()),
        None => Ok(()),
    }
}

fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}

impl Provider for CargoClippy {
    fn id(&self) -> &str {
        CARGO_CLIPPY
    }

    fn role(&self) -> Role {
        Role::Diagnostic
    }

    fn detect(&self) -> Result<String, String> {
        let cargo = self.cargo.as_ref()?;
        let detect = || {
            refuse_alias(cargo)?;
            let (toolchain, clippy) = both(|| cargo.toolchain(), || cargo.ask("cargo", &["clippy", "--version"]));
            let toolchain = toolchain?;
            let clippy = clippy.map_err(|cause| format!("Clippy is not installed ({cause})"))?;
            Ok(format!("{clippy}\n{toolchain}"))
        };
        self.detected.get_or_init(detect).clone()
    }

    fn settle(&self) {
        self.cargo.iter().for_each(|cargo| cargo.settle());
    }

    fn run(&self, task: &Task) -> Evidence {
        match (&self.cargo, task) {
            (Err(cause), _) => Evidence::new(Outcome::Unavailable, cause),
            (Ok(_), Task::Test(_)) => Evidence::new(Outcome::Error, "cargo-clippy runs no tests"),
            (Ok(cargo), Task::Whole) => self.check(cargo).unwrap_or_else(|stopped| *stopped),
        }
    }
}
