//! Whether the request gives ground for each value that the model was free to guess.

use intentc_ir::{Context, Type};
use serde_json::Value;

use super::classify::{Classifier, option};
use super::plain;
use super::reading::lexicon;
use crate::decode::{Basis, Call, Noted, Operand};
use crate::said::Said;
use crate::wording::{affirmed, has_negation, stems};
use crate::{Choice, ParseError};

/// The second look bears a value out if it finds it this likely, and `ODDS` times as likely as "unknown".
const GROUND: f64 = 0.3;
const ODDS: f64 = 4.0;
/// Less will do, if it beats "unknown", for a value that the model was `SURE` of or that differs between calls.
const WEAK_GROUND: f64 = 0.2;
const SURE: f64 = 0.7;
/// A guess among several members is spread over them. This much on one comes from the request's own words.
const CERTAIN: f64 = 0.985;

/// What the members of closed sets in a call say about whether it was asked for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// It has none.
    Silent,
    /// They only repeat an earlier call, as a message about it would.
    Echo,
    /// The request gives one for this call alone.
    Own,
}

/// What a value can rest on.
struct Words {
    /// The request, after the last exchange.
    conversation: String,
    /// That, and the context's values.
    everything: Said,
    /// From the request, outside negations. The assistant's words may list every option, so they vouch for none.
    affirmed: Vec<String>,
    /// From the calls so far.
    echoed: Vec<String>,
    /// The request has words that no call accounts for, which may imply a value.
    says_more: bool,
    /// Each value's name, and what was chosen.
    given: Vec<(String, String)>,
}

/// Takes back each operand that is a guess. An optional one is left out; a needed one is left without a value.
pub(super) fn take_back_guesses(
    calls: &mut [Call],
    is_enquiry: bool,
    request: &str,
    context: &Context,
    classifier: &mut Classifier,
) -> Result<Vec<Evidence>, ParseError> {
    let mut words = Words::new(calls, request, context);
    let mut evidence = Vec::new();
    for call in calls {
        let writes = call.tool.acts;
        let mut unwanted = Vec::new();
        for operand in call.operands.iter_mut().filter(|operand| operand.expr.is_some()) {
            if operand.is_default() && !operand.values.iter().all(|value| words.bear_out(value, writes)) {
                unwanted.push(operand.param.name);
                continue;
            }
            // What an enquiry assumes does no harm, and counts against its confidence.
            if is_enquiry && operand.param.field.optional {
                continue;
            }
            words.correct(operand, classifier)?;
            let is_assumed = |value: &Noted| is_enquiry && value.choice.probability >= SURE;
            for value in operand.values.iter().filter(|value| !words.bear_out(value, writes) && !is_assumed(value)) {
                let (ground, none) = words.second_look(value, &value.choice.chosen, classifier)?;
                let differs =
                    words.given.iter().any(|(name, other)| *name == value.name && *other != value.choice.chosen);
                let is_favoured = differs || value.choice.probability >= SURE;
                if !(is_clear(ground, none) || (is_favoured && ground >= WEAK_GROUND.max(none))) {
                    unwanted.extend(Some(operand.param.name).filter(|_| operand.param.field.optional && none > ground));
                    operand.expr = None;
                    break;
                }
            }
        }
        call.operands.retain(|operand| !unwanted.contains(&operand.param.name));

        let (mut strongest, mut spoken) = (Evidence::Silent, stems(call.tool.name));
        for operand in &call.operands {
            for value in &operand.values {
                let Basis::Set(set) = &value.basis else { continue };
                let is_echo = key_word(&value.choice.chosen, set).is_some_and(|word| words.echoed.contains(&word));
                let own = if is_echo || operand.expr.is_none() { Evidence::Echo } else { Evidence::Own };
                strongest = strongest.max(own);
                spoken.extend(operand.expr.iter().flat_map(|_| stems(&value.choice.chosen)));
            }
        }
        words.echoed.extend(spoken);
        evidence.push(strongest);
    }
    Ok(evidence)
}

