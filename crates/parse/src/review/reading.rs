//! What each phrase of the request asks for.

use intentc_ir::Vocabulary;

use super::classify::{Act, Classifier, UNSUPPORTED};
use super::enquiry::described;
use super::plain;
use super::values::{Evidence, key_word};
use crate::decode::{Basis, Call, Noted};
use crate::grounding::whole_words;
use crate::rounds::is_opaque;
use crate::said::Said;
use crate::wording::{self, has_negation, is_enquiry, opens_as_command, phrases, split_name, stems};
use crate::{Choice, ParseError};

/// A phrase that does not name its operation is served only if the model is this sure which one it means.
const SURE: f64 = 0.75;
/// A verdict on whether any operation does just what a phrase asks counts if it is this likely.
const CLEAR: f64 = 0.65;
/// A write that the plan lacks casts doubt on it if the second look finds that write this likely.
const RIVAL: f64 = 0.4;
/// The first choice of a write needs no second look if it was this likely.
const CERTAIN: f64 = 0.95;

pub(super) struct Phrase {
    pub text: String,
    pub stems: Vec<String>,
    pub act: Act,
    /// The calls account for all its words.
    is_explained: bool,
    pub meaning: Meaning,
}

/// The operation that the model takes a phrase to ask for.
#[derive(PartialEq)]
pub(super) enum Meaning {
    NotAsked,
    Operation(String),
    Unclear,
}

impl Phrase {
    fn has_any(&self, words: &[String]) -> bool {
        words.iter().any(|word| self.stems.contains(word))
    }

    /// The last word of an operation's name is the telling one: "send" or "create" alone could be anything.
    fn names(&self, call: &Call, vocabulary: &Vocabulary) -> bool {
        name_words(call.tool.name, vocabulary).last().is_some_and(|word| self.stems.contains(word))
            || (self.is_explained && self.has_any(&verbs(call, vocabulary)))
    }

    pub fn is_about(&self, call: &Call, vocabulary: &Vocabulary) -> bool {
        matches!(&self.meaning, Meaning::Operation(name) if name == call.tool.name) || self.names(call, vocabulary)
    }

    pub fn asks_for(&self, call: &Call, vocabulary: &Vocabulary) -> bool {
        let can_ask = match call.tool.acts {
            true => self.act == Act::Request && !is_enquiry(&self.text),
            false => self.act != Act::Ban,
        };
        can_ask && (self.is_about(call, vocabulary) || (!call.tool.acts && self.names_member(call)))
    }

    fn names_member(&self, call: &Call) -> bool {
        let members = values(call).filter(|value| matches!(value.basis, Basis::Set(_)));
        let mut words = members.map(|value| stems(&value.choice.chosen));
        words.any(|words| !words.is_empty() && words.iter().all(|word| self.stems.contains(word)))
    }

    pub fn forbids(&self, call: &Call, vocabulary: &Vocabulary) -> bool {
        self.act == Act::Ban
            && (self.has_any(&verbs(call, vocabulary)) || self.names_member(call))
            && !self.rival(&[call])
    }

