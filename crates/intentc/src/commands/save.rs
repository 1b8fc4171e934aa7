use std::path::PathBuf;

use intentc_engine::Result;
use intentc_eval::saving::{Right, save};
use serde_json::json;

use crate::reply::{Exit, Reply};
use crate::show::{indented, one_line};

/// Save a request, with its right intent, as a case for `eval` or an example for the parser
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("place").required(true))]
pub struct Args {
    /// A run, a question or a hash, as for `why`
    id: String,
    /// Add it to this suite, which is made if it is absent
    #[arg(long, value_name = "SUITE", group = "place")]
    case: Option<PathBuf>,
    /// Add it to the workspace's examples.toml
    #[arg(long, group = "place")]
    example: bool,
    /// The right intent, if the recorded one is not; - reads standard input
    #[arg(long, value_name = "FILE")]
    intent: Option<PathBuf>,
    /// The request should get a question, and no intent
    #[arg(long, conflicts_with_all = ["intent", "example"])]
    unservable: bool,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let right = match &self.intent {
            Some(file) => Right::Corrected(file),
            None if self.unservable => Right::Question,
            None => Right::AsRecorded,
        };
        let saved = save(&super::workspace()?, &self.id, &right, self.case.as_deref())?;
        let file = saved.file.to_string_lossy();
        let done = if saved.replaced { "Replaced in" } else { "Added to" };
        let expected = match &saved.expected {
            Some(intent) => intent.steps.iter().map(ToString::to_string).collect(),
            None => vec!["(it should get a question)".to_owned()],
        };
        Ok(Reply::new(Exit::Done)
            .with(json!({ "file": file, "request": saved.request, "expected": saved.expected, "replaced": saved.replaced }))
            .saying([format!("{done} {file}: {}", one_line(&saved.request, 200))])
            .saying(indented(expected))
            .noting(saved.warnings))
    }
}
