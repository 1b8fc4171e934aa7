//! The clients, against a loopback server that behaves as the providers document.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use intentc_base::Source;
use intentc_ir::{Context, Extension, Role, Turn, Vocabulary};
use intentc_models::{Api, Endpoint, EndpointSettings};
use intentc_parse::{Completion, HostedModel, Options, parse_hosted};
use serde_json::{Value, json};

const KEY: &str = "made-up-key-0123";
const AT_ONCE: &str = "retry-after: 0\r\n";

/// A status, further header lines and a body.
type Response = (u16, &'static str, Value);

/// Answers each request with the next response, and passes on its head and body.
fn serve(api: Api, responses: Vec<Response>) -> (Endpoint, Receiver<(String, Value)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = settings(api, &listener).open_with(|_| Some(format!("{KEY}\n"))).unwrap();
    let (sender, received) = channel();
    std::thread::spawn(move || {
        for (status, headers, body) in responses {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let mut head = String::new();
            while stream.read_line(&mut head).unwrap() > 2 {}
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            let mut sent = vec![0; length.parse().unwrap()];
            stream.read_exact(&mut sent).unwrap();
            drop(sender.send((head, serde_json::from_slice(&sent).unwrap())));
            write!(stream.get_mut(), "HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n{body}").unwrap();
        }
    });
    (endpoint, received)
}

fn settings(api: Api, listener: &TcpListener) -> EndpointSettings {
    let url = Some(format!("http://{}/v1/", listener.local_addr().unwrap()));
    EndpointSettings { url, key_from: Some("KEY".into()), ..EndpointSettings::new(api, "m") }
}

fn openai(text: &str, ending: &str) -> Response {
    (200, "", json!({"choices": [{"message": {"content": text, "refusal": null}, "finish_reason": ending}]}))
}

fn anthropic(text: &str, ending: &str) -> Response {
    let content = json!([{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": text}]);
    (200, "", json!({"content": content, "stop_reason": ending}))
}

fn error(status: u16, headers: &'static str, message: &str) -> Response {
    (status, headers, json!({"type": "error", "error": {"type": "invalid_request_error", "message": message}}))
}

fn ask(endpoint: &Endpoint) -> Result<Completion, String> {
    let turns = [Turn { role: Role::User, text: "hi".into() }];
    endpoint.complete("rules", &turns, Some(&json!({"type": "object"}))).map_err(|error| error.0)
}

fn text(text: &str) -> Result<Completion, String> {
    Ok(Completion::Text(text.into()))
}

#[test]
fn speaks_to_openai() {
    let refusal = error(400, "", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
    let (endpoint, received) = serve(Api::OpenAi, vec![refusal, openai("{}", "stop")]);
    assert_eq!(ask(&endpoint), text("{}"));
    let (head, body) = received.recv().unwrap();
    assert!(head.starts_with("POST /v1/chat/completions ") && head.contains(&format!("authorization: Bearer {KEY}\r")));
    assert_eq!(body["messages"], json!([{"role": "system", "content": "rules"}, {"role": "user", "content": "hi"}]));
    assert_eq!(
        body["response_format"]["json_schema"],
        json!({"name": "plan", "strict": true, "schema": {"type": "object"}})
    );
    let second = received.recv().unwrap().1;
    assert!(second.get("max_tokens").is_none() && second["max_completion_tokens"] == body["max_tokens"]);
}

#[test]
fn speaks_to_anthropic() {
    let (endpoint, received) = serve(Api::Anthropic, vec![anthropic("{}", "end_turn")]);
    assert_eq!(ask(&endpoint), text("{}"));
    let (head, body) = received.recv().unwrap();
    assert!(head.starts_with("POST /v1/messages ") && head.contains(&format!("x-api-key: {KEY}\r")));
    assert!(head.contains("anthropic-version: 2023-06-01"));
    assert_eq!(body["system"], "rules");
    assert_eq!(body["output_config"]["format"], json!({"type": "json_schema", "schema": {"type": "object"}}));
}

#[test]
fn refusals_and_cut_off_replies_are_never_text() {
    let refusal =
        (200, "", json!({"choices": [{"message": {"content": "{}", "refusal": "No."}, "finish_reason": "stop"}]}));
    for (api, response, why) in [
        (Api::OpenAi, refusal, "refused"),
        (Api::OpenAi, openai("{}", "content_filter"), "refused"),
        (Api::OpenAi, openai("{}", "length"), "cut off"),
        (Api::OpenAi, anthropic("{}", "end_turn"), "model.api"),
        (Api::Anthropic, anthropic("{}", "refusal"), "refused"),
        (Api::Anthropic, anthropic("{}", "max_tokens"), "cut off"),
        (Api::Anthropic, anthropic("{}", "pause_turn"), "pause_turn"),
    ] {
        let error = ask(&serve(api, vec![response]).0).unwrap_err();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn retries_are_bounded_and_honour_retry_after() {
    for status in [408, 409, 429, 500, 529] {
        let (endpoint, _) = serve(Api::OpenAi, vec![error(status, AT_ONCE, "busy"), openai("{}", "stop")]);
        assert_eq!(ask(&endpoint), text("{}"));
    }
    for (response, tries, why) in [
        (error(503, AT_ONCE, "busy"), 4, "tried 4 times"),
        (error(429, "retry-after: 3600\r\n", "busy"), 1, "3600 seconds"),
        (error(429, "retry-after: Fri, 01 Jan 2100 00:00:00 GMT\r\n", "busy"), 1, "asks to be left"),
        (error(404, AT_ONCE, "no such model"), 1, "no such model"),
        (error(307, "location: /elsewhere\r\n", ""), 1, "redirects are not followed"),
        (error(401, "", &format!("Incorrect key: {KEY}")), 1, "Incorrect key: [key]"),
    ] {
        let (endpoint, received) = serve(Api::OpenAi, vec![response; 5]);
        let error = ask(&endpoint).unwrap_err();
        assert!(error.contains(why) && !error.contains(KEY), "{error}");
        assert_eq!(received.try_iter().count(), tries);
    }
}

#[test]
fn a_silent_server_times_out() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let settings = EndpointSettings { timeout: Some(0.2), ..settings(Api::OpenAi, &listener) };
    assert!(ask(&settings.open_with(|_| Some(KEY.into())).unwrap()).unwrap_err().contains("model.timeout"));
}

#[test]
fn bad_settings_are_named_and_no_secret_is_repeated() {
    let plain = || EndpointSettings::new(Api::Anthropic, "m");
    for (settings, why) in [
        (plain(), "ANTHROPIC_API_KEY"),
        (EndpointSettings { key_from: Some(KEY.into()), ..plain() }, "key_from"),
        (EndpointSettings { url: Some(format!("http://me:{KEY}@localhost")), ..plain() }, "model.url"),
        (EndpointSettings { url: Some("localhost:8080".into()), ..plain() }, "model.url"),
        (EndpointSettings { timeout: Some(f64::NAN), ..plain() }, "model.timeout"),
        (EndpointSettings { context: Some(0), ..plain() }, "model.context"),
    ] {
        let error = settings.open_with(|_| None).err().unwrap().0;
        assert!(error.contains(why) && !error.contains(KEY), "{error}");
    }
    let elsewhere = EndpointSettings { url: Some("http://localhost:1".into()), ..plain() };
    assert!(elsewhere.open_with(|name| panic!("{name} is only for the provider")).is_ok());
    assert_eq!(elsewhere.identity().unwrap(), "m at http://localhost:1/v1/messages");
}

/// A 150-value enum, bounds, a pattern, and eight records of five optional nullable fields.
fn surveys() -> Vocabulary {
    let plots: Vec<String> = ('A'..='F').flat_map(|row| (1..=25).map(move |n| format!("{row}{n:02}"))).collect();
    let mut params = json!({
        "address": {"type": "string", "min_length": 3, "max_length": 120},
        "plot": {"values": plots},
        "storeys": {"type": "integer", "minimum": 1, "maximum": 12, "optional": true},
        "photos": {"type": "list<Photo>", "optional": true},
    });
    for room in ["cellar", "kitchen", "hall", "attic", "porch", "study", "garage", "bathroom"] {
        params[room] = json!({"type": "Room", "optional": true});
    }
    let field = |ty: &str| json!({"type": format!("{ty} | null"), "optional": true});
    let room = json!({"area": field("float"), "windows": field("integer"), "damp": field("boolean"),
        "floor": field("'wood' | 'tile' | 'carpet'"), "remark": field("string")});
    let types = json!({"Room": {"fields": room}, "Photo": {"base": "string", "pattern": "[.]jpg$"}});
    let file = json!({"types": types, "operations": {"file_survey": {"params": params}}});
    Vocabulary::default().extended(&[Extension::read(&Source::new("surveys", file.to_string())).unwrap()]).unwrap()
}

#[test]
fn a_refused_schema_is_simplified_and_every_bound_is_checked_here() {
    let request = "File a survey of 4 Quay Row, plot C07: 2 storeys, the cellar is damp.";
    let reply = |plot: &str, storeys: &str, more: (&str, &str)| {
        let args = [("address", "'4 Quay Row'"), ("plot", plot), ("storeys", storeys), more];
        let args = args.map(|(name, value)| json!({"name": name, "value": value}));
        anthropic(&json!({"steps": [{"quote": request, "op": "file_survey", "args": args}]}).to_string(), "end_turn")
    };
    let refusal = || error(400, "", "This output schema is too complex to enforce.");
    let parse =
        |endpoint: &Endpoint| parse_hosted(request, &Context::default(), &surveys(), endpoint, &Options::default());
    let (wrong, right) =
        (reply("'Z99'", "13", ("photos", "['holiday']")), reply("'C07'", "2", ("cellar", "{damp: true}")));

    let (endpoint, received) = serve(Api::Anthropic, vec![refusal(), refusal(), wrong, right]);
    let parsed = parse(&endpoint).unwrap();
    let operands: Vec<Value> = parsed.intent.steps[0].args.iter().filter_map(|arg| arg.value.constant()).collect();
    assert_eq!(json!(operands), json!(["4 Quay Row", "C07", 2, {"damp": true}]));
    assert_eq!(parsed.questions, []);
    let sent: Vec<Value> = received.try_iter().map(|(_, body)| body).collect();
    let schemas: Vec<String> = sent.iter().map(|body| body["output_config"].to_string()).collect();
    assert!(schemas[0].contains("enum") && schemas[1].contains("steps") && !schemas[1].contains("enum"));
    assert_eq!(schemas[2..], ["null", "null"]);
    let repair = sent[3]["messages"][2]["content"].as_str().unwrap();
    assert!(["Z99", "13", "holiday"].iter().all(|value| repair.contains(value)), "{repair}");

    let (endpoint, received) = serve(Api::Anthropic, vec![refusal(); 5]);
    assert!(parse(&endpoint).unwrap_err().to_string().contains("too complex to enforce"));
    assert_eq!(received.try_iter().count(), 3);
}
