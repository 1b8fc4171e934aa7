//! What follows from the links between requirements: replacements, cycles and an order.
//!
//! A requirement is known here by its index in `Knowledge::requirements`. Nothing recurses, and all is linear.

use std::collections::{HashSet, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Status;
use crate::{Corpus, Link, RequirementId};

pub(crate) struct Dependency<'a> {
    pub link: &'a Link<RequirementId>,
    /// What the link names or, if that is superseded, its replacement. `None` if there is no such requirement.
    pub target: Option<usize>,
}

pub(crate) struct Relations<'a> {
    /// For each superseded requirement, the end of its chain of replacements, if that is valid.
    pub replacements: Vec<Option<usize>>,
    pub dependencies: Vec<Vec<Dependency<'a>>>,
    /// Dependencies come before what depends on them, cycles aside.
    pub order: Vec<usize>,
    pub dependency_cycles: Vec<Vec<usize>>,
    pub child_cycles: Vec<Vec<usize>>,
}

impl<'a> Relations<'a> {
    pub fn of(corpus: &'a Corpus) -> Relations<'a> {
        let requirements = &corpus.knowledge.requirements;
        let replacements = replacements(corpus);
        let dependencies = requirements.values().enumerate().map(|(at, requirement)| {
            let resolved = requirement.dependencies.iter().filter_map(|link| {
                let named = requirements.get_index_of(&link.id);
                let replacement =
                    named.and_then(|named| replacements[named]).filter(|_| !corpus.knowledge.faulty.contains(&link.id));
                match replacement {
                    // Building on what it replaces does not make a requirement wait for itself.
                    Some(replacement) if replacement == at => None,
                    _ => Some(Dependency { link, target: replacement.or(named) }),
                }
            });
            let mut seen = HashSet::new();
            resolved.filter(|dependency| dependency.target.is_none_or(|target| seen.insert(target))).collect()
        });
        let dependencies: Vec<Vec<Dependency>> = dependencies.collect();
        let targets = dependencies.iter().map(|all| all.iter().filter_map(|dependency| dependency.target).collect());
        let (order, dependency_cycles) = order_and_cycles(targets.collect());
        let children = requirements
            .values()
            .map(|parent| parent.children.iter().filter_map(|link| requirements.get_index_of(&link.id)).collect());
        let (_, child_cycles) = order_and_cycles(children.collect());
        Relations { replacements, dependencies, order, dependency_cycles, child_cycles }
    }
}

/// Walks back from the requirements that stand, so that a circle of replacements is never reached.
fn replacements(corpus: &Corpus) -> Vec<Option<usize>> {
    let requirements = &corpus.knowledge.requirements;
    let status: Vec<Status> = requirements.keys().map(|id| corpus.standing(id).governance).collect();
    let recorded: Vec<Option<usize>> = requirements
        .keys()
        .map(|id| {
            requirements
                .get_index_of(corpus.standing(id).replaced_by.as_ref()?)
                .filter(|&new| status[new] != Status::Rejected)
        })
        .collect();
    let mut replaces = vec![Vec::new(); requirements.len()];
    for (at, requirement) in requirements.values().enumerate() {
        recorded[at].into_iter().for_each(|new| replaces[new].push(at));
        // `supersedes` is outside the hash, so it never overrules what a person recorded.
        let claimed = requirement.supersedes.as_ref().and_then(|link| requirements.get_index_of(&link.id));
        replaces[at].extend(claimed.filter(|&old| recorded[old].is_none()));
    }
    let with = |wanted: Status| {
        status.iter().enumerate().filter(move |(_, status)| **status == wanted).map(|(at, _)| (at, at))
    };
    let mut queue: VecDeque<_> =
        [Status::Accepted, Status::Proposed, Status::Deprecated].into_iter().flat_map(with).collect();
    let mut replacements = vec![None; requirements.len()];
    while let Some((direct, last)) = queue.pop_front() {
        for &old in &replaces[direct] {
            if status[old] == Status::Superseded && replacements[old].is_none() {
                replacements[old] = Some(last);
                queue.push_back((old, last));
            }
        }
    }
    replacements
}

fn order_and_cycles(targets: Vec<Vec<usize>>) -> (Vec<usize>, Vec<Vec<usize>>) {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = targets.iter().map(|_| graph.add_node(())).collect();
    for (from, targets) in targets.iter().enumerate() {
        graph.extend_with_edges(targets.iter().map(|&to| (nodes[from], nodes[to])));
    }
    let (mut order, mut cycles) = (Vec::new(), Vec::new());
    // Unlike petgraph's Tarjan, its Kosaraju does not recurse.
    for component in kosaraju_scc(&graph) {
        let mut members: Vec<usize> = component.into_iter().map(NodeIndex::index).collect();
        members.sort_unstable();
        order.extend(&members);
        if members.len() > 1 || targets[members[0]].contains(&members[0]) {
            cycles.push(members);
        }
    }
    cycles.sort();
    (order, cycles)
}
