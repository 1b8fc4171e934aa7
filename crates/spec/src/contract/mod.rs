//! Task Contracts, and the files under `specs/` that they are read from.

mod banned;
mod body;
mod boundaries;
mod criteria;
mod draft;
mod front;
mod inherit;
mod lines;
mod lint;
mod path_list;
mod path_set;
mod selector;
pub mod symbol_providers;
mod symbols;
mod written;

use indexmap::IndexMap;
use intentc_base::{Diagnostics, Hash, Source, Span};
use serde::Serialize;

pub use self::banned::Banned;
pub use self::draft::{Grounding, draft, together};
pub use self::lint::lint;
pub use self::path_set::PathSet;
pub use self::selector::Selector;
pub use self::symbols::Symbol;
use crate::{ContractId, Link, RequirementId, Scenario};

/// A contract with what it inherits.
#[derive(Clone, Debug)]
pub struct Contract {
    pub id: ContractId,
    pub level: Level,
    pub name: String,
    pub shelf: Shelf,
    /// Nearest first.
    pub ancestors: Vec<ContractId>,
    pub satisfies: Vec<Link<RequirementId>>,
    pub depends: Vec<Link<ContractId>>,
    pub tags: Vec<String>,
    /// `A`, `B` or `C`.
    pub risk: Option<&'static str>,
    /// Its own allowed paths and symbols, or else its nearest ancestor's; both are empty if none sets a limit.
    pub allowed: PathSet,
    pub allowed_symbols: Vec<Symbol>,
    /// Its own and its ancestors'.
    pub forbidden: PathSet,
    pub forbidden_symbols: Vec<Symbol>,
    /// The word before a colon, in each bullet of what it allows and forbids.
    pub labels: Vec<(String, Span)>,
    /// What it is about. They must exist, and bound nothing.
    pub symbols: Vec<Symbol>,
    /// Its own and its ancestors'.
    pub banned: Vec<Banned>,
    pub scenarios: Vec<BoundScenario>,
    /// How many bullets it lists itself under Allowed Changes, paths and prose alike.
    pub allowed_bullets: usize,
    /// How many bullets it lists itself under Forbidden, paths and prose alike.
    pub forbidden_bullets: usize,
    pub open_questions: Vec<Span>,
    /// The value of `spec:`, where a fault of the whole contract is shown.
    pub span: Span,
    /// What an acceptance names: all that bears on a verdict, inherited or not, and no layout.
    pub hash: Hash,
    /// Named by its path from the workspace's root, with `/`.
    pub source: Source,
}

impl Contract {
    /// Whether it says what may change, so that nothing else may.
    pub fn limits_changes(&self) -> bool {
        !self.allowed.patterns().is_empty() || !self.allowed_symbols.is_empty()
    }

    /// Whether a person must review the whole of its work.
    pub fn needs_review(&self) -> bool {
        self.risk == Some("A")
    }

    pub fn selectors(&self) -> impl Iterator<Item = &Selector> {
        self.scenarios.iter().flat_map(|bound| &bound.selector)
    }

    pub fn forbids_changes(&self) -> bool {
        !self.forbidden.patterns().is_empty() || !self.forbidden_symbols.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Task,
    Project,
    Org,
    Capability,
}

/// What its folder suggests. Only its governance record decides whether it is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Shelf {
    Current,
    Roadmap,
    Archive,
}

#[derive(Clone, Debug)]
pub struct BoundScenario {
    pub scenario: Scenario,
    /// `None` is a fault that lint reports.
    pub selector: Option<Selector>,
    /// The selector, or the scenario's name if it has none.
    pub selector_span: Span,
    /// `Review: human`
    pub needs_review: bool,
}

/// Every contract of a workspace.
#[derive(Clone, Debug, Default)]
pub struct Contracts {
    /// In the order of their ids. One in `roadmap/` gives way to another with its id.
    pub contracts: IndexMap<ContractId, Contract>,
    /// Contracts that are at fault, with their paths. They are not in `contracts`.
    pub faulty: IndexMap<ContractId, String>,
    /// What could not be read, or not understood.
    pub diagnostics: Diagnostics,
}

impl Contracts {
    /// Whether the file at `path`, from the workspace's root, is a contract.
    pub fn wants(path: &str) -> bool {
        (path.starts_with("specs/") || path.starts_with(".agent-spec/archive/specs/"))
            && ContractId::of_path(path).is_some()
    }

    pub fn read(sources: Vec<Source>) -> Contracts {
        inherit::read_all(sources)
    }
}

impl Shelf {
    fn of(path: &str) -> Shelf {
        let is_under = |name: &str| path.rsplit('/').skip(1).any(|folder| folder == name);
        if is_under("archive") || is_under("_archive") {
            Shelf::Archive
        } else if is_under("roadmap") {
            Shelf::Roadmap
        } else {
            Shelf::Current
        }
    }
}
