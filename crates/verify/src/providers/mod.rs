//! The typed interface of tools that give evidence.

mod adapter;
mod cargo;
mod cargo_lint;
mod cargo_test;
mod cases;
mod evidence;
mod invocation;
mod output;
mod reports;
mod site;
mod tool;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use intentc_code::Package;
use intentc_spec::contract::Selector;
use serde::{Deserialize, Serialize};

pub use adapter::{Adapter, Format};
use evidence::error;
pub use evidence::{Evidence, Finding, Outcome, Stopped};
pub use output::{ending, excerpt};
pub(crate) use output::{how_many, reason};
pub use site::{Site, untrusted_program};

use crate::Policy;

pub const CARGO_TEST: &str = "cargo-test";
pub const CARGO_CLIPPY: &str = "cargo-clippy";

const NOT_CARGO: &str = "if the project is not in Rust, `intentc init` proposes providers for it once it has a test";

pub trait Provider: Send + Sync {
    fn id(&self) -> &str;

    fn role(&self) -> Role;

    /// Everything outside the tree that bears on its evidence, such as the toolchain's version; or why it cannot run.
    /// It is quick, and builds and changes nothing.
    fn detect(&self) -> Result<String, String>;

    /// Makes the files, such as a lock file, that running would otherwise add to the tree. A failure is left for
    /// [`Provider::run`] to report.
    fn settle(&self) {}

    /// Tells a runner, before it runs, so that it runs no test needlessly or twice.
    fn plan(&self, _asked: &Asked) {}

    /// May be called from many threads at once.
    fn run(&self, task: &Task) -> Evidence;

    /// A runner's verdict on each of its tests, bound or not, by a name that is the same in any checkout.
    fn every_test(&self) -> Result<BTreeMap<String, Evidence>, Stopped> {
        Ok(BTreeMap::new())
    }
}

/// What a runner will be asked for.
pub struct Asked<'a> {
    pub tests: &'a [Selector],
    /// Whether it will be asked for [`Provider::every_test`] as well.
    pub all: bool,
    pub packages: &'a [Package],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Gives the code graph its symbols.
    CodeIntelligence,
    /// Judges the whole tree.
    #[default]
    Diagnostic,
    /// Runs the tests that scenarios are bound to.
    Verification,
    /// Changes files, when it is asked to.
    Transformation,
    /// Tells an agent how to work, and is never evidence.
    AgentGuidance,
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

pub enum Task<'a> {
    /// A check of the whole tree; a verification provider's one build or run.
    Whole,
    Test(&'a Selector),
    Transform,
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

pub struct Providers(pub Vec<Arc<dyn Provider>>);

impl Providers {
    /// They serve one verification: each builds or runs once and keeps the result, so make new ones after the tree changes.
    pub fn at(site: &Site, policy: &Policy) -> Providers {
        let (options, mut projects) = (&policy.cargo, BTreeMap::new());
        let provider = |(id, adapter): (String, Adapter)| -> Arc<dyn Provider> {
            let (folder, timeout) = (adapter.prefix(), adapter.timeout.map_or(site.timeout, Duration::from_secs));
            let find = || {
                let manifest = (!folder.is_empty()).then(|| format!("{folder}Cargo.toml")).or(options.manifest.clone());
                cargo::Cargo::find(&site.root, &CargoOptions { manifest, ..options.clone() }, timeout).map(Arc::new)
            };
            let cargo = match adapter.is_of_cargo() {
                true => projects.entry((folder.clone(), timeout)).or_insert_with(find).clone(),
                false => Err(format!("{id} is not run by cargo")),
            };
            match adapter.report {
                Format::Libtest => Arc::new(cargo_test::CargoTest::new(&id, cargo)),
                Format::Cargo => Arc::new(cargo_lint::CargoLint::new(&id, adapter, cargo)),
                _ => Arc::new(tool::Tool::new(&id, adapter, site, cargo)),
            }
        };
        Providers(policy.adapters().into_iter().map(provider).collect())
    }

    pub fn get(&self, id: &str) -> Result<&dyn Provider, Stopped> {
        let found = self.0.iter().find(|provider| provider.id() == id).map(|provider| &**provider);
        found.ok_or_else(|| Evidence::new(Outcome::Unavailable, format!("there is no provider `{id}`")).into())
    }

    pub fn run(&self, id: &str, task: &Task) -> Evidence {
        self.get(id).map_or_else(|stopped| *stopped, |provider| provider.run(task))
    }

    /// Each starts a program or two, which need not wait for another's.
    pub fn side_by_side<T: Send>(&self, ask: impl Fn(&dyn Provider) -> T + Sync) -> Vec<T> {
        std::thread::scope(|scope| {
            let asked: Vec<_> = self.0.iter().map(|provider| scope.spawn(|| ask(&**provider))).collect();
            asked.into_iter().map(|one| one.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        })
    }
}
