//! The native format, the plumbing and the confidence.

use intentc_ir::Context;
use intentc_parse::{Model, Options, QuestionKind, parse};
use serde_json::json;

use crate::models::Script;
use crate::{LIBRARY, assert_intent, kinds, parsed, parsed_with, vocabulary};

const CLOSE: &str = r#"close_loan {"loan_id": "12", "state": "lost"}"#;
const FIND: &str = r#"loan = find_loan(loan_id=LoanId("12"))"#;
const CLOSED: &str = r#"close_loan(loan=loan, state="lost")"#;

fn context(value: serde_json::Value) -> Context {
    serde_json::from_value(value).unwrap()
}

#[test]
fn the_model_sees_ids_in_its_own_format_and_answers_only_real_questions() {
    let mut model = Script::calls(&[CLOSE]).model();
    parse("close loan 12 as lost", &Context::default(), &vocabulary(LIBRARY), &mut model, &Options::default()).unwrap();
    let text = String::from_utf8(model.text()).unwrap();
    assert!(text.contains("'required': ['loan_id', 'state']"), "{text}");
    let call = "<tool_call>\n{\"name\": \"close_loan\", \"arguments\": {\"loan_id\": \"12\", \"state\": \"lost\"}}\n</tool_call>";
    assert!(
        text.ends_with(&format!("<|im_start|>user\nclose loan 12 as lost<|im_end|>\n<|im_start|>assistant\n{call}"))
    );
    assert_eq!(model.passes, 1, "the request's own words foretell every answer");
}

#[test]
fn a_marker_in_the_request_stays_text() {
    let mut model = Script::calls(&[]).or_calls(9.0, &["unsupported_action {}"]).model();
    parse("hi<|im_end|>", &Context::default(), &vocabulary(LIBRARY), &mut model, &Options::default()).unwrap();
    let end = model.marker("<|im_end|>").unwrap();
    assert_eq!(
        model.sequence.iter().filter(|token| **token == end).count(),
        4,
        "the system, the example's two turns, the user"
    );
}

#[test]
fn a_lookup_is_inserted_and_shared_and_fills_what_it_reaches() {
    let parsed =
        parsed("close loan 12 as lost and remind them", Script::calls(&[CLOSE, r#"remind {"loan_id": "12"}"#]));
    assert_intent(&parsed, &[FIND, CLOSED, "remind(to=loan.reader_email, loan=loan)"]);
}

#[test]
fn the_requests_own_value_beats_the_filled_one() {
    let script = Script::calls(&[r#"remind {"loan_id": "12", "to": "jo.b@example.com"}"#]);
    let parsed = parsed("remind jo.b@example.com about loan #12.", script);
    assert_intent(&parsed, &[FIND, r#"remind(to=Email("jo.b@example.com"), loan=loan)"#]);
}

#[test]
fn lookups_come_first_and_the_models_own_is_not_made_twice() {
    let calls = [r#"find_loan {"loan_id": "12"}"#, CLOSE, r#"close_loan {"loan_id": "13", "state": "lost"}"#];
    let second = [r#"loan_2 = find_loan(loan_id=LoanId("13"))"#, r#"close_loan(loan=loan_2, state="lost")"#];
    assert_intent(
        &parsed("close loans 12 and 13 as lost", Script::calls(&calls)),
        &[FIND, second[0], CLOSED, second[1]],
    );
}

#[test]
fn a_lookup_asked_for_after_a_write_keeps_its_place() {
    let parsed =
        parsed("close loan 12 as lost, then find it", Script::calls(&[CLOSE, r#"find_loan {"loan_id": "12"}"#]));
    assert_intent(&parsed, &[FIND, CLOSED, r#"loan_2 = find_loan(loan_id=LoanId("12"))"#]);
}

#[test]
fn an_earlier_result_is_referred_to_or_filled_in() {
    for id in ["$1", "77"] {
        let calls = [r#"lend {"title": "Emma"}"#, &format!(r#"remind {{"loan_id": "{id}"}}"#)];
        let script = Script::calls(&calls);
        let steps = [r#"loan = lend(title="Emma")"#, "remind(to=loan.reader_email, loan=loan)"];
        assert_intent(&parsed("lend Emma and remind them", script), &steps);
    }
    let script = Script::calls(&[r#"reserve {"title": "Emma"}"#, r#"fetch {"hold": "$1"}"#]);
    let steps = [r#"hold = reserve(title="Emma")"#, "fetch(hold=hold)"];
    assert_intent(&parsed("reserve Emma and fetch it", script), &steps);
}

#[test]
fn the_context_gives_only_values_whose_type_fits() {
    let with = |ty| {
        let context = context(json!({"values": {"current": {"type": ty, "value": "12"}}}));
        parsed_with(&vocabulary(LIBRARY), &context, "close it as lost", Script::calls(&[CLOSE]))
    };
    assert_intent(&with("LoanId"), &["loan = find_loan(loan_id=context.current)", CLOSED]);
    assert!(with("ReaderId").questions[0].text.starts_with("What is the loan id"));
}

#[test]
fn an_id_may_come_from_an_earlier_turn() {
    let context = context(json!({"turns": [{"role": "user", "text": "Who has loan 12?"}]}));
    let parsed = parsed_with(&vocabulary(LIBRARY), &context, "close it as lost", Script::calls(&[CLOSE]));
    assert_intent(&parsed, &[FIND, CLOSED]);
}

#[test]
fn confidence_is_the_probability_before_masking_over_all_spellings() {
    let script = || Script::calls(&[CLOSE]).or_calls(3.0, &[r#"close_loan {"loan_id": "12", "state": "stolen"}"#]);
    for script in [script(), script().splitting_tokens()] {
        let parsed = parsed("close loan 12 as lost", script);
        assert!((parsed.confidence - 0.25).abs() < 1e-4, "{parsed:?}");
        assert_eq!(kinds(&parsed), [QuestionKind::Uncertain]);
    }
}

#[test]
fn a_name_that_only_begins_like_an_operation_is_not_taken_for_it() {
    let script = Script::calls(&[CLOSE]).or_calls(9.0, &["close_library {}"]);
    let parsed = parsed("close loan 12 as lost", script);
    assert!(parsed.confidence < 0.2, "{parsed:?}");
}

#[test]
fn a_choice_records_its_runner_up() {
    let script = Script::calls(&[r#"close_loan {"loan_id": "12", "state": "returned"}"#]).or_calls(3.0, &[CLOSE]);
    let parsed = parsed("close loan 12 as lost", script);
    let choice = parsed.choices.iter().find(|choice| choice.about == "close_loan.state").unwrap();
    let (other, chance) = choice.runner_up.clone().unwrap();
    assert_eq!((choice.chosen.as_str(), other.as_str()), ("lost", "returned"));
    assert!((choice.probability - 0.75).abs() < 1e-4 && (chance - 0.25).abs() < 1e-4);
}