    /// Whether it names another id or another member of a set in place of one that `calls` have, and none of theirs.
    pub fn rival(&self, calls: &[&Call]) -> bool {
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

/// Asks the model about a phrase only where its words leave room for doubt.
pub(super) fn read(
    calls: &[Call],
    evidence: &[Evidence],
    request: &str,
    classifier: &mut Classifier,
) -> Result<Vec<Phrase>, ParseError> {
    let vocabulary = classifier.vocabulary;
    let known: Vec<String> = calls.iter().flat_map(lexicon).collect();
    let verbs: Vec<String> = calls.iter().flat_map(|call| verbs(call, vocabulary)).collect();
    let mut read = Vec::new();
    for text in phrases(request) {
        let stems = stems(&text);
        let is_explained = stems.iter().all(|stem| known.contains(stem));
        let is_command = opens_as_command(&text)
            || split_name(&text)
                .first()
                .is_some_and(|first| wording::stems(first).iter().any(|stem| verbs.contains(stem)));
        let is_carried = is_carried(&text, &stems, calls);
        let is_explained = is_explained || is_carried;
        let is_plain = (is_explained || is_command || is_enquiry(&text) && text.ends_with('?')) && !has_negation(&text);
        // "… and the next two" is made of such words too.
        let is_aside = stems.iter().all(|stem| wording::is_aside(stem))
            && (read.is_empty() || calls.iter().all(|call| !call.tool.acts));
        let act = match is_plain {
            _ if !is_explained && is_aside => Act::Remark,
            true => Act::Request,
            false => classifier.act(&with_article(&text, vocabulary))?,
        };
        read.push(Phrase { text, stems, act, is_explained, meaning: Meaning::NotAsked });
    }

    // If one thing is asked and one operation called, the model has already said what the phrase means.
    let is_one_thing = read.iter().filter(|phrase| phrase.act == Act::Request).count() == 1
        && calls.iter().all(|call| call.tool.name == calls[0].tool.name);
    let is_unused = |name: &&String| !is_done(name, calls, vocabulary);
    let others: Vec<String> = vocabulary
        .operations()
        .keys()
        .filter(is_unused)
        .filter_map(|name| name_words(name, vocabulary).pop())
        .collect();
    for index in 0..read.len() {
        let is_asked =
            |call: &Call| call.tool.operation.resolves || read.iter().any(|phrase| phrase.asks_for(call, vocabulary));
        let phrase = &read[index];
        let is_named = calls.iter().any(|call| phrase.names(call, vocabulary));
        let is_settled = is_named || (phrase.is_explained && !phrase.has_any(&others) && calls.iter().all(is_asked));
        // "Cancel order 12" names its call by a member of a set, and a later call may only echo that member.
        let by_member =
            calls.iter().find(|call| phrase.is_explained && !phrase.has_any(&others) && phrase.names_member(call));
        if let Some(call) = by_member.filter(|_| !is_named) {
            read[index].meaning = Meaning::Operation(call.tool.name.to_owned());
        } else if phrase.act == Act::Request && !is_settled {
            let first_choice = is_one_thing.then(|| &calls[0].operation);
            read[index].meaning = meaning(phrase, first_choice, calls, evidence, classifier)?;
        }
    }
    Ok(read)
}

/// Whether the phrase only gives an open call one of its values, in words that the call's descriptions have.
fn is_carried(text: &str, words: &[String], calls: &[Call]) -> bool {
    let said = Said::new(text);
    calls.iter().filter(|call| is_open(call)).any(|call| {
        let chosen: Vec<&str> = values(call).map(|value| value.choice.chosen.as_str()).collect();
        let known = Said::new(&format!("{}\n{}", described(std::slice::from_ref(call)), chosen.join("\n")));
        chosen.iter().any(|value| said.states(value)) && words.iter().all(|stem| known.has(stem) || known.states(stem))
    })
}

/// A phrase that opens with an entity and its id reads as a command where the entity's name is also a verb, as "ticket"
/// and "book" are. An article settles that it is a noun.
fn with_article(phrase: &str, vocabulary: &Vocabulary) -> String {
    let is_entity =
        |word: &str| vocabulary.resolvers().any(|resolver| stems(&resolver.entity.to_string()) == stems(word));
    match phrase.split_whitespace().collect::<Vec<_>>()[..] {
        [noun, id, ref rest @ ..] if is_entity(noun) && id.contains(|c: char| c.is_ascii_digit()) => {
            format!("The {} {id} {}", noun.to_lowercase(), rest.join(" "))
        }
        _ => phrase.to_owned(),
    }
}

/// `first_choice` is the model's choice of operation, if this phrase was all that the request asked for.
fn meaning(
    phrase: &Phrase,
    first_choice: Option<&Choice>,
    calls: &[Call],
    evidence: &[Evidence],
    classifier: &mut Classifier,
) -> Result<Meaning, ParseError> {
    let writes = calls.iter().any(|call| call.tool.acts);
    // A read whose result must be seen first may be only the first half of what the phrase asks.
    let may_lead_on =
        calls.iter().any(|call| is_opaque(call.tool.operation, classifier.vocabulary)) && !is_enquiry(&phrase.text);
    if let Some(choice) = first_choice.filter(|_| !writes && !may_lead_on) {
        return Ok(Meaning::Operation(choice.chosen.clone()));
    }
    let fit =
        classifier.fit(if is_enquiry(&phrase.text) { &phrase.text } else { phrase.text.trim_end_matches('?') })?;
    if fit.chosen != UNSUPPORTED && fit.probability >= CLEAR && is_done(&fit.chosen, calls, classifier.vocabulary) {
        return Ok(Meaning::Operation(fit.chosen));
    }
    // However sure the first choice was, two looks that name different writes are a question for a person.
    let is_write =
        classifier.vocabulary.operations().get(&fit.chosen).is_some_and(|operation| operation.effect.writes());
    if is_write && fit.probability >= RIVAL && !is_done(&fit.chosen, calls, classifier.vocabulary) {
        return Ok(Meaning::Operation(fit.chosen));
    }
    let choice = match first_choice.filter(|choice| choice.probability >= CERTAIN) {
        Some(choice) => choice.clone(),
        None => classifier.operation(&phrase.text)?,
    };
    // The less that a call's own values speak for it, the less it takes to reject it.
    let own =
        calls.iter().zip(evidence).filter(|(call, _)| call.tool.name == choice.chosen).map(|(_, evidence)| evidence);
    let least = match own.max() {
        Some(Evidence::Own) => CERTAIN,
        Some(Evidence::Silent) => CLEAR,
        Some(Evidence::Echo) | None => 0.0,
    };
    let is_rejected = fit.chosen == UNSUPPORTED && fit.probability >= least;
    let effect = classifier.vocabulary.operations().get(&choice.chosen).map(|operation| operation.effect);
    Ok(match effect {
        Some(effect) if choice.probability >= SURE && !(is_rejected && effect.writes()) => {
            Meaning::Operation(choice.chosen)
        }
        _ if is_in_prose(phrase, calls) => Meaning::NotAsked,
        _ => Meaning::Unclear,
    })
}

/// Whether most of the phrase went into free text, so that it is what to write and not what to do.
fn is_in_prose(phrase: &Phrase, calls: &[Call]) -> bool {
    let prose = calls.iter().flat_map(values).filter(|value| value.basis == Basis::Prose);
    let written: Vec<String> = prose.flat_map(|value| stems(&value.choice.chosen)).collect();
    2 * phrase.stems.iter().filter(|stem| written.contains(stem)).count() > phrase.stems.len()
}

/// Whether it needs words or numbers of the request, which a call that was forced on the model would seldom find.
pub(super) fn is_open(call: &Call) -> bool {
    let needed = call.operands.iter().filter(|operand| operand.param.is_required() && operand.expr.is_some());
    needed.flat_map(|operand| &operand.values).any(|value| matches!(value.basis, Basis::Prose | Basis::Exact))
}

pub(super) fn values<'c>(call: &'c Call) -> impl Iterator<Item = &'c Noted> {
    call.operands.iter().flat_map(|operand| &operand.values)
}

