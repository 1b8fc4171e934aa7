//! Every kind of backend against output that is endless, deep or unreadable. None may wait for its timeout.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use intentc_base::{Source, from_toml};
use intentc_ir::Operation;
use intentc_run::FailureKind::{Refused, Unavailable, Unknown};
use intentc_run::{Call, Failure};
use intentc_tools::BackendConfig;
use serde_json::{Value, json};

use crate::assert_fails;

const SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/flooding_server.py");
const TOO_LONG: &str = "`output_limit` of 50000 bytes";
const TOO_DEEP: &str = "recursion limit exceeded";
const LOG: &str = r#"{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"a"}}"#;

struct Listening {
    process: Child,
    url: String,
}

impl Listening {
    fn start() -> Listening {
        let mut command = Command::new("python3");
        command.args([SERVER, "http"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let port = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Listening { process, url: format!("http://127.0.0.1:{port}") }
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        // This closes its input.
        self.process.wait().unwrap();
    }
}

fn backend(mut settings: Value) -> BackendConfig {
    settings["output_limit"] = json!(50_000);
    serde_json::from_value(settings).unwrap()
}

fn call(backend: &BackendConfig, operation: &Operation, args: Value) -> Result<Value, Failure> {
    let call = Call { op: "t", operation, args: args.as_object().unwrap(), idempotency_key: "k" };
    backend.connect(Path::new("."))?.call(&call)
}

fn untyped() -> Operation {
    serde_json::from_value(json!({ "returns": "any" })).unwrap()
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

fn reply(value: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":ID,"result":{{"content":[],"structuredContent":{value}}}}}"#)
}

/// `send` has an MCP server give one whole message.
fn check_replies(send: impl Fn(&str) -> Result<Value, Failure>) {
    assert_eq!(send(&reply(&nested(64))).unwrap().to_string(), nested(64));
    assert_fails(send(&reply(&nested(20_000))), Unknown, TOO_DEEP);
    assert_fails(send(&reply(r#""half of \ud83d""#)), Unknown, "hex escape");
    let error = format!(r#"{{"jsonrpc":"2.0","id":ID,"error":{{"code":1,"message":"{}"}}}}"#, "x".repeat(9000));
    assert_eq!(send(&error), Err(Failure::refused("x".repeat(4000) + "…")));
}

#[test]
fn mcp_on_stdio() {
    let server = backend(json!({ "kind": "mcp", "command": ["python3", SERVER] }));
    let send = |start: &str, repeated: &str| call(&server, &untyped(), json!({ "start": start, "repeated": repeated }));
    for repeated in ["x", "\n", "a log line\n", &format!("{LOG}\n")] {
        assert_fails(send("", repeated), Unknown, TOO_LONG);
    }
    check_replies(|message| send(&format!("{message}\n"), ""));
    assert_fails(send("{\"jsonrpc\":\"2.0\",\"id\":ID}\n", ""), Unknown, "no valid `result` or `error`");
}

#[test]
fn the_count_starts_again_after_each_reply() {
    let server = backend(json!({ "kind": "mcp", "command": ["python3", SERVER] })).connect(Path::new(".")).unwrap();
    let args = json!({ "start": format!("{}\n{}\n", "x".repeat(30_000), reply("7")) });
    let call = Call { op: "t", operation: &untyped(), args: args.as_object().unwrap(), idempotency_key: "k" };
    assert_eq!([server.call(&call), server.call(&call)], [Ok(json!(7)), Ok(json!(7))]);
}

#[test]
fn a_list_of_tools_counts_as_one_reply() {
    let BackendConfig::Mcp(server) = backend(json!({ "kind": "mcp", "command": ["python3", SERVER, "pages"] })) else {
        unreachable!()
    };
    assert_fails(server.list_tools(Path::new(".")), Refused, TOO_LONG);
}

#[test]
fn mcp_on_http() {
    let listening = Listening::start();
    let server = backend(json!({ "kind": "mcp", "url": format!("{}/mcp", listening.url) }));
    let send = |media_type: &str, start: &str, repeated: &str| {
        call(&server, &untyped(), json!({ "type": media_type, "start": start, "repeated": repeated }))
    };
    assert_fails(send("application/json", "[", "0,"), Unknown, TOO_LONG);
    check_replies(|message| send("application/json", message, ""));

    let logs = format!("data: {LOG}\n\n");
    for (start, repeated) in [("data: ", "x"), ("", "data: x\n"), ("", &logs), ("id: 1\nretry: 1\ndata:\n\n", &logs)] {
        assert_fails(send("text/event-stream", start, repeated), Unknown, TOO_LONG);
    }
    check_replies(|message| send("text/event-stream", &format!("{logs}data: {message}\n\n"), ""));
    assert_fails(send("text/event-stream", &logs, ""), Unknown, "ended before the server answered");
    let busy = json!({ "status": 429, "type": "text/plain", "start": "" });
    assert_fails(call(&server, &untyped(), busy), Unavailable, "429");
}

#[test]
fn http() {
    let listening = Listening::start();
    let service = backend(json!({ "kind": "http", "url": listening.url }));
    let json = json!({ "content": { "application/json": {} } });
    let paths = json!({ "/t": { "post": { "requestBody": json, "responses": { "200": json } } } });
    let document = Source::new("api.json", json!({ "openapi": "3.0.3", "paths": paths }).to_string());
    let imported = intentc_import::import(&document, "flood").unwrap();
    let send = |status: u16, start: &str, repeated: &str| {
        let script = json!({ "status": status, "type": "application/json", "start": start, "repeated": repeated });
        call(&service, &imported.extension.operations[0], json!({ "body": script }))
    };
    assert_fails(send(200, "[", "0,"), Unknown, TOO_LONG);
    assert_fails(send(400, "", "wrong "), Refused, "400 Bad Request: wrong wrong");
    assert_eq!(send(200, &nested(64), "").unwrap().to_string(), nested(64));
    assert_fails(send(200, &nested(20_000), ""), Unknown, TOO_DEEP);
}

#[test]
fn programs() {
    let run = |command: Value| {
        let operation = Operation { call: Some(json!({ "command": command, "output": "json" })), ..untyped() };
        call(&backend(json!({ "kind": "program" })), &operation, json!({}))
    };
    for script in ["yes", "yes | tr -d '\n'", "yes >&2"] {
        assert_fails(run(json!(["sh", "-c", script])), Unknown, TOO_LONG);
    }
    assert_eq!(run(json!(["echo", nested(64)])).unwrap().to_string(), nested(64));
    assert_fails(run(json!(["echo", nested(20_000)])), Unknown, TOO_DEEP);
}

#[test]
fn a_setting_out_of_range_is_refused_by_name() {
    for (key, most, kinds) in [
        ("timeout", 86_400, &["mcp", "http", "program", "caller"][..]),
        ("output_limit", 268_435_456, &["mcp", "http", "program"]),
    ] {
        for kind in kinds {
            let read = |value: &str| {
                from_toml::<BackendConfig>(&Source::new("f", format!("kind = '{kind}'\n{key} = {value}")), "test")
            };
            assert_eq!(json!(read(&most.to_string()).unwrap())[key], most);
            for value in ["0", "-1", "1.5", "nan", "inf", "'9'", "9223372036854775807", &(most + 1).to_string()] {
                let message = read(value).unwrap_err().message.clone();
                assert!(message.starts_with(&format!("`{key}` must be")) && message.ends_with(&most.to_string()));
            }
        }
    }
}
