//! What a model says of one passage, and whether its wording can be trusted.

use std::collections::HashSet;
use std::fmt;

use intentc_spec::search::Lexicon;

use crate::wording::tidy;

pub const LABELS: [(&str, bool); 4] =
    [("REQUIREMENT", true), ("CORRECTION", true), ("QUESTION", true), ("OTHER", false)];
const NEGATIONS: [&str; 14] = [
    "not", "no", "never", "cannot", "nobody", "nothing", "none", "neither", "t", "without", "nicht", "kein", "pas",
    "nunca",
];
/// From two, since "one" is more often a pronoun.
const UNITS: &str = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
    seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety hundred";
/// The share of a clause's words that must come from the source.
const OWN_WORDS: f64 = 0.6;

#[derive(Clone)]
pub enum Verdict {
    Requirement(String),
    /// The last requirement, as this passage changes it.
    Correction(String),
    Question(String),
    Other,
}

impl Verdict {
    pub fn read(line: &str) -> Option<Verdict> {
        let (label, text) = line.split_once([':', '：']).unwrap_or((line, ""));
        let text = tidy(&text.trim_matches(['*', ' ']).replace(char::is_control, " "));
        match label.trim_matches(['*', '`', '.', ' ']).to_uppercase().as_str() {
            "REQUIREMENT" => Some(Verdict::Requirement(text)),
            "CORRECTION" => Some(Verdict::Correction(text)),
            "QUESTION" => Some(Verdict::Question(text)),
            "OTHER" => Some(Verdict::Other),
            _ => None,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Requirement(text) => write!(f, "REQUIREMENT: {text}"),
            Verdict::Correction(text) => write!(f, "CORRECTION: {text}"),
            Verdict::Question(text) => write!(f, "QUESTION: {text}"),
            Verdict::Other => write!(f, "OTHER"),
        }
    }
}

fn figures(text: &str) -> HashSet<String> {
    let numbers = text.split(|c: char| !c.is_ascii_digit() && !".,".contains(c));
    let in_digits =
        numbers.map(|number| number.trim_matches(['.', ',']).to_owned()).filter(|number| !number.is_empty());
    let in_words = text.split(|c: char| !c.is_alphabetic()).filter_map(|word| {
        let place = |words: &str| words.split(' ').position(|number| number.eq_ignore_ascii_case(word));
        place(UNITS).map(|place| place + 2).or(place(TENS).map(|place| 10 * place + 20))
    });
    in_digits.chain(in_words.map(|number| number.to_string())).collect()
}

/// Whether most of the words of `text` are in `source`.
fn borrows(text: &str, source: &str) -> bool {
    let mut lexicon = Lexicon::new();
    let (own, known) = (lexicon.terms(text), lexicon.terms(source));
    !own.is_empty() && own.iter().filter(|term| known.contains(term)).count() as f64 >= OWN_WORDS * own.len() as f64
}

/// A model may call a new demand a correction, which would then take the place of one that still holds.
pub fn is_about(correction: &str, clause: &str) -> bool {
    borrows(clause, correction)
}

/// Whether `clause` has the figures of `passage`, little that is not in its `surroundings`, and a negation just if
/// `sense` has one.
pub fn is_faithful(clause: &str, surroundings: &str, passage: &str, sense: &str) -> bool {
    let is_negated = |text: &str| {
        let text = text.to_lowercase();
        text.contains(['不', '禁', '勿'])
            || text.split(|c: char| !c.is_alphanumeric()).any(|word| NEGATIONS.contains(&word))
    };
    // A turn may open with a time, which is no figure of the requirement's.
    let said = passage.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']')).map_or(passage, |it| it.1);
    borrows(clause, surroundings)
        && figures(clause).is_subset(&figures(surroundings))
        && figures(said).is_subset(&figures(clause))
        && is_negated(clause) == is_negated(sense)
}