/// The lookup of an entity is done by any call that needs the entity.
pub(super) fn is_done(name: &str, calls: &[Call], vocabulary: &Vocabulary) -> bool {
    let looks_up = |call: &Call| {
        let mut resolvers = call.tool.params.iter().filter_map(|param| vocabulary.resolver_of(&param.field.ty));
        resolvers.any(|resolver| resolver.operation == name)
    };
    calls.iter().any(|call| call.tool.name == name || looks_up(call))
}

/// The words that a call accounts for.
pub(super) fn lexicon(call: &Call) -> Vec<String> {
    let operation = call.tool.operation;
    let names = call.tool.params.iter().flat_map(|param| [param.name, param.shown]);
    let chosen = values(call).filter(|value| value.basis != Basis::Prose).map(|value| value.choice.chosen.as_str());
    let texts = [call.tool.name, &operation.description, operation.says.as_deref().unwrap_or_default()];
    texts.into_iter().chain(names).chain(chosen).flat_map(stems).collect()
}

/// The words that ask for a call: those of its name, and the first of its description.
pub(super) fn verbs(call: &Call, vocabulary: &Vocabulary) -> Vec<String> {
    let first = stems(&call.tool.operation.description).into_iter().take(1);
    name_words(call.tool.name, vocabulary).into_iter().chain(first).collect()
}

/// Without the names of entities, which any request may hold.
pub(super) fn name_words(name: &str, vocabulary: &Vocabulary) -> Vec<String> {
    let entities: Vec<String> =
        vocabulary.resolvers().flat_map(|resolver| stems(&resolver.entity.to_string())).collect();
    stems(name).into_iter().filter(|stem| !entities.contains(stem)).collect()
}

/// The words of `text` that differ from `id` in their digits at most.
pub(super) fn alike<'t>(text: &'t str, id: &'t str) -> impl Iterator<Item = &'t str> {
    let shape = |word: &str| word.replace(|c: char| c.is_ascii_digit(), "0");
    whole_words(text).filter(move |word| shape(word) == shape(id))
}
