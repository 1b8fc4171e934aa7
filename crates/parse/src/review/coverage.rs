//! Whether everything that the request asks for has a step, and every step was asked for.

use intentc_ir::{Context, Role, Vocabulary};

use super::Doubt;
use super::classify::{Act, Classifier};
use super::reading::{Meaning, Phrase, alike, is_done, is_open, lexicon, name_words, read, values, verbs};
use super::values::Evidence;
use crate::ParseError;
use crate::decode::{Basis, Call};
use crate::grounding::whole_words;
use crate::rounds::is_opaque;
use crate::said::Said;
use crate::wording::{
    has_negation, is_condition, is_slip, limits, opens_manner, opens_means, outside_reasons, split_name, stems,
};

/// Also whether a phrase asks for a write that no call makes.
pub(super) fn doubts(
    calls: &[Call],
    evidence: &[Evidence],
    request: &str,
    context: &Context,
    classifier: &mut Classifier,
) -> Result<(Vec<Doubt>, bool), ParseError> {
    let vocabulary = classifier.vocabulary;
    let phrases = read(calls, evidence, request, classifier)?;
    let mut doubts = Vec::new();
    for (index, call) in calls.iter().enumerate() {
        let is_harmless = call.is_inserted
            || (call.tool.operation.resolves
                && (calls.len() > 1 || phrases.iter().all(|phrase| phrase.act != Act::Ban)));
        let is_asked =
            phrases.iter().any(|phrase| phrase.asks_for(call, vocabulary)) || answers_offer(call, context, vocabulary);
        let is_forbidden =
            call.tool.operation.effect.writes() && phrases.iter().any(|phrase| phrase.forbids(call, vocabulary));
        if !(is_harmless || is_asked) || is_forbidden {
            doubts.push(Doubt::Unasked(index));
        }
    }

    let writes = calls.iter().any(|call| call.tool.acts);
    for phrase in phrases.iter().filter(|phrase| phrase.act != Act::Ban) {
        let about: Vec<&Call> = calls.iter().filter(|call| phrase.is_about(call, vocabulary)).collect();
        let is_left_out = match &phrase.meaning {
            Meaning::Operation(name) if !is_done(name, calls, vocabulary) => true,
            Meaning::Unclear if about.is_empty() => true,
            _ => {
                phrase.act == Act::Request
                    && (phrase.rival(&about)
                        || (writes
                            && (has_unused_limit(phrase, calls) || has_strange_object(phrase, calls, vocabulary))))
            }
        };
        if is_left_out
            || about.iter().any(|call| is_too_wide(call, phrase, calls))
            || (writes && is_condition(&phrase.text) && !is_premise(phrase, &about))
            || (!has_negation(&phrase.text) && has_unused_id(phrase, calls))
        {
            doubts.push(Doubt::Unserved(phrase.text.clone()));
        }
    }
    let wants_write = phrases.iter().any(|phrase| {
        matches!(&phrase.meaning, Meaning::Operation(name) if !is_done(name, calls, vocabulary)
            && vocabulary.operations().get(name).is_some_and(|operation| operation.effect.writes()))
    });
    Ok((doubts, wants_write))
}

/// Whether the phrase's "if" only gives a number to a calculation, as in "the interest if the rate is 3%".
fn is_premise(phrase: &Phrase, about: &[&Call]) -> bool {
    let Some((asked, premise)) = phrase.text.split_once(" if ") else { return false };
    let (asked, premise) = (Said::new(asked), Said::new(premise));
    let mut numbers = about.iter().flat_map(|call| values(call)).filter(|value| value.basis == Basis::Exact);
    about.iter().all(|call| !call.tool.acts && asked.mentions(call.tool.name))
        && numbers.any(|value| premise.states(&value.choice.chosen))
}

/// Whether `call` writes to every item of a list, though the phrase does not say so or has words that may narrow it.
fn is_too_wide(call: &Call, phrase: &Phrase, calls: &[Call]) -> bool {
    let every = stems("all each every");
    let given = calls.iter().flat_map(values).flat_map(|value| stems(&value.choice.chosen));
    let known: Vec<String> = given.chain(calls.iter().flat_map(lexicon)).collect();
    let is_plain = phrase.stems.iter().any(|stem| every.contains(stem))
        && phrase.stems.iter().all(|stem| every.contains(stem) || known.contains(stem));
    call.fan_out.is_some() && call.tool.acts && !is_plain
}

