//! Says why a declaration does not bind, and what may have been meant.

use intentc_base::{Diagnostic, nearest, quoted_list};
use intentc_spec::contract::Symbol as Declared;

use super::{Binder, Unbound};
use crate::{Kind, Node};

impl Binder<'_> {
    /// `successor` is what a missing symbol has become, if history says.
    pub fn explain(&self, declared: &Declared, unbound: &Unbound, successor: Option<Node>) -> Diagnostic {
        let (graph, name) = (self.graph, &declared.path);
        let ids = |nodes: &[Node]| quoted_list(nodes.iter().map(|node| &graph[*node].id));
        match (unbound, successor) {
            (Unbound::Ambiguous(nodes), _) => {
                Diagnostic::error("symbol-ambiguous", format!("`{name}` is ambiguous: it may be {}", ids(nodes)))
                    .help("write one of those in the contract")
            }
            (Unbound::Unsure(why), _) => {
                Diagnostic::error("symbol-unavailable", format!("`{name}` cannot be bound: {why}"))
            }
            (Unbound::Missing, successor) => {
                let help = match (successor, self.lookalikes(declared)) {
                    (Some(node), _) => format!(
                        "it seems to be `{}` now; write that in the contract, and accept it again",
                        graph[node].id
                    ),
                    (None, alike) if alike.is_empty() => {
                        "write it, or look for it with `intentc code find NAME`".to_owned()
                    }
                    (None, alike) => format!("did you mean {}?", ids(&alike)),
                };
                Diagnostic::error("symbol-missing", format!("there is no symbol `{name}`")).help(help)
            }
        }
    }

    /// Its namesakes elsewhere; or else the most alike of what its holder has; or else all of that.
    fn lookalikes(&self, declared: &Declared) -> Vec<Node> {
        let (graph, path) = (self.graph, declared.path.split('#').next().unwrap_or_default());
        let (holder, name) = path.rsplit_once([':', '.']).unwrap_or(("", path));
        let namesakes = self.find(name);
        if !namesakes.is_empty() {
            return namesakes;
        }
        let holders = self.candidates(&Declared { path: holder.trim_end_matches(':').to_owned(), ..declared.clone() });
        let is_beside = |node: &Node| {
            let holder = graph.type_of(*node).or(graph[*node].parent);
            let is_product = !graph[*node].is_test_code && graph[*node].kind != Kind::Impl;
            is_product && (holders.is_empty() || holder.is_some_and(|holder| holders.contains(&holder)))
        };
        let mut beside: Vec<Node> = graph.nodes().filter(is_beside).collect();
        let closest = nearest(name, beside.iter().take(20_000).map(|node| graph[*node].name.as_str()));
        beside.retain(|node| closest.map_or(!holders.is_empty(), |closest| graph[*node].name == closest));
        beside
    }
}
