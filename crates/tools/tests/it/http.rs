//! From an invented OpenAPI document to the bytes that a service on loopback receives.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use intentc_base::Source;
use intentc_ir::Operation;
use intentc_run::{Backend, Call, Failure, FailureKind};
use intentc_tools::BackendConfig;
use intentc_tools::http::Config;
use serde_json::{Value, json};

use crate::setting;

struct Service {
    url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Service {
    /// `answer` makes the whole response from the whole request.
    fn start(answer: impl Fn(&str) -> String + Send + 'static) -> Service {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let service =
            Service { url: format!("http://{}/v1", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = service.requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let mut stream = BufReader::new(stream.unwrap());
                let mut request = String::new();
                while !request.ends_with("\r\n\r\n") && stream.read_line(&mut request).unwrap() > 0 {}
                let length = header(&request, "content-length").map_or(0, |length| length.parse().unwrap());
                stream.by_ref().take(length).read_to_string(&mut request).unwrap();
                requests.lock().unwrap().push(request.clone());
                drop(stream.get_mut().write_all(answer(&request).as_bytes()));
            }
        });
        service
    }

    fn quiet() -> Service {
        Service::start(|_| response(204, "", ""))
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

const JSON: &str = "content-type: application/json\r\n";

fn response(status: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n{body}", body.len())
}

fn header<'a>(request: &'a str, name: &str) -> Option<&'a str> {
    request.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
}

fn target(request: &str) -> &str {
    request.split(' ').nth(1).unwrap()
}

fn body(request: &str) -> &str {
    request.split_once("\r\n\r\n").unwrap().1
}

/// The first operation of a document.
struct Tool {
    operation: Operation,
    config: Config,
}

impl Tool {
    fn of(url: &str, document: &Value) -> Tool {
        let imported = intentc_import::import(&Source::new("api.json", document.to_string()), "shed").unwrap();
        let config = Config::for_service(url, &imported.service.unwrap(), "shed");
        Tool { operation: imported.extension.operations[0].clone(), config }
    }

    fn new(url: &str, method: &str, path: &str, mut operation: Value) -> Tool {
        operation["responses"] = json!({ "200": { "content": { "application/json": {} } } });
        let schemes = json!({
            "token": { "type": "http", "scheme": "Bearer" },
            "oauth": { "type": "oauth2" },
            "login": { "type": "http", "scheme": "basic" },
            "a": { "type": "apiKey", "in": "header", "name": "X-Key" },
            "b": { "type": "apiKey", "in": "query", "name": "key" },
            "c": { "type": "apiKey", "in": "cookie", "name": "sid" },
        });
        let paths = json!({ path: { method: operation } });
        Tool::of(url, &json!({ "openapi": "3.0.3", "paths": paths, "components": { "securitySchemes": schemes } }))
    }

    fn backend(&self) -> Result<Box<dyn Backend>, Failure> {
        BackendConfig::Http(self.config.clone()).connect(Path::new("."))
    }

    fn call(&self, args: Value) -> Result<Value, Failure> {
        let args = args.as_object().unwrap();
        self.backend()?.call(&Call { op: "renamed", operation: &self.operation, args, idempotency_key: "once-1" })
    }

    fn sent(&self, service: &Service, args: Value) -> String {
        self.call(args).unwrap();
        let [request] = service.take().try_into().unwrap();
        request
    }
}

