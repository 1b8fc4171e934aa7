//! Whether a value that the model wrote freely is in the words that it was given, allowing for how a call spells
//! numbers, dates and units.

use crate::numbers::{Stated, month, stated};
use crate::wording::{split_name, stems};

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
        self.quotes(value)
            || (!is_reference(value)
                && !self.names_another_month(value)
                && digits.peek().is_some()
                && digits.all(|part| self.states(&part.value.to_string())))
    }

    /// Whether `value` is a date such as `2026-03-05`, and the text names months but not that one.
    fn names_another_month(&self, value: &str) -> bool {
        let [year, written, _, ..] = value.split('-').collect::<Vec<_>>()[..] else { return false };
        let named: Vec<u8> = split_name(&self.lower).iter().filter_map(|word| month(word)).collect();
        year.len() == 4 && written.parse().is_ok_and(|written| !named.is_empty() && !named.contains(&written))
    }

    /// Whether it is a stated quantity in some unit.
    pub fn measures(&self, value: &str) -> bool {
        value.parse::<f64>().is_ok_and(|number| self.numbers.iter().any(|stated| stated.converts_to(number)))
    }

    pub fn quotes(&self, value: &str) -> bool {
        holds_whole(&self.lower, &value.to_lowercase())
    }

    pub fn has(&self, stem: &str) -> bool {
        self.stems.iter().any(|own| own == stem)
    }

    /// Whether the text shares a word with `words`.
    pub fn mentions(&self, words: &str) -> bool {
        stems(words).iter().any(|stem| self.has(stem))
    }
}

/// Whether `text` holds `part`, and not inside a longer word.
pub(crate) fn holds_whole(text: &str, part: &str) -> bool {
    let is_inside = |edge: Option<char>| edge.is_some_and(|c| c.is_ascii_alphanumeric());
    let is_joined = |(at, _): (usize, &str)| {
        (is_inside(text[..at].chars().next_back()) && is_inside(part.chars().next()))
            || (is_inside(text[at + part.len()..].chars().next()) && is_inside(part.chars().next_back()))
    };
    !part.is_empty() && !text.match_indices(part).all(is_joined)
}

/// Whether `value` is spelt like a part of a result, as `$1.code` is and `$1.50` is not.
pub(crate) fn is_reference(value: &str) -> bool {
    let rest = value.strip_prefix('$').map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    rest.and_then(|rest| rest.strip_prefix(['.', '[']))
        .is_some_and(|path| !path.starts_with(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::Said;

    #[test]
    fn a_value_is_stated_in_any_spelling_and_no_other_value_is() {
        for (text, stated, unstated) in [
            ("thirty thousand", "30000", "1030"),
            ("at 12 pm", "12", "24"),
            ("at 7 pm", "19:00", "20:00"),
            ("on 3 May 2026", "2026-05-03", "2026-03-05"),
            ("pay 550e8400-e29b 25", "25", "700"),
            ("card 4111111111111111", "4111111111111111", "4111111111111112"),
            ("the first costs 1.50", "$1.50", "$1.code"),
            ("1.1 million at 7.3%", "0.073", "0.0731"),
        ] {
            let said = Said::new(text);
            assert!(said.states(stated) && !said.states(unstated), "{text}");
        }
    }
}
