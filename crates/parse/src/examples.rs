//! Which of a person's examples a model is shown, and how the embedded model would have written their calls.

use std::collections::{BTreeSet, HashMap};

use intentc_ir::{Expr, ExprKind, Intent, Step, Vocabulary};
use serde_json::{Map, Value, json};

use crate::Example;
use crate::grounding::json_text;
use crate::tools::{Param, Tool};
use crate::wording::{has_negation, phrases, stems};

pub(crate) const MOST_SHOWN: usize = 2;
/// Dice's coefficient. Two requests of two words, such as "ship order" and "refund order", stay below it.
const LEAST_LIKENESS: f64 = 0.6;
/// The most bytes of an example's request and intent.
const LONGEST: usize = 2000;

#[derive(Debug, PartialEq)]
pub(crate) struct Shown {
    pub request: String,
    /// Each as the JSON text that the model would write.
    pub calls: Vec<String>,
}

/// The closest is last.
pub(crate) fn closest(request: &str, examples: &[Example], vocabulary: &Vocabulary) -> Vec<Shown> {
    let tools = std::cell::LazyCell::new(|| Tool::all(vocabulary));
    let written = resembling(request, examples, vocabulary).into_iter().filter_map(|example| {
        Some(Shown { request: example.request.clone(), calls: calls(&example.intent, &tools, vocabulary)? })
    });
    let mut shown: Vec<Shown> = written.take(MOST_SHOWN).collect();
    shown.reverse();
    shown
}

/// Those that are worded like `request` and have only operations of `vocabulary`: the closest first, and then the newest.
pub(crate) fn resembling<'a>(request: &str, examples: &'a [Example], vocabulary: &Vocabulary) -> Vec<&'a Example> {
    let is_usable = |Example { request, intent }: &&Example| {
        !intent.steps.is_empty()
            && intent.steps.iter().all(|step| vocabulary.operations().contains_key(&step.op.text))
            && request.len() + intent.to_string().len() <= LONGEST
    };
    let scored = examples.iter().rev().filter(is_usable).map(|example| (likeness(request, &example.request), example));
    let mut near: Vec<_> = scored.filter(|(likeness, _)| *likeness >= LEAST_LIKENESS).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.into_iter().map(|(_, example)| example).collect()
}

/// Ids and addresses say nothing of what is wanted.
fn telling(text: &str) -> BTreeSet<String> {
    let is_value = |word: &&str| word.contains(|c: char| c.is_ascii_digit() || c == '@' || c == '/');
    text.split_whitespace().filter(|word| !is_value(word)).flat_map(stems).collect()
}

fn likeness(request: &str, example: &str) -> f64 {
    let (asked, known) = (telling(request), telling(example));
    let parts: Vec<_> = phrases(example).iter().map(|phrase| telling(phrase)).collect();
    // A small model copies an example's extra step, so each phrase needs a word of its own in the request.
    let is_extra = |part: &BTreeSet<String>| {
        let is_own = |word: &&String| parts.iter().all(|other| other == part || !other.contains(*word));
        let own: Vec<&String> = part.iter().filter(is_own).collect();
        !own.is_empty() && !own.iter().any(|word| asked.contains(*word))
    };
    if asked.is_empty() || parts.iter().any(is_extra) || has_negation(request) != has_negation(example) {
        return 0.0;
    }
    2.0 * asked.intersection(&known).count() as f64 / (asked.len() + known.len()) as f64
}

/// None if the intent has anything but plain calls with literals and references to earlier results.
fn calls(intent: &Intent, tools: &[Tool], vocabulary: &Vocabulary) -> Option<Vec<String>> {
    let mut steps = Vec::new();
    for step in &intent.steps {
        if step.guard.is_some() || step.fan_out.is_some() || !step.after.is_empty() {
            return None;
        }
        steps.push((step, written_operands(step, tools.iter().find(|tool| tool.name == step.op.text)?)));
    }
    let mut results = Results::default();
    let mut calls = Vec::new();
    for (step, operands) in &steps {
        let arguments = operands.iter().map(|(param, expr)| Some((param.shown.to_owned(), results.written(expr)?)));
        let arguments: Map<String, Value> = arguments.collect::<Option<_>>()?;
        let uses = steps.iter().flat_map(|(_, operands)| operands.iter().copied());
        if arguments.len() == 1 && is_inserted(step, uses, vocabulary) {
            results.ids.extend(step.label().zip(arguments.into_values().next()));
        } else {
            calls.push(json_text(&json!({"name": step.op.text, "arguments": arguments})));
            results.numbers.extend(step.label().map(|label| (label, calls.len())));
        }
    }
    Some(calls)
}

/// In the order in which the model is asked for them, without those that the compiler fills in.
fn written_operands<'a>(step: &'a Step, tool: &'a Tool) -> Vec<(&'a Param<'a>, &'a Expr)> {
    let given = |name: &str| step.args.iter().find(|arg| arg.name.text == name).map(|arg| &arg.value);
    let filling = |param: &Param| {
        let (source, path) = param.filled_from.as_ref()?;
        Some(path.iter().fold(given(source)?.clone(), |base, field| base.field(field)))
    };
    let operands = tool.params.iter().filter_map(|param| Some((param, given(param.name)?)));
    operands.filter(|(param, expr)| filling(param).as_ref() != Some(*expr)).collect()
}

