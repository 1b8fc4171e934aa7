//! Submitting, deciding and following runs over HTTP.

use std::collections::HashSet;
use std::io::Read;

use reqwest::Method;
use serde_json::{Value, json};

use super::server::*;
use crate::sandbox::*;

#[test]
fn a_read_runs_at_once_and_a_write_waits_for_a_person() {
    let shop = Sandbox::shop();
    let server = Server::start(&shop);
    assert!(each(&server.get(200, "/v1/operations?search=refund")["operations"], "name").contains("issue_refund"));
    let lookup = json!({ "intent": "input id: OrderId\nlookup_order(order_id=id)", "inputs": { "id": "4582" } });
    assert_eq!(server.post(200, SUBMIT, "/v1/intents", lookup)["steps"][0]["result"]["item"], "Ceramic teapot");

    let run = server.submit(REFUND);
    assert_eq!((standing(&run).as_str(), shop.refunds_and_mail()), ("waiting approval", (0, 0)));
    assert_eq!(standing(&server.post(200, SUBMIT, &at(&run, "/resume"), json!({}))), "waiting approval");
    assert_eq!(each(&server.get(200, "/v1/runs?open=true")["runs"], "run"), run["run"]);
    let stale = server.post(409, APPROVE, &at(&run, "/approve"), json!({ "hash": "0".repeat(64) }));
    assert_eq!((codes(&stale).as_str(), shop.refunds_and_mail()), ("hash-changed", (0, 0)));

    let done = server.post(200, APPROVE, &at(&run, "/approve"), json!({ "hash": run["hash"], "user": "desk 3" }));
    assert_eq!((standing(&done).as_str(), shop.refunds_and_mail()), ("succeeded", (1, 1)));
    assert_eq!(done["approval"]["by"], "desk 3 (through reviewer)");
    assert_eq!(codes(&server.post(409, APPROVE, &at(&run, "/approve"), json!({ "hash": run["hash"] }))), "not-waiting");
    let why = server.get(200, &format!("/v1/why?id={}", string(&run["run"])));
    assert_eq!((&why["failure"], &why["provenance"]["approval"]["at"]), (&Value::Null, &done["approval"]["at"]));
    shop.json(0, &["replay", string(&run["run"])]);
    assert_eq!(server.stop(), Some(0));
}

#[test]
fn a_faulty_intent_gets_the_diagnostics_of_the_command_line() {
    let shop = Sandbox::shop();
    shop.edit("refund.intent", "order_ref=order", "order_ref=order.customer_email");
    let (server, expected) = (Server::start(&shop), shop.json(1, &["check", "refund.intent"]));
    let checked = server.post(200, SUBMIT, "/v1/checks", json!({ "intent": shop.read("refund.intent") }));
    assert_eq!((&checked["valid"], codes(&checked)), (&json!(false), codes(&expected)));
    assert_eq!(checked["diagnostics"][0]["span"], expected["diagnostics"][0]["span"]);
    assert_eq!(standing(&server.submit(&shop.read("refund.intent"))), "refused");
    assert_eq!(codes(&server.get(404, "/v1/runs/r-000000")), "unknown-id");
    assert!(string(&server.get(400, "/v1/runs?limit=0")["diagnostics"][0]["message"]).starts_with("limit: "));
    let misspelt = server.post(400, SUBMIT, "/v1/intents", json!({ "intent": REFUND, "input": {} }));
    assert!(misspelt.to_string().contains("`input`"), "{misspelt}");
    for (route, member) in [("intents", "intent"), ("checks", "intent"), ("requests", "request"), ("intents", "wait")] {
        let refusal = server.post(400, SUBMIT, &format!("/v1/{route}"), json!({ member: true }));
        assert!(string(&refusal["diagnostics"][0]["message"]).starts_with(&format!("{member}: ")), "{refusal}");
    }
}

