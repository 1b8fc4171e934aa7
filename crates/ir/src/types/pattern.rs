//! Regular expressions as JSON Schema uses them.

use std::sync::{Arc, OnceLock};

use fancy_regex::Regex;

/// Compiled on first use, because a large vocabulary has many that a run never meets.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    compiled: Arc<OnceLock<Result<Regex, String>>>,
}

impl Pattern {
    pub fn new(text: &str) -> Pattern {
        Pattern { text: text.to_owned(), compiled: Arc::default() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether the pattern matches anywhere in `text`. An error says why it cannot be used.
    pub fn finds(&self, text: &str) -> Result<bool, String> {
        let unusable = |why: &dyn std::fmt::Display| format!("the pattern `{}` cannot be used: {why}", self.text);
        let regex = self.compiled.get_or_init(|| Regex::new(&self.in_rust_syntax()).map_err(|why| unusable(&why)));
        regex.as_ref().map_err(String::clone)?.is_match(text).map_err(|why| unusable(&why))
    }

    /// In JSON Schema `\d` and `\w` are ASCII; in Rust they take in every script.
    pub fn in_rust_syntax(&self) -> String {
        let mut translated = String::new();
        let mut characters = self.text.chars();
        while let Some(c) = characters.next() {
            match (c, if c == '\\' { characters.next() } else { None }) {
                (_, Some('d')) => translated.push_str("[0-9]"),
                (_, Some('D')) => translated.push_str("[^0-9]"),
                (_, Some('W')) => translated.push_str("[^0-9A-Za-z_]"),
                (_, Some('w')) => translated.push_str("[0-9A-Za-z_]"),
                (c, escaped) => translated.extend(std::iter::once(c).chain(escaped)),
            }
        }
        translated
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Pattern) -> bool {
        self.text == other.text
    }
}
