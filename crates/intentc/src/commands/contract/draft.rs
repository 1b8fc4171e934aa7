use intentc_engine::{Result, Workspace};
use serde_json::json;

use crate::reply::{Exit, Reply};

/// Write Task Contracts for accepted requirements. No file is ever overwritten
#[derive(clap::Args)]
pub struct Args {
    /// By default, every executable unit
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Write one contract for all the requirements of this source, such as a spec-kit feature
    #[arg(long, value_name = "SOURCE", conflicts_with = "ids")]
    feature: Option<String>,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let drafted =
            self.feature.map_or_else(|| workspace.draft(&self.ids), |source| workspace.draft_together(&source))?;
        let mut files: Vec<_> = drafted.iter().collect();
        files.dedup_by_key(|one| &one.file);
        let lines = files.iter().map(|one| match one.written {
            true => format!("Wrote {}", one.file),
            false => format!("Kept {}: {} has a contract already", one.file, one.requirement),
        });
        let written: Vec<&str> = files.iter().filter(|one| one.written).map(|one| one.file.as_str()).collect();
        let next = match written.len() {
            0 => "Nothing was drafted. Next: `intentc plan`".to_owned(),
            count => format!(
                "Next: put a test's name in each `Test:` line and check the boundaries and symbols, then `intentc contract accept {}`",
                if count <= 4 { written.join(" ") } else { "FILE…".to_owned() }
            ),
        };
        Ok(Reply::new(Exit::Done).saying(lines).advising([next]).with(json!({ "contracts": drafted })))
    }
}