#[test]
fn one_key_gives_one_run_however_many_send_it_at_once() {
    let shop = Sandbox::shop();
    shop.write("intentc.toml", shop.read("intentc.toml") + "[policy]\nallow = ['create_ticket']");
    let server = Server::start(&shop);
    let ticket = r#"order = lookup_order(order_id=OrderId("4582")); create_ticket(order_ref=order, priority="low")"#;
    let send = |status, token, intent: &str| {
        let request = server.request(Method::POST, token, "/v1/intents").header("Idempotency-Key", "ticket-1");
        reply(status, request.json(&json!({ "intent": intent })))
    };
    let runs: HashSet<Value> = std::thread::scope(|scope| {
        let senders = Vec::from_iter((0..12).map(|_| scope.spawn(|| send(200, SUBMIT, ticket)["run"].take())));
        senders.into_iter().map(|sender| sender.join().unwrap()).collect()
    });
    let tickets =
        || -> i64 { shop.database("shop.db").query_row("SELECT count(*) FROM tickets", [], |row| row.get(0)).unwrap() };
    assert_eq!((standing(&send(200, SUBMIT, ticket)).as_str(), runs.len(), tickets()), ("succeeded", 1, 1));
    assert_eq!(codes(&send(422, SUBMIT, &ticket.replace("low", "high"))), "key-reused");
    assert!(!runs.contains(&send(200, OTHER, ticket)["run"]));
    assert_eq!(tickets(), 2);
}

#[test]
fn of_many_approvals_at_once_one_counts() {
    let shop = Sandbox::shop();
    let server = Server::start(&shop);
    let run = server.submit(REFUND);
    let approve = || {
        let request = server.request(Method::POST, APPROVE, &at(&run, "/approve"));
        request.json(&json!({ "hash": run["hash"] })).send().unwrap().status().as_u16()
    };
    let mut statuses: Vec<u16> = std::thread::scope(|scope| {
        Vec::from_iter((0..8).map(|_| scope.spawn(approve))).into_iter().map(|one| one.join().unwrap()).collect()
    });
    statuses.sort_unstable();
    assert_eq!((statuses, shop.refunds_and_mail()), (vec![200, 409, 409, 409, 409, 409, 409, 409], (1, 1)));
    assert_eq!(standing(&server.submit(REFUND)), "waiting approval");
}

#[test]
fn a_rejection_has_a_reason_and_is_final() {
    let shop = Sandbox::shop();
    let server = Server::start(&shop);
    let run = server.submit(REFUND);
    server.post(400, APPROVE, &at(&run, "/reject"), json!({ "reason": " " }));
    let rejected = server.post(200, APPROVE, &at(&run, "/reject"), json!({ "reason": "It was not damaged" }));
    assert_eq!((standing(&rejected).as_str(), string(&rejected["rejection"]["by"])), ("declined", "reviewer"));
    server.post(409, APPROVE, &at(&run, "/approve"), json!({ "hash": run["hash"] }));
    assert!(shop.text(0, &["why", string(&run["run"])]).contains("It was not damaged"));
    shop.json(0, &["replay", string(&run["run"])]);
    assert_eq!(shop.refunds_and_mail(), (0, 0));
}

#[test]
fn a_correction_makes_a_new_hash_and_is_validated() {
    let shop = Sandbox::shop();
    let server = Server::start(&shop);
    let run = server.submit(REFUND);
    let place = &run["values"].as_array().unwrap().iter().find(|one| one["value"] == "damaged_item").unwrap()["place"];
    let correct = |status, value: &str| {
        server.post(
            status,
            APPROVE,
            &at(&run, "/correct"),
            json!({ "hash": run["hash"], "place": place, "value": value }),
        )
    };
    for value in ["no_such_reason", "\"wrong_item\"))\ncreate_ticket(order_ref=order, priority=\"low\""] {
        correct(422, value);
        assert_eq!(server.get(200, &at(&run, ""))["hash"], run["hash"]);
    }
    let corrected = correct(200, "wrong_item");
    assert_eq!(standing(&corrected), "waiting approval");
    server.post(409, APPROVE, &at(&run, "/approve"), json!({ "hash": run["hash"] }));
    assert_eq!(server.approve(&corrected)["steps"][1]["result"]["reason"], "wrong_item");
    assert!(shop.text(0, &["why", string(&run["run"])]).contains("reviewer"));
    shop.json(0, &["replay", string(&run["run"])]);
}

