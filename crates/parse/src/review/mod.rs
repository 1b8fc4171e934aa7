//! A second look at what the words of the request do not plainly bear out.

mod classify;
mod coverage;
mod enquiry;
mod guard;
mod reading;
mod values;

use intentc_ir::{Context, Vocabulary};
use serde_json::Value;

use crate::decode::Draft;
use crate::rounds::{Earlier, weakest_unsaid};
use crate::{Choice, Model, ParseError, Token};
use classify::Classifier;

/// Text that is taken from a result is data, so unlike other free text its wording must be this likely.
const SURE_OF_EXTRACT: f64 = 0.9;

pub(crate) enum Doubt {
    /// No call does what this phrase asks.
    Unserved(String),
    /// Nothing asks for the call with this index, or something forbids it.
    Unasked(usize),
    /// A write holds text of the model's own, and the model saw only part of a result.
    PartlyRead,
    /// The model is not sure of what it took from a result for a write.
    Extracted,
}

#[derive(Default)]
pub(crate) struct Review {
    pub doubts: Vec<Doubt>,
    /// A phrase asks for a write that no call makes.
    pub wants_write: bool,
    pub choices: Vec<Choice>,
}

/// Also takes guessed operands out of `draft`. `system` is the turn that lists the tools.
pub(crate) fn review(
    draft: &mut Draft,
    request: &str,
    context: &Context,
    earlier: &[Earlier],
    vocabulary: &Vocabulary,
    system: &[Token],
    model: &mut dyn Model,
) -> Result<Review, ParseError> {
    if draft.calls.is_empty() && draft.earlier.is_empty() {
        return Ok(Review::default());
    }
    let mut classifier = Classifier { model, vocabulary, system, choices: Vec::new() };
    let is_enquiry = earlier.is_empty() && enquiry::applies(&draft.calls, request, vocabulary);
    let evidence = values::take_back_guesses(&mut draft.calls, is_enquiry, request, context, &mut classifier)?;
    let (mut doubts, wants_write) = match is_enquiry {
        true => (enquiry::doubts(&draft.calls, request, &mut classifier)?, false),
        false => phrase_by_phrase(draft, evidence, request, context, &mut classifier)?,
    };
    let writes = draft.calls.iter().filter(|call| call.tool.operation.effect.writes());
    match writes.filter_map(|call| weakest_unsaid(call, request)).reduce(f64::min) {
        Some(_) if earlier.iter().any(|read| read.is_cut) => doubts.push(Doubt::PartlyRead),
        Some(probability) if !earlier.is_empty() && probability < SURE_OF_EXTRACT => doubts.push(Doubt::Extracted),
        _ => {}
    }
    for (index, call) in draft.calls.iter().enumerate() {
        draft.steps.revise(index, call.step());
    }
    Ok(Review { doubts, wants_write, choices: classifier.choices })
}

fn phrase_by_phrase(
    draft: &mut Draft,
    evidence: Vec<values::Evidence>,
    request: &str,
    context: &Context,
    classifier: &mut Classifier,
) -> Result<(Vec<Doubt>, bool), ParseError> {
    let unconditional = guard::guard(draft, request, classifier)?;

    // Earlier reads serve their phrases. Their results are no part of what the user asked.
    let done = draft.earlier.len();
    let evidence = [vec![values::Evidence::Silent; done], evidence].concat();
    draft.earlier.append(&mut draft.calls);
    let asked = unconditional.as_deref().unwrap_or(request);
    let (doubts, wants_write) = coverage::doubts(&draft.earlier, &evidence, asked, context, classifier)?;
    draft.calls = draft.earlier.split_off(done);
    let renumbered = |doubt| match doubt {
        Doubt::Unasked(index) => index.checked_sub(done).map(Doubt::Unasked),
        other => Some(other),
    };
    Ok((doubts.into_iter().filter_map(renumbered).collect(), wants_write))
}

/// A value without quotes around it.
pub(crate) fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
