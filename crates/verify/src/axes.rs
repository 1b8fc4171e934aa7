//! A requirement's three axes. Governance is stored; execution and liveness are derived each time that they are asked for.

use intentc_spec::Scenario;
use std::collections::{HashMap, HashSet};
use std::fmt;

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics, Severity};
use intentc_spec::contract::Contract;
use intentc_spec::governance::ContractState;
use intentc_spec::requirement::{Requirement, Status};
use intentc_spec::units::{UnitStatus, WorkUnit, work_units};
use intentc_spec::{ContractId, RequirementId};
use serde::Serialize;

use crate::{Check, CheckKind, ContractVerdict, Judge, Scope, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Execution {
    Unplanned,
    Planned,
    Ready,
    Active,
    Verified,
    Archived,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Liveness {
    #[serde(rename = "n/a")]
    NotApplicable,
    Honored,
    Unproven,
    Violated,
}

impl fmt::Display for Execution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Liveness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct RequirementState {
    pub id: RequirementId,
    /// Its id or name in the source that it was imported from.
    pub source_id: Option<String>,
    pub title: String,
    pub governance: Status,
    pub execution: Execution,
    pub liveness: Liveness,
    pub backlog: bool,
    pub file: String,
    pub unit: WorkUnit,
    pub contracts: Vec<ContractId>,
    /// Why it is not honored, or not verified.
    pub reasons: Vec<String>,
}

impl Judge<'_> {
    /// `faults` is what lint found: nothing is honored on the word of a file that is at fault.
    pub fn requirements(&self, faults: &Diagnostics) -> IndexMap<RequirementId, RequirementState> {
        let corpus = self.scope.corpus;
        let errors = faults.iter().filter(|fault| fault.severity == Severity::Error);
        let at_fault: HashMap<&str, &Diagnostic> =
            errors.rev().filter_map(|fault| Some((fault.source.as_ref()?.name(), fault))).collect();
        // What an unreadable contract satisfies cannot be known, only whether it mentions an id.
        let unreadable = corpus.contracts.faulty.values().map(|path| {
            (
                path.as_str(),
                at_fault
                    .get(path.as_str())
                    .and_then(|fault| fault.source.as_ref())
                    .map(|source| source.text().to_uppercase()),
            )
        });
        let deriving = Deriving {
            scope: self.scope,
            verdicts: corpus
                .contracts
                .contracts
                .values()
                .map(|contract| (&contract.id, self.contract(contract)))
                .collect(),
            shared: self.shared(),
            unreadable: unreadable.collect(),
            at_fault,
        };
        let state = |(id, unit): (RequirementId, WorkUnit)| {
            (id.clone(), deriving.state(&corpus.knowledge.requirements[&id], unit))
        };
        let mut states = work_units(corpus).into_iter().map(state).collect();
        lift_from_children(&mut states, &corpus.knowledge.requirements);
        states
    }
}

struct Deriving<'a> {
    scope: &'a Scope<'a>,
    verdicts: HashMap<&'a ContractId, ContractVerdict>,
    shared: Vec<Check>,
    at_fault: HashMap<&'a str, &'a Diagnostic>,
    unreadable: Vec<(&'a str, Option<String>)>,
}

impl Deriving<'_> {
    fn state(&self, requirement: &Requirement, unit: WorkUnit) -> RequirementState {
        let (corpus, id) = (self.scope.corpus, &requirement.id);
        let standing = corpus.standing(id);
        let contracts: Vec<&Contract> = corpus.contracts_of(id).collect();
        let accepted: Vec<&ContractVerdict> = contracts
            .iter()
            .map(|contract| &self.verdicts[&contract.id])
            .filter(|verdict| verdict.state.is_accepted())
            .collect();
        // In a contract for several requirements, a scenario that only the others have says nothing of this one.
        let satisfied = contracts.iter().flat_map(|contract| &contract.satisfies);
        let others = satisfied.filter_map(|link| corpus.knowledge.requirements.get(&link.id));
        let mut foreign: HashSet<String> = others.flat_map(|other| &other.scenarios).map(Scenario::key).collect();
        foreign.retain(|key| requirement.scenarios.iter().all(|own| own.key() != *key));
        let bound = contracts.iter().flat_map(|contract| &contract.scenarios).map(|bound| &bound.scenario);
        let foreign: HashSet<&str> = (bound
            .filter(|one| !requirement.scenarios.is_empty() && foreign.contains(&one.key())))
        .map(|one| one.name.as_str())
        .collect();
        let checks = || accepted.iter().flat_map(|verdict| &verdict.checks);
        let is_of_scenario = |check: &Check| check.asks.as_ref().is_some_and(|question| question.scenario.is_some());
        let tests = || {
            let own =
                checks().filter(|check| check.kind != CheckKind::Scenario || !foreign.contains(check.name.as_str()));
            own.filter(|check| matches!(check.kind, CheckKind::Scenario | CheckKind::Pin) || is_of_scenario(check))
        };

        let mut reasons: Vec<String> = standing.fault.iter().map(|fault| fault.message.clone()).collect();
        let liveness = match standing.governance {
            Status::Rejected | Status::Superseded if reasons.is_empty() => Liveness::NotApplicable,
            Status::Accepted | Status::Deprecated if requirement.exempt && reasons.is_empty() => {
                Liveness::NotApplicable
            }
            Status::Accepted | Status::Deprecated if !standing.in_backlog => {
                reasons.extend(self.doubts(requirement, &contracts));
                reasons.extend(
                    tests().filter(|check| check.blocks()).map(|check| format!("{}: {}", check.name, check.summary)),
                );
                match tests().any(|check| check.outcome == Verdict::Fail && check.kind != CheckKind::Pin) {
                    true => Liveness::Violated,
                    false if reasons.is_empty() => Liveness::Honored,
                    false => Liveness::Unproven,
                }
            }
            _ => {
                let why = if standing.in_backlog { "it is in the backlog" } else { "nobody has accepted it" };
                reasons.extend(reasons.is_empty().then(|| why.to_owned()));
                Liveness::Unproven
            }
        };

        let begun: Vec<ContractState> = contracts
            .iter()
            .map(|contract| corpus.state(contract))
            .filter(|state| !matches!(state, ContractState::Draft | ContractState::Planned))
            .collect();
        let is_worked_on = !begun.is_empty() && !standing.in_backlog && standing.governance != Status::Rejected;
        let is_proven = liveness == Liveness::Honored || (requirement.exempt && liveness == Liveness::NotApplicable);
        let blocking = checks().chain(&self.shared).find(|check| check.blocks());
        let execution = match is_worked_on {
            true if begun.len() == contracts.len() && begun.iter().all(|state| *state == ContractState::Archived) => {
                Execution::Archived
            }
            true if is_proven && blocking.is_none() && accepted.len() == begun.len() => Execution::Verified,
            true if ![Status::Superseded, Status::Deprecated].contains(&standing.governance) => Execution::Active,
            _ if unit.status == UnitStatus::Executable => Execution::Ready,
            _ if standing.in_backlog
                || (begun.is_empty() && !contracts.is_empty() && liveness != Liveness::NotApplicable) =>
            {
                Execution::Planned
            }
            _ => Execution::Unplanned,
        };
        let holds_back = blocking.filter(|_| is_proven && execution == Execution::Active);
        reasons
            .extend(holds_back.map(|check| format!("its tests pass, but {} does not: {}", check.name, check.summary)));
        RequirementState {
            id: id.clone(),
            source_id: requirement.source_id.clone(),
            title: requirement.title.clone(),
            governance: standing.governance,
            execution,
            liveness,
            backlog: standing.in_backlog,
            file: requirement.source.name().to_owned(),
            unit,
            contracts: contracts.iter().map(|contract| contract.id.clone()).collect(),
            reasons,
        }
    }

    /// What keeps a requirement from being honored even if every bound test passes.
    fn doubts(&self, requirement: &Requirement, contracts: &[&Contract]) -> Vec<String> {
        let files = contracts.iter().map(|contract| contract.source.name()).chain([requirement.source.name()]);
        let faults = files.filter_map(|file| Some(format!("{file}: {}", self.at_fault.get(file)?.message)));
        let unreadable = self
            .unreadable
            .iter()
            .filter(|(_, text)| text.as_ref().is_none_or(|text| text.contains(requirement.id.as_str())));
        let unaccepted = contracts.iter().filter_map(|contract| self.scope.unaccepted(contract));
        let gaps = unaccepted.chain(self.scope.uncovered(requirement)).map(|gap| gap.message.clone());
        let is_faulty = self.scope.corpus.knowledge.faulty.contains(&requirement.id);
        let faults = faults.chain(is_faulty.then(|| "its document is at fault, or its id is used twice".to_owned()));
        faults.chain(unreadable.map(|(path, _)| format!("the contract {path} cannot be read"))).chain(gaps).collect()
    }
}

