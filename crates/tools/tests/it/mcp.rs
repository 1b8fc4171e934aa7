//! The MCP backend against a scripted server, for what real servers cannot be made to do.

use intentc_import::McpCall;
use intentc_ir::{Operation, Type};
use intentc_run::{Backend, Call, Failure, FailureKind};
use intentc_tools::{BackendConfig, mcp::Config};
use serde_json::{Value, json};

use crate::{assert_fails, setting};

const MOCK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../intentc/tests/mock_server.py");

struct Mock(tempfile::TempDir);

impl Mock {
    fn playing(script: Value) -> Mock {
        let mock = Mock(tempfile::tempdir().unwrap());
        mock.write("script.json", script);
        mock.write("tools.json", json!({ "tools": [tool("t")] }));
        mock
    }

    fn write(&self, file: &str, content: Value) {
        std::fs::write(self.0.path().join(file), content.to_string()).unwrap();
    }

    fn connect(&self, config: Config) -> Box<dyn Backend> {
        BackendConfig::Mcp(config).connect(self.0.path()).unwrap()
    }

    fn calls(&self) -> usize {
        std::fs::read_to_string(self.0.path().join("requests.jsonl")).unwrap().matches("tools/call").count()
    }
}

fn config() -> Config {
    Config { command: vec!["python3".into(), MOCK.into()], ..Config::default() }
}

fn tool(name: &str) -> Value {
    let schema =
        json!({ "type": "object", "properties": { "n": { "maximum": 1152921504606846979_u64, "default": null } } });
    json!({ "name": name, "description": "", "inputSchema": schema, "annotations": { "readOnlyHint": false } })
}

fn operation(returns: &str) -> Operation {
    let call = Some(json!(McpCall::of(&tool("t"))));
    Operation { returns: Type::parse(returns).unwrap(), call, ..Operation::default() }
}

fn reply(n: usize, mut reply: Value) -> Value {
    reply["method"] = json!("tools/call");
    reply["params"] = json!({ "name": "t", "arguments": { "n": n } });
    reply
}

fn call(backend: &dyn Backend, n: usize, returns: &str) -> Result<Value, Failure> {
    let args = json!({ "n": n });
    backend.call(&Call {
        op: "op",
        operation: &operation(returns),
        args: args.as_object().unwrap(),
        idempotency_key: "k",
    })
}

fn texts(texts: &[&str]) -> Value {
    json!({ "content": texts.iter().map(|text| json!({ "type": "text", "text": text })).collect::<Vec<_>>() })
}

fn with(mut result: Value, key: &str, value: Value) -> Value {
    result[key] = value;
    result
}

#[test]
fn a_result_is_unwrapped_in_every_revision() {
    let image = json!({ "type": "image", "data": "AA==", "mimeType": "image/png" });
    let huge = r#"{"id": 123456789012345678901234567890}"#;
    let cases = [
        (with(texts(&["prose"]), "structuredContent", json!({ "a": 1 })), "any", json!({ "a": 1 })),
        (with(texts(&["prose"]), "structuredContent", json!({ "a": 1 })), "string", json!("prose")),
        (texts(&["[1152921504606846979]"]), "any", json!([1152921504606846979_u64])),
        (texts(&["[1]"]), "option<string>", json!("[1]")),
        (texts(&["42"]), "any", json!(42)),
        (texts(&["1.10"]), "any", json!("1.10")),
        (texts(&["1.10"]), "float", json!(1.1)),
        (texts(&[huge]), "any", json!(huge)),
        (with(texts(&[huge]), "structuredContent", serde_json::from_str(huge).unwrap()), "any", json!(huge)),
        (texts(&["{}", "b"]), "any", json!([{}, "b"])),
        (texts(&["a", "b"]), "string", json!("a\nb")),
        (texts(&[]), "any", Value::Null),
        (json!({ "content": [image] }), "any", image),
    ];
    let replies: Vec<_> = cases.iter().enumerate().map(|(n, case)| reply(n, json!({ "result": case.0 }))).collect();
    for discover in [Value::Null, json!("answer"), json!("exit")] {
        let mock = Mock::playing(json!({ "discover": discover, "replies": replies }));
        let backend = mock.connect(config());
        for (n, (result, returns, expected)) in cases.iter().enumerate() {
            assert_eq!(call(&*backend, n, returns).as_ref(), Ok(expected), "{discover} {result}");
        }
    }
}

#[test]
fn errors_and_requests_for_input_are_refusals() {
    let failed = with(with(texts(&["no stock"]), "isError", json!(true)), "structuredContent", json!({}));
    let novel = json!({ "resultType": "complete", "isError": true, "content": [{ "type": "novel" }] });
    let cases = [
        (json!({ "result": failed }), "no stock"),
        (json!({ "result": novel }), "no reason"),
        (json!({ "error": { "code": -32602, "message": "bad n" } }), "bad n"),
        (json!({ "result": { "resultType": "input_required", "requestState": "s" } }), "input_required"),
    ];
    let replies: Vec<_> = cases.iter().enumerate().map(|(n, case)| reply(n, case.0.clone())).collect();
    let mock = Mock::playing(json!({ "discover": "answer", "replies": replies }));
    let backend = mock.connect(config());
    for (n, (_, words)) in cases.iter().enumerate() {
        assert_fails(call(&*backend, n, "any"), FailureKind::Refused, words);
    }
    assert_eq!(mock.calls(), cases.len());
}

