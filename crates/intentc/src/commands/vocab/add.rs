use std::path::PathBuf;

use intentc_engine::{Result, Workspace};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::counted;

/// Add types and operations, if they are consistent with what is there
#[derive(clap::Args)]
pub struct Args {
    /// A vocabulary in TOML; it is copied into vocabulary/
    file: PathBuf,
}

impl Args {
    pub fn run(self, workspace: &mut Workspace) -> Result<Reply> {
        let added = workspace.add_vocabulary(&self.file)?;
        let said = match &added.file {
            Some(file) => format!(
                "Added {} and {} in {file}.",
                counted(added.operations.len(), "operation"),
                counted(added.types.len(), "type")
            ),
            None => "The vocabulary has all of this already.".to_owned(),
        };
        let members = json!({ "file": added.file, "operations": added.operations, "types": added.types });
        Ok(Reply::new(Exit::Done).with(members).saying([said]).noting(workspace.backend_warnings(None)?))
    }
}
