//! From a reviewed draft to a parse: its confidence, and the questions that a person must answer first.

use intentc_ir::{Expr, ExprKind, Intent, Vocabulary};

use crate::decode::{Basis, Call, Draft, Ending, Noted, Operand};
use crate::questions::{confirmation, missing_value, no_operation, unsure};
use crate::review::{Doubt, Review, plain};
use crate::rounds::reads_to_run;
use crate::steps::Steps;
use crate::wording::spoken;
use crate::{Choice, Options, Parse, Question, QuestionKind};

/// Models often say a few words before a call, so only a clear wish to talk instead counts against the plan.
const RATHER_TALK: f64 = 0.2;
const LONGEST_NAME: usize = 4;
const NEARLY_DECLINED: f64 = 0.2;

/// `has_talked`: earlier turns show the assistant replying in prose, which the model imitates whatever is asked.
pub(crate) fn verdict(
    mut draft: Draft,
    mut review: Review,
    request: &str,
    has_talked: bool,
    vocabulary: &Vocabulary,
    options: &Options,
) -> Parse {
    // After a tool's response a model tends to talk even with work left. What it was then made to call counts only if
    // the request asks for it and no earlier round did the like.
    let is_idle = |(index, call): (usize, &Call)| {
        draft.earlier.iter().any(|read| read.tool.name == call.tool.name)
            || review.doubts.iter().any(|doubt| matches!(doubt, Doubt::Unasked(unasked) if *unasked == index))
    };
    if !draft.earlier.is_empty() && draft.opening.probability < 0.5 && draft.calls.iter().enumerate().all(is_idle) {
        draft.calls.clear();
        draft.declined = None;
    }
    let whole = judged(&draft, &review, false, has_talked, vocabulary, options);
    let Some(count) = reads_to_run(&draft, &review, request, vocabulary) else { return whole };
    draft.calls.truncate(count);
    draft.steps.truncate(count);
    (draft.declined, draft.ending) = (None, Ending::Stopped);
    review.doubts.clear();
    let reads = judged(&draft, &review, true, has_talked, vocabulary, options);
    if reads.questions.is_empty() { reads } else { whole }
}

fn judged(
    draft: &Draft,
    review: &Review,
    continues: bool,
    has_talked: bool,
    vocabulary: &Vocabulary,
    options: &Options,
) -> Parse {
    // Each choice, and whether doubt about it is doubt about the plan. Wording is not, nor is a value that was taken back.
    let mut choices = vec![(&draft.opening, draft.opening.probability < RATHER_TALK && !has_talked)];
    for call in &draft.calls {
        choices.push((&call.operation, true));
        for operand in &call.operands {
            let counts = |value: &Noted| operand.expr.is_some() && (value.basis != Basis::Prose || is_name(value));
            choices.extend(operand.values.iter().map(|value| (&value.choice, counts(value))));
        }
        choices.extend(call.shape.iter().map(|choice| (choice, true)));
        choices.push((&call.sequel, !continues));
    }
    choices.extend(draft.declined.iter().map(|choice| (choice, true)));
    let counted = choices.iter().filter(|(_, counts)| *counts).map(|(choice, _)| *choice);
    let weakest = counted.min_by(|a, b| a.probability.total_cmp(&b.probability)).unwrap_or(&draft.opening);

    let is_unasked = |index| review.doubts.iter().any(|doubt| matches!(doubt, Doubt::Unasked(call) if *call == index));
    let is_lacking = draft.declined.is_some() || review.doubts.iter().any(|doubt| matches!(doubt, Doubt::Unserved(_)));
    // The model half declined the call, and then had no value to give it.
    let is_makeshift = |call: &Call| {
        let nearly_declined =
            call.operation.runner_up.as_ref().is_some_and(|(other, chance)| {
                !vocabulary.operations().contains_key(other) && *chance >= NEARLY_DECLINED
            });
        nearly_declined && call.operands.iter().any(|operand| operand.expr.is_none())
    };
    let fits_nothing = draft.calls.iter().all(is_makeshift) || (is_lacking && (0..draft.calls.len()).all(is_unasked));
    let (intent, questions) = if draft.calls.is_empty() && !draft.earlier.is_empty() {
        (Intent::default(), left_over(draft, &review.doubts).into_iter().collect())
    } else if fits_nothing {
        (Intent::default(), vec![no_operation(vocabulary.operations().keys().cloned().collect())])
    } else {
        (draft.steps.intent(), questions(draft, &review.doubts, weakest, vocabulary, options))
    };
    let choices = choices.iter().map(|(choice, _)| (*choice).clone()).chain(review.choices.iter().cloned()).collect();
    Parse { intent, confidence: weakest.probability, questions, choices, continues, shortlist: Vec::new() }
}

/// Whether free text is short enough to name something, so that another wording would be another value.
fn is_name(value: &Noted) -> bool {
    value.choice.chosen.split_whitespace().count() <= LONGEST_NAME
}