#[test]
fn a_lost_call_is_unknown_and_not_repeated_and_the_next_starts_the_server_again() {
    let cases = [
        (json!({ "instead": "exit" }), "the mock gave up"),
        (json!({ "instead": "nothing" }), "`timeout` of 3 s"),
        (json!({ "result": texts(&[&"x".repeat(2000)]) }), "`output_limit` of 1000 bytes"),
    ];
    for (lost, words) in cases {
        let mock = Mock::playing(json!({ "replies": [reply(0, lost), reply(1, json!({ "result": texts(&["ok"]) }))] }));
        let backend = mock.connect(Config { timeout: setting(3), output_limit: setting(1000), ..config() });
        assert_fails(call(&*backend, 0, "any"), FailureKind::Unknown, words);
        assert_eq!((call(&*backend, 1, "any"), mock.calls()), (Ok(json!("ok")), 2));
    }
}

#[test]
fn a_tool_that_changes_or_goes_across_a_restart_is_not_called() {
    for (tool, words) in [(with(tool("t"), "description", json!("new")), "`t` has changed"), (tool("u"), "tool `t`")] {
        let mock = Mock::playing(json!({ "replies": [reply(0, json!({ "instead": "exit" }))] }));
        let backend = mock.connect(config());
        assert_eq!(backend.confirm("op", &operation("any")), Ok(()));
        call(&*backend, 0, "any").unwrap_err();
        mock.write("tools.json", json!({ "tools": [tool] }));
        assert_fails(call(&*backend, 1, "any"), FailureKind::Refused, words);
        assert_fails(backend.confirm("op", &operation("any")), FailureKind::Refused, "intentc vocab import");
        assert_eq!(mock.calls(), 1);
    }
}

#[test]
fn calls_overlap_and_each_gets_its_own_reply() {
    let first = reply(0, json!({ "result": texts(&["a"]), "after_next": true }));
    let mock = Mock::playing(json!({ "replies": [first, reply(1, json!({ "result": texts(&["b"]) }))] }));
    let backend = mock.connect(config());
    std::thread::scope(|scope| {
        let first = scope.spawn(|| call(&*backend, 0, "any"));
        while mock.calls() == 0 && !first.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        assert_eq!((call(&*backend, 1, "any"), first.join().unwrap()), (Ok(json!("b")), Ok(json!("a"))));
    });
}

#[test]
fn an_empty_cursor_is_followed_and_no_tool_is_listed_twice() {
    let mock = Mock::playing(json!({ "replies": [
        { "method": "tools/list", "params": {}, "result": { "tools": [tool("a")], "nextCursor": "" } },
        { "method": "tools/list", "params": { "cursor": "" }, "result": { "tools": [tool("a"), tool("b")] } },
    ] }));
    assert_eq!(config().list_tools(mock.0.path()), Ok(vec![tool("a"), tool("b")]));
}

#[test]
fn a_server_that_cannot_be_reached_is_unavailable() {
    let folder = tempfile::tempdir().unwrap();
    let list = |config: Config| config.list_tools(folder.path());
    assert_fails(list(config()), FailureKind::Unavailable, "No such file or directory: 'script.json'");
    assert_fails(list(Config { command: vec!["./absent".into()], ..config() }), FailureKind::Unavailable, "./absent");
    let secrets = vec!["INTENTC_TEST_UNSET".into()];
    assert_fails(list(Config { secrets, ..config() }), FailureKind::Unavailable, "INTENTC_TEST_UNSET is not set");
    assert_fails(list(Config::default()), FailureKind::Refused, "either `command` or `url`");
}

#[test]
fn secrets_are_struck_from_results_errors_and_tools() {
    let secret = std::env::var("CARGO_MANIFEST_DIR").unwrap();
    let config = Config { secrets: vec!["CARGO_MANIFEST_DIR".into()], ..config() };
    let error = json!({ "error": { "code": 1, "message": secret } });
    let mock = Mock::playing(json!({ "replies": [reply(0, json!({ "result": texts(&[&secret]) })), reply(1, error)] }));
    mock.write("tools.json", json!({ "tools": [tool("t"), with(tool("u"), "description", json!(secret))] }));
    assert_eq!(config.list_tools(mock.0.path()).unwrap()[1]["description"], "[secret]");
    let backend = mock.connect(config);
    assert_eq!(call(&*backend, 0, "any"), Ok(json!("[secret]")));
    assert_eq!(call(&*backend, 1, "any"), Err(Failure::refused("[secret] (error 1)")));
}
