use intentc_code::Node;
use intentc_code::link::Binder;
use intentc_engine::{Result, Workspace};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{one_line, table};

/// Find symbols by their name or the end of their path; if none has it, by a part of their name
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    /// Such as `accepts` or `locker::accepts`
    name: String,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let graph = workspace.code_graph()?;
        let (found, is_exact) = Binder::new(&graph).search(&self.name);
        let row = |node: &Node| {
            let symbol = &graph[*node];
            let declared = format!("{}: {}", graph.provider_of(*node), one_line(&symbol.id, 400));
            [declared, symbol.kind.to_string(), format!("{}:{}", graph.file_of(*node).path, symbol.line)]
        };
        let remark = match (is_exact, found.is_empty()) {
            (true, _) => None,
            (_, true) => Some(format!("No symbol has `{}` in its name.", self.name)),
            _ => Some(format!("No symbol is called `{}`. These have it in their names:", self.name)),
        };
        let symbols: Vec<_> = found.iter().map(|node| graph.symbol_json(*node)).collect();
        let reply = Reply::new(Exit::Done).with(json!({ "symbols": symbols, "exact": is_exact }));
        Ok(reply.saying(remark).saying(table(found.iter().map(row))).noting(graph.warnings.clone()))
    }
}
