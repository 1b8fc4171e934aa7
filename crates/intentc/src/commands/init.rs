use intentc_engine::{Example, Result, init};
use serde_json::json;

use crate::reply::{Exit, Reply};

/// Make the current folder a workspace. Nothing that is there is replaced
#[derive(clap::Args)]
pub struct Args {
    /// Add a working example to try
    #[arg(long, value_parser = ["shop"])]
    example: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let example = self.example.map(|_| Example::Shop);
        let written = init(&super::here()?, example)?;
        let said = if written.is_empty() {
            "This is a workspace already.".to_owned()
        } else {
            format!("Wrote {}.", written.join(", "))
        };
        let next = match example {
            Some(Example::Shop) => "Next: `intentc vocab list`, or `intentc do \"What is the status of order 4570?\"`",
            None => "Next: `intentc vocab add FILE`",
        };
        Ok(Reply::new(Exit::Done).with(json!({ "written": written })).saying([said]).advising([next.to_owned()]))
    }
}