/// Whether `step` is a lookup whose result goes only, and whole, to parameters that take its entity.
fn is_inserted<'a>(
    step: &Step,
    operands: impl Iterator<Item = (&'a Param<'a>, &'a Expr)>,
    vocabulary: &Vocabulary,
) -> bool {
    let entity = &vocabulary.operations()[&step.op.text].returns;
    let resolver = vocabulary.resolver_of(entity).filter(|resolver| resolver.operation == step.op.text);
    let (Some(label), Some(_)) = (step.label(), resolver) else { return false };
    let takes_whole = |(param, expr): (&Param, &Expr)| {
        let mut is_opened = false;
        expr.walk(&mut |part| {
            is_opened |= matches!(&part.kind, ExprKind::Field(base, _) if **base == Expr::name(label))
        });
        !is_opened && param.field.ty.names().iter().any(|name| entity.names().contains(name))
    };
    let mut uses = operands.filter(|(_, expr)| expr.free_names().contains(label)).peekable();
    uses.peek().is_some() && uses.all(takes_whole)
}

#[derive(Default)]
struct Results<'a> {
    /// For the label of each inserted lookup, the id that it was given.
    ids: HashMap<&'a str, Value>,
    /// For the label of each of the model's own calls, which one it is.
    numbers: HashMap<&'a str, usize>,
}

impl Results<'_> {
    fn written(&self, expr: &Expr) -> Option<Value> {
        match &expr.kind {
            ExprKind::Literal(value) => Some(value.clone()),
            ExprKind::Domain(_, inner) => self.written(inner),
            ExprKind::List(items) => items.iter().map(|item| self.written(item)).collect(),
            ExprKind::Record(members) => {
                members.iter().map(|(key, value)| Some((key.clone(), self.written(value)?))).collect()
            }
            ExprKind::Name(label) if self.ids.contains_key(label.as_str()) => self.ids.get(label.as_str()).cloned(),
            _ => self.reference(expr).map(Value::from),
        }
    }

    fn reference(&self, expr: &Expr) -> Option<String> {
        match &expr.kind {
            ExprKind::Name(label) => Some(format!("${}", self.numbers.get(label.as_str())?)),
            ExprKind::Field(base, field) => Some(format!("{}.{field}", self.reference(base)?)),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use intentc_base::Source;
    use intentc_ir::Extension;

    use super::*;

    const VOCABULARY: &str = r#"
        types = { LoanId = "string", Email = "string", Loan.fields = { id = "LoanId", reader = "Email" } }
        [operations]
        find = { effect = "read", resolves = true, params = { loan_id = "LoanId" }, returns = "Loan" }
        close = { params = { loan = "Loan" } }
        remind = { params = { to = "Email", loan = "Loan" } }
        greet = { params = { to = "Email" } }"#;

    fn shown(request: &str, examples: &[(&str, &str)]) -> Vec<Shown> {
        let extension = Extension::read(&Source::new("vocabulary", VOCABULARY)).unwrap();
        let example = |(request, steps): &(&str, &str)| {
            let text = format!("loan = find(loan_id=LoanId(\"12\"))\n{steps}");
            Example { request: (*request).to_owned(), intent: Intent::parse(&Source::new("example", text)).unwrap() }
        };
        let examples: Vec<_> = examples.iter().map(example).collect();
        closest(request, &examples, &Vocabulary::built_in(extension).unwrap())
    }

    fn written(steps: &str) -> Option<Vec<String>> {
        shown("chase 7", &[("chase 12", steps)]).pop().map(|shown| shown.calls)
    }

    #[test]
    fn calls_are_written_as_the_model_writes_them() {
        let find = r#"{"name": "find", "arguments": {"loan_id": "12"}}"#;
        assert_eq!(written("").unwrap(), [find]);
        let filled = written("remind(to=loan.reader, loan=loan)").unwrap();
        assert_eq!(filled, [r#"{"name": "remind", "arguments": {"loan_id": "12"}}"#]);
        let own = written(r#"remind(to=Email("a@example.com"), loan=loan)"#).unwrap();
        assert_eq!(own, [r#"{"name": "remind", "arguments": {"loan_id": "12", "to": "a@example.com"}}"#]);
        let passed = written("greet(to=loan.reader)").unwrap();
        assert_eq!(passed, [find, r#"{"name": "greet", "arguments": {"to": "$1.reader"}}"#]);
        for steps in ["close(loan=loan) if loan.id == \"1\"", "greet(to=context.me)", "renew(loan=loan)"] {
            assert_eq!(written(steps), None, "{steps}");
        }
    }

    #[test]
    fn only_the_two_closest_are_shown_and_none_with_an_extra_step() {
        let requests = [
            "close loan 12",
            "quietly close loan 12",
            "quietly close old loan 12",
            "close loan 12 and renew the loan",
            "never close loan 12",
            "renew loan 12",
        ];
        let for_request = |request, requests: &[&'static str]| -> Vec<String> {
            let examples: Vec<_> = requests.iter().map(|request| (*request, "close(loan=loan)")).collect();
            shown(request, &examples).into_iter().map(|shown| shown.request).collect()
        };
        assert_eq!(for_request("Please close loan 7", &requests), ["quietly close loan 12", "close loan 12"]);
        assert_eq!(for_request("close loan 7", &requests[3..]), [""; 0]);
        assert_eq!(for_request("12", &requests), [""; 0]);
    }
}
