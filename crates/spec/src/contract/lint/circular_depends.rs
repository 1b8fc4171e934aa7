//! `circular-depends` (error): contracts wait for each other, or one waits for itself.
//!
//! None of them could be started. Remove one of the links, or merge the contracts.

use std::collections::{HashMap, HashSet};

use intentc_base::{Diagnostic, quoted_list};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::contract::Contract;

pub fn check(contracts: &[&Contract]) -> Vec<Diagnostic> {
    let mut graph = DiGraph::new();
    let nodes: HashMap<_, _> = contracts.iter().map(|contract| (&contract.id, graph.add_node(*contract))).collect();
    for contract in contracts {
        for to in contract.depends.iter().filter_map(|link| nodes.get(&link.id)) {
            graph.add_edge(nodes[&contract.id], *to, ());
        }
    }
    let fault = |mut group: Vec<NodeIndex>| {
        group.sort();
        let members: HashSet<_> = group.iter().collect();
        let first: &Contract = graph[group[0]];
        let link = first.depends.iter().find(|link| nodes.get(&link.id).is_some_and(|node| members.contains(node)))?;
        let message =
            format!("`depends` goes round in a loop: {}", quoted_list(group.iter().map(|node| &graph[*node].id)));
        Some(Diagnostic::error("circular-depends", message).at(link.span).in_source(&first.source))
    };
    kosaraju_scc(&graph).into_iter().filter_map(fault).collect()
}
