mod chains;
mod enquiries;
mod hosted;
mod models;
mod questions;
mod random;
mod results;
mod rules;
mod values;

use intentc_base::Source;
use intentc_ir::{Context, Extension, Limits, Vocabulary, validate};
use intentc_parse::{Options, Parse, QuestionKind, parse};
use models::Script;

const LIBRARY: &str = r#"
types.LoanId = { base = "string", pattern = "^[0-9]+$" }
types.ReaderId = { base = "string", pattern = "^[0-9]+$" }
types.Email = { base = "string", pattern = '^\S+@\S+$' }
types.Loan.fields = { id = "LoanId", reader_email = "Email", weeks = "integer" }
types.Hold.fields = { shelf = "string" }

[operations]
find_loan = { effect = "read", resolves = true, params = { loan_id = "LoanId" }, returns = "Loan" }
close_loan = { says = "Close {loan} as {state}", params = { loan = "Loan", state = { values = ["returned", "lost"] } } }
remind = { params = { to = "Email", loan = "Loan" } }
lend = { params = { title = "string" }, returns = "Loan" }
reserve = { params = { title = "string" }, returns = "Hold" }
fetch = { params = { hold = "Hold" } }
"#;

fn vocabulary(text: &str) -> Vocabulary {
    Vocabulary::default().extended(&[Extension::read(&Source::new("vocabulary", text)).unwrap()]).unwrap()
}

/// Parses, and checks the promise that a guess is well typed unless something is missing.
fn parsed_with(vocabulary: &Vocabulary, context: &Context, request: &str, script: Script) -> Parse {
    let parsed = parse(request, context, vocabulary, &mut script.model(), &Options::default()).unwrap();
    assert_well_typed(&parsed, vocabulary, context);
    parsed
}

fn parsed(request: &str, script: Script) -> Parse {
    parsed_with(&vocabulary(LIBRARY), &Context::default(), request, script)
}

fn assert_well_typed(parsed: &Parse, vocabulary: &Vocabulary, context: &Context) {
    let asks = |kind| kinds(parsed).contains(&kind);
    let is_finished = parsed.intent.steps.is_empty() && context.values.values().any(|typed| typed.result_of.is_some());
    assert!(is_finished || parsed.intent.steps.is_empty() == asks(QuestionKind::NoOperation));
    if parsed.continues {
        assert!(parsed.questions.is_empty() && !parsed.intent.steps.is_empty());
        assert!(parsed.intent.steps.iter().all(|step| !vocabulary.operations()[&step.op.text].effect.writes()));
    }
    if let Err(faults) = validate(parsed.intent.clone(), vocabulary, context, &[], &Limits::default()) {
        let is_excused = |code: &str| match code {
            "missing-operand" => asks(QuestionKind::MissingValue),
            _ => code == "empty-intent",
        };
        assert!(faults.iter().all(|fault| is_excused(&fault.code)), "{}\n{faults}", parsed.intent);
    }
}

fn kinds(parsed: &Parse) -> Vec<QuestionKind> {
    parsed.questions.iter().map(|question| question.kind).collect()
}

#[track_caller]
fn assert_intent(parsed: &Parse, lines: &[&str]) {
    assert_eq!(parsed.intent.to_string().lines().collect::<Vec<_>>(), lines);
    assert_eq!(parsed.questions, []);
}
