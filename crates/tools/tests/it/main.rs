mod http;
mod limits;
mod mcp;
mod program;

use intentc_run::{Failure, FailureKind};

/// A `timeout` or an `output_limit`.
fn setting<T: serde::de::DeserializeOwned>(number: u32) -> Option<T> {
    Some(serde_json::from_value(number.into()).unwrap())
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(outcome: Result<T, Failure>, kind: FailureKind, words: &str) {
    let failure = outcome.unwrap_err();
    assert!(failure.kind == kind && failure.message.contains(words), "wanted {words:?}: {failure:?}");
}
