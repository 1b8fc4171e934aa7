//! The typed interface of tools that give evidence.

mod cargo;
mod cargo_clippy;
mod cargo_test;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use intentc_code::Target;
use intentc_spec::contract::Selector;
use serde::{Deserialize, Serialize};

pub const CARGO_TEST: &str = "cargo-test";
pub const CARGO_CLIPPY: &str = "cargo-clippy";

pub trait Provider: Send + Sync {
    fn id(&self) -> &str;

    fn role(&self) -> Role;

    /// Everything outside the tree that bears on its evidence, such as the toolchain's version; or why it cannot run.
    /// It is quick, and builds and changes nothing.
    fn detect(&self) -> Result<String, String>;

    /// Makes the files, such as a lock file, that running would otherwise add to the tree. A failure is left for
    /// [`Provider::run`] to report.
    fn settle(&self) {}

    /// May be called from many threads at once.
    fn run(&self, task: &Task) -> Evidence;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Runs the tests that scenarios are bound to.
    Verification,
    /// Judges the whole tree.
    Diagnostic,
}

pub enum Task<'a> {
    /// A diagnostic provider's check; a verification provider's one build.
    Whole,
    Test(&'a Selector),
}

/// Only pass is pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Pass,
    /// It ran, and the code is at fault.
    Fail,
    /// The tool is not there.
    Unavailable,
    /// It gave no verdict: a broken build, a selector that names no test or several, a test that did not run.
    Error,
    /// The policy says not to run it.
    Skip,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub outcome: Outcome,
    /// One sentence that names the cause or, for a pass, what ran.
    pub summary: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The test that ran, with its package and target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The symbols that it is about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Target>,
}

impl Evidence {
    pub fn new(outcome: Outcome, summary: impl Into<String>) -> Evidence {
        Evidence { outcome, summary: summary.into(), findings: Vec::new(), help: None, test: None, targets: Vec::new() }
    }

    fn with_help(self, help: impl Into<String>) -> Evidence {
        Evidence { help: Some(help.into()), ..self }
    }

    fn with_findings(self, findings: Vec<Finding>) -> Evidence {
        Evidence { findings, ..self }
    }
}

/// A failed assertion, a compiler's error or a file at fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub message: String,
    /// From the workspace's root, if it is inside it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<usize>,
}

/// `[verify.cargo]` in `intentc.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CargoOptions {
    /// The manifest, from the workspace's root, if it is not the nearest `Cargo.toml`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub all_features: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_default_features: bool,
}

/// `cargo-test` and `cargo-clippy` for the workspace at `root`. `timeout` is for each process.
///
/// They serve one verification: each builds once and keeps the result, so make new ones after the tree changes.
pub fn built_in(root: &Path, cargo: &CargoOptions, timeout: Duration) -> Vec<Arc<dyn Provider>> {
    let cargo = cargo::Cargo::find(root, cargo, timeout).map(Arc::new);
    vec![Arc::new(cargo_test::CargoTest::new(cargo.clone())), Arc::new(cargo_clippy::CargoClippy::new(cargo))]
}
