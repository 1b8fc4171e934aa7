//! Symbols whose text is as it was, and whose names have come to mean something else.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::Binds;
use crate::{EdgeKind, Graph, Node, Provenance};

/// Whether the names of a symbol lead to other symbols than they did. Both graphs must be from syntax alone.
pub(crate) fn leads_elsewhere((before, old): (&Graph, Node), (now, new): (&Graph, Node)) -> bool {
    fn targets(graph: &Graph, node: Node) -> BTreeSet<&str> {
        let edges = graph
            .leaving(node)
            .iter()
            .filter(|edge| edge.provenance == Provenance::Inferred && edge.kind != EdgeKind::Imports);
        edges.map(|edge| graph[edge.to].id.as_str()).collect()
    }
    targets(before, old) != targets(now, new)
}

/// The symbols of a file that use a name which is now imported from somewhere else, or newly, or no longer.
pub(crate) fn with_other_imports(before: &Graph, now: &Graph, path: &str) -> FxHashSet<Node> {
    type Origins<'g> = FxHashMap<(&'g str, &'g str), BTreeSet<(&'g Option<String>, &'g [String])>>;
    fn origins(graph: &Graph, file: usize) -> Origins<'_> {
        let mut origins = Origins::default();
        for import in &graph.sources.files[file].facts.imports {
            if let Binds::Name(name) = &import.binds {
                let scope = &graph[graph.node_in(file, import.scope)].id;
                origins.entry((scope, name)).or_default().insert((&import.module, &import.path));
            }
        }
        origins
    }
    let Some((old, new)) = before.file_at(path).zip(now.file_at(path)) else { return FxHashSet::default() };
    let (then, later) = (origins(before, old), origins(now, new));
    let differing: FxHashSet<_> =
        then.keys().chain(later.keys()).filter(|key| then.get(key) != later.get(key)).collect();
    let mentions = now.sources.files[new].facts.mentions.iter();
    let uses = mentions
        .map(|mention| (now.node_in(new, mention.owner), mention.path.split([':', '.']).next().unwrap_or_default()));
    let is_rebound = |(node, name): &(Node, &str)| {
        now.holders(*node).any(|scope| differing.contains(&(now[scope].id.as_str(), *name)))
    };
    uses.filter(is_rebound).map(|(node, _)| node).collect()
}