/// A parent is no better off than its worst child, and one with no tests of its own needs a child that has.
fn lift_from_children(
    states: &mut IndexMap<RequirementId, RequirementState>,
    requirements: &IndexMap<RequirementId, Requirement>,
) {
    let mut parents: HashMap<&RequirementId, Vec<&RequirementId>> = HashMap::new();
    for parent in requirements.values().filter(|parent| !parent.children.is_empty()) {
        parent.children.iter().for_each(|child| parents.entry(&child.id).or_default().push(&parent.id));
        let is_judged =
            |id| states.get(id).is_some_and(|child: &RequirementState| child.liveness != Liveness::NotApplicable);
        let rests_on_nothing = !parent.children.iter().any(|child| is_judged(&child.id));
        let state = &mut states[&parent.id];
        if rests_on_nothing && state.contracts.is_empty() && state.liveness == Liveness::Honored {
            state.liveness = Liveness::Unproven;
            state.reasons.push("none of its children is judged by tests".to_owned());
        }
    }
    let mut pending: Vec<&RequirementId> = requirements.keys().filter(|id| parents.contains_key(id)).collect();
    while let Some(child) = pending.pop() {
        let liveness = states[child].liveness;
        for parent in parents.get(child).into_iter().flatten() {
            let state = &mut states[*parent];
            if state.liveness != Liveness::NotApplicable
                && state.governance == Status::Accepted
                && state.liveness < liveness
            {
                state.liveness = liveness;
                state.reasons.push(format!("its child {child} is {liveness}"));
                if state.execution == Execution::Verified {
                    state.execution = Execution::Active;
                }
                pending.push(parent);
            }
        }
    }
}
