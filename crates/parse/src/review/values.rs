//! Whether the request gives ground for each value that the model was free to guess.

use intentc_ir::Context;
use serde_json::Value;

use super::classify::{Classifier, option};
use super::plain;
use crate::ParseError;
use crate::decode::{Basis, Call, Noted};
use crate::grounding::whole_words;
use crate::wording::{has_negation, phrases, stems};

/// A value that the second look finds less likely than this has no ground.
const LEAST_GROUND: f64 = 0.5;
/// The same, where calls differ in the value, so that the request gives several.
const LEAST_SHARED_GROUND: f64 = 0.15;

/// Takes back each operand that is a guess. An optional one is left out; a needed one is left without a value.
pub(super) fn take_back_guesses(
    calls: &mut [Call],
    request: &str,
    context: &Context,
    classifier: &mut Classifier,
) -> Result<(), ParseError> {
    let recent = context.turns.iter().rev().take(2).rev().map(|turn| turn.text.as_str());
    let text = recent.chain([request]).collect::<Vec<_>>().join("\n");
    let known: Vec<String> = context.values.values().map(|typed| typed.value.to_string()).collect();
    let everything = [text.clone(), known.join(" ")].join("\n");
    // The other side's words may list every option, so only the user's own vouch for one.
    let mut affirmed: Vec<String> =
        phrases(request).iter().filter(|phrase| !has_negation(phrase)).flat_map(|phrase| stems(phrase)).collect();
    let given: Vec<(String, String)> =
        (calls.iter().flat_map(|call| &call.operands).flat_map(|operand| &operand.values))
            .map(|value| (value.name.clone(), value.choice.chosen.clone()))
            .collect();

    for call in calls {
        let mut unwanted = Vec::new();
        for operand in call.operands.iter_mut().filter(|operand| operand.expr.is_some()) {
            for value in operand.values.iter().filter(|value| !is_in_words(value, &affirmed, &everything)) {
                let set =
                    if let Basis::Set(set) = &value.basis { set.iter().map(option).collect() } else { Vec::new() };
                let chosen = option(&value.choice.chosen.as_str().into());
                let (ground, none) = classifier.value(&text, &value.name, &chosen, &set)?;
                let is_shared = given.iter().any(|(name, other)| *name == value.name && *other != value.choice.chosen);
                if ground < if is_shared { LEAST_SHARED_GROUND.max(none) } else { LEAST_GROUND } {
                    unwanted.extend(Some(operand.param.name).filter(|_| operand.param.field.optional && none > ground));
                    operand.expr = None;
                    break;
                }
            }
        }
        call.operands.retain(|operand| !unwanted.contains(&operand.param.name));
        // A later call may speak of this one, as a message does of what was done.
        affirmed.extend(stems(call.tool.name));
        let kept = call.operands.iter().filter(|operand| operand.expr.is_some()).flat_map(|operand| &operand.values);
        affirmed.extend(
            kept.filter(|value| matches!(value.basis, Basis::Set(_))).flat_map(|value| stems(&value.choice.chosen)),
        );
    }
    Ok(())
}

fn is_in_words(value: &Noted, affirmed: &[String], everything: &str) -> bool {
    let chosen = &value.choice.chosen;
    match &value.basis {
        Basis::Copied | Basis::Plain => true,
        Basis::Set(set) => key_word(chosen, set).is_some_and(|word| affirmed.contains(&word)),
        Basis::Exact => {
            let number = chosen.parse::<f64>().ok();
            whole_words(everything)
                .any(|word| word == chosen || number.is_some_and(|number| word.parse() == Ok(number)))
        }
        Basis::Prose => {
            let (said, own) = (stems(everything), stems(chosen));
            !chosen.is_empty() && (everything.contains(chosen) || own.iter().any(|stem| said.contains(stem)))
        }
    }
}

/// The first word that tells `member` from the rest of its `set`.
pub(super) fn key_word(member: &str, set: &[Value]) -> Option<String> {
    let others: Vec<String> =
        set.iter().map(plain).filter(|other| other != member).flat_map(|other| stems(&other)).collect();
    stems(member).into_iter().find(|stem| !others.contains(stem))
}