#[test]
fn what_was_shown_is_not_approved_once_the_vocabulary_has_changed() {
    let shop = Sandbox::shop();
    let server = Server::start(&shop);
    let run = server.submit(REFUND);
    shop.edit("vocabulary/shop.toml", "!order_ref.refunded", "order_ref.total > 0.0");
    assert_eq!(
        codes(&server.post(409, APPROVE, &at(&run, "/approve"), json!({ "hash": run["hash"] }))),
        "hash-changed"
    );
    assert_eq!(shop.refunds_and_mail(), (0, 0));
    assert_eq!(standing(&server.approve(&server.get(200, &at(&run, "")))), "succeeded");
}

#[test]
fn no_call_begins_after_an_approval_has_expired() {
    let folder = Sandbox::empty();
    folder.write("intentc.toml", "[backends.local]\nkind = 'program'");
    let operations = "slow = { call = { command = ['sh', '-c', 'echo >> slow; sleep 3.1'] } }\n\
        late = { call = { command = ['mkdir', 'late'] } }";
    folder.write("vocabulary/local.toml", format!("backend = 'local'\n[operations]\n{operations}"));
    let server = Server::start(&folder);
    let run = server.submit("slow(); late()");
    let stopped = server.post(200, APPROVE, &at(&run, "/approve"), json!({ "hash": run["hash"], "expires_in": 3 }));
    assert_eq!(standing(&stopped), "waiting approval");
    assert_eq!(standing(&server.post(200, SUBMIT, &at(&run, "/resume"), json!({}))), "waiting approval");
    assert!(!folder.path("late").exists());
    let renewed = server.approve(&run);
    assert_eq!((standing(&renewed).as_str(), &renewed["approval"]["expires"]), ("succeeded", &Value::Null));
    assert_eq!((folder.read("slow").as_str(), folder.path("late").exists()), ("\n", true));
    folder.json(0, &["replay", string(&run["run"])]);
}

#[test]
fn events_follow_a_run_that_another_process_finishes() {
    let shop = Sandbox::shop();
    let server = Server::start(&shop);
    let run = server.submit(REFUND);
    let follow = || server.request(Method::GET, SUBMIT, &at(&run, "/events"));
    let (mut stream, mut events) = (follow().send().unwrap(), String::new());
    shop.json(0, &["resume", string(&run["run"]), "--yes"]);
    stream.read_to_string(&mut events).unwrap();
    let data = |events: &str, kind: &str| -> Vec<Value> {
        let of_kind = events.split("\n\n").filter(|event| event.contains(&format!("event: {kind}\n")));
        let lines = of_kind.filter_map(|event| event.lines().find_map(|line| line.strip_prefix("data: ")));
        lines.map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let (states, journal) = (data(&events, "run"), data(&events, "journal"));
    assert_eq!([&states[0], states.last().unwrap()].map(standing), ["waiting approval", "succeeded"]);
    assert_eq!(json!(journal), shop.json(0, &["why", string(&run["run"])])["provenance"]["journal"]);
    let rest = follow().header("Last-Event-ID", "1").send().unwrap().text().unwrap();
    assert_eq!(data(&rest, "journal"), journal[2..]);
}

#[test]
fn one_loaded_model_parses_for_several_clients() {
    let shop = Sandbox::shop();
    shop.edit("intentc.toml", "version = 1", "parse.threshold = 1.0");
    let server = Server::of(with_small_model(&mut Server::command(&shop)));
    let ask = |token, order: u32| {
        server.post(200, token, "/v1/requests", json!({ "request": format!("Refund order {order}, it came late.") }))
    };
    let runs = std::thread::scope(|scope| {
        [scope.spawn(|| ask(SUBMIT, 4570)), scope.spawn(|| ask(OTHER, 4571))].map(|one| one.join().unwrap())
    });
    std::fs::remove_dir_all(shop.path(".intentc/cache")).unwrap();
    for run in &runs {
        assert_eq!(standing(run), "waiting answer");
        let alone =
            json(3, with_small_model(&mut shop.command(&["parse", string(&run["request"]), "--format", "json"])));
        assert_eq!(each(&run["questions"], "text"), each(&alone["questions"], "text"));
    }
    let answer = json!({ "question": runs[0]["questions"][0]["id"], "answer": "stop" });
    server.post(403, SUBMIT, &at(&runs[0], "/answer"), answer.clone());
    server.post(409, APPROVE, &at(&runs[1], "/answer"), answer.clone());
    assert_eq!(standing(&server.post(200, APPROVE, &at(&runs[0], "/answer"), answer)), "declined");
}
