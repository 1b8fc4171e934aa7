//! A symbol that bounds a change, and all that is inside it, before the change and after.

use intentc_base::Diagnostic;
use intentc_spec::contract::Symbol as Declared;

use super::{Binder, Unbound};
use crate::{Change, How, Node, SymbolChange};

#[derive(Default)]
pub struct Region {
    before: Vec<Node>,
    now: Vec<Node>,
}

impl Region {
    /// What may be changed must be one thing. It need not exist yet.
    pub fn allowed(declared: &Declared, before: &Binder, now: &Binder) -> Result<Region, Diagnostic> {
        let nodes = |binder: &Binder| match binder.bind(declared) {
            Err(ambiguous @ Unbound::Ambiguous(_)) => Err(binder.explain(declared, &ambiguous, None)),
            _ => Ok(binder.candidates(declared)),
        };
        let (old, mut new) = (nodes(before)?, nodes(now)?);
        // Pointing the name at something else does not free that.
        new.retain(|node| old.is_empty() || old.iter().any(|old| before.graph[*old].path() == now.graph[*node].path()));
        Ok(Region { before: old, now: new })
    }

    /// All that the name may mean is forbidden. A name that means nothing would guard nothing, and is an error.
    pub fn forbidden(declared: &Declared, before: &Binder, now: &Binder) -> Result<Region, Diagnostic> {
        let region = Region { before: before.candidates(declared), now: now.candidates(declared) };
        match now.bind(declared) {
            Err(unbound) if region.before.is_empty() && region.now.is_empty() => {
                Err(now.explain(declared, &unbound, None))
            }
            _ => Ok(region),
        }
    }

    pub fn holds(&self, change: &Change, symbol: SymbolChange) -> bool {
        let (graph, nodes) =
            (change.graph_of(symbol), if symbol.how == How::Removed { &self.before } else { &self.now });
        // What the name meant before is still meant.
        let was_named = |holder: Node| self.before.iter().any(|old| change.before[*old].id == graph[holder].id);
        graph.holders(symbol.node).any(|holder| nodes.contains(&holder) || was_named(holder))
    }

    /// Whether its name now leads to something else than it did, as after a change to a re-export.
    pub fn is_redirected(&self, change: &Change) -> bool {
        let (before, now) = (
            self.before.iter().map(|node| &change.before[*node].id),
            self.now.iter().map(|node| &change.now[*node].id),
        );
        !self.before.is_empty() && !before.eq(now)
    }

    /// Whether any of it is, or was, in the file.
    pub fn meets(&self, change: &Change, path: &str) -> bool {
        [(&change.before, &self.before), (change.now, &self.now)].into_iter().any(|(graph, nodes)| {
            let mut there = graph.file_at(path).into_iter().flat_map(|file| graph.nodes_in(file));
            there.any(|node| graph.holders(node).any(|holder| nodes.contains(&holder)))
        })
    }
}
