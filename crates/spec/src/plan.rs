//! The DAG of requirement × work unit × contract, with parallel batches and gaps in coverage.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics, printable, shell_word};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use serde::Serialize;

use crate::contract::{Contract, Shelf};
use crate::governance::ContractState;
use crate::requirement::Status;
use crate::units::{UnitStatus, WorkUnit, work_units};
use crate::{ContractId, Corpus, RequirementId};

type Units = IndexMap<RequirementId, WorkUnit>;

#[derive(Debug, Serialize)]
pub struct WorkPlan {
    pub requirements: Vec<PlannedRequirement>,
    pub work_units: Vec<WorkUnit>,
    pub contracts: Vec<PlannedContract>,
    pub edges: Vec<Edge>,
    pub batches: Vec<Batch>,
    /// Gaps in coverage, as warnings.
    pub gaps: Diagnostics,
    /// The command to run next.
    #[serde(skip)]
    pub next: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct PlannedRequirement {
    pub id: RequirementId,
    pub title: String,
    pub governance: Status,
    pub contracts: Vec<ContractId>,
}

#[derive(Debug, Serialize)]
pub struct PlannedContract {
    pub id: ContractId,
    pub file: String,
    pub state: ContractState,
    pub satisfies: Vec<RequirementId>,
    pub scenarios: usize,
    pub bound_tests: usize,
    /// This and `forbidden` count its own bullets, paths and prose alike.
    pub allowed: usize,
    pub forbidden: usize,
    pub symbols: usize,
}

/// Reads as "`from` `kind` `to`".
#[derive(Debug, Serialize)]
pub struct Edge {
    pub from: String,
    pub kind: EdgeKind,
    pub to: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    /// Between two requirements, or two contracts.
    DependsOn,
    HasChild,
    HasUnit,
    /// From a work unit.
    HasContract,
    /// From a work unit to a symbol.
    Binds,
}

/// Executable units that wait only for those of earlier batches.
#[derive(Debug, Serialize)]
pub struct Batch {
    /// Counted from one.
    pub order: usize,
    pub requirements: Vec<RequirementId>,
}

impl WorkPlan {
    pub fn of(corpus: &Corpus) -> WorkPlan {
        let units = work_units(corpus);
        let batches = batches(corpus, &units);
        let scheduled: Vec<&RequirementId> = batches.iter().flat_map(|batch| &batch.requirements).collect();
        let requirements = corpus.knowledge.requirements.values().map(|requirement| PlannedRequirement {
            id: requirement.id.clone(),
            title: requirement.title.clone(),
            governance: corpus.standing(&requirement.id).governance,
            contracts: corpus.contracts_of(&requirement.id).map(|contract| contract.id.clone()).collect(),
        });
        let contracts = corpus.contracts.contracts.values().map(|contract| PlannedContract {
            id: contract.id.clone(),
            file: contract.source.name().to_owned(),
            state: corpus.state(contract),
            satisfies: contract.satisfies.iter().map(|link| link.id.clone()).collect(),
            scenarios: contract.scenarios.len(),
            bound_tests: contract.scenarios.iter().filter(|bound| bound.selector.is_some()).count(),
            allowed: contract.allowed_bullets,
            forbidden: contract.forbidden_bullets,
            symbols: contract.symbols.len(),
        });
        WorkPlan {
            requirements: requirements.collect(),
            contracts: contracts.collect(),
            edges: edges(corpus, &units),
            gaps: gaps(corpus, &scheduled),
            next: next(corpus, &scheduled),
            work_units: units.into_values().collect(),
            batches,
        }
    }