#[test]
fn every_style_is_written_as_the_specification_shows() {
    let service = Service::quiet();
    let values = [json!("a b"), json!(["a", "b,c"]), json!({ "R": 1, "G": 2 })];
    for (location, style, explode, expected) in [
        ("path", "simple", false, ["/a%20b", "/a,b%2Cc", "/R,1,G,2"]),
        ("path", "simple", true, ["/a%20b", "/a,b%2Cc", "/R=1,G=2"]),
        ("path", "label", false, ["/.a%20b", "/.a,b%2Cc", "/.R,1,G,2"]),
        ("path", "label", true, ["/.a%20b", "/.a.b%2Cc", "/.R=1.G=2"]),
        ("path", "matrix", false, ["/;v=a%20b", "/;v=a,b%2Cc", "/;v=R,1,G,2"]),
        ("path", "matrix", true, ["/;v=a%20b", "/;v=a;v=b%2Cc", "/;R=1;G=2"]),
        ("query", "form", false, ["?v=a%20b", "?v=a,b%2Cc", "?v=R,1,G,2"]),
        ("query", "form", true, ["?v=a%20b", "?v=a&v=b%2Cc", "?R=1&G=2"]),
        ("query", "spaceDelimited", false, ["?v=a%20b", "?v=a%20b%2Cc", "?v=R%201%20G%202"]),
        ("query", "pipeDelimited", false, ["?v=a%20b", "?v=a%7Cb%2Cc", "?v=R%7C1%7CG%7C2"]),
        ("query", "deepObject", true, ["?v=a%20b", "?v%5B0%5D=a&v%5B1%5D=b%2Cc", "?v%5BR%5D=1&v%5BG%5D=2"]),
    ] {
        let parameters = json!({ "parameters": [{ "name": "v", "in": location, "style": style, "explode": explode }] });
        let tool = Tool::new(&service.url, "get", if location == "path" { "/t/{v}" } else { "/t" }, parameters);
        for (value, expected) in values.iter().zip(expected) {
            assert_eq!(target(&tool.sent(&service, json!({ "v": value }))), format!("/v1/t{expected}"), "{style}");
        }
    }
}

#[test]
fn operands_reach_their_places_and_no_others() {
    let service = Service::quiet();
    let parameters = json!([
        { "name": "id", "in": "path" }, { "name": "id", "in": "query" }, { "name": "Since<", "in": "query" },
        { "name": "filter", "in": "query" }, { "name": "X-Note", "in": "header" }, { "name": "theme", "in": "cookie" },
        { "name": "Idempotency-Key", "in": "header" }, { "name": "j", "in": "query", "content": { "application/json": {} } },
    ]);
    let tool = Tool::new(&service.url, "post", "/t/{id}.json", json!({ "parameters": parameters }));
    let args =
        json!({ "id": u64::MAX, "query_id": 5.0, "Since<": "a&b=c", "X-Note": "hi", "theme": "x; admin=1", "j": [1] });
    let request = tool.sent(&service, args);
    assert_eq!(target(&request), "/v1/t/18446744073709551615.json?id=5&Since%3C=a%26b%3Dc&j=%5B1%5D");
    let headers = ["x-note", "cookie", "idempotency-key", "content-length"].map(|name| header(&request, name).unwrap());
    assert_eq!(headers, ["hi", "theme=x%3B%20admin=1", "once-1", "0"]);

    for (name, value, cause) in [
        ("X-Note", json!("a\r\nX-Admin: 1"), "cannot hold a line break"),
        ("X-Note", json!(["a,b"]), "would be read as two"),
        ("filter", json!({ "id": 7 }), "would be read as another parameter"),
        ("filter", json!([]), "cannot tell from leaving it out"),
        ("stray", json!(1), "no place for `stray`"),
    ] {
        let failure = tool.call(json!({ "id": 1, name: value })).unwrap_err();
        assert!(failure.kind == FailureKind::Refused && failure.message.contains(cause), "{failure}");
    }
    assert!(service.take().is_empty());
}

#[test]
fn a_value_cannot_change_the_shape_of_the_path() {
    let service = Service::quiet();
    let tool =
        Tool::new(&service.url, "delete", "/t/{id}/tag", json!({ "parameters": [{ "name": "id", "in": "path" }] }));
    for (id, segment) in [("a/b", "a%2Fb"), ("a?b#c", "a%3Fb%23c"), ("@x\\y", "%40x%5Cy"), ("{id}%2F", "%7Bid%7D%252F")]
    {
        assert_eq!(target(&tool.sent(&service, json!({ "id": id }))), format!("/v1/t/{segment}/tag"));
    }
    let texts = ["", ".", "..", "/", "../x", "a\\..", "%2e%2E", "%252e%252e%252fx", "..;"].map(Value::from);
    for id in texts.into_iter().chain([json!(null), json!([]), json!([""]), json!([".."])]) {
        assert_eq!(tool.call(json!({ "id": id })).unwrap_err().kind, FailureKind::Refused, "{id}");
    }
    assert_eq!(tool.call(json!({})).unwrap_err().message, "nothing was sent: the path needs `id`");
    assert!(service.take().is_empty());
}

