//! A guard for the request's condition. It takes both the model's certainty and a comparison that accounts for every
//! word of the condition; anything less is left to be asked.

use intentc_ir::{Binary, Expr, ExprKind, Type, Vocabulary};
use serde_json::Value;

use super::classify::{Classifier, option};
use crate::ParseError;
use crate::decode::Draft;
use crate::grounding::whole_words;
use crate::lists::sure_fields;
use crate::wording::{has_negation, is_condition, spoken, stems};

const SURE: f64 = 0.9;
/// Words that a condition may hold without changing what is compared.
const NEUTRAL: &str = "not t isn hasn wasn has have been was already still yet";
const ORDERS: [(Binary, &str, &[&str]); 5] = [
    (Binary::Less, "less than", &["less than", "fewer than", "under", "below"]),
    (Binary::Greater, "more than", &["more than", "greater than", "over", "above"]),
    (Binary::LessOrEqual, "at most", &["at most"]),
    (Binary::GreaterOrEqual, "at least", &["at least"]),
    (Binary::Equal, "exactly", &["exactly", "is"]),
];

struct Comparison {
    expr: Expr,
    words: String,
    /// It says all that the condition does.
    is_borne_out: bool,
}

/// Guards the draft's only write, and gives the request without its condition.
pub(super) fn guard(
    draft: &mut Draft,
    request: &str,
    classifier: &mut Classifier,
) -> Result<Option<String>, ParseError> {
    let Some((rest, condition, is_unless)) = split(request) else { return Ok(None) };
    let Some(index) = draft.calls.iter().position(|call| call.tool.operation.effect.writes()) else { return Ok(None) };
    if index + 1 != draft.calls.len() || draft.calls[index].fan_out.is_some() {
        return Ok(None);
    }
    let subjects = draft.steps.seen_by(&draft.calls[index].step());
    let all: Vec<Comparison> =
        subjects.iter().flat_map(|(expr, ty)| comparisons(expr, ty, &condition, classifier.vocabulary)).collect();
    let [only] = all.iter().filter(|comparison| comparison.is_borne_out).collect::<Vec<_>>()[..] else {
        return Ok(None);
    };
    let options: indexmap::IndexSet<&str> = all.iter().map(|comparison| comparison.words.as_str()).collect();
    let choice = classifier.comparison(&condition, options.into_iter().collect())?;
    if choice.chosen != only.words || choice.probability < SURE {
        return Ok(None);
    }
    let test = only.expr.clone();
    draft.calls[index].guard = Some(if is_unless { ExprKind::Not(test.into()).into() } else { test });
    Ok(Some(rest))
}

/// The request without its one condition, the condition, and whether it follows "unless". The condition ends the
/// request, or opens it and ends at its only comma.
fn split(request: &str) -> Option<(String, String, bool)> {
    let words: Vec<&str> = request.split_whitespace().collect();
    let at = words.iter().position(|word| ["if", "unless"].contains(&word.to_lowercase().as_str()))?;
    let after = words[at + 1..].join(" ");
    let (rest, condition) = match at {
        0 => after.split_once(", ").map(|(condition, rest)| (rest.to_owned(), condition.to_owned()))?,
        _ => (words[..at].strip_suffix(&["only"]).unwrap_or(&words[..at]).join(" "), after),
    };
    let has_word = |text: &str, list: &[&str]| spoken(text).split(' ').any(|word| list.contains(&word));
    let is_simple = !is_condition(&rest)
        && !has_word(&rest, &["else", "otherwise", "even"])
        && !has_word(&condition, &["and", "or"])
        && (at > 0 || !rest.contains(", "));
    is_simple
        .then(|| (rest, condition.trim_end_matches(['.', '!']).to_owned(), words[at].eq_ignore_ascii_case("unless")))
}

fn comparisons(subject: &Expr, ty: &Type, condition: &str, vocabulary: &Vocabulary) -> Vec<Comparison> {
    let (said, is_negated) = (stems(condition), has_negation(condition));
    let mut found = Vec::new();
    for (name, field) in sure_fields(ty, vocabulary) {
        let (read, noun) = (subject.clone().field(name), spoken(name));
        let compare =
            |how, value: Value| Expr::from(ExprKind::Binary(how, read.clone().into(), Box::new(value.into())));
        // The condition holds the words of `needed`, and otherwise only names what is compared.
        let says = |needed: &str| {
            let (needed, allowed) = (stems(needed), stems(&format!("{needed} {name} {subject} {NEUTRAL}")));
            !needed.is_empty()
                && needed.iter().all(|stem| said.contains(stem))
                && said.iter().all(|stem| allowed.contains(stem))
        };
        let mut add = |expr, words, is_borne_out| found.push(Comparison { expr, words, is_borne_out });
        match vocabulary.underlying(field) {
            Type::Boolean if !has_negation(name) => {
                add(read.clone(), noun.clone(), says(name) && !is_negated);
                add(ExprKind::Not(read.clone().into()).into(), format!("not {noun}"), says(name) && is_negated);
            }
            Type::Enum(members) => {
                for member in members.iter().filter(|member| member.is_string()) {
                    let word = option(member);
                    let is_said = says(&word) && !has_negation(&word);
                    add(compare(Binary::Equal, member.clone()), format!("{noun} is {word}"), is_said && !is_negated);
                    add(
                        compare(Binary::NotEqual, member.clone()),
                        format!("{noun} is not {word}"),
                        is_said && is_negated,
                    );
                }
            }
            Type::Integer(_) | Type::Float(_) => {
                let Some(last) =
                    condition.split(' ').next_back().filter(|last| whole_words(last).all(|word| word == *last))
                else {
                    continue;
                };
                let Ok(number) = last.parse::<serde_json::Number>() else { continue };
                for (how, label, wordings) in ORDERS {
                    let is_said = wordings.iter().any(|wording| {
                        condition.to_lowercase().ends_with(&format!(" {wording} {last}"))
                            && says(&format!("{name} {wording} {last}"))
                    });
                    add(
                        compare(how, number.clone().into()),
                        format!("{noun} is {label} {last}"),
                        is_said && !is_negated && !condition.contains(['<', '>', '=']),
                    );
                }
            }
            _ => {}
        }
    }
    found
}
