//! Each reason to ask, and each reason to refuse.

use intentc_ir::{Context, Vocabulary};
use intentc_parse::QuestionKind::{MissingValue, NoOperation, Uncertain, Unserved};
use intentc_parse::{Options, ParseError, parse};

use crate::models::Script;
use crate::{LIBRARY, kinds, parsed, vocabulary};

const CLOSE: &str = r#"close_loan {"loan_id": "12", "state": "lost"}"#;
const REMIND: &str = r#"remind {"loan_id": "12"}"#;

#[test]
fn an_id_must_be_a_whole_word() {
    for request in
        ["close loan as lost", "close loan 123 as lost", "close loan 12.5 as lost", "close loan 9-12 as lost"]
    {
        let parsed = parsed(request, Script::calls(&[CLOSE]).finds("lost"));
        assert_eq!(kinds(&parsed).first(), Some(&MissingValue), "{request}");
        assert!(parsed.questions[0].text.starts_with("What is the loan id for"));
        assert!(!parsed.intent.to_string().contains("find_loan"), "{}", parsed.intent);
    }
}

#[test]
fn a_guessed_member_of_a_set_is_asked_for_and_an_answer_settles_it() {
    let asked = parsed("close loan 12", Script::calls(&[CLOSE]).finds("unknown"));
    assert_eq!(kinds(&asked), [MissingValue]);
    assert_eq!(asked.questions[0].options, ["returned", "lost"]);
    assert!(!asked.intent.to_string().contains("lost"));
    assert_eq!(kinds(&parsed("close loan 12\nlost", Script::calls(&[CLOSE]))), []);
}

#[test]
fn a_member_that_the_request_implies_stands() {
    let script = Script::calls(&[CLOSE]).reads("it fell in the sea", "statement").finds("lost");
    assert_eq!(kinds(&parsed("close loan 12, it fell in the sea", script)), []);
}

