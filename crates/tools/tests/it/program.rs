//! The program backend, on real programs.

use intentc_ir::Operation;
use intentc_run::{Call, Failure, FailureKind};
use intentc_tools::{BackendConfig, program::Config};
use serde_json::{Value, json};

use crate::{assert_fails, setting};

fn run_with(config: Config, call: Value, args: Value) -> Result<Value, Failure> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes"), "-a\nb\n-a\n").unwrap();
    let params = json!({ "a": "any", "b": "any" });
    let operation: Operation = serde_json::from_value(json!({ "params": params, "call": call })).unwrap();
    let backend = BackendConfig::Program(config).connect(folder.path())?;
    backend.confirm("op", &operation)?;
    backend.call(&Call { op: "op", operation: &operation, args: args.as_object().unwrap(), idempotency_key: "key-1" })
}

fn run(call: Value, args: Value) -> Result<Value, Failure> {
    run_with(Config::default(), call, args)
}

/// The arguments that a program gets.
fn arguments(templates: &[&str], args: Value) -> Result<Value, Failure> {
    run(json!({ "command": ([&["printf", "%s\\n"], templates].concat()), "output": "lines" }), args)
}

#[test]
fn a_value_fills_its_place_and_nothing_else() {
    for (templates, args, expected) in [
        (&["{a}", "x={b}"][..], json!({ "a": "1 {b} $HOME; *", "b": "-é" }), json!(["1 {b} $HOME; *", "x=-é"])),
        (
            &["{a}", "{b}"],
            json!({ "a": ["p q", 1152921504606846979_u64], "b": [] }),
            json!(["p q", "1152921504606846979"]),
        ),
        (&["first", "--a={a}", "{b}"], json!({ "b": null }), json!(["first"])),
        (
            &["{{a}} {} {print $1} x{2}", "{\"n\":{a}}"],
            json!({ "a": 5 }),
            json!(["{a} {} {print $1} x{2}", "{\"n\":5}"]),
        ),
        (&["--", "{a}"], json!({ "a": "-r" }), json!(["--", "-r"])),
    ] {
        assert_eq!(arguments(templates, args), Ok(expected));
    }
}

#[test]
fn a_value_cannot_become_an_option() {
    for (templates, args) in [
        (&["{a}", "--"][..], json!({ "a": "-r" })),
        (&["{a}"], json!({ "a": -1 })),
        (&["{a}"], json!({ "a": ["x", "--"] })),
        (&["{a}{b}"], json!({ "a": "", "b": "-r" })),
        (&["{a}-r"], json!({ "a": "" })),
    ] {
        assert_fails(arguments(templates, args), FailureKind::Refused, "`a` would begin an argument with `-`");
    }
    assert_fails(arguments(&["x={a}"], json!({ "a": [1] })), FailureKind::Refused, "whole argument");
    assert_fails(arguments(&["{a}"], json!({ "a": "x\0" })), FailureKind::Refused, "NUL");
}

#[test]
fn a_wrong_call_is_refused() {
    for (call, words) in [
        (Value::Null, "it needs `call"),
        (json!({ "command": [] }), "is empty"),
        (json!({ "command": ["bin/{a}"] }), "cannot choose the executable"),
        (json!({ "command": ["echo", "{c}"] }), "`{c}` names no parameter"),
        (json!({ "command": ["echo"], "output": "xml" }), "xml"),
    ] {
        assert_fails(run(call, json!({})), FailureKind::Refused, words);
    }
}

#[test]
fn input_output_and_environment() {
    let count = json!({ "command": ["grep", "-c", "--", "{a}", "{b}"], "output": "json" });
    assert_eq!(run(count, json!({ "a": "-a", "b": "notes" })), Ok(json!(2)));
    let echo = json!({ "command": ["cat"], "stdin": "{a}", "output": "json" });
    assert_eq!(run(echo, json!({ "a": { "k": [1] } })), Ok(json!({ "k": [1] })));
    assert_eq!(run(json!({ "command": ["printenv", "INTENTC_IDEMPOTENCY_KEY"] }), json!({})), Ok(json!("key-1")));
    let config = Config { secrets: vec!["CARGO_MANIFEST_DIR".into()], ..Config::default() };
    let leak = json!({ "command": ["printenv", "CARGO_MANIFEST_DIR"] });
    assert_eq!(run_with(config, leak, json!({})), Ok(json!("[secret]")));
}

#[test]
fn each_ending_says_whether_the_call_may_have_taken_effect() {
    let config = Config { timeout: setting(2), output_limit: setting(1000), ..Config::default() };
    for (command, kind, words) in [
        (json!(["./absent"]), FailureKind::Unavailable, "cannot start `./absent`"),
        (json!(["sh", "-c", "echo no stock >&2; exit 4"]), FailureKind::Refused, "status 4: no stock"),
        (json!(["sh", "-c", "kill $$"]), FailureKind::Unknown, "signal 15"),
        (json!(["sleep", "60"]), FailureKind::Unknown, "`timeout`"),
        (json!(["yes"]), FailureKind::Unknown, "`output_limit`"),
        (json!(["echo", "prose"]), FailureKind::Unknown, "not usable JSON"),
    ] {
        assert_fails(run_with(config.clone(), json!({ "command": command, "output": "json" }), json!({})), kind, words);
    }
}
