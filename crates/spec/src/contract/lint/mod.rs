//! Runs the rules for contracts.

mod circular_depends;
mod dangling_depends;
mod dangling_satisfies;
mod no_allowed_paths;
mod no_scenario;
mod no_selector;
mod open_question;
mod pending_selector;
mod retired_requirement;
mod unknown_provider;

use intentc_base::{Diagnostic, Diagnostics};

use super::{Contract, Shelf};
use crate::Corpus;
use crate::governance::ContractState;

type Rule = fn(&Contract, &Corpus) -> Vec<Diagnostic>;

const ERRORS: [Rule; 4] = [no_scenario::check, no_selector::check, dangling_satisfies::check, dangling_depends::check];
/// These are about work still to be done, so archived contracts are spared them.
const WARNINGS: [Rule; 4] =
    [pending_selector::check, open_question::check, no_allowed_paths::check, retired_requirement::check];

/// Runs the rules for contracts, one to a file. Withdrawn contracts are history, and are left alone. `providers` are
/// those of symbols.
pub fn lint(corpus: &Corpus, providers: &[&str]) -> Diagnostics {
    let is_live = |contract: &&Contract| corpus.state(contract) != ContractState::Withdrawn;
    let contracts: Vec<&Contract> = corpus.contracts.contracts.values().filter(is_live).collect();
    let mut found = Diagnostics::default();
    for contract in &contracts {
        let is_archived = match corpus.state(contract) {
            ContractState::Draft => contract.shelf == Shelf::Archive,
            state => state == ContractState::Archived,
        };
        let rules = ERRORS.iter().chain(WARNINGS.iter().filter(|_| !is_archived));
        let faults = rules.flat_map(|rule| rule(contract, corpus)).chain(unknown_provider::check(contract, providers));
        found.extend(faults.map(|fault| fault.in_source(&contract.source)));
    }
    found.extend(circular_depends::check(&contracts));
    found
}
