//! Whether everything that the request asks for has a step, and every step was asked for.

use intentc_ir::{Context, Role, Vocabulary};

use super::classify::{Act, Classifier};
use super::values::key_word;
use super::{Doubt, plain};
use crate::ParseError;
use crate::decode::{Basis, Call, Noted};
use crate::grounding::whole_words;
use crate::wording::{has_negation, phrases, split_name, stems};

/// A phrase that opens with one of these asks how things stand, whatever operation it names.
const QUESTION_WORDS: [&str; 13] =
    ["is", "are", "was", "were", "has", "have", "did", "does", "what", "why", "when", "how", "should"];

struct Phrase {
    text: String,
    stems: Vec<String>,
    /// The model's reading, if the words alone did not settle it.
    reading: Option<(Act, Option<String>)>,
}

impl Phrase {
    fn act(&self) -> Act {
        self.reading.as_ref().map_or(Act::Request, |(act, _)| *act)
    }

    fn is_about(&self, call: &Call, vocabulary: &Vocabulary) -> bool {
        let read_as = self.reading.as_ref().and_then(|(_, operation)| operation.as_deref());
        read_as == Some(call.tool.name) || verbs(call, vocabulary).iter().any(|verb| self.stems.contains(verb))
    }

    fn asks_for(&self, call: &Call, vocabulary: &Vocabulary) -> bool {
        self.act() == Act::Request
            && self.is_about(call, vocabulary)
            && !(is_question(&self.text) && call.tool.operation.effect.writes())
    }

    /// Whether it names another id or another member of a set in place of one that `calls` have, and none of theirs.
    fn rival<'c>(&self, calls: &[&'c Call]) -> bool {
        let values: Vec<&Noted> = calls.iter().flat_map(|call| values(call)).collect();
        values.iter().any(|value| {
            let is_used =
                |member: &str| values.iter().any(|other| other.name == value.name && other.choice.chosen == member);
            let named: Vec<String> = match &value.basis {
                Basis::Set(set) => (set.iter().map(plain))
                    .filter(|member| {
                        key_word(member, set).is_some() && stems(member).iter().all(|stem| self.stems.contains(stem))
                    })
                    .collect(),
                Basis::Copied => alike(&self.text, &value.choice.chosen).map(str::to_owned).collect(),
                _ => Vec::new(),
            };
            !named.is_empty() && !named.iter().any(|member| is_used(member))
        })
    }
}

pub(super) fn doubts(
    calls: &[Call],
    request: &str,
    context: &Context,
    classifier: &mut Classifier,
) -> Result<Vec<Doubt>, ParseError> {
    let vocabulary = classifier.vocabulary;
    let known: Vec<String> = calls.iter().flat_map(lexicon).collect();
    let mut phrases: Vec<Phrase> =
        phrases(request).into_iter().map(|text| Phrase { stems: stems(&text), text, reading: None }).collect();
    for phrase in &mut phrases {
        let is_plain = !has_negation(&phrase.text) && !is_conditional(&phrase.text);
        // Words that only a value or a description explains may still ask for another operation.
        let names_another = vocabulary
            .operations()
            .keys()
            .filter(|name| calls.iter().all(|call| call.tool.name != *name))
            .any(|name| name_words(name, vocabulary).iter().any(|word| phrase.stems.contains(word)))
            && !calls.iter().any(|call| phrase.is_about(call, vocabulary));
        if !is_plain || names_another || !phrase.stems.iter().all(|stem| known.contains(stem)) {
            phrase.reading = Some(classifier.phrase(&phrase.text)?);
        }
    }

    let mut doubts = Vec::new();
    for (index, call) in calls.iter().enumerate() {
        let is_asked = |phrases: &[Phrase]| phrases.iter().any(|phrase| phrase.asks_for(call, vocabulary));
        let is_harmless =
            call.tool.operation.resolves && (calls.len() > 1 || phrases.iter().all(|phrase| phrase.act() != Act::Ban));
        for unread in 0..phrases.len() {
            if !is_harmless && !is_asked(&phrases) && phrases[unread].reading.is_none() {
                phrases[unread].reading = Some(classifier.phrase(&phrases[unread].text)?);
            }
        }
        let bans =
            |phrase: &Phrase| phrase.act() == Act::Ban && phrase.is_about(call, vocabulary) && !phrase.rival(&[call]);
        let is_wanted = is_harmless || is_asked(&phrases) || answers_offer(call, context, vocabulary);
        if !is_wanted || (call.tool.operation.effect.writes() && phrases.iter().any(bans)) {
            doubts.push(Doubt::Unasked(index));
        }
    }

    let writes = calls.iter().any(|call| call.tool.operation.effect.writes());
    for phrase in &phrases {
        let about: Vec<&Call> = calls.iter().filter(|call| phrase.is_about(call, vocabulary)).collect();
        let is_unserved = match &phrase.reading {
            Some((Act::Condition, _)) => writes,
            Some((Act::Ban, _)) => continue,
            Some((Act::Remark, _)) => false,
            Some((Act::Request, None)) => true,
            Some((Act::Request, Some(name))) if !is_done(name, calls, vocabulary) => true,
            Some((Act::Request, _)) | None => phrase.rival(&about),
        };
        if is_unserved || (!has_negation(&phrase.text) && has_unused_id(phrase, calls)) {
            doubts.push(Doubt::Unserved(phrase.text.clone()));
        }
    }
    Ok(doubts)
}

