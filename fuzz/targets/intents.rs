//! Intents as text and as JSON, expressions, contexts and stored plans.
#![no_main]

use intentc_base::{Source, decode, from_json};
use intentc_fuzz::{VOCABULARY, shown};
use intentc_ir::{Context, Expr, Intent, Limits, Plan, ValidIntent, Vocabulary, compile, entity_queries, validate};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(source) = shown(decode("input", bytes)) else { return };
    intent(&source);
    if let Some(expr) = shown(Expr::parse(source.text())) {
        assert_eq!(Expr::parse(&expr.to_string()).unwrap(), expr);
        let scope = json!({"a": 1, "b": [1.5, "x", null], "order": {"total": 9, "status": "shipped"}});
        drop(expr.evaluate(scope.as_object().unwrap()));
        intent(&Source::new("operand", format!("first = latest()\nput(value={expr})")));
    }
    if let Some(context) = shown(from_json::<Context>(&source, "context")) {
        context.check(&VOCABULARY);
    }
    if let Some(plan) = shown(from_json::<Plan>(&source, "plan")) {
        plan.hash();
    }
});

fn intent(source: &Source) -> Option<()> {
    let (intent, text) = shown(Intent::read(source, &VOCABULARY))?;
    assert_eq!(Intent::parse(&Source::new("text", intent.to_string())).unwrap(), intent);
    intent.shown(&VOCABULARY);
    entity_queries(&intent, &VOCABULARY, &Context::default());

    let valid = checked(intent, &text, &VOCABULARY)?;
    assert_eq!(&Intent::from_json(&Source::new("json", valid.intent().to_json().to_string())).unwrap(), valid.intent());
    let plan = compile(&valid);
    assert_eq!(serde_json::from_str::<Plan>(&json!(plan).to_string()).unwrap().hash(), plan.hash());
    let printed = Source::new("printed", valid.intent().to_string());
    let again = checked(Intent::parse(&printed).unwrap(), &printed, valid.vocabulary()).unwrap();
    assert_eq!((again.hash(), compile(&again).hash()), (valid.hash(), plan.hash()));
    Some(())
}

fn checked(intent: Intent, text: &Source, vocabulary: &Vocabulary) -> Option<ValidIntent> {
    let context = serde_json::from_value(json!({"values": {"user": {"type": "UserId", "value": "u1"}}})).unwrap();
    shown(validate(intent, vocabulary, &context, &[], &Limits::default()).map_err(|faults| faults.in_source(text)))
}
