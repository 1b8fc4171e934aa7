//! Whether a value that the model wrote freely is in the words that it was given, allowing for how a call spells
//! numbers, dates and units.

use crate::numbers::{Stated, stated};
use crate::wording::stems;

pub(crate) struct Said {
    lower: String,
    stems: Vec<String>,
    numbers: Vec<Stated>,
}

impl Said {
    pub fn new(text: &str) -> Said {
        Said { lower: text.to_lowercase(), stems: stems(text), numbers: stated(text) }
    }

    /// A number as it is stated, or text in a set format whose numbers all are, such as a date.
    pub fn states(&self, value: &str) -> bool {
        if let Ok(number) = value.parse::<f64>() {
            return self.numbers.iter().any(|stated| stated.is(number));
        }
        let parts = stated(value);
        let mut digits = parts.iter().filter(|part| part.is_in_digits && part.value != 0.0).peekable();
        self.quotes(value) || (digits.peek().is_some() && digits.all(|part| self.states(&part.value.to_string())))
    }

    /// Whether it is a stated quantity in some unit.
    pub fn measures(&self, value: &str) -> bool {
        value.parse::<f64>().is_ok_and(|number| self.numbers.iter().any(|stated| stated.converts_to(number)))
    }

    /// Whether the text holds `value`, and not as a part of a longer word.
    pub fn quotes(&self, value: &str) -> bool {
        let is_inside = |edge: Option<char>| edge.is_some_and(|c| c.is_ascii_alphanumeric());
        let value = value.to_lowercase();
        let is_whole = |(at, _): (usize, &str)| {
            !(is_inside(self.lower[..at].chars().next_back()) && is_inside(value.chars().next()))
                && !(is_inside(self.lower[at + value.len()..].chars().next()) && is_inside(value.chars().next_back()))
        };
        !value.is_empty() && self.lower.match_indices(&value).any(is_whole)
    }

    pub fn has(&self, stem: &str) -> bool {
        self.stems.iter().any(|own| own == stem)
    }

    /// Whether the text shares a word with `words`.
    pub fn mentions(&self, words: &str) -> bool {
        stems(words).iter().any(|stem| self.has(stem))
    }
}
