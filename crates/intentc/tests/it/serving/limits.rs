//! How much a client may send and have under way, over HTTP and on the standard streams.

use reqwest::Method;
use reqwest::blocking::Response;
use serde_json::json;

use super::server::*;
use super::stdio::{Conversation, tool_call};
use crate::sandbox::*;

const MOST_AT_ONCE: usize = 128;

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[track_caller]
fn assert_too_many(response: Response, cause: &str) {
    assert_eq!((response.status().as_u16(), response.headers()["retry-after"].to_str().unwrap()), (429, "1"));
    let body = response.text().unwrap();
    assert!(body.contains("too-many-requests") && body.contains(cause), "{body}");
}

#[test]
fn every_way_in_refuses_what_is_too_large_or_deep_or_would_be_misread() {
    let shop = Sandbox::shop();
    let (server, mut agent) = (Server::start(&shop), Conversation::start(&shop));
    let cases = [
        (format!("\"{}\"", "x".repeat(2 << 20)), 413, "over 2 MB"),
        (nested(63), 400, "more than 64 deep"),
        (nested(100_000), 400, "more than 64 deep"),
        ("18446744073709551616".to_owned(), 400, "does not fit in 64 bits"),
        (r#"1, "id": 2"#.to_owned(), 400, "`id` is given twice"),
    ];
    for (id, (value, status, cause)) in (1..).zip(cases) {
        let members = format!(r#"{{"intent": "", "inputs": {{"id": {value}}}}}"#);
        let call = tool_call(id, "submit_intent", &members);
        for request in [server.request(Method::POST, SUBMIT, "/v1/intents").body(members), server.mcp(call.clone())] {
            let refusal = reply(status, request);
            assert!(string(&refusal["diagnostics"][0]["message"]).contains(cause), "{refusal}");
        }
        let refusal = agent.ask(call);
        assert!(refusal["id"] == id && string(&refusal["error"]["message"]).contains(cause), "{refusal}");
    }
    assert_eq!(server.get(200, "/v1/runs")["runs"], json!([]));
}

#[test]
fn the_deepest_result_that_is_taken_can_be_read_back() {
    let folder = Sandbox::empty();
    folder.write("intentc.toml", "[backends.app]\nkind = 'caller'");
    folder.write("vocabulary/app.toml", "backend = 'app'\n[operations.make]\nreturns = 'any'");
    let server = Server::start(&folder);
    let run = server.approve(&server.submit("make()"));
    let call = server.post(200, SUBMIT, &at(&run, "/calls"), json!({}))["calls"][0]["call"].take();
    for (depth, status) in [(126, 400), (63, 200)] {
        let request = server.request(Method::POST, SUBMIT, &at(&run, &format!("/calls/{}", string(&call))));
        reply(status, request.body(format!(r#"{{"outcome": "done", "result": {}}}"#, nested(depth))));
    }
    assert_eq!(server.get(200, &at(&run, "?wait=60"))["steps"][0]["result"].to_string(), nested(63));
    folder.json(0, &["replay", string(&run["run"])]);
}

#[test]
fn a_client_over_its_rate_is_told_when_to_come_back_and_holds_up_no_other() {
    let shop = Sandbox::shop();
    let client = |name: &str, token: &str| format!("[clients.{name}]\ntoken = '{token}'\nmay = 'submit'\n");
    shop.write("clients.toml", client("other", OTHER) + &client("app", SUBMIT) + "rate = 1");
    let server = Server::of(&mut shop.command(&["serve", "--clients", "clients.toml"]));
    let server = &server;
    let responses = |token| (0..300).map(move |_| server.request(Method::GET, token, "/v1/runs").send().unwrap());
    assert_too_many(responses(SUBMIT).find(|response| response.status() != 200).unwrap(), "1 requests a second");
    assert!(responses(OTHER).all(|response| response.status() == 200));
}

#[test]
fn open_streams_count_among_a_clients_requests_until_they_end() {
    let shop = Sandbox::shop();
    let server = Server::start(&shop);
    let run = server.submit(REFUND);
    let follow = || server.request(Method::GET, OTHER, &at(&run, "/events")).send().unwrap();
    let streams = Vec::from_iter((0..MOST_AT_ONCE).map(|_| follow().error_for_status().unwrap()));
    assert_too_many(follow(), "128 requests and streams");
    server.approve(&run);
    assert!(streams.into_iter().all(|stream| stream.text().unwrap().contains("succeeded")));
    assert_eq!(follow().status(), 200);
}

#[test]
fn a_client_has_only_so_many_runs_under_way() {
    let folder = Sandbox::empty();
    folder.write("intentc.toml", "[backends.app]\nkind = 'caller'\ntimeout = 3600\n[policy]\nallow = ['make']");
    folder.write("vocabulary/app.toml", "backend = 'app'\n[operations.make]\nparams.n = 'integer'");
    let server = Server::start(&folder);
    let submit = |token, n: usize| {
        server.request(Method::POST, token, "/v1/intents").json(&json!({ "intent": format!("make(n={n})") }))
    };
    (0..MOST_AT_ONCE).for_each(|n| assert_eq!(standing(&reply(200, submit(SUBMIT, n))), "running caller"));
    assert_too_many(submit(SUBMIT, MOST_AT_ONCE).send().unwrap(), "128 runs");
    reply(200, submit(OTHER, MOST_AT_ONCE));
}

#[test]
fn an_agent_on_the_standard_streams_has_only_so_many_calls_under_way() {
    let shop = Sandbox::shop();
    let waiting = json!({ "run": shop.json(3, &["run", "refund.intent"])["run"], "wait": 300 }).to_string();
    let mut agent = Conversation::start(&shop);
    (1..=MOST_AT_ONCE).for_each(|id| agent.send(tool_call(id, "get_run", &waiting)));
    let refusal = agent.ask(tool_call(MOST_AT_ONCE + 1, "get_run", &waiting))["result"].take();
    assert!(refusal["isError"] == true && string(&refusal["content"][0]["text"]).contains("128 requests"), "{refusal}");
}
