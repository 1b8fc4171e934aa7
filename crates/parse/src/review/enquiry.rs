//! The review of a plan that only finds things out, for a request that only asks. Its operands hold the request's own
//! names and numbers, so these are counted in place of reading every phrase, and the model is seldom asked.

use intentc_ir::Vocabulary;

use super::Doubt;
use super::classify::{Classifier, UNSUPPORTED};
use super::reading::{is_done, lexicon, name_words, values};
use crate::ParseError;
use crate::decode::{Basis, Call};
use crate::numbers::stated;
use crate::said::Said;
use crate::tools::acts;
use crate::wording::{Opening, is_aside, is_telling, opening, phrases, stems};

/// Words that ask for an answer without saying to what.
const ASKING: &str = "information info detail what which does did done same each after perform couple result give call";
/// A second look that gives a phrase to no call counts if it is this likely.
const CLEAR: f64 = 0.65;

pub(super) fn applies(calls: &[Call], request: &str, vocabulary: &Vocabulary) -> bool {
    // "Change in time" opens like a command, but is about the call that has those words.
    let known = Said::new(&described(calls));
    let is_noun = |phrase: &str| stems(phrase).first().is_some_and(|word| known.has(word));
    let opened =
        |phrase: &String| Some(opening(phrase)).filter(|opening| *opening != Opening::Action || !is_noun(phrase));
    let openings: Vec<Opening> = phrases(request).iter().filter_map(opened).collect();
    let said = stems(request);
    let mut actions = vocabulary.operations().iter().filter(|(name, operation)| acts(name, operation)).peekable();
    let may_mean_action = actions.peek().is_some()
        && (!openings.contains(&Opening::Enquiry)
            || !calls.iter().flat_map(values).any(|value| matches!(value.basis, Basis::Prose | Basis::Exact))
            || actions.any(|(name, _)| {
                name_words(name, vocabulary).iter().any(|word| said.contains(word) && !known.has(word))
            }));
    !calls.iter().any(|call| call.tool.acts)
        && !may_mean_action
        && !openings.iter().any(|opening| matches!(opening, Opening::Action | Opening::Ban))
}

pub(super) fn doubts(calls: &[Call], request: &str, classifier: &mut Classifier) -> Result<Vec<Doubt>, ParseError> {
    let chosen: Vec<&str> = calls.iter().flat_map(values).map(|value| value.choice.chosen.as_str()).collect();
    let described = described(calls);
    let (used, known) = (stated(&chosen.join("\n")), Said::new(&described));
    let topics: Vec<String> = calls.iter().flat_map(lexicon).chain(stems(&described)).collect();
    let (asking, given) = (stems(ASKING), stems(&chosen.join(" ")));
    let is_idle = |stem: &String| is_aside(stem) || is_telling(stem) || asking.contains(stem);

    let tool = calls[0].tool;
    let asked = stems(request);
    let is_plainly_meant = stems(tool.name).iter().all(|stem| asked.contains(stem) || is_telling(stem))
        || asked.iter().all(|stem| topics.contains(stem) || given.contains(stem) || is_idle(stem));
    if calls.len() == 1 && !is_plainly_meant && classifier.other_purpose(tool, request)? >= CLEAR {
        return Ok(vec![Doubt::Unasked(0), Doubt::Unserved(request.to_owned())]);
    }

    let vocabulary = classifier.vocabulary;
    let uncalled = vocabulary.operations().keys().filter(|name| !is_done(name, calls, vocabulary));
    let others: Vec<String> = uncalled.filter_map(|name| name_words(name, vocabulary).pop()).collect();
    let mut doubts = Vec::new();
    for phrase in phrases(request) {
        let is_dropped =
            stated(&phrase).iter().filter(|number| number.is_in_digits && !number.is_in_word).any(|number| {
                let is_used = used.iter().any(|value| number.converts_to(value.value) || value.is(number.value));
                !is_used && !known.states(&number.value.to_string()) && !number.is_count_of(calls.len())
            });
        let words: Vec<String> = stems(&phrase).into_iter().filter(|stem| !is_idle(stem)).collect();
        let is_foreign = opening(&phrase) == Opening::Enquiry
            && words.iter().any(|stem| !given.contains(stem))
            && words.iter().all(|stem| !topics.contains(stem) || given.contains(stem))
            && (words.iter().all(|stem| !given.contains(stem)) || has_rivals(request, &topics));
        let names_another =
            others.iter().any(|word| words.contains(word) && !topics.contains(word) && !given.contains(word));
        if is_dropped
            || ((is_foreign || (names_another && opening(&phrase) == Opening::Enquiry))
                && is_unserved(&phrase, calls, classifier)?)
        {
            doubts.push(Doubt::Unserved(phrase));
        }
    }
    Ok(doubts)
}

/// All that the vocabulary says of the calls' operations.
pub(super) fn described(calls: &[Call]) -> String {
    let params = calls.iter().flat_map(|call| &call.tool.params).flat_map(|param| {
        let default = param.field.default.iter().map(ToString::to_string);
        param.field.description.iter().cloned().chain(default).chain([param.name.to_owned()])
    });
    let names = calls.iter().flat_map(|call| [call.tool.name.to_owned(), call.tool.operation.description.clone()]);
    params.chain(names).collect::<Vec<_>>().join("\n")
}

/// Whether some phrase asks in the calls' own words, so that a phrase that does not may ask for something else.
fn has_rivals(request: &str, topics: &[String]) -> bool {
    let asks = |phrase: &&String| opening(phrase) == Opening::Enquiry;
    phrases(request).iter().filter(asks).filter(|phrase| stems(phrase).iter().any(|stem| topics.contains(stem))).count()
        > 1
}

fn is_unserved(phrase: &str, calls: &[Call], classifier: &mut Classifier) -> Result<bool, ParseError> {
    let fit = classifier.fit(phrase)?;
    Ok(fit.probability >= CLEAR && (fit.chosen == UNSUPPORTED || !is_done(&fit.chosen, calls, classifier.vocabulary)))
}