#[test]
fn bodies_are_written_in_their_media_types() {
    let service = Service::quiet();
    let file = json!({ "type": "string", "format": "binary" });
    let record = json!({ "type": "object", "properties": { "a": {}, "b": {}, "c": {}, "f": file } });
    let send = |media_type: &str, schema: &Value, args: Value| {
        let operation = json!({ "requestBody": { "required": true, "content": { media_type: { "schema": schema } } } });
        let request = Tool::new(&service.url, "put", "/t", operation).sent(&service, args);
        let declared = header(&request, "content-type").unwrap();
        assert!(declared.starts_with(media_type));
        let boundary = declared.split_once("boundary=").map_or("none", |(_, boundary)| boundary);
        body(&request).replace(boundary, "B")
    };
    assert_eq!(
        send("application/json", &record, json!({ "a": u64::MAX, "b": null })),
        r#"{"a":18446744073709551615,"b":null}"#
    );
    assert_eq!(send("application/merge-patch+json", &record, json!({})), "{}");
    let args = json!({ "a": "+1 &", "b": [1, 2], "c": { "k": 1 } });
    assert_eq!(send("application/x-www-form-urlencoded", &record, args), "a=%2B1%20%26&b=1&b=2&c=%7B%22k%22%3A1%7D");
    assert_eq!(send("text/plain", &json!({ "type": "string" }), json!({ "body": "\"é\"" })), "\"é\"");
    assert_eq!(send("application/octet-stream", &file, json!({ "body": "Cargo.toml" })), "Cargo.toml");
    assert_eq!(
        send("multipart/form-data", &record, json!({ "a": 1, "f": "@Cargo.toml" })),
        "--B\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1\r\n\
         --B\r\nContent-Disposition: form-data; name=\"f\"; filename=\"f\"\r\n\
         Content-Type: application/octet-stream\r\n\r\n@Cargo.toml\r\n--B--\r\n"
    );
}

#[test]
fn version_two_has_collection_formats_and_form_data() {
    let service = Service::quiet();
    for (format, written) in
        [("csv", "1,2"), ("ssv", "1%202"), ("tsv", "1%092"), ("pipes", "1%7C2"), ("multi", "1&N=2")]
    {
        let list = |name, place| json!({ "name": name, "in": place, "type": "array", "collectionFormat": format });
        let paths = json!({ "/t": { "post": { "parameters": [list("q", "query"), list("f", "formData")] } } });
        let tool = Tool::of(&service.url, &json!({ "swagger": "2.0", "paths": paths }));
        let request = tool.sent(&service, json!({ "q": [1, 2], "f": [1, 2] }));
        assert_eq!(target(&request), format!("/v1/t?q={}", written.replace('N', "q")));
        assert_eq!(body(&request), format!("f={}", written.replace('N', "f")));
    }
}

