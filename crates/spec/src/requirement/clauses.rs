//! The clauses under `## Requirements`.

use std::collections::HashSet;

use intentc_base::Diagnostic;

use super::lines::{Line, Place, unfence};
use super::markup::{Bullets, append, bare, ends_sentence, heading, says_none};
use super::{Clause, Strength};

pub(super) fn read(mut lines: Vec<Line>, found: &mut Vec<Diagnostic>) -> Vec<Clause> {
    unfence(&mut lines, is_clause);
    let mut clauses: Vec<Clause> = Vec::new();
    let mut bullets = Bullets::default();
    let mut group: Option<String> = None;
    // The indent of the clause that a line may continue, and whether it has a bullet.
    let mut open: Option<(usize, bool)> = None;
    let mut after_blank = false;
    for line in &lines {
        let fenced = line.place == Place::Fenced;
        let item = bullets.strip(&line.text).filter(|_| !fenced);
        if line.text.is_empty() {
            after_blank = true;
            continue;
        }
        let title = heading(&line.text).map(|(_, name)| name).filter(|_| !fenced);
        let written = title.or(item).unwrap_or(&line.text);
        let (id, text) = split_id(written).filter(|_| !fenced).map_or((None, written), |(id, text)| (Some(id), text));
        if title.is_some() && id.is_none() && english_strength(text).is_none() {
            (group, open) = (Some(text.to_owned()), None);
            continue;
        }
        let continues = |clause: &Clause, (indent, bulleted): (usize, bool)| match item {
            _ if id.is_some() || title.is_some() => false,
            _ if fenced || line.indent > indent || clause.text.is_empty() => true,
            Some(_) => !bulleted && strength(text).is_none(),
            None if after_blank => false,
            // Clauses with neither id nor bullet may stand one to a line.
            None => bulleted || clause.id.is_some() || !stands_alone(&clause.text, text),
        };
        match (clauses.last_mut(), open) {
            (Some(clause), Some(open)) if continues(clause, open) => {
                append(&mut clause.text, text);
                clause.span = clause.span.to(line.span);
            }
            _ if id.is_none() && says_none(text) => {}
            _ => {
                let (id, heading) = (id.map(str::to_uppercase), group.clone());
                clauses.push(Clause { id, text: text.to_owned(), strength: None, heading, span: line.span });
                open = Some((line.indent, item.is_some()));
            }
        }
        after_blank = false;
    }
    let mut seen = HashSet::new();
    for clause in &mut clauses {
        clause.strength = strength(&clause.text);
        if clause.text.is_empty() {
            found.push(Diagnostic::error("empty-clause", "this clause has no text").at(clause.span));
        }
        if let Some(id) = clause.id.as_ref().filter(|id| !seen.insert((*id).clone())) {
            let fault = Diagnostic::error("duplicate-clause", format!("duplicate clause id `{id}`"));
            found.push(fault.at(clause.span).help("give each clause an id of its own"));
        }
    }
    clauses
}

fn stands_alone(before: &str, line: &str) -> bool {
    strength(line).is_some()
        && (ends_sentence(before) || (line.starts_with(char::is_uppercase) && strength(before).is_some()))
}

/// The id in `[ID] text`, and the text.
fn split_id(line: &str) -> Option<(&str, &str)> {
    let line = ["[ ] ", "[x] ", "[X] "].iter().find_map(|tick| line.strip_prefix(tick)).unwrap_or(line);
    let opened = line.trim_start_matches(['*', '`']);
    let emphasis = &line[..line.len() - opened.len()];
    let (id, text) = opened.strip_prefix(['[', '【'])?.split_once([']', '】'])?;
    let id = id.trim();
    let is_id = id.starts_with(char::is_alphabetic)
        && id.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
        && (id.contains(|c: char| c == '-' || c.is_ascii_digit()) || id.chars().all(|c| c.is_ascii_uppercase()));
    let text = text.strip_prefix(emphasis).unwrap_or(text);
    (is_id && !text.starts_with('(')).then(|| (id, text.trim_start_matches([':', '：']).trim_start()))
}

/// Whether `line` is a clause wherever it stands: it has an id and a keyword.
pub(super) fn is_clause(line: &str) -> bool {
    split_id(bare(line)).is_some_and(|(_, text)| strength(text).is_some())
}

/// The first upper-case keyword or, if there is none, the first Chinese one.
pub(super) fn strength(text: &str) -> Option<Strength> {
    use Strength::*;
    const CHINESE: [(&str, Strength); 13] = [
        ("必须", Must),
        ("应当", Must),
        ("不得", MustNot),
        ("禁止", MustNot),
        ("严禁", MustNot),
        ("不能", MustNot),
        ("不可以", MustNot),
        ("不允许", MustNot),
        ("应该", Should),
        ("建议", Should),
        ("不应", ShouldNot),
        ("不宜", ShouldNot),
        ("可以", May),
    ];
    english_strength(text).or_else(|| {
        let places = CHINESE.iter().filter_map(|(word, strength)| Some((text.find(word)?, *strength)));
        places.min_by_key(|(at, _)| *at).map(|(_, strength)| strength)
    })
}

/// The first upper-case keyword of RFC 2119.
pub fn english_strength(text: &str) -> Option<Strength> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '-';
    let mut words = text.split(|c| !in_word(c)).filter(|word| !word.is_empty()).peekable();
    while let Some(word) = words.next() {
        let negated = words.peek().is_some_and(|next| next.eq_ignore_ascii_case("not") || *next == "NEVER");
        return Some(match word {
            "MUST" | "SHALL" | "MAY" if negated => Strength::MustNot,
            "MUST" | "SHALL" | "REQUIRED" => Strength::Must,
            "SHOULD" if negated => Strength::ShouldNot,
            "NOT" if words.peek() == Some(&"RECOMMENDED") => Strength::ShouldNot,
            "SHOULD" | "RECOMMENDED" => Strength::Should,
            "MAY" | "OPTIONAL" => Strength::May,
            _ => continue,
        });
    }
    None
}
