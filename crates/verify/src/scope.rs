//! Which contracts are judged, and by which gates.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use intentc_base::Hash;
use intentc_spec::Corpus;
use intentc_spec::contract::{Banned, Contract, Level, Selector, Symbol};
use intentc_spec::governance::{Base, ContractState, Record, Subject};

use crate::policy::CODE_GRAPH;
use crate::providers::{Adapter, Role};
use crate::routing::runners_for;
use crate::{Gate, Policy, Profile};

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
    pub adapters: BTreeMap<String, Adapter>,
    /// The base that was named.
    pub base: Option<Base>,
    rules: Hash,
}

impl<'a> Scope<'a> {
    /// `named` are the contracts that the change claims; with `None`, all that are in force. `base` stands in for each
    /// contract's own.
    pub fn new(corpus: &'a Corpus, policy: &'a Policy, named: Option<&[&Contract]>, base: Option<Base>) -> Scope<'a> {
        let all = || corpus.contracts.contracts.values().filter(|contract| is_in_force(corpus, contract));
        let is_partial = named.is_some();
        let named: Option<HashSet<_>> = named.map(|named| named.iter().map(|one| &one.id).collect());
        let is_named = |contract: &Contract| named.as_ref().is_none_or(|named| named.contains(&contract.id));
        let open = corpus.contracts.contracts.values().filter(|contract| corpus.state(contract) == ContractState::Open);
        let (mut tasks, projects): (Vec<_>, Vec<_>) = open.partition(|contract| contract.level == Level::Task);
        // Against a named base, a change is judged by the contracts that it claims alone.
        tasks.retain(|task| base.is_none() || is_named(task));
        let rules =
            Hash::of("boundaries", 1, &tasks.iter().chain(&projects).map(|contract| contract.hash).collect::<Vec<_>>());
        // What a project demands holds for every change, whichever contracts it claims.
        let is_project = |contract: &Contract| projects.iter().any(|project| project.id == contract.id);
        // So does the work that is finished.
        let is_finished = |contract: &Contract| base.is_some() && corpus.state(contract) == ContractState::Archived;
        let contracts = all().filter(|one| is_named(one) || is_project(one) || is_finished(one)).collect();
        Scope { corpus, policy, contracts, is_partial, tasks, projects, adapters: policy.adapters(), base, rules }
    }

    pub(crate) fn in_force(&self) -> impl Iterator<Item = &'a Contract> {
        self.corpus.contracts.contracts.values().filter(|contract| is_in_force(self.corpus, contract))
    }

    /// Those of the tasks that are judged. A change under no task may be anywhere, and has no risk class.
    pub fn profiles(&self) -> impl Iterator<Item = (&'a String, &'a Profile)> {
        let tasks: Vec<_> = self.contracts.iter().filter(|one| one.level == Level::Task && self.is_open(one)).collect();
        let applies = move |profile: &Profile| match tasks.is_empty() {
            true => profile.risk.is_empty(),
            false => tasks.iter().any(|task| profile.applies_to(task)),
        };
        self.policy.profiles.iter().filter(move |(_, profile)| applies(profile))
    }

    pub fn record(&self, contract: &Contract) -> Option<&'a Record> {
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

    pub(crate) fn runners_for(&self, selector: &Selector) -> Vec<String> {
        runners_for(&self.adapters, selector)
    }

    pub(crate) fn test_gate(&self, selector: &Selector) -> Gate {
        Gate::Test {
            runners: self.runners_for(selector),
            test: selector.test.clone(),
            package: selector.package.clone(),
        }
    }

    /// The bases of the changes that are judged.
    pub fn bases(&self) -> impl Iterator<Item = &Base> {
        let open = self.contracts.iter().filter(|contract| self.is_open(contract));
        open.filter_map(|contract| self.base_of(contract)).chain(&self.base)
    }

    /// The gates that a quick run leaves out: those tests, the tests that are bound to nothing, and the providers that
    /// are not fast and have no test left to run.
    pub fn spared(&self, tests: &[&Selector]) -> HashSet<Gate> {
        let mut spared: HashSet<Gate> = tests.iter().map(|selector| self.test_gate(selector)).collect();
        let left = self.test_gates().filter(|gate| !spared.contains(gate));
        let runners: HashSet<String> = left.flat_map(|gate| gate.runners().to_vec()).collect();
        let is_kept = |name: &String| runners.contains(name) || self.adapters.get(name).is_some_and(|one| one.fast);
        spared.extend(self.provider_gates().filter(|(name, _)| !is_kept(name)).map(|(_, gate)| gate));
        spared.extend(self.suite_gates());
        spared
    }

    fn test_gates(&self) -> impl Iterator<Item = Gate> {
        self.contracts.iter().flat_map(|contract| contract.selectors()).map(|selector| self.test_gate(selector))
    }

    fn is_runner(&self, name: &str) -> bool {
        self.adapters.get(name).is_some_and(|adapter| adapter.role == Role::Verification)
    }

    /// The policy's, the profiles' and the runners of the bound tests. With `all_tests`, every runner that is not optional.
    pub fn required(&self) -> BTreeSet<String> {
        let asked = self.policy.required.iter().chain(self.profiles().flat_map(|(_, profile)| &profile.required));
        let is_needed =
            |name: &&String| self.policy.all_tests && self.is_runner(name) && !self.policy.optional.contains(*name);
        asked
            .chain(self.adapters.keys().filter(is_needed))
            .cloned()
            .chain(self.test_gates().flat_map(|gate| gate.runners().to_vec()))
            .collect()
    }

    /// Each with its provider.
    pub(crate) fn provider_gates(&self) -> impl Iterator<Item = (String, Gate)> {
        let required = self.required();
        let optional = self.policy.optional.difference(&required).cloned();
        let optional: Vec<_> = optional.map(|provider| (provider.clone(), Gate::Advisory { provider })).collect();
        // A build is what tests wait for, so it goes first.
        let (runners, others): (Vec<_>, Vec<_>) = required.into_iter().partition(|name| self.is_runner(name));
        runners
            .into_iter()
            .chain(others)
            .map(|provider| (provider.clone(), Gate::Provider { provider }))
            .chain(optional)
    }

    pub(crate) fn runners(&self) -> impl Iterator<Item = String> {
        self.required().into_iter().filter(|name| self.is_runner(name))
    }

    fn base_hash(&self) -> Option<Hash> {
        self.base.as_ref().map(|base| Hash::of("base", 1, base))
    }

    /// Those that run every test. Where all must pass, it does not matter which failed at the base.
    fn suite_gates(&self) -> impl Iterator<Item = Gate> {
        self.runners().filter_map(|runner| match self.policy.all_tests {
            true => Some(Gate::AllTests { runner }),
            false => Some(Gate::Regressions { runner, base: self.base_hash()? }),
        })
    }

    /// What the tree and a change from a named base must pass, whichever contracts are claimed.
    pub(crate) fn shared_gates(&self) -> impl Iterator<Item = Gate> {
        self.suite_gates().chain(self.branch_gates())
    }

    fn branch_gates(&self) -> Vec<Gate> {
        let Some(base) = self.base_hash() else { return Vec::new() };
        let is_judged = |contract: &Contract| self.contracts.iter().any(|judged| judged.id == contract.id);
        let bound: Vec<_> =
            self.in_force().map(|one| (one.hash, is_judged(one), self.record(one).and_then(Record::pins))).collect();
        let forbidden =
            (self.contracts.is_empty() && !self.policy.forbidden.is_empty()).then_some(Gate::Forbidden { base });
        [Gate::Harness { bound: Hash::of("harness", 1, &(base, bound)) }].into_iter().chain(forbidden).collect()
    }

    /// Everything that has to run. With no contract to judge, no base and no `all_tests`, that is nothing.
    pub fn gates(&self) -> Vec<Gate> {
        if self.contracts.is_empty() && self.base.is_none() && !self.policy.all_tests {
            return Vec::new();
        }
        let of_contract = |contract: &&Contract| {
            let banned = self.banned_gates(contract).map(|(_, gate)| gate);
            banned
                .chain(self.boundaries_gate(contract))
                .chain(self.symbol_gates(contract).map(|(_, gate)| gate))
                .chain(contract.selectors().map(|selector| self.test_gate(selector)))
                .collect::<Vec<_>>()
        };
        let providers = self.provider_gates().map(|(_, gate)| gate);
        providers.chain(self.contracts.iter().flat_map(of_contract)).chain(self.shared_gates()).collect()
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