    /// The batches, then the units that are in none. Gaps are left to be shown as warnings.
    pub fn text(&self) -> Vec<String> {
        let states: HashMap<_, _> = self.contracts.iter().map(|contract| (&contract.id, contract.state)).collect();
        let requirements: HashMap<_, _> = self.requirements.iter().map(|planned| (&planned.id, planned)).collect();
        let with = |status| self.work_units.iter().filter(move |unit| unit.status == status);
        let mut lines = vec![format!(
            "work units: {} executable, {} blocked, {} informational; contracts: {}; gaps: {}",
            with(UnitStatus::Executable).count(),
            with(UnitStatus::Blocked).count(),
            with(UnitStatus::Informational).count(),
            self.contracts.len(),
            self.gaps.len(),
        )];
        for batch in &self.batches {
            lines.push(format!("batch {}", batch.order));
            for PlannedRequirement { id, title, contracts, .. } in batch.requirements.iter().map(|id| requirements[id])
            {
                let contracts: Vec<String> = contracts.iter().map(|id| format!("{id} ({})", states[id])).collect();
                let contracts = if contracts.is_empty() { "no contract".to_owned() } else { contracts.join(", ") };
                lines.push(format!("  {id}  {title} → {contracts}"));
            }
        }
        for (status, heading) in [(UnitStatus::Blocked, "blocked"), (UnitStatus::Informational, "informational")] {
            lines.extend(with(status).next().map(|_| heading.to_owned()));
            lines.extend(with(status).map(|unit| format!("  {}  {}", unit.requirement, unit.reasons.join("; "))));
        }
        lines.iter().map(|line| printable(line).replace('\n', " ")).collect()
    }
}

fn live_contracts(corpus: &Corpus) -> impl Iterator<Item = &Contract> {
    corpus.contracts.contracts.values().filter(|contract| corpus.state(contract) != ContractState::Withdrawn)
}

fn edges(corpus: &Corpus, units: &Units) -> Vec<Edge> {
    let mut edges = Vec::new();
    let mut add = |from: &str, kind, to: &str| edges.push(Edge { from: from.to_owned(), kind, to: to.to_owned() });
    for (id, unit) in units {
        let requirement = &corpus.knowledge.requirements[id];
        for (kind, links) in
            [(EdgeKind::DependsOn, &requirement.dependencies), (EdgeKind::HasChild, &requirement.children)]
        {
            for link in links.iter().filter(|link| units.contains_key(&link.id)) {
                add(id.as_str(), kind, link.id.as_str());
            }
        }
        add(id.as_str(), EdgeKind::HasUnit, &unit.id);
        corpus.contracts_of(id).for_each(|contract| add(&unit.id, EdgeKind::HasContract, contract.id.as_str()));
    }
    for contract in live_contracts(corpus) {
        for link in contract.depends.iter().filter(|link| corpus.contracts.contracts.contains_key(&link.id)) {
            add(contract.id.as_str(), EdgeKind::DependsOn, link.id.as_str());
        }
    }
    edges
}

/// Edges lead to what must come first. A contract is two nodes, its start and its end, with its units between them.
fn order_of_work(corpus: &Corpus, units: &Units) -> DiGraph<(), ()> {
    let contracts = &corpus.contracts.contracts;
    let mut graph = DiGraph::new();
    for _ in 0..units.len() + 2 * contracts.len() {
        graph.add_node(());
    }
    let mut waits = |later: usize, earlier: usize| graph.add_edge(NodeIndex::new(later), NodeIndex::new(earlier), ());
    for (at, (id, unit)) in units.iter().enumerate() {
        let children = corpus.knowledge.requirements[id].children.iter().map(|link| &link.id);
        for earlier in unit.depends_on.iter().chain(children).filter_map(|id| units.get_index_of(id)) {
            waits(at, earlier);
        }
    }
    let start_of = |id: &ContractId| contracts.get_index_of(id).map(|at| units.len() + 2 * at);
    for (contract, start) in live_contracts(corpus).filter_map(|contract| Some((contract, start_of(&contract.id)?))) {
        waits(start + 1, start);
        for unit in contract.satisfies.iter().filter_map(|link| units.get_index_of(&link.id)) {
            waits(unit, start);
            waits(start + 1, unit);
        }
        for earlier in contract.depends.iter().filter_map(|link| start_of(&link.id)) {
            waits(start, earlier + 1);
        }
    }
    graph
}

/// Units whose contracts wait for each other both ways cannot be told apart in time, and share a batch.
fn batches(corpus: &Corpus, units: &Units) -> Vec<Batch> {
    let graph = order_of_work(corpus, units);
    let is_executable = |at: usize| units.get_index(at).is_some_and(|(_, unit)| unit.status == UnitStatus::Executable);
    let mut depth = vec![0; graph.node_count()];
    // Each group comes after all those that it leads to.
    for group in kosaraju_scc(&graph) {
        let earlier = group.iter().flat_map(|node| graph.neighbors(*node)).map(|node| depth[node.index()]).max();
        let own = earlier.unwrap_or(0) + usize::from(group.iter().any(|node| is_executable(node.index())));
        group.iter().for_each(|node| depth[node.index()] = own);
    }
    let orders = 1..=depth.iter().copied().max().unwrap_or(0);
    let mut batches: Vec<Batch> = orders.map(|order| Batch { order, requirements: Vec::new() }).collect();
    for (at, id) in units.keys().enumerate().filter(|(at, _)| is_executable(*at)) {
        batches[depth[at] - 1].requirements.push(id.clone());
    }
    batches
}

fn accept_command(contract: &Contract) -> String {
    format!("intentc contract accept {}", shell_word(contract.source.name()))
}

fn gaps(corpus: &Corpus, scheduled: &[&RequirementId]) -> Diagnostics {
    let keys_of = |contract: &Contract| contract.scenarios.iter().map(|bound| bound.scenario.key()).collect();
    let keys: HashMap<_, HashSet<String>> =
        live_contracts(corpus).map(|contract| (&contract.id, keys_of(contract))).collect();
    let mut gaps = Diagnostics::default();
    for id in scheduled {
        let requirement = &corpus.knowledge.requirements[*id];
        let Some(first) = corpus.contracts_of(id).next() else {
            let gap = Diagnostic::warning("no-contract", format!("{id} has no contract")).at(requirement.id_span);
            gaps.push(gap.in_source(&requirement.source).help(format!("write one with `intentc contract draft {id}`")));
            continue;
        };
        for scenario in &requirement.scenarios {
            let key = scenario.key();
            if !corpus.contracts_of(id).any(|contract| keys[&contract.id].contains(&key)) {
                let message = format!("no contract of {id} has the scenario `{}`", scenario.name);
                let gap = Diagnostic::warning("scenario-uncovered", message).at(scenario.span);
                gaps.push(gap.in_source(&requirement.source).help(format!("add it to {}", first.source.name())));
            }
        }
    }
    for contract in live_contracts(corpus).filter(|contract| !corpus.state(contract).is_accepted()) {
        let message = match corpus.state(contract) {
            ContractState::Changed => format!("`{}` has changed since it was accepted", contract.id),
            _ => format!("`{}` is not accepted yet", contract.id),
        };
        let gap = Diagnostic::warning("contract-not-accepted", message).at(contract.span).in_source(&contract.source);
        gaps.push(gap.help(format!("read it, then run `{}`", accept_command(contract))));
    }
    gaps
}

fn next(corpus: &Corpus, scheduled: &[&RequirementId]) -> Option<String> {
    let awaits = |contract: &&Contract| !corpus.state(contract).is_accepted();
    let for_unit = |id: &&RequirementId| match corpus.contracts_of(id).next() {
        None => Some(format!("intentc contract draft {id}")),
        Some(_) => corpus.contracts_of(id).find(awaits).map(accept_command),
    };
    // A contract that claims a requirement waits until that is scheduled.
    let stands_alone = |contract: &&Contract| contract.satisfies.is_empty() && contract.shelf == Shelf::Current;
    let is_due = |contract: &&Contract| stands_alone(contract) || corpus.state(contract) == ContractState::Changed;
    let proposed = corpus.knowledge.requirements.keys().find(|id| corpus.standing(id).governance == Status::Proposed);
    let has_work = !scheduled.is_empty() || live_contracts(corpus).any(|contract| corpus.state(contract).is_accepted());
    (scheduled.iter().find_map(for_unit))
        .or_else(|| live_contracts(corpus).filter(awaits).find(is_due).map(accept_command))
        .or_else(|| {
            proposed
                .filter(|_| scheduled.is_empty())
                .map(|id| format!("intentc requirements transition {id} --to accepted"))
        })
        .or_else(|| has_work.then(|| "intentc verify".to_owned()))
}