#[test]
fn a_member_that_the_words_and_the_second_look_agree_on_replaces_a_guess() {
    let parsed = parsed("close loan 12 as returned", Script::calls(&[CLOSE]).finds("returned"));
    assert_eq!(kinds(&parsed), []);
    assert!(parsed.intent.to_string().contains(r#"state="returned""#));
}

#[test]
fn invented_text_is_asked_for() {
    let script = Script::calls(&[r#"lend {"title": "Emma"}"#]).finds("unknown");
    assert_eq!(kinds(&parsed("lend something", script)), [MissingValue]);
}

#[test]
fn no_operation_fits() {
    assert_eq!(kinds(&parsed("bake a cake", Script::calls(&["unsupported_action {}"]))), [NoOperation]);
    let nearest = Script::calls(&[CLOSE]).or_calls(2.0, &["burn {}"]).reads("burn loan 12", "wish").finds("lost");
    assert_eq!(kinds(&parsed("burn loan 12", nearest)), [NoOperation]);
}

#[test]
fn a_part_left_out_is_quoted() {
    for label in ["unsupported_action", "reserve", "photocopy"] {
        let parsed = parsed("close loan 12 as lost and get a copy", Script::calls(&[CLOSE]).takes("get a copy", label));
        assert_eq!(kinds(&parsed), [Unserved]);
        let text = "I have no step for “get a copy”. Shall I go ahead with just this: Close loan 12 as lost?";
        assert_eq!(parsed.questions[0].text, text);
    }
}

#[test]
fn an_id_or_an_address_left_out_is_unserved() {
    for (request, call) in [("close loans 12 and 13 as lost", CLOSE), ("remind jo@example.com of loan 12", REMIND)] {
        assert_eq!(kinds(&parsed(request, Script::calls(&[call]))), [Unserved]);
    }
}

#[test]
fn a_condition_a_time_or_an_amount_is_not_dropped() {
    for limit in [" if it is overdue", " tomorrow", " for the cover only", " with a fine of 5"] {
        assert_eq!(
            kinds(&parsed(&format!("close loan 12 as lost{limit}"), Script::calls(&[CLOSE]))),
            [Unserved],
            "{limit}"
        );
    }
    assert_eq!(kinds(&parsed("close loan 12 as lost if you can", Script::calls(&[CLOSE]))), []);
}

#[test]
fn a_write_aimed_at_a_part_of_an_entity_is_unserved() {
    assert_eq!(kinds(&parsed("close the fine on loan 12 as lost", Script::calls(&[CLOSE]))), [Unserved]);
    assert_eq!(kinds(&parsed("close the loan 12 as lost", Script::calls(&[CLOSE]))), []);
}

#[test]
fn a_phrase_in_other_words_is_served_by_the_operation_that_the_model_takes_it_for() {
    let script = Script::calls(&[CLOSE, REMIND]).takes("give them a nudge", "remind");
    assert_eq!(kinds(&parsed("close loan 12 as lost and give them a nudge", script)), []);
    let script = Script::calls(&[CLOSE, REMIND]).takes("give them a copy", "remind").rejects("give them a copy");
    assert_eq!(kinds(&parsed("close loan 12 as lost and give them a copy", script)), [Unserved, Uncertain]);
}

#[test]
fn a_write_that_nothing_asks_for_or_that_is_forbidden_is_uncertain() {
    let extra = Script::calls(&[CLOSE, REMIND]);
    assert_eq!(kinds(&parsed("close loan 12 as lost", extra)), [Uncertain]);
    let banned = Script::calls(&[CLOSE, REMIND]).reads("don't remind them", "prohibition");
    assert_eq!(kinds(&parsed("close loan 12 as lost but don't remind them", banned)), [Uncertain]);
    let question = Script::calls(&[CLOSE]);
    assert_eq!(kinds(&parsed("is loan 12 closed as lost?", question)), [Uncertain]);
}

#[test]
fn a_model_that_would_rather_talk_is_uncertain() {
    let parsed = parsed("close loan 12 as lost", Script::calls(&[CLOSE]).or_reply(9.0, "Why?"));
    assert_eq!(kinds(&parsed), [Uncertain]);
}

#[test]
fn repeated_and_endless_calls_are_cut_short() {
    let repeated = parsed("close loan 12 as lost", Script::calls(&[CLOSE; 30]));
    assert_eq!((repeated.intent.steps.len(), kinds(&repeated)), (2, vec![Uncertain]));

    let (mut model, options) =
        (Script::calls(&[CLOSE, REMIND]).model(), Options { max_calls: 1, ..Options::default() });
    let cut = parse("close loan 12 as lost", &Context::default(), &vocabulary(LIBRARY), &mut model, &options).unwrap();
    assert_eq!((cut.intent.steps.len(), kinds(&cut)), (2, vec![Unserved]));
}

#[test]
fn what_cannot_be_parsed_is_refused() {
    let code = |request: &str, vocabulary: &Vocabulary, threshold| {
        let mut model = Script::calls(&[CLOSE]).model();
        model.capacity = 3000;
        match parse(request, &Context::default(), vocabulary, &mut model, &Options { threshold, ..Options::default() })
        {
            Err(ParseError::Refused(fault)) => fault.code.clone(),
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(code("\u{feff} \r\n", &vocabulary(LIBRARY), 0.5), "empty-request");
    assert_eq!(code("hello", &Vocabulary::default(), 0.5), "empty-vocabulary");
    assert_eq!(code(&"hello ".repeat(600), &vocabulary(LIBRARY), 0.5), "request-too-long");
    assert_eq!(code("hello", &vocabulary(LIBRARY), 50.0), "bad-options");
}

#[test]
fn a_manner_that_no_operand_carries_is_asked_about_and_a_reason_is_not() {
    let kinds_of = |request| kinds(&parsed(request, Script::calls(&[CLOSE]).finds("returned")));
    assert_eq!(kinds_of("close the returned loan 12 as overdue"), [Unserved]);
    assert_eq!(kinds_of("close loan 12 as returned for the librarian"), []);
}
