use std::collections::BTreeMap;
use std::path::PathBuf;

use intentc_code::Provenance;
use intentc_engine::{Result, Workspace, files};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{counted, indented, table};

/// Bring the code graph up to date, and say what is in it. Every command that uses the graph does the first by itself
#[derive(clap::Args)]
pub struct Args {
    /// Also write the whole graph as JSON
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let graph = workspace.code_graph()?;
        if let Some(file) = &self.out {
            files::write_output(file, &format!("{}\n", graph.to_json()))?;
        }
        let mut edges: BTreeMap<(u16, Provenance), usize> = BTreeMap::new();
        graph.edges.iter().for_each(|edge| *edges.entry((edge.provider, edge.provenance)).or_default() += 1);
        let rows = graph.providers.iter().enumerate().filter_map(|(at, provider)| {
            let files: Vec<usize> = (0..graph.files.len()).filter(|file| graph.files[*file].provider == at).collect();
            let symbols = files.iter().map(|file| graph.nodes_in(*file).count()).sum();
            let own = edges.iter().filter(|((provider, _), _)| usize::from(*provider) == at);
            let own: Vec<String> = own.map(|((_, provenance), count)| format!("{count} {provenance}")).collect();
            let edges = if own.is_empty() { "no edges".to_owned() } else { format!("edges: {}", own.join(", ")) };
            let row = [provider.name.clone(), counted(files.len(), "file"), counted(symbols, "symbol"), edges];
            (!files.is_empty() || !own.is_empty()).then_some(row)
        });
        let heading = format!(
            "Graph {}: {}, {} parsed anew",
            graph.fingerprint.short(),
            counted(graph.files.len(), "file"),
            graph.parsed
        );
        let counts = json!({ "files": graph.files.len(), "parsed": graph.parsed, "symbols": graph.symbols.len(), "edges": graph.edges.len() });
        let has_failed = graph.providers.iter().any(|provider| provider.fault.is_some());
        let reply = Reply::new(if has_failed { Exit::Environment } else { Exit::Done }).with(graph.head_json());
        Ok(reply
            .with(json!({ "counts": counts }))
            .saying([heading])
            .saying(indented(table(rows)))
            .noting(graph.warnings.clone()))
    }
}
