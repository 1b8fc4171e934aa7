//! What fails the gate before anything runs: text that nobody accepted, and requirements that no test stands for.

use std::collections::BTreeMap;

use intentc_base::{Diagnostic, Diagnostics, Hash, nearest};
use intentc_spec::Corpus;
use intentc_spec::contract::Contract;
use intentc_spec::governance::{ContractState, Record};
use intentc_spec::requirement::{Requirement, Status};

use crate::Scope;
use crate::scope::is_wanted;

impl Scope<'_> {
    /// `named` are the contracts that were asked for, if any were.
    pub fn gaps(&self, named: &[&Contract]) -> Diagnostics {
        let corpus = self.corpus;
        let is_named = |contract: &Contract| named.iter().any(|named| named.id == contract.id);
        let matters = |contract: &&Contract| match corpus.state(contract) {
            ContractState::Draft => is_named(contract) || (!self.is_partial && is_wanted(corpus, contract)),
            _ => is_named(contract) || is_wanted(corpus, contract),
        };
        let mut gaps: Diagnostics = corpus
            .contracts
            .contracts
            .values()
            .filter(matters)
            .filter_map(|contract| self.unaccepted(contract))
            .collect();
        for contract in named.iter().filter(|contract| {
            self.unaccepted(contract).is_none() && !self.contracts.iter().any(|judged| judged.id == contract.id)
        }) {
            let why = if corpus.state(contract).is_accepted() {
                "for no requirement that is in force".to_owned()
            } else {
                corpus.state(contract).to_string()
            };
            gaps.push(
                Diagnostic::error("nothing-checked", format!("{} was not checked: it is {why}", contract.id))
                    .in_source(&contract.source),
            );
        }
        let is_claimed =
            |requirement: &Requirement| !self.is_partial || corpus.contracts_of(&requirement.id).any(is_named);
        let in_force =
            corpus.knowledge.requirements.values().filter(|requirement| corpus.standing(&requirement.id).is_in_force());
        gaps.extend(
            in_force
                .filter(|requirement| !requirement.exempt && is_claimed(requirement))
                .flat_map(|requirement| self.uncovered(requirement)),
        );
        let parents = corpus.knowledge.requirements.values().filter(|parent| corpus.standing(&parent.id).is_in_force());
        gaps.extend(
            parents
                .filter(|parent| !parent.exempt && is_claimed(parent))
                .filter_map(|parent| self.unsupported_parent(parent)),
        );
        gaps.extend(self.contracts.iter().flat_map(|contract| self.outdated(contract)));
        gaps
    }

    pub(crate) fn unaccepted(&self, contract: &Contract) -> Option<Diagnostic> {
        let id = &contract.id;
        let fault = match self.corpus.state(contract) {
            ContractState::Draft => {
                Diagnostic::error("contract-not-accepted", format!("nobody has accepted the contract {id}"))
            }
            ContractState::Changed => {
                let what = if contract.ancestors.is_empty() { "" } else { ", or what it inherits," };
                Diagnostic::error(
                    "acceptance-void",
                    format!("the contract {id}{what} has changed since it was accepted"),
                )
            }
            _ => return None,
        };
        Some(
            fault
                .in_source(&contract.source)
                .help(format!("read it, then `intentc contract accept {}`", contract.source.name())),
        )
    }

    /// A parent rests on its children, so each must be settled, and one with no tests of its own needs one that has.
    fn unsupported_parent(&self, parent: &Requirement) -> Option<Diagnostic> {
        let corpus = self.corpus;
        let children = || parent.children.iter().filter_map(|link| corpus.knowledge.requirements.get(&link.id));
        let is = |child: &Requirement, status| corpus.standing(&child.id).governance == status;
        let is_bare = !parent.children.is_empty() && corpus.contracts_of(&parent.id).next().is_none();
        let why = match children().find(|child| is(child, Status::Proposed)) {
            Some(child) => format!("its child {} is only proposed", child.id),
            None if is_bare && !children().any(|child| is(child, Status::Accepted) && !child.exempt) => {
                "no child of it is held to a test".to_owned()
            }
            None => return None,
        };
        let help = format!(
            "settle its children, or set it aside with `intentc requirements transition {} --to accepted --backlog`",
            parent.id
        );
        Some(
            Diagnostic::error("unproven", format!("{} is unproven: {why}", parent.id))
                .at(parent.id_span)
                .in_source(&parent.source)
                .help(help),
        )
    }

    /// The person who accepted the new text left its scenarios as they were, so this only warns.
    fn outdated(&self, contract: &Contract) -> Vec<Diagnostic> {
        let Some(acceptance) = self.record(contract).and_then(Record::acceptance) else { return Vec::new() };
        let requirements =
            contract.satisfies.iter().filter_map(|link| self.corpus.knowledge.requirements.get(&link.id));
        let changed = requirements.filter(|requirement| {
            acceptance.scenarios.get(requirement.id.as_str()).is_some_and(|then| *then != requirement.hash())
        });
        let warning = |requirement: &Requirement| {
            Diagnostic::warning(
                "contract-older",
                format!("{} has changed since the contract {} was accepted", requirement.id, contract.id),
            )
            .in_source(&contract.source)
            .help(format!(
                "check that its tests still prove it, then `intentc contract accept {}`",
                contract.source.name()
            ))
        };
        changed.map(warning).collect()
    }

    /// Why the requirement's contracts, even if they pass, do not prove it.
    pub(crate) fn uncovered(&self, requirement: &Requirement) -> Vec<Diagnostic> {
        let (corpus, id) = (self.corpus, &requirement.id);
        let (drafts, contracts): (Vec<&Contract>, Vec<&Contract>) = (corpus.contracts_of(id))
            .filter(|contract| corpus.state(contract) != ContractState::Planned)
            .partition(|contract| corpus.state(contract) == ContractState::Draft);
        // A draft covers nothing. Where there is nothing else, its own fault says so.
        if contracts.is_empty() && !drafts.is_empty() {
            return Vec::new();
        }
        if contracts.iter().all(|contract| contract.scenarios.is_empty()) {
            let is_group = requirement.scenarios.is_empty() && !requirement.children.is_empty() && contracts.is_empty();
            let start = if requirement.scenarios.is_empty() {
                "give it a scenario".to_owned()
            } else {
                format!("`intentc contract draft {id}` starts one")
            };
            let fault = Diagnostic::error("unproven", format!("{id} is unproven: no contract binds a test to it"))
                .at(requirement.id_span)
                .in_source(&requirement.source)
                .help(format!(
                    "{start}; or set it aside with `intentc requirements transition {id} --to accepted --backlog`"
                ));
            return Vec::from_iter((!is_group).then_some(fault));
        }
        let bound: Vec<_> = contracts
            .iter()
            .flat_map(|contract| contract.scenarios.iter().map(|bound| (bound.scenario.key(), *contract, bound)))
            .collect();
        let gap = |scenario: &intentc_spec::Scenario| {
            let (name, key, steps) = (&scenario.name, scenario.key(), scenario.steps_hash());
            let standing_for: Vec<_> = bound.iter().filter(|(other, ..)| *other == key).collect();
            let is_current = |(_, contract, bound): &&(String, &Contract, &intentc_spec::contract::BoundScenario)| {
                let acceptance = self.record(contract).and_then(Record::acceptance);
                bound.scenario.steps_hash() == steps
                    || acceptance.is_none_or(|entry| entry.scenarios.get(&format!("{id}/{key}")) == Some(&steps))
            };
            let fault = match standing_for.first() {
                None => {
                    let near = nearest(name, bound.iter().map(|(.., bound)| bound.scenario.name.as_str()));
                    let rename = near.map(|near| format!(", or rename “{near}”")).unwrap_or_default();
                    Diagnostic::error(
                        "scenario-uncovered",
                        format!(
                            "the scenario “{name}” of {id} has no evidence: no contract has a scenario of that name"
                        ),
                    )
                    .help(format!("add it, with its test, to {}{rename}", contracts[0].source.name()))
                }
                Some(_) if standing_for.iter().any(is_current) => return None,
                Some((_, contract, _)) => Diagnostic::error(
                    "scenario-changed",
                    format!("the scenario “{name}” of {id} has changed since {} was accepted", contract.id),
                )
                .help(format!(
                    "bring the contract and its test up to date, then `intentc contract accept {}`",
                    contract.source.name()
                )),
            };
            Some(fault.at(scenario.span).in_source(&requirement.source))
        };
        requirement.scenarios.iter().filter_map(gap).collect()
    }
}

/// The requirements that `contract` stands for and the steps of their scenarios, as its acceptance records them.
pub fn scenarios_claimed(corpus: &Corpus, contract: &Contract) -> BTreeMap<String, Hash> {
    let requirements = contract.satisfies.iter().filter_map(|link| corpus.knowledge.requirements.get(&link.id));
    let texts = requirements.clone().map(|requirement| (requirement.id.to_string(), requirement.hash()));
    let scenarios =
        requirements.flat_map(|requirement| requirement.scenarios.iter().map(|scenario| (&requirement.id, scenario)));
    scenarios.map(|(id, scenario)| (format!("{id}/{}", scenario.key()), scenario.steps_hash())).chain(texts).collect()
}