/// What to ask when the model has nothing to add to the reads of earlier rounds.
fn left_over(draft: &Draft, doubts: &[Doubt]) -> Option<Question> {
    let phrase = doubts
        .iter()
        .find_map(|doubt| if let Doubt::Unserved(phrase) = doubt { Some(format!("“{phrase}”")) } else { None });
    let part = phrase.or_else(|| draft.declined.as_ref().map(|_| "the rest of the request".to_owned()))?;
    let text = format!("After reading, I have no step for {part}. What would you like instead?");
    Some(Question { kind: QuestionKind::NoOperation, text, options: Vec::new() })
}

fn questions(
    draft: &Draft,
    doubts: &[Doubt],
    weakest: &Choice,
    vocabulary: &Vocabulary,
    options: &Options,
) -> Vec<Question> {
    let says = |call: &Call| says(call, &draft.steps);
    let mut questions = Vec::new();
    for call in &draft.calls {
        let missing = call.operands.iter().filter(|operand| operand.expr.is_none());
        let ask =
            |Operand { param, .. }: &Operand| missing_value(param.shown, &param.field.ty, &says(call), vocabulary);
        questions.extend(missing.map(ask));
    }
    let plan = draft.calls.iter().map(says).collect::<Vec<_>>().join("; ");
    let confirm = |kind, doubt: String| confirmation(kind, &doubt, &plan);

    let unserved = doubts
        .iter()
        .filter_map(|doubt| if let Doubt::Unserved(phrase) = doubt { Some(format!("“{phrase}”")) } else { None });
    let unserved = unserved.collect::<Vec<_>>().join(" or ");
    if !unserved.is_empty() {
        questions.push(confirm(QuestionKind::Unserved, format!("I have no step for {unserved}.")));
    } else if draft.declined.is_some() {
        questions
            .push(confirm(QuestionKind::Unserved, "Part of the request is something that I cannot do.".to_owned()));
    } else if draft.ending == Ending::CutOff {
        let doubt = format!("The request seems to need more than the {} calls that I may make.", draft.calls.len());
        questions.push(confirm(QuestionKind::Unserved, doubt));
    }

    let unasked = doubts.iter().filter_map(|doubt| {
        if let Doubt::Unasked(index) = doubt { Some(format!("“{}”", says(&draft.calls[*index]))) } else { None }
    });
    let unasked = unasked.collect::<Vec<_>>().join(" or ");
    if !unasked.is_empty() {
        questions.push(confirm(QuestionKind::Uncertain, format!("I am not sure that you asked for {unasked}.")));
    } else if doubts.iter().any(|doubt| matches!(doubt, Doubt::PartlyRead)) {
        questions.push(confirm(QuestionKind::Uncertain, "I saw only the beginning of a long result.".to_owned()));
    } else if doubts.iter().any(|doubt| matches!(doubt, Doubt::Extracted)) {
        let doubt = "I am not sure that I took the right text from what I read.".to_owned();
        questions.push(confirm(QuestionKind::Uncertain, doubt));
    } else if draft.ending == Ending::Repeated {
        questions
            .push(confirm(QuestionKind::Uncertain, "I am not sure whether you want something done twice.".to_owned()));
    } else if weakest.probability < options.threshold && questions.is_empty() {
        questions.push(unsure(weakest, &plan));
    }
    questions
}

/// A call in plain words.
fn says(call: &Call, steps: &Steps) -> String {
    let each = call.fan_out.iter().map(|fan_out| format!(" for each of {}, at most {}", fan_out.list, fan_out.max));
    let guard = call.guard.iter().map(|guard| format!(" if {guard}"));
    [action(call, steps)].into_iter().chain(each).chain(guard).collect()
}

fn action(call: &Call, steps: &Steps) -> String {
    let step = call.step();
    let operand =
        |name: &str| step.args.iter().find(|arg| arg.name.text == name).map(|arg| in_words(&arg.value, steps));
    let Some(template) = &call.tool.operation.says else {
        let operands: Vec<_> =
            step.args.iter().map(|arg| format!("{} {}", spoken(&arg.name.text), in_words(&arg.value, steps))).collect();
        return [spoken(call.tool.name)].into_iter().chain(operands).collect::<Vec<_>>().join(", ");
    };
    let mut parts = template.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| match part.split_once('}') {
        Some((name, rest)) => format!("{text}{}{rest}", operand(name).unwrap_or_else(|| "…".to_owned())),
        None => format!("{text}{{{part}"),
    })
}

fn in_words(expr: &Expr, steps: &Steps) -> String {
    match (&expr.kind, steps.lookup_of(expr), expr.constant()) {
        (_, Some((entity, id)), _) => format!("{} {}", spoken(&entity.to_string()), in_words(id, steps)),
        (_, _, Some(value)) => plain(&value),
        (ExprKind::Field(base, field), ..) => format!("the {} of {}", spoken(field), in_words(base, steps)),
        _ => expr.to_string(),
    }
}
