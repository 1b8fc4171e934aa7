//! The parser's mechanics on a real tokeniser and real scores. The model is too small for its choices to be judged.

use std::path::Path;

use intentc_ir::{Context, Limits, validate};
use intentc_models::ModelSource;
use intentc_parse::{Options, parse};

#[test]
fn a_real_model_gives_a_grounded_and_repeatable_guess() {
    let states = tempfile::tempdir().unwrap();
    let mut model =
        ModelSource::new("HuggingFaceTB/SmolLM2-135M-Instruct", Path::new(".")).load(states.path()).unwrap();
    let (vocabulary, context) = (super::shipped_suite("shop.toml").cases.remove(0).vocabulary, Context::default());
    let mut run = || {
        parse("Call lookup_order (日本 😀) with order_id 4571", &context, &vocabulary, &mut model, &Options::default())
            .unwrap()
    };
    let parsed = run();
    assert_eq!(parsed, run());
    assert!(parsed.choices.iter().any(|choice| choice.about == "operation" && choice.probability > 0.01), "{parsed:?}");
    assert!(parsed.choices.iter().all(|choice| (0.0..=1.0 + 1e-9).contains(&choice.probability)));
    let ids = parsed.choices.iter().filter(|choice| choice.about.contains(".order_"));
    assert!(
        ids.clone().count() > 0 && ids.into_iter().all(|id| id.chosen == "4571" || id.chosen.starts_with('$')),
        "{parsed:?}"
    );
    if let Err(faults) = validate(parsed.intent.clone(), &vocabulary, &context, &[], &Limits::default()) {
        assert!(!parsed.questions.is_empty());
        assert!(
            faults.iter().all(|fault| ["missing-operand", "empty-intent"].contains(&fault.code.as_str())),
            "{faults}"
        );
    }
}