#[test]
fn credentials_are_sent_and_never_come_back() {
    // The environment of a running test cannot be changed safely, so it runs again in one of its own.
    if std::env::var_os("SHED_TOKEN").is_none() {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again.args(["--exact", "http::credentials_are_sent_and_never_come_back"]).env("SHED_TOKEN", "hush-token");
        again.envs([("SHED_USERNAME", "account-7"), ("SHED_PASSWORD", "hush-word"), ("SHED_KEY", "hush-a")]);
        let output = again.envs([("SHED_KEY_2", "hush/b+"), ("SHED_KEY_3", "hush-c")]).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("ok. 1 passed"), "{report}");
    }
    let service = Service::start(|request| match target(request).split('?').next().unwrap() {
        "/v1/moved" => response(302, "location: /v1/echo\r\n", ""),
        "/v1/drop" => String::new(),
        "/v1/deny" => response(401, "", &format!("{}hush-token", "x".repeat(494))),
        _ => response(200, JSON, &json!([request, "account-7"]).to_string()),
    });
    let tool = |path, security: Value| Tool::new(&service.url, "get", path, json!({ "security": security }));

    let all = tool("/moved", json!([{ "login": [], "a": [], "b": [], "c": [] }]));
    let echo = all.call(json!({})).unwrap().to_string();
    assert!(!echo.contains("hush") && !echo.contains("YWNj") && echo.contains("account-7"), "{echo}");
    let request = service.take().pop().unwrap();
    assert_eq!(target(&request), "/v1/echo?key=hush%2Fb%2B");
    let headers = ["authorization", "x-key", "cookie"].map(|name| header(&request, name).unwrap());
    assert_eq!(headers, ["Basic YWNjb3VudC03Omh1c2gtd29yZA==", "hush-a", "sid=hush-c"]);

    // The second bearer scheme has the variable that is not set.
    let mut either = tool("/echo", json!([{}, { "token": [] }, { "oauth": [] }]));
    assert_eq!(header(&either.sent(&service, json!({})), "authorization"), Some("Bearer hush-token"));
    either.config.credentials.remove("oauth");
    assert_eq!(header(&either.sent(&service, json!({})), "authorization"), None);
    let both = tool("/echo", json!([{ "token": [], "oauth": [] }]));
    let missing = Failure::unavailable("the environment variable SHED_TOKEN_2 is not set");
    assert_eq!(both.call(json!({})), Err(missing.clone()));
    assert_eq!(both.backend().unwrap().confirm("op", &both.operation), Err(missing));

    for path in ["/drop", "/deny"] {
        let failure = tool(path, json!([{ "token": [], "b": [] }])).call(json!({})).unwrap_err();
        assert!(!failure.message.contains("hush") && !failure.message.contains("key="), "{failure}");
    }
}

#[test]
fn only_a_read_is_redirected_and_only_within_its_origin() {
    let elsewhere = Service::quiet();
    let away = format!("location: {}\r\n", elsewhere.url);
    let service = Service::start(move |request| match target(request) {
        "/v1/away" => response(302, &away, ""),
        "/v1/loop" => response(302, "location: loop\r\n", ""),
        "/v1/end" => response(200, JSON, "7"),
        other => response(other[4..].parse().unwrap(), "location: end\r\n", ""),
    });
    for (method, path, outcome, requests) in [
        ("get", "/307", Ok(json!(7)), 2),
        ("get", "/away", Err(FailureKind::Refused), 1),
        ("get", "/loop", Err(FailureKind::Refused), 6),
        ("post", "/307", Err(FailureKind::Refused), 1),
        ("post", "/303", Err(FailureKind::Unknown), 1),
    ] {
        let result = Tool::new(&service.url, method, path, json!({})).call(json!({}));
        assert_eq!(
            (result.map_err(|failure| failure.kind), service.take().len()),
            (outcome, requests),
            "{method} {path}"
        );
    }
    assert!(elsewhere.take().is_empty());
}

