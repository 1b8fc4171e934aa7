//! If one of these changes, stored objects no longer match their hashes: that needs a new format version.

use intentc_ir::{Plan, Vocabulary};
use serde_json::json;

use crate::stages::{VOCABULARY, WHOLE_LANGUAGE, hashes, plan, valid};

#[test]
fn stored_forms_and_hashes_are_pinned() {
    let valid = valid(WHOLE_LANGUAGE);
    assert_eq!(valid.intent().to_string(), WHOLE_LANGUAGE);
    let (intent_hash, plan_hash) = hashes(WHOLE_LANGUAGE);
    insta::assert_snapshot!("hashes", format!("intent {intent_hash}\nplan {plan_hash}"));
    insta::assert_snapshot!("intent", format!("{:#}", valid.intent().to_json()));
    insta::assert_snapshot!("plan", format!("{:#}", json!(plan(WHOLE_LANGUAGE))));
    insta::assert_snapshot!("vocabulary", format!("{:#}", json!(*VOCABULARY)));
}

#[test]
fn stored_forms_are_read_back() {
    let plan = plan(WHOLE_LANGUAGE);
    assert_eq!(serde_json::from_value::<Plan>(json!(plan)).unwrap(), plan);
    assert_eq!(serde_json::from_value::<Vocabulary>(json!(*VOCABULARY)).unwrap(), *VOCABULARY);
    assert_eq!(hashes(&valid(WHOLE_LANGUAGE).intent().to_json().to_string()), hashes(WHOLE_LANGUAGE));
}

#[test]
fn plain_json_takes_its_parameters_types() {
    assert_eq!(hashes(r#"{"steps": [{"op": "order", "args": {"id": "1"}}]}"#), hashes("order(id=OrderId('1'))"));
}

#[test]
fn a_float_is_shown_with_its_point_however_it_was_written() {
    let text = r#"operations.plot.params = { xs = "list<float>", count = "integer", far = "float" }"#;
    let extension = intentc_ir::Extension::read(&intentc_base::Source::new("plot.toml", text)).unwrap();
    let vocabulary = intentc_ir::Vocabulary::default().extended(&[extension]).unwrap();
    let written = intentc_base::Source::new("intent", "plot(xs=[1, 2.0, 2.5], count=3.0, far=9007199254740993)");
    let shown = json!(intentc_ir::Intent::parse(&written).unwrap().shown(&vocabulary)[0].args);
    assert_eq!(shown.to_string(), r#"{"xs":[1.0,2.0,2.5],"count":3,"far":9007199254740993}"#);
}

#[test]
fn a_literal_fan_out_is_shown_unrolled() {
    let shown =
        valid("a = order(id=x) for x in [OrderId('1'), context.user == 'u' ? OrderId('2') : OrderId('3')] max 2");
    let shown = json!(shown.intent().shown(shown.vocabulary()));
    assert_eq!(shown[0], json!({ "label": "a[0]", "op": "order", "args": { "id": "1" } }));
    assert_eq!(shown[1]["args"]["id"], json!({ "$expr": r#"context.user == "u" ? "2" : "3""# }));
}

#[test]
fn a_newer_format_is_refused_by_its_version_and_not_by_its_new_keys() {
    let newer = intentc_base::Source::new("newer", r#"{"version": 2, "new": 1}"#);
    let faults = [
        intentc_ir::Intent::from_json(&newer).unwrap_err().message.clone(),
        intentc_ir::Extension::read(&newer).unwrap_err().message.clone(),
        serde_json::from_str::<intentc_ir::Plan>(newer.text()).unwrap_err().to_string(),
    ];
    assert!(faults.iter().all(|fault| fault.contains("format version 2")), "{faults:?}");
}
