//! The code graph of a workspace, and what requirements have to do with it.

mod grounding;
mod impact;
mod linking;
mod planning;
mod wiki;

use intentc_code::link::Binder;
use intentc_code::{Graph, Node, Project};
use intentc_spec::Corpus;
use intentc_spec::contract::Contract;
use intentc_spec::governance::ContractState;
use intentc_verify::tree;

pub(crate) use grounding::Grounder;
pub use impact::{AffectedRequirement, ImpactReport};
pub(crate) use linking::bind;
pub use linking::{Binding, Linked, Suggested, UnitSuggestions};
pub use planning::CodePlan;
pub use wiki::{WikiPage, WikiReport};

use crate::{Result, Workspace};

impl Workspace {
    /// The graph of the files as they are now. Only those that changed are parsed again.
    pub fn code_graph(&self) -> Result<Graph> {
        // A workspace that cannot be written to is still read.
        let cache = self.cache_folder().ok().map(|folder| folder.join("code-facts"));
        let paths = tree::list(&self.root, self.repository()?)?;
        Ok(Project { root: &self.root, paths: &paths, settings: &self.config.code, cache: cache.as_deref() }.graph()?)
    }
}

/// Those that are neither archived nor withdrawn.
fn unfinished_contracts(corpus: &Corpus) -> impl Iterator<Item = &Contract> {
    let is_ended =
        |contract: &Contract| matches!(corpus.state(contract), ContractState::Archived | ContractState::Withdrawn);
    corpus.contracts.contracts.values().filter(move |contract| !is_ended(contract))
}

/// Those of the contract's symbols that bind.
fn bound_symbols(binder: &Binder, contract: &Contract) -> Vec<Node> {
    contract.symbols.iter().filter_map(|symbol| binder.bind(symbol).ok()).flatten().collect()
}

fn bound_tests(binder: &Binder, contract: &Contract) -> Vec<Node> {
    contract.scenarios.iter().flat_map(|bound| &bound.selector).flat_map(|selector| binder.tests(selector)).collect()
}

fn distinct(nodes: impl IntoIterator<Item = Node>) -> Vec<Node> {
    nodes.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
