//! A value of each type comes through as the model meant it, and one that breaks its type's rules does not.

use intentc_ir::Context;
use intentc_parse::QuestionKind;
use serde_json::Value;

use crate::models::Script;
use crate::{kinds, parsed_with, vocabulary};

/// The operand that comes out when the request gives `json` and the model writes it.
fn decoded(ty: &str, json: &str) -> Option<Value> {
    let vocabulary = vocabulary(&format!("operations.set.params.to = {ty}"));
    let script = Script::calls(&[&format!("set {{\"to\": {json}}}")]);
    let parsed = parsed_with(&vocabulary, &Context::default(), &format!("set {json}"), script);
    let operand = parsed.intent.steps[0].args.first().map(|arg| arg.value.constant().unwrap());
    assert_eq!(operand.is_none(), kinds(&parsed).contains(&QuestionKind::MissingValue));
    operand
}

#[test]
fn values_that_fit_come_through() {
    let shapes = r#"{ any_of = [{ fields = { radius = "float" } }, { fields = { side = "float" } }] }"#;
    for (ty, json) in [
        (r#""string""#, r#""say \"é\" \\ 日本語 😀 \ud83d\ude00\n""#),
        (r#"{ type = "string", pattern = '^\d{4}-\d\d$' }"#, r#""2031-07""#),
        (r#"{ type = "string", pattern = '^(?!x)\w+$' }"#, r#""abc""#),
        (r#"{ type = "integer", minimum = -20, maximum = 20 }"#, "12"),
        (r#""integer""#, "-7"),
        (r#""float""#, "0.25"),
        (r#""boolean""#, "false"),
        ("{ values = [1, 12, 123] }", "12"),
        (r#""list<integer>""#, "[1, 12]"),
        (r#""list<string>""#, "[]"),
        (r#""list<list<string>>""#, r#"[["ab"], [], ["cd", "ef"]]"#),
        (r#""map<float>""#, r#"{"x": 1.5, "y": 2}"#),
        (r#"{ fields = { x = "integer", y = { type = "integer", optional = true } } }"#, r#"{"x": 1}"#),
        (r#"{ fields = { x = "integer", y = { type = "integer", optional = true } } }"#, r#"{"x": 1, "y": 2}"#),
        (r#"{ any_of = ["string", "null", "integer"] }"#, "null"),
        (r#"{ any_of = ["string", "null", "integer"] }"#, "5"),
        (r#"{ any_of = [{ values = ["auto"] }, "string"] }"#, r#""autumn""#),
        (shapes, r#"{"side": 3}"#),
        (r#""any""#, r#"{"k": [1, "two", true, null, {}]}"#),
    ] {
        assert_eq!(decoded(ty, json), Some(serde_json::from_str(json).unwrap()), "{ty}");
    }
}

#[test]
fn a_value_that_breaks_a_rule_is_asked_for_and_never_bent() {
    for (ty, json) in [
        (r#"{ type = "integer", maximum = 20 }"#, "120"),
        (r#""integer""#, "2.5"),
        (r#"{ type = "string", pattern = '^[a-z]+$' }"#, r#""ab1""#),
        (r#"{ type = "string", max_length = 2 }"#, r#""abc""#),
        (r#"{ items = "integer", unique = true }"#, "[1, 1]"),
        (r#"{ items = "integer", max_items = 1 }"#, "[1, 2]"),
        (r#"{ items = "integer", min_items = 2 }"#, "[1]"),
    ] {
        assert_eq!(decoded(ty, json), None, "{ty}");
    }
}

#[test]
fn a_parameter_named_as_an_id_is_copied_at_any_depth() {
    let vocabulary = vocabulary(r#"operations.add.params.team.fields.userIds = "list<integer>""#);
    let ask = |json: &str| {
        let script = Script::calls(&[&format!("add {{\"team\": {{\"userIds\": {json}}}}}")]);
        kinds(&parsed_with(&vocabulary, &Context::default(), "add 1 and 12", script))
    };
    assert_eq!(ask("[1, 12]"), []);
    assert!(ask("[1, 123]").contains(&QuestionKind::MissingValue));
}
