use intentc_engine::Result;
use intentc_verify::ARCHIVE_SUMMARY;
use serde_json::json;

use crate::reply::{Exit, Reply};

/// Close contracts that have fresh passing evidence. Their tests go on judging the code
#[derive(clap::Args)]
pub struct Args {
    /// By default, the open tasks that are tagged `done` or, if none is, all that pass
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// The base that `verify` was given
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let archived = super::workspace()?.archive(&self.files, self.base.as_deref())?;
        let lines = archived.iter().map(|contract| format!("Archived {}, now in {}", contract.id, contract.file));
        let next = format!("The summary is in {ARCHIVE_SUMMARY}. Commit it with the records.");
        Ok(Reply::new(Exit::Done).saying(lines).advising([next]).with(json!({ "archived": archived })))
    }
}