#[test]
fn a_reply_is_a_value_or_says_what_is_known_of_the_write() {
    use FailureKind::{Refused, Unavailable, Unknown};
    for (reply, expected) in [
        (response(200, JSON, "[18446744073709551615]"), Ok(json!([u64::MAX]))),
        (response(200, "content-type: text/plain\r\n", "12"), Ok(json!("12"))),
        (response(201, JSON, ""), Ok(Value::Null)),
        (response(200, JSON, "18446744073709551616"), Err((Unknown, "does not fit in 64 bits"))),
        (response(200, JSON, &"1".repeat(65)), Err((Unknown, "`output_limit` of 64 bytes"))),
        (response(200, JSON, "1234").replace("1234", "12"), Err((Unknown, "broke off"))),
        (String::new(), Err((Unknown, "gave no answer"))),
        (response(404, "", "no such tool"), Err((Refused, "404 Not Found: no such tool"))),
        (response(408, "", ""), Err((Unavailable, "408"))),
        (response(429, "", ""), Err((Unavailable, "429"))),
        (response(501, "", ""), Err((Refused, "501"))),
        (response(503, "", ""), Err((Unknown, "503"))),
    ] {
        let service = Service::start(move |_| reply.clone());
        let mut tool = Tool::new(&service.url, "post", "/t", json!({}));
        tool.config.output_limit = setting(64);
        match (tool.call(json!({})), expected) {
            (Err(failure), Err((kind, cause))) => {
                assert!(failure.kind == kind && failure.message.contains(cause), "{failure}")
            }
            (outcome, expected) => assert_eq!(outcome.ok(), expected.ok()),
        }
        assert_eq!(service.take().len(), 1);
    }
}

#[test]
fn an_undescribed_reply_does_not_fail_a_write_that_returns_nothing() {
    let service = Service::start(|_| response(200, "", "Deleted"));
    let paths = json!({ "/t": { "delete": { "responses": { "200": { "description": "gone" } } } } });
    assert_eq!(Tool::of(&service.url, &json!({ "openapi": "3.0.3", "paths": paths })).call(json!({})), Ok(Value::Null));
}

#[test]
fn a_slow_service_is_unknown_and_an_absent_one_is_unavailable() {
    let service = Service::start(|_| {
        std::thread::sleep(Duration::from_secs(60));
        String::new()
    });
    let mut tool = Tool::new(&service.url, "post", "/t", json!({}));
    tool.config.timeout = setting(2);
    let failure = tool.call(json!({})).unwrap_err();
    assert!(failure.kind == FailureKind::Unknown && failure.message.contains("`timeout` of 2s"), "{failure}");

    // The near end of a connection holds a port on which nothing listens.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let held = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    tool.config.url = format!("http://{}", held.local_addr().unwrap());
    assert_eq!(tool.call(json!({})).unwrap_err().kind, FailureKind::Unavailable);
}

#[test]
fn an_operations_own_server_is_used_only_if_the_settings_name_it() {
    let (main, uploads, other) = (Service::quiet(), Service::quiet(), Service::quiet());
    let paths = json!({ "/t": { "post": { "servers": [{ "url": uploads.url }] } } });
    let document = json!({ "openapi": "3.0.3", "servers": [{ "url": main.url }], "paths": paths });
    assert_eq!(target(&Tool::of(&main.url, &document).sent(&uploads, json!({}))), "/v1/t");
    assert!(Tool::of(&other.url, &document).call(json!({})).unwrap_err().message.contains("under `servers`"));
    assert!([main, uploads, other].iter().all(|service| service.take().is_empty()));
}

#[test]
fn settings_leave_defaults_out_and_hold_no_secret() {
    let service = Service::quiet();
    let mut tool = Tool::new(&service.url, "get", "/t", json!({ "security": [{ "login": [] }, { "token": [] }] }));
    let credentials =
        json!({ "login": { "username": "SHED_USERNAME", "password": "SHED_PASSWORD" }, "token": "SHED_TOKEN" });
    let written = json!({ "kind": "http", "url": service.url, "credentials": credentials });
    assert_eq!(json!(BackendConfig::Http(tool.config.clone())), written);
    assert_eq!(serde_json::from_value::<BackendConfig>(written).unwrap(), BackendConfig::Http(tool.config.clone()));
    for url in [service.url.replace("//", "//u:hush@"), format!("{}?key=hush", service.url), "hush".to_owned()] {
        tool.config.url = url;
        let message = tool.backend().err().unwrap().message;
        assert!(message.starts_with("the backend's URL") && !message.contains("hush"), "{message}");
    }
}