impl Words {
    fn new(calls: &[Call], request: &str, context: &Context) -> Words {
        let recent = context.turns.iter().rev().take(2).rev().map(|turn| turn.text.as_str());
        let conversation = recent.chain([request]).collect::<Vec<_>>().join("\n");
        let known: Vec<String> = calls.iter().flat_map(lexicon).collect();
        let values = calls.iter().flat_map(|call| &call.operands).flat_map(|operand| &operand.values);

        Words {
            everything: Said::new(&context.values.values().fold(conversation.clone(), |text, typed| {
                match typed.value.as_str().filter(|_| typed.result_of.is_some()) {
                    Some(result) => format!("{text}\n{result}"),
                    None => format!("{text}\n{}", typed.value),
                }
            })),
            conversation,
            affirmed: stems(&affirmed(request)),
            echoed: Vec::new(),
            says_more: !has_negation(request) && stems(request).iter().any(|stem| !known.contains(stem)),
            given: values.map(|value| (value.name.clone(), value.choice.chosen.clone())).collect(),
        }
    }

    fn name(&self, member: &str, set: &[Value]) -> bool {
        key_word(member, set).is_some_and(|word| self.affirmed.contains(&word) || self.echoed.contains(&word))
    }

    fn bear_out(&self, value: &Noted, writes: bool) -> bool {
        let chosen = &value.choice.chosen;
        match &value.basis {
            Basis::Copied | Basis::Linked | Basis::Plain => true,
            Basis::Set(set) => {
                let is_certain = self.says_more && (set.len() > 2 || !writes) && value.choice.probability >= CERTAIN;
                let flag = stems(&value.name);
                let is_said = |word: &String| self.affirmed.contains(word);
                let is_raised =
                    chosen == "true" && flag.last().is_some_and(is_said) && (!writes || flag.iter().all(is_said));
                is_certain || is_raised || self.name(chosen, set)
            }
            Basis::Exact if writes && chosen.starts_with('-') => self.everything.quotes(chosen),
            Basis::Exact => self.everything.states(chosen) || (!writes && self.everything.measures(chosen)),

            Basis::Prose => self.everything.states(chosen) || self.everything.mentions(chosen),
        }
    }

    fn second_look(&self, value: &Noted, chosen: &str, classifier: &mut Classifier) -> Result<(f64, f64), ParseError> {
        let set = if let Basis::Set(set) = &value.basis { set.iter().map(option).collect() } else { Vec::new() };
        classifier.value(&self.conversation, &value.name, &option(&chosen.into()), &set)
    }

    /// Replaces a member that the words do not name by the only one that they do, if the second look agrees.
    fn correct(&self, operand: &mut Operand, classifier: &mut Classifier) -> Result<(), ParseError> {
        let ty = &operand.param.field.ty;
        let [value] = &mut operand.values[..] else { return Ok(()) };
        let Basis::Set(set) = &value.basis else { return Ok(()) };
        let mut named: Vec<&Value> = set.iter().filter(|member| self.name(&plain(member), set)).collect();
        if named.len() > 1 {
            named.retain(|member| key_word(&plain(member), set).is_some_and(|word| !self.echoed.contains(&word)));
        }
        let [member] = named[..] else { return Ok(()) };
        let is_whole_operand = matches!(classifier.vocabulary.underlying(ty), Type::Enum(_));
        if is_whole_operand && !self.bear_out(value, true) {
            let (probability, none) = self.second_look(value, &plain(member), classifier)?;
            if is_clear(probability, none) {
                operand.expr = Some(classifier.vocabulary.annotate(member.clone().into(), ty));
                let runner_up = Some((value.choice.chosen.clone(), value.choice.probability));
                let about = format!("{}, at a second look", value.choice.about);
                value.choice = Choice { about, chosen: plain(member), probability, runner_up };
            }
        }
        Ok(())
    }
}

fn is_clear(ground: f64, none: f64) -> bool {
    ground >= GROUND.max(ODDS * none)
}

/// The first word that tells `member` from the rest of its `set`.
pub(super) fn key_word(member: &str, set: &[Value]) -> Option<String> {
    let others: Vec<String> =
        set.iter().map(plain).filter(|other| other != member).flat_map(|other| stems(&other)).collect();
    stems(member).into_iter().find(|stem| !others.contains(stem))
}
