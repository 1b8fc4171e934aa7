//! Why a parse is not the intent that was expected, and what in the vocabulary would help.

use std::collections::BTreeSet;

use intentc_base::{Diagnostic, quoted_list};
use intentc_ir::{Intent, Step, Vocabulary};
use intentc_parse::{Parse, QuestionKind};

/// `is_right` says whether the guess is the `expected` intent, whose last step is the operation on trial.
pub(super) fn fault(parse: &Parse, is_right: bool, expected: &Intent) -> Option<Diagnostic> {
    let wanted = expected.steps.last()?;
    let op = &wanted.op.text;
    let given = parse.intent.steps.iter().rfind(|step| step.op == wanted.op);
    let is_expected = |step: &&Step| expected.steps.iter().any(|known| known.op == step.op);
    let others: BTreeSet<&str> =
        parse.intent.steps.iter().filter(|step| !is_expected(step)).map(|step| step.op.text.as_str()).collect();
    let (others, has_others) = (quoted_list(&others), !others.is_empty());
    let asked = parse.questions.iter().find(|question| is_right || question.kind == QuestionKind::MissingValue);
    let (message, help) = match (given, asked) {
        (_, None) if is_right => return None,
        (_, Some(question)) if is_right => (
            format!("the model gave the right intent, but it asks: {}", question.text),
            format!("put the request's words in the description of `{op}`, or save an example with `intentc save`"),
        ),
        (None, _) if !parse.shortlist.is_empty() && !parse.shortlist.contains(op) => (
            "it was not among the operations that the model was shown".to_owned(),
            format!("put the words that set `{op}` apart in its description, or keep fewer operations"),
        ),
        (None, _) if has_others => (
            format!("the model chose {others}"),
            format!("make the descriptions of `{op}` and {others} say how they differ"),
        ),
        (None, _) => (
            "the model did not choose it".to_owned(),
            format!("give `{op}` a description that says what it does, in the words that people would use"),
        ),
        (Some(_), _) if has_others => {
            (format!("the model added {others}"), format!("say in the description of `{op}` that it needs no more"))
        }
        (Some(_), Some(question)) => (
            format!("the model did not find a value, and asks: {}", question.text),
            "describe that parameter, and give `says` a sentence in which it has a natural place".to_owned(),
        ),
        (Some(given), None) => match differing((wanted, expected), (given, &parse.intent)) {
            names if names.is_empty() => (
                "the model gave other steps around it".to_owned(),
                format!("give `{op}` a `says` that reads as one request, or save an example with `intentc save`"),
            ),
            names => (
                format!("the model differs on {}", quoted_list(&names)),
                format!("describe {}, or give a narrower type or a default", quoted_list(&names)),
            ),
        },
    };
    Some(Diagnostic::error("misparsed", message).help(help))
}

/// The parameters whose operands differ. A label counts as the step that it names.
fn differing<'a>(a: (&'a Step, &Intent), b: (&'a Step, &Intent)) -> BTreeSet<&'a str> {
    let operand = |(step, intent): (&Step, &Intent), name: &str| {
        let text = step.args.iter().find(|arg| arg.name.text == name)?.value.to_string();
        let named = intent.steps.iter().find(|step| step.label() == Some(&text));
        Some(named.map_or(text, |named| Step { label: None, ..named.clone() }.to_string()))
    };
    let names = a.0.args.iter().chain(&b.0.args).map(|arg| arg.name.text.as_str());
    names.filter(|name| operand(a, name) != operand(b, name)).collect()
}

/// To give what the tool would assume anyway is no other intent.
pub(super) fn without_defaults(mut intent: Intent, vocabulary: &Vocabulary) -> Intent {
    for step in &mut intent.steps {
        let Some(operation) = vocabulary.operations().get(&step.op.text) else { continue };
        step.args.retain(|arg| {
            let default = operation.params.get(&arg.name.text).and_then(|param| param.default.as_ref());
            default.is_none()
                || operation.supplied.contains_key(&arg.name.text)
                || arg.value.constant().as_ref() != default
        });
    }
    intent
}
