//! A second look at what the words of the request do not plainly bear out.

mod classify;
mod coverage;
mod reading;
mod values;

use intentc_ir::{Context, Vocabulary};
use serde_json::Value;

use crate::decode::Draft;
use crate::{Choice, Model, ParseError, Token};
use classify::Classifier;

pub(crate) enum Doubt {
    /// No call does what this phrase asks.
    Unserved(String),
    /// Nothing asks for the call with this index, or something forbids it.
    Unasked(usize),
}

#[derive(Default)]
pub(crate) struct Review {
    pub doubts: Vec<Doubt>,
    pub choices: Vec<Choice>,
}

/// Also takes guessed operands out of `draft`. `system` is the turn that lists the tools.
pub(crate) fn review(
    draft: &mut Draft,
    request: &str,
    context: &Context,
    vocabulary: &Vocabulary,
    system: &[Token],
    model: &mut dyn Model,
) -> Result<Review, ParseError> {
    if draft.calls.is_empty() {
        return Ok(Review::default());
    }
    let mut classifier = Classifier { model, vocabulary, system, choices: Vec::new() };
    let evidence = values::take_back_guesses(&mut draft.calls, request, context, &mut classifier)?;
    let doubts = coverage::doubts(&draft.calls, &evidence, request, context, &mut classifier)?;
    for (index, call) in draft.calls.iter().enumerate() {
        draft.steps.revise(index, call.step());
    }
    Ok(Review { doubts, choices: classifier.choices })
}

/// A value without quotes around it.
pub(crate) fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
