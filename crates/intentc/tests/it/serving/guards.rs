//! Tokens, rights and origins.

use reqwest::Method;
use serde_json::json;

use super::server::*;
use crate::sandbox::*;

#[test]
fn every_route_needs_a_token_and_every_post_its_one_right() {
    let shop = Sandbox::shop();
    let server = Server::start(&shop);
    let document = server.get(200, "/openapi.json");
    let deciding = ["approve", "reject", "correct", "answer", "move_requirement", "accept_contract", "give_review"];
    for (path, methods) in document["paths"].as_object().unwrap() {
        let path = path.replace(['{', '}'], "");
        let method = if methods.get("post").is_some() { Method::POST } else { Method::GET };
        assert_eq!(codes(&reply(401, server.request(method.clone(), "wrong", &path))), "no-token");
        if method == Method::POST {
            let other = if deciding.contains(&string(&methods["post"]["operationId"])) { SUBMIT } else { APPROVE };
            assert_eq!(codes(&server.post(403, other, &path, json!({}))), "forbidden", "{path}");
        }
    }
    reply(401, server.request(Method::POST, "", "/mcp"));
    reply(401, server.request(Method::GET, "", "/page/inbox"));
    let run = server.submit(REFUND);
    for route in ["/resume", "/calls"] {
        server.post(403, OTHER, &at(&run, route), json!({}));
    }
}

#[test]
fn a_page_of_another_site_is_turned_away_even_with_a_token() {
    let shop = Sandbox::shop();
    let server = Server::start(&shop);
    let with = |name: &str, value: &str| server.request(Method::GET, APPROVE, "/v1/runs").header(name, value);
    let foreign = [
        ("Host", "example.com"),
        ("Host", "localhost.example.com"),
        ("Host", "example.com@localhost"),
        ("Origin", "http://example.com"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
    ];
    for (name, value) in foreign {
        assert_eq!(codes(&reply(403, with(name, value))), "forbidden", "{value}");
    }
    reply(200, with("Origin", &server.url));
    reply(200, with("Host", "localhost:8000"));
}

#[test]
fn a_file_of_clients_of_version_1_is_read() {
    let shop = Sandbox::shop();
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/clients-1.toml");
    let server = Server::of(&mut shop.command(&["serve", "--clients", file]));
    let done = server.approve(&server.submit(REFUND));
    assert_eq!([&done["client"], &done["approval"]["by"]], ["helpdesk", "night desk"]);
}

#[test]
fn without_a_file_there_is_a_new_token_for_each_right() {
    let shop = Sandbox::shop();
    let server = Server::of(&mut shop.command(&["serve"]));
    let [submit, approve] = ["submit", "approve"].map(|right| string(&server.greeting["tokens"][right]));
    let run = server.post(200, submit, "/v1/intents", json!({ "intent": REFUND }));
    server.post(403, submit, &at(&run, "/approve"), json!({ "hash": run["hash"] }));
    assert_eq!(
        server.post(200, approve, &at(&run, "/approve"), json!({ "hash": run["hash"] }))["approval"]["by"],
        "tester"
    );
    assert_ne!(Server::of(&mut shop.command(&["serve"])).greeting["tokens"]["approve"], approve);
    let port = server.url.rsplit(':').next().unwrap();
    assert!(shop.text(4, &["serve", "--port", port]).contains("--port"));
}

#[test]
fn a_faulty_file_of_clients_is_named_and_its_tokens_are_not_shown() {
    let shop = Sandbox::shop();
    let client = |name: &str, rest: &str| format!("[clients.{name}]\ntoken = '{SUBMIT}'{rest}\n");
    let cases = [
        (client("app", " stray"), "line 2"),
        (client("app", "\nmay = 'all'"), "`submit` or `approve`"),
        (client("a", "\nmay = 'submit'") + &client("b", "\nmay = 'approve'"), "the same token"),
        ("[clients.app]\ntoken = 'short'\nmay = 'submit'".to_owned(), "24 or more"),
        (format!("[clients]\napp = '{SUBMIT}'"), "line 2: expected a table with `token` and `may`"),
        (client("policy", "\nmay = 'approve'"), "cannot be called `policy`"),
        (client("app", "\nmay = 'submit'\nrate = 0"), "at least 1"),
        ("callers = []\nversion = 2".to_owned(), "version 2, and only 1 is known"),
    ];
    for (text, cause) in cases {
        shop.write("clients.toml", &text);
        let said = shop.text(1, &["serve", "--port", "0", "--clients", "clients.toml"]);
        assert!(said.contains(cause) && !said.contains(SUBMIT), "{said}");
        assert_eq!(shop.read("clients.toml"), text);
    }
}
