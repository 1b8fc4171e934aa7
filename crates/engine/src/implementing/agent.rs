//! One call of the agent.

use std::path::{Path, PathBuf};
use std::time::Duration;

use intentc_base::Diagnostic;
use intentc_process::Finished;
use intentc_verify::providers::untrusted_program;

use super::Bundle;
use super::brief::fenced;
use crate::{Error, Result, files};

/// The agent runs elsewhere, so a program or a file that was named from here is given its full path.
pub(super) fn anchored(command: &[String]) -> Vec<String> {
    let anchor = |(place, word): (usize, &String)| {
        let is_from_here = word.starts_with("../") || (place == 0 && word.contains('/'));
        let full = std::path::absolute(word).ok().filter(|full| is_from_here && full.exists());
        full.and_then(|full| full.to_str().map(str::to_owned)).unwrap_or_else(|| word.clone())
    };
    command.iter().enumerate().map(anchor).collect()
}

pub(super) struct Call<'a> {
    pub command: &'a [String],
    pub bundle: &'a Bundle,
    /// What the last round came to, or nothing.
    pub feedback: &'a str,
    pub round: u32,
    pub root: &'a Path,
    pub log: &'a Path,
    pub timeout: Duration,
}

impl Call<'_> {
    fn hand_over(&self, name: &str, text: &str) -> Result<PathBuf> {
        let file = self.root.join(".intentc").join(name);
        files::write(&file, text).map(|()| file)
    }

    pub fn make(&self) -> Result<Finished> {
        let mut brief = self.bundle.brief();
        if !self.feedback.is_empty() {
            brief += "\n## What is wrong so far\n\nThe work of the last round is in this folder. The checks said:\n\n";
            brief += &fenced(self.feedback);
        }
        self.hand_over(".gitignore", "*\n")?;
        let file = self.hand_over("brief.md", &brief)?;
        let words = self.command[1..].iter().map(|word| word.replace("{brief}", &file.to_string_lossy()));
        files::write(self.log, "")?;
        let log = std::fs::File::create(self.log).map_err(|fault| files::unwritable(self.log, &fault))?;
        let program = untrusted_program(&self.command[0])
            .args(words)
            .folder(self.root)
            .env("PWD", self.root)
            .env("INTENTC_BRIEF", &file)
            .env("INTENTC_BUNDLE", self.hand_over("bundle.json", &format!("{:#}\n", serde_json::json!(self.bundle)))?)
            .env("INTENTC_FEEDBACK", self.hand_over("feedback.txt", self.feedback)?)
            .env("INTENTC_ROUND", self.round.to_string())
            .env("INTENTC_UNIT", &self.bundle.work_unit.id);
        let finished = program.input(brief.into_bytes()).logged(log).timeout(self.timeout).leaving_nothing().run();
        finished.map_err(|cause| Error::environment(Diagnostic::error("agent-unavailable", cause.to_string())))
    }
}
