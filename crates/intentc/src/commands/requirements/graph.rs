use intentc_base::Severity;
use intentc_engine::{Result, Workspace};
use intentc_spec::graph::Graph;
use serde_json::json;

use crate::reply::{Exit, Reply};

/// Show how requirements depend on each other; `--format mermaid` draws it
#[derive(clap::Args)]
pub struct Args {
    #[arg(skip)]
    pub mermaid: bool,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let corpus = workspace.corpus();
        let (graph, mut faults) = (Graph::of(&corpus), workspace.lint(&corpus)?);
        faults.retain(|fault| fault.severity == Severity::Error);
        let reply =
            Reply::new(if faults.is_empty() { Exit::Done } else { Exit::Refused }).with(json!(graph)).noting(faults);
        Ok(reply.saying(if self.mermaid { graph.mermaid() } else { graph.text() }))
    }
}
