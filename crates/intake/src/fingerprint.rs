//! The `source-hash`: all that a document says, but for its layout, its governance and the name of its source.
//!
//! A candidate is hashed as the document that it becomes. So the one stored hash tells both whether the source has
//! changed and whether the document has been edited.

use intentc_base::{Hash, Source};

use super::writer::TRACE;
use intentc_spec::requirement::Requirement;
use intentc_spec::without_layout;

pub fn fingerprint(requirement: &Requirement) -> Hash {
    let document = Document::split(requirement.source.text());
    let is_content = |(key, _): &(String, &str)| {
        !matches!(key.as_str(), "" | "status" | "supersedes" | "source-file" | "source-hash")
    };
    let entries = document.front_matter.iter().map(|line| key_and_value(line)).filter(is_content);
    let mut front_matter: Vec<_> = entries.map(|(key, value)| (key, without_layout(value))).collect();
    front_matter.sort();

    let mut prose = without_layout(&document.body.join("\n"));
    if let Some(file) = &requirement.imported_from {
        prose = prose.replace(&without_layout(&format!("{TRACE}{file}")), TRACE);
    }
    // A line may wrap after a hyphen. Where wrapping or spacing does change the meaning, the requirement's hash tells.
    Hash::of("imported requirement", 1, &(front_matter, prose.replace("- ", "-"), requirement.hash()))
}

/// What it would be had nobody given the document a scenario.
pub fn without_scenarios(requirement: &Requirement) -> Hash {
    let source = Source::new(requirement.source.name(), requirement.text_with_scenarios(""));
    fingerprint(&Requirement { source, scenarios: Vec::new(), ..requirement.clone() })
}

/// A document's lines, to be changed one by one.
pub struct Document<'a> {
    /// Without the `---` on either side.
    pub front_matter: Vec<&'a str>,
    pub body: Vec<&'a str>,
}

impl<'a> Document<'a> {
    pub fn split(text: &'a str) -> Document<'a> {
        let mut lines = text.trim_start_matches('\u{feff}').trim_start().lines().skip(1);
        let front_matter = lines.by_ref().take_while(|line| line.trim() != "---").collect();
        Document { front_matter, body: lines.collect() }
    }

    pub fn line(&self, key: &str) -> Option<&'a str> {
        self.front_matter.iter().copied().find(|line| key_and_value(line).0 == key)
    }

    pub fn value(&self, key: &str) -> Option<&'a str> {
        self.line(key).map(|line| key_and_value(line).1)
    }

    /// Puts `lines` where `key` is, or else at the end of the front matter.
    pub fn set(&mut self, key: &str, lines: impl IntoIterator<Item = &'a str>) {
        let end = self.front_matter.len();
        let at = self.front_matter.iter().position(|line| key_and_value(line).0 == key);
        self.front_matter.splice(at.map_or(end..end, |at| at..at + 1), lines);
    }

    pub fn join(&self, line_end: &str) -> String {
        let lines = [&["---"], &self.front_matter[..], &["---"], &self.body[..]].concat();
        lines.join(line_end) + line_end
    }
}

fn key_and_value(line: &str) -> (String, &str) {
    let (key, value) = line.split_once([':', '：']).unwrap_or((line, ""));
    let value = value.trim();
    let unquoted = value.strip_prefix('"').and_then(|value| value.strip_suffix('"'));
    (key.trim().to_lowercase().replace('_', "-"), unquoted.unwrap_or(value))
}