/// Whether the phrase holds an amount, a time or a condition that no operand carries.
fn has_unused_limit(phrase: &Phrase, calls: &[Call]) -> bool {
    let given = || calls.iter().flat_map(values);
    let used: Vec<String> =
        given().flat_map(|value| stems(&value.choice.chosen)).chain(calls.iter().flat_map(lexicon)).collect();
    let numbers = phrase.stems.iter().filter(|stem| stem.starts_with(|c: char| c.is_ascii_digit())).cloned();
    let mut limits = limits(&phrase.text).into_iter().flat_map(|word| stems(&word)).chain(numbers);
    // A number or a date may carry a limit in other words.
    !given().any(|value| value.basis == Basis::Exact) && limits.any(|word| !used.contains(&word))
}

/// Whether a write's verb is aimed at something that neither the vocabulary nor an operand knows, such as a part of an
/// entity: "close the account" is served by `close_account`, and "close the overdraft of account 7" is not. Nor
/// is a way or a destination that no operand carries: "close account 7 by post".
fn has_strange_object(phrase: &Phrase, calls: &[Call], vocabulary: &Vocabulary) -> bool {
    let described = vocabulary.operations().values().flat_map(|operation| stems(&operation.description));
    let given = calls.iter().flat_map(values).flat_map(|value| stems(&value.choice.chosen));
    let known: Vec<String> = described.chain(given).chain(calls.iter().flat_map(lexicon)).collect();
    let writes = calls.iter().filter(|call| call.tool.acts);
    let named: Vec<String> = writes.filter_map(|call| name_words(call.tool.name, vocabulary).pop()).collect();
    let words = split_name(&phrase.text);
    let is_verb = |word: &String| stems(word).iter().any(|verb| named.contains(verb));
    let is_strange = |words: &[String]| stems(&words.join(" ")).first().is_some_and(|object| !known.contains(object));
    let Some(verb) = words.iter().position(is_verb) else { return false };
    let is_part = words.windows(3).any(|words| {
        is_verb(&words[0])
            && ["the", "their", "his", "her", "its", "one"].contains(&words[1].as_str())
            && is_strange(&words[2..])
    });
    // "Save its first line" is aimed at a part of what was read, and the write then holds that part as its text.
    let holds_part = calls.iter().any(|call| is_opaque(call.tool.operation, vocabulary))
        && (calls.iter().filter(|call| call.tool.acts).flat_map(values))
            .any(|value| value.basis == Basis::Prose && !phrase.text.contains(&value.choice.chosen));
    // A write made only of ids and closed sets has nowhere to put any other word, so each must be known or a reason.
    let is_closed = calls.iter().filter(|call| call.tool.acts).all(|call| {
        call.fan_out.is_none()
            && call.operands.iter().all(|operand| operand.expr.is_some())
            && values(call).all(|value| matches!(value.basis, Basis::Copied | Basis::Set(_)))
    });
    let is_unknown = |stem: &String| {
        stem.len() > 2 && !stem.contains(|c: char| c.is_ascii_digit()) && !known.iter().any(|word| is_slip(stem, word))
    };
    // An open write takes its "to" and "with" in its own words.
    let is_open = calls.iter().filter(|call| call.tool.acts).all(is_open);
    let is_manner =
        |at: usize| if is_open { opens_means(&words[at]) } else { opens_manner(&words[at - 1], &words[at]) };
    (is_part && !holds_part)
        || (is_closed && outside_reasons(&words[verb + 1..]).flat_map(|word| stems(word)).any(|stem| is_unknown(&stem)))
        || (verb + 1..words.len()).any(|at| is_manner(at) && is_strange(&words[at + 1..]))
}

/// Whether the request answers a question about this call, so that the exchange before it did the asking.
fn answers_offer(call: &Call, context: &Context, vocabulary: &Vocabulary) -> bool {
    let is_answer = context.turns.last().is_some_and(|turn| turn.role == Role::Assistant && turn.text.contains('?'));
    let said: Vec<String> = context.turns.iter().rev().take(2).flat_map(|turn| stems(&turn.text)).collect();
    is_answer && verbs(call, vocabulary).iter().any(|verb| said.contains(verb))
}

/// Whether the phrase holds an address, or a word shaped like an id that is used, for which no call has a place.
fn has_unused_id(phrase: &Phrase, calls: &[Call]) -> bool {
    let all = || calls.iter().flat_map(values);
    let is_unused = |word: &str| !all().any(|value| whole_words(&value.choice.chosen).any(|used| used == word));
    let is_filled = |call: &Call| {
        let is_given = |name| call.operands.iter().any(|operand| operand.param.name == name);
        call.tool.params.iter().any(|param| param.filled_from.is_some() && !is_given(param.name))
    };
    let mut ids =
        all().filter(|value| value.basis == Basis::Copied).flat_map(|id| alike(&phrase.text, &id.choice.chosen));
    ids.any(is_unused)
        || (calls.iter().any(is_filled) && whole_words(&phrase.text).any(|word| word.contains('@') && is_unused(word)))
}
