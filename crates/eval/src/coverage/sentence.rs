//! An operation and its operands, as a person might ask for them.

use intentc_ir::{Operation, Type, Vocabulary};
use intentc_parse::spoken;
use serde_json::Value;

const LONGEST_OPENING: usize = 160;
/// A word before one of these is taken for a verb.
const AFTER_VERBS: [&str; 11] = ["a", "an", "the", "all", "one", "every", "your", "this", "some", "out", "up"];

/// From `says`, or else the description's first sentence, or else the name. Every operand is mentioned.
pub(super) fn sentence(op: &str, operation: &Operation, operands: &[(&str, String)]) -> String {
    let (mut text, mut unmentioned) = (String::new(), operands.to_vec());
    match &operation.says {
        Some(says) => {
            let mut pieces = says.split('{');
            text += pieces.next().unwrap_or_default();
            for piece in pieces {
                let (param, rest) = piece.split_once('}').unwrap_or(("", piece));
                text.extend(operands.iter().find(|(name, _)| *name == param).map(|(_, said)| said.as_str()));
                text += rest;
                unmentioned.retain(|(name, _)| *name != param);
            }
        }
        None => text = opening(&operation.description).unwrap_or_else(|| spoken(op)),
    }
    let named = unmentioned.iter().map(|(name, said)| match spoken(name) {
        name if said.starts_with(&format!("{name} ")) || said.starts_with("that ") => said.clone(),
        name => format!("{name} {said}"),
    });
    let text = text.trim_end_matches(['.', ' ']);
    match &named.collect::<Vec<_>>()[..] {
        [] => format!("{text}."),
        [only] => format!("{text}, with {only}."),
        [first @ .., last] => format!("{text}, with {} and {last}.", first.join(", ")),
    }
}

/// The first sentence as a command: "Lists the files" becomes "List the files".
fn opening(description: &str) -> Option<String> {
    let line = description.trim().lines().next()?;
    let ends = line.match_indices(". ").map(|(at, _)| &line[..at]);
    let first = ends.chain([line]).find(|start| !start.ends_with("e.g") && !start.ends_with("i.e"))?;
    let mut words: Vec<String> = first.split_whitespace().map(str::to_owned).collect();
    if let [verb, next, ..] = &mut words[..]
        && AFTER_VERBS.contains(&next.as_str())
    {
        let endings = [("ies", "y"), ("ches", "ch"), ("shes", "sh"), ("sses", "ss"), ("ss", "ss"), ("s", "")];
        let plain = endings.iter().find_map(|(ending, plain)| Some(format!("{}{plain}", verb.strip_suffix(ending)?)));
        *verb = plain.unwrap_or(verb.clone());
    }
    Some(words.join(" ")).filter(|text| text.len() <= LONGEST_OPENING && text.contains(char::is_alphabetic))
}

/// One of a closed set is said in words and an id as it is. Other text is quoted, so that it is plain where it ends.
pub(super) fn value_in_words(value: &Value, ty: &Type, vocabulary: &Vocabulary) -> String {
    let is_word = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-.@".contains(c));
    match (value.as_str().filter(|text| is_word(text)), vocabulary.underlying(ty)) {
        (Some(text), Type::Enum(_)) => text.replace('_', " "),
        (Some(text), _) if text.contains(|c: char| c.is_ascii_digit() || c == '@') => text.to_owned(),
        _ => value.to_string(),
    }
}
