//! Scenarios, which requirements and contracts share.

use intentc_base::{Hash, Span};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize)]
pub struct Scenario {
    pub name: String,
    pub steps: Vec<ScenarioStep>,
    /// The `Rule:` that it stands under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Debug, Serialize)]
pub struct ScenarioStep {
    pub keyword: Keyword,
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub table: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Keyword {
    Given,
    When,
    Then,
    And,
    But,
}

impl Scenario {
    /// What a contract's scenario must share with a requirement's to stand for it: the name, with case, spacing and a
    /// closing `(critical)` set aside.
    pub fn key(&self) -> String {
        let name = without_layout(&self.name).to_lowercase();
        name.strip_suffix("(critical)")
            .or_else(|| name.strip_suffix("（critical）"))
            .unwrap_or(&name)
            .trim_end()
            .to_owned()
    }

    /// The hash of its steps, layout aside.
    pub fn steps_hash(&self) -> Hash {
        let steps: Vec<_> =
            self.steps.iter().map(|step| (step.keyword, without_layout(&step.text), &step.table)).collect();
        Hash::of("scenario steps", 1, &steps)
    }
}

/// Whether `c` is of a script that is written without spaces.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffef}' | '\u{20000}'..='\u{3ffff}')
}

/// Text as it is hashed: each run of white space is one space, and none beside a character of a script that is written
/// without spaces, where a line may wrap anywhere.
pub fn without_layout(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !joined.is_empty() && !joined.ends_with(is_unspaced) && !word.starts_with(is_unspaced) {
            joined.push(' ');
        }
        joined.push_str(word);
    }
    joined
}

/// The cells of a row of a step's table.
pub(crate) fn cells(row: &str) -> Vec<String> {
    let mut cells = vec![String::new()];
    for c in row.chars().skip(1) {
        let cell = cells.last_mut().expect("there is always one");
        match c {
            '|' if cell.ends_with('\\') => cell.replace_range(cell.len() - 1.., "|"),
            '|' => cells.push(String::new()),
            _ => cell.push(c),
        }
    }
    cells.pop_if(|cell| cell.is_empty());
    cells.iter().map(|cell| cell.trim().to_owned()).collect()
}
