//! Searching the code graph.

use intentc_code::link::Binder;
use intentc_engine::{Result, Workspace};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Limit, Object, Operation, Spec};
use crate::service::Session;

/// Find symbols by their name or the end of their path; if none has it, by a part of their name.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindCode {
    name: String,
    #[serde(default)]
    limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    /// Each has an `id`, `name`, `kind`, `file` and `line`
    #[schemars(with = "Vec<Object>")]
    symbols: Vec<Value>,
    /// False if they only have it in their names
    exact: bool,
    total: usize,
}

impl Operation for FindCode {
    const SPEC: Spec = Spec::reading("find_code", "/v1/code/symbols");
    type Reply = Found;

    fn perform(self, session: &Session) -> Result<Found> {
        let graph = session.visit(Workspace::code_graph)?;
        let (found, exact) = Binder::new(&graph).search(&self.name);
        let symbols = found.iter().take(self.limit.0 as usize).map(|node| graph.symbol_json(*node)).collect();
        Ok(Found { symbols, exact, total: found.len() })
    }
}

/// Give one symbol, with what it uses and what uses it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowCode {
    /// Its id, or enough of the end of it
    symbol: String,
    #[serde(default)]
    limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    #[schemars(with = "Vec<Object>")]
    symbols: Vec<Value>,
    /// Each has `from`, `kind`, `to`, and the `provenance` that says whether it is resolved or guessed
    #[schemars(with = "Vec<Object>")]
    edges: Vec<Value>,
    /// Of the edges
    total: usize,
}

impl Operation for ShowCode {
    const SPEC: Spec = Spec::reading("show_code", "/v1/code/edges");
    type Reply = Shown;

    fn perform(self, session: &Session) -> Result<Shown> {
        let graph = session.visit(Workspace::code_graph)?;
        let nodes = Binder::new(&graph).one(&self.symbol)?;
        let edges: Vec<_> =
            nodes.iter().flat_map(|node| graph.leaving(*node).iter().chain(graph.arriving(*node))).collect();
        Ok(Shown {
            symbols: nodes.iter().map(|node| graph.symbol_json(*node)).collect(),
            edges: edges.iter().take(self.limit.0 as usize).map(|edge| graph.edge_json(edge)).collect(),
            total: edges.len(),
        })
    }
}
