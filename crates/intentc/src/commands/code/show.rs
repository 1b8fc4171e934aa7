use intentc_code::link::Binder;
use intentc_code::{Edge, Node};
use intentc_engine::{Result, Workspace};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{indented, one_line, table};

/// Show one symbol, what it uses and what uses it, and how each of those is known
#[derive(clap::Args)]
pub struct Args {
    /// Its name, or as much of its path as tells it apart
    symbol: String,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let graph = workspace.code_graph()?;
        let nodes = Binder::new(&graph).one(&self.symbol)?;
        let mut lines = Vec::new();
        for node in &nodes {
            let (symbol, path) = (&graph[*node], &graph.file_of(*node).path);
            lines.push(format!("{} {}  {path}:{}-{}", symbol.kind, symbol.id, symbol.lines.start, symbol.lines.end));
            lines.extend(indented(Some(symbol.summary.clone()).filter(|summary| !summary.is_empty())));
        }
        let leaving: Vec<&Edge> = nodes.iter().flat_map(|node| graph.leaving(*node)).collect();
        let arriving: Vec<&Edge> = nodes.iter().flat_map(|node| graph.arriving(*node)).collect();
        let row = |edge: &Edge, other: Node| {
            let place = format!("{}:{}", graph.file_of(edge.from).path, edge.line);
            [edge.kind.to_string(), one_line(&graph[other].id, 400), edge.provenance.to_string(), place]
        };
        let uses = table(leaving.iter().map(|edge| row(edge, edge.to)));
        let mut users = table(arriving.iter().map(|edge| row(edge, edge.from)));
        // A property's getter and setter have the same users.
        users.sort();
        users.dedup();
        for (heading, rows) in
            [("It uses", uses), ("It is used by", users)].into_iter().filter(|(_, rows)| !rows.is_empty())
        {
            lines.extend([heading.to_owned()].into_iter().chain(indented(rows)));
        }
        let symbols: Vec<_> = nodes.iter().map(|node| graph.symbol_json(*node)).collect();
        let edges: Vec<_> = leaving.iter().chain(&arriving).map(|edge| graph.edge_json(edge)).collect();
        let reply = Reply::new(Exit::Done).with(json!({ "symbols": symbols, "edges": edges }));
        Ok(reply.saying(lines).noting(graph.warnings.clone()))
    }
}
