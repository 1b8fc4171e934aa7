//! Which contracts are judged, and by which gates.

use std::collections::HashSet;

use intentc_base::Hash;
use intentc_spec::Corpus;
use intentc_spec::contract::{Banned, Contract, Level, Selector, Symbol};
use intentc_spec::governance::{Base, ContractState, Record, Subject};

use crate::policy::CODE_GRAPH;
use crate::providers::CARGO_TEST;
use crate::{Gate, Policy};

pub struct Scope<'a> {
    pub corpus: &'a Corpus,
    pub policy: &'a Policy,
    /// The contracts that are judged.
    pub contracts: Vec<&'a Contract>,
    /// Whether some were named, so that the rest of the workspace need not be proven.
    pub(crate) is_partial: bool,
    /// The open tasks whose boundaries together must hold the change.
    pub(crate) tasks: Vec<&'a Contract>,
    /// The open contracts above tasks, whose forbidden paths hold for all.
    pub(crate) projects: Vec<&'a Contract>,
    base: Option<Base>,
    rules: Hash,
}

impl<'a> Scope<'a> {
    /// With no `named` contracts, all that are in force. `base` stands in for each contract's own.
    pub fn new(corpus: &'a Corpus, policy: &'a Policy, named: Vec<&'a Contract>, base: Option<Base>) -> Scope<'a> {
        let all = || corpus.contracts.contracts.values().filter(|contract| is_in_force(corpus, contract));
        let is_partial = !named.is_empty();
        let is_named = |contract: &Contract| !is_partial || named.iter().any(|named| named.id == contract.id);
        let open = corpus.contracts.contracts.values().filter(|contract| corpus.state(contract) == ContractState::Open);
        let (mut tasks, projects): (Vec<_>, Vec<_>) = open.partition(|contract| contract.level == Level::Task);
        // Against a named base, a change is judged by the contracts that it claims alone.
        tasks.retain(|task| base.is_none() || is_named(task));
        let rules =
            Hash::of("boundaries", 1, &tasks.iter().chain(&projects).map(|contract| contract.hash).collect::<Vec<_>>());
        // What a project demands holds for every change, whichever contracts it claims.
        let is_project = |contract: &Contract| projects.iter().any(|project| project.id == contract.id);
        let contracts = all().filter(|contract| is_named(contract) || is_project(contract)).collect();
        Scope { corpus, policy, contracts, is_partial, tasks, projects, base, rules }
    }

    pub(crate) fn record(&self, contract: &Contract) -> Option<&'a Record> {
        self.corpus.records.get(&Subject::Contract(contract.id.clone()))
    }

    pub fn base_of(&self, contract: &Contract) -> Option<&Base> {
        self.base.as_ref().or_else(|| self.record(contract)?.base())
    }

    pub(crate) fn is_open(&self, contract: &Contract) -> bool {
        self.corpus.state(contract) == ContractState::Open
    }

    /// `None` if nothing limits the contract's change, or it is no longer open. What the policy forbids holds for any
    /// change from a named base.
    pub(crate) fn boundaries_gate(&self, contract: &Contract) -> Option<Gate> {
        let is_limited = contract.forbids_changes()
            || (contract.level == Level::Task && contract.limits_changes())
            || self.projects.iter().any(|project| project.forbids_changes())
            || !self.policy.forbidden.is_empty();
        let rules = Hash::of("boundaries", 1, &(self.rules, self.base_of(contract)));
        let is_judged = self.is_open(contract) || (self.base.is_some() && !self.policy.forbidden.is_empty());
        (is_limited && is_judged).then(|| Gate::Boundaries { contract: contract.id.clone(), rules })
    }

    pub(crate) fn banned_gates<'c>(
        &self,
        contract: &'c Contract,
    ) -> impl Iterator<Item = (&'c Banned, Gate)> + use<'c> {
        let is_open = self.is_open(contract);
        let gate = |banned: &'c Banned| {
            (banned, Gate::BannedText { fragment: banned.fragment.clone(), rule: banned.rule.clone() })
        };
        contract.banned.iter().filter(move |_| is_open).map(gate)
    }

    /// None once the contract is archived, or if the policy skips the code graph.
    pub(crate) fn symbol_gates<'c>(
        &self,
        contract: &'c Contract,
    ) -> impl Iterator<Item = (&'c Symbol, Gate)> + use<'c> {
        let is_judged = self.is_open(contract) && !self.policy.skip.contains_key(CODE_GRAPH);
        let gate = |symbol: &'c Symbol| {
            let (contract, provider) = (contract.id.clone(), symbol.provider.clone());
            (symbol, Gate::Symbol { contract, provider, symbol: symbol.path.clone() })
        };
        contract.symbols.iter().filter(move |_| is_judged).map(gate)
    }

    pub(crate) fn test_gate(selector: &Selector) -> Gate {
        Gate::Test { provider: CARGO_TEST.to_owned(), test: selector.test.clone(), package: selector.package.clone() }
    }

    /// The bases of the changes that are judged.
    pub fn bases(&self) -> impl Iterator<Item = &Base> {
        let open = self.contracts.iter().filter(|contract| self.is_open(contract));
        open.filter_map(|contract| self.base_of(contract)).chain(&self.base)
    }

    /// The gates that a quick run leaves out: those tests, and every provider but the tests' build.
    pub fn spared(&self, tests: &[&Selector]) -> HashSet<Gate> {
        let providers = self.provider_gates().filter(|(name, _)| name != CARGO_TEST).map(|(_, gate)| gate);
        providers.chain(tests.iter().map(|selector| Scope::test_gate(selector))).collect()
    }

    /// The gates that belong to no contract, each with its provider.
    pub(crate) fn provider_gates(&self) -> impl Iterator<Item = (String, Gate)> {
        let has_tests = self.contracts.iter().any(|contract| !contract.scenarios.is_empty());
        let mut required = self.policy.required.clone();
        required.extend(has_tests.then(|| CARGO_TEST.to_owned()));
        // The build is what the tests wait for, so it goes first.
        let required = required.into_iter().rev().map(|provider| (provider.clone(), Gate::Provider { provider }));
        required.chain(
            self.policy
                .optional
                .iter()
                .map(|provider| (provider.clone(), Gate::Advisory { provider: provider.clone() })),
        )
    }

    /// Everything that has to run. With no contract to judge, that is nothing.
    pub fn gates(&self) -> Vec<Gate> {
        let of_contract = |contract: &&Contract| {
            let banned = self.banned_gates(contract).map(|(_, gate)| gate);
            banned
                .chain(self.boundaries_gate(contract))
                .chain(self.symbol_gates(contract).map(|(_, gate)| gate))
                .chain(contract.scenarios.iter().flat_map(|bound| &bound.selector).map(Scope::test_gate))
                .collect::<Vec<_>>()
        };
        let providers = self.provider_gates().map(|(_, gate)| gate).filter(|_| !self.contracts.is_empty());
        providers.chain(self.contracts.iter().flat_map(of_contract)).collect()
    }
}

/// Whether a contract is for something that `verify` holds the code to, accepted or not.
pub(crate) fn is_wanted(corpus: &Corpus, contract: &Contract) -> bool {
    let counts = |id| !corpus.knowledge.requirements.contains_key(id) || corpus.standing(id).is_in_force();
    contract.satisfies.is_empty() || contract.satisfies.iter().any(|link| counts(&link.id))
}

fn is_in_force(corpus: &Corpus, contract: &Contract) -> bool {
    corpus.state(contract).is_accepted() && is_wanted(corpus, contract)
}
