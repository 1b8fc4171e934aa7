//! Takes text through the stages, against the tests' vocabulary.

use std::sync::LazyLock;

use intentc_base::{Diagnostics, Hash, Source};
use intentc_ir::{Context, Extension, Intent, Limits, Plan, ValidIntent, Vocabulary, compile, validate};
use serde_json::json;

pub const VOCABULARY_TEXT: &str = include_str!("fixtures/vocabulary.toml");
pub const WHOLE_LANGUAGE: &str = include_str!("fixtures/whole.intent");

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| load(&Vocabulary::default(), VOCABULARY_TEXT).unwrap());

pub fn load(base: &Vocabulary, text: &str) -> Result<Vocabulary, Diagnostics> {
    base.extended(&[Extension::read(&Source::new("test.toml", text))?])
}

pub fn context() -> Context {
    serde_json::from_value(json!({ "values": { "user": { "type": "UserId", "value": "u1" } } })).unwrap()
}

pub fn checked_against(vocabulary: &Vocabulary, text: &str) -> Result<ValidIntent, Diagnostics> {
    let (intent, source) = Intent::read(&Source::new("test.intent", text), vocabulary)?;
    validate(intent, vocabulary, &context(), &[], &Limits::default()).map_err(|faults| faults.in_source(&source))
}

pub fn checked(text: &str) -> Result<ValidIntent, Diagnostics> {
    checked_against(&VOCABULARY, text)
}

#[track_caller]
pub fn valid(text: &str) -> ValidIntent {
    checked(text).unwrap_or_else(|faults| panic!("{text}\n{faults}"))
}

#[track_caller]
pub fn plan(text: &str) -> Plan {
    compile(&valid(text))
}

/// The hashes of the intent and of its plan.
#[track_caller]
pub fn hashes(text: &str) -> (Hash, Hash) {
    let valid = valid(text);
    (valid.hash(), compile(&valid).hash())
}

pub fn codes(faults: &Diagnostics) -> String {
    faults.iter().map(|fault| fault.code.as_str()).collect::<Vec<_>>().join(" ")
}