fn values<'c>(call: &'c Call) -> impl Iterator<Item = &'c Noted> {
    call.operands.iter().flat_map(|operand| &operand.values)
}

/// The lookup of an entity is done by any call that needs the entity.
fn is_done(name: &str, calls: &[Call], vocabulary: &Vocabulary) -> bool {
    let looks_up = |call: &Call| {
        let mut resolvers = call.tool.params.iter().filter_map(|param| vocabulary.resolver_of(&param.field.ty));
        resolvers.any(|resolver| resolver.operation == name)
    };
    calls.iter().any(|call| call.tool.name == name || looks_up(call))
}

/// The words that a call accounts for.
fn lexicon(call: &Call) -> Vec<String> {
    let operation = call.tool.operation;
    let names = call.tool.params.iter().flat_map(|param| [param.name, param.shown]);
    let chosen = values(call).filter(|value| value.basis != Basis::Prose).map(|value| value.choice.chosen.as_str());
    let texts = [call.tool.name, &operation.description, operation.says.as_deref().unwrap_or_default()];
    texts.into_iter().chain(names).chain(chosen).flat_map(stems).collect()
}

/// The words that ask for a call: those of its name, and the first of its description.
fn verbs(call: &Call, vocabulary: &Vocabulary) -> Vec<String> {
    let first = stems(&call.tool.operation.description).into_iter().take(1);
    name_words(call.tool.name, vocabulary).into_iter().chain(first).collect()
}

/// Without the names of entities, which any request may hold.
fn name_words(name: &str, vocabulary: &Vocabulary) -> Vec<String> {
    let entities: Vec<String> =
        vocabulary.resolvers().flat_map(|resolver| stems(&resolver.entity.to_string())).collect();
    stems(name).into_iter().filter(|stem| !entities.contains(stem)).collect()
}

fn is_question(phrase: &str) -> bool {
    let opens = split_name(phrase).first().is_some_and(|word| QUESTION_WORDS.contains(&word.as_str()));
    opens && !phrase.to_lowercase().starts_with("is it possible")
}

fn is_conditional(phrase: &str) -> bool {
    split_name(phrase).first().is_some_and(|word| word == "if" || word == "unless")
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

/// The words of `text` that differ from `id` in their digits at most.
fn alike<'t>(text: &'t str, id: &'t str) -> impl Iterator<Item = &'t str> {
    let shape = |word: &str| word.replace(|c: char| c.is_ascii_digit(), "0");
    whole_words(text).filter(move |word| shape(word) == shape(id))
}
