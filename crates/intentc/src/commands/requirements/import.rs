use std::path::PathBuf;

use intentc_engine::{Result, Workspace};
use intentc_spec::intake::Change;
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{one_line, table};

/// Turn marked PRD blocks or YAML into proposed requirements. Importing again loses no edit
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, workspace: &Workspace) -> Result<Reply> {
        let (imported, warnings) = workspace.import_requirements(&self.files)?;
        let word = |change| json!(change).as_str().unwrap_or_default().replace('_', " ");
        let rows = imported
            .iter()
            .map(|one| [word(one.change), one.id.to_string(), one_line(&one.title, 50), one.file.clone()]);
        let new: Vec<&str> = imported
            .iter()
            .filter(|one| matches!(one.change, Change::Added | Change::Updated))
            .map(|one| one.id.as_str())
            .collect();
        let next = match new.len() {
            0 => "Nothing changed. Next: `intentc plan`".to_owned(),
            1..=8 => format!(
                "Next: read what was written, then `intentc requirements transition {} --to accepted`",
                new.join(" ")
            ),
            _ => "Next: read what was written, then `intentc requirements transition ID… --to accepted`".to_owned(),
        };
        Ok(Reply::new(Exit::Done)
            .saying(table(rows))
            .noting(warnings)
            .advising([next])
            .with(json!({ "requirements": imported })))
    }
}
