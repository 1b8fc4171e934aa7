use std::path::PathBuf;

use intentc_engine::Result;
use serde_json::json;

use super::temporal::TemporalArgs;
use crate::reply::{Exit, Reply};

/// Write a run's whole record to one file, which `replay` and `why` can check anywhere
#[derive(clap::Args)]
pub struct Args {
    /// The run's id
    run: String,
    /// The file to write, as JSON
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    temporal: TemporalArgs,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let (run, hash) = self.temporal.workspace_with(&self.run)?.export_run(&self.run, &self.out)?;
        let said = [format!("Wrote run {run} to {}.", self.out.display()), format!("Provenance {hash}")];
        let advice = "Pass that hash on by another way than the file. `intentc replay FILE` must print the same.";
        let reply = Reply::new(Exit::Done).with(json!({ "run": run, "provenance": hash }));
        Ok(reply.saying(said).advising([advice.to_owned()]))
    }
}
