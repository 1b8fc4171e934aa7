//! Work that would meet in the same code if it were done side by side.

use std::collections::{BTreeMap, BTreeSet};

use intentc_spec::contract::PathSet;
use serde::Serialize;

use crate::{Graph, Node};

/// The code that one contract expects to change. Where it names symbols, those say so better than its paths do.
pub struct Claim<'a> {
    pub units: Vec<&'a str>,
    pub symbols: Vec<Node>,
    pub paths: &'a [String],
}

#[derive(Debug, Serialize)]
pub struct Collision {
    pub units: Vec<String>,
    pub symbols: Vec<String>,
    /// Files, or patterns that no file matches yet.
    pub paths: Vec<String>,
}

/// `paths` are the workspace's files, in order. There is one collision for each set of claims that meet.
pub fn collisions(claims: &[Claim], graph: Option<&Graph>, paths: &[String]) -> Vec<Collision> {
    type Claimants = BTreeSet<usize>;
    let (mut by_symbol, mut by_pattern) = (BTreeMap::<Node, Claimants>::new(), BTreeMap::<&String, Claimants>::new());
    for (at, claim) in claims.iter().enumerate() {
        claim.symbols.iter().for_each(|node| _ = by_symbol.entry(*node).or_default().insert(at));
        let patterns = claim.paths.iter().filter(|_| claim.symbols.is_empty());
        patterns.for_each(|pattern| _ = by_pattern.entry(pattern).or_default().insert(at));
    }
    // A pattern stands for the files that it may come to cover, and another may cover it.
    let mut places: Vec<&str> = paths.iter().chain(by_pattern.keys().copied()).map(String::as_str).collect();
    places.sort_unstable();
    places.dedup();
    let mut by_path: BTreeMap<&str, Claimants> = BTreeMap::new();
    for (pattern, claimants) in &by_pattern {
        let set = PathSet::new(std::slice::from_ref(*pattern)).unwrap_or_default();
        let start = pattern.trim_start_matches(['.', '/']).split(['*', '{', '[', '?']).next().unwrap_or_default();
        let start = if pattern.starts_with(start) { start.trim_end_matches('/') } else { "" };
        let near =
            places[places.partition_point(|path| *path < start)..].iter().take_while(|path| path.starts_with(start));
        for path in near.filter(|path| **path == pattern.as_str() || set.covering(path).is_some()) {
            by_path.entry(path).or_default().extend(claimants);
        }
    }

    let mut met: BTreeMap<Claimants, (Vec<String>, Vec<String>)> = BTreeMap::new();
    for (graph, node) in graph.into_iter().flat_map(|graph| by_symbol.keys().map(move |node| (graph, *node))) {
        let by_holder = graph.holders(node).filter_map(|holder| by_symbol.get(&holder));
        let claimants = by_holder.chain(by_path.get(graph.file_of(node).path.as_str())).flatten().copied().collect();
        met.entry(claimants).or_default().0.push(graph[node].id.clone());
    }
    for (path, claimants) in by_path {
        met.entry(claimants).or_default().1.push(path.to_owned());
    }
    let collision = |(claimants, (symbols, paths)): (Claimants, _)| {
        let units: BTreeSet<&str> = claimants.iter().flat_map(|at| &claims[*at].units).copied().collect();
        // Units that share all their contracts are one piece of work.
        let are_apart = claimants.iter().any(|at| claims[*at].units.len() < units.len());
        are_apart.then(|| Collision { units: units.into_iter().map(str::to_owned).collect(), symbols, paths })
    };
    met.into_iter().filter_map(collision).collect()
}
