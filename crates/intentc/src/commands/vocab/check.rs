use intentc_engine::{Result, Workspace};

use crate::reply::{Exit, Reply};
use crate::show::counted;

/// Check that the vocabulary's types and conditions are consistent, and suggest overlay entries
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let vocabulary = workspace.vocabulary()?;
        workspace.examples()?;
        let (operations, types) =
            (counted(vocabulary.operations().len(), "operation"), counted(vocabulary.types().len(), "type"));
        Ok(Reply::new(Exit::Done)
            .noting(workspace.backend_warnings(None)?)
            .noting(workspace.overlay_suggestions()?)
            .advising([format!("Consistent: {operations}, {types}.")]))
    }
}
