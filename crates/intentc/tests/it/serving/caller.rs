//! A client as the backend.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::server::*;
use crate::sandbox::*;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/python-caller");
const BOOKING: &str = r#"room = find_room(seats=4); book_room(room=room.id, hour=9)"#;

fn workspace() -> Sandbox {
    let folder = Sandbox::empty();
    for file in ["intentc.toml", "vocabulary/rooms.toml"] {
        folder.write(file, std::fs::read(format!("{EXAMPLE}/{file}")).unwrap());
    }
    folder
}

fn take(server: &Server, run: &Value, wait: u32) -> Value {
    server.post(200, SUBMIT, &at(run, "/calls"), json!({ "wait": wait }))
}

fn give(server: &Server, status: u16, run: &Value, call: &Value, result: Value) {
    let route = at(run, &format!("/calls/{}", string(&call["call"])));
    server.post(status, SUBMIT, &route, json!({ "outcome": "done", "result": result }));
}

/// Gives the run, and its write, which has been taken.
fn take_the_write(server: &Server) -> (Value, Value) {
    let run = server.submit(BOOKING);
    assert_eq!(take(server, &run, 0)["calls"], json!([]));
    assert_eq!(standing(&server.approve(&run)), "running caller");
    give(server, 200, &run, &take(server, &run, 30)["calls"][0], json!({ "id": "attic", "seats": 4 }));
    let write = take(server, &run, 30)["calls"][0].take();
    assert_eq!(write["args"], json!({ "room": "attic", "hour": 9 }));
    (run, write)
}

#[test]
fn the_python_example_runs_its_own_functions() {
    let folder = workspace();
    let server = Server::start(&folder);
    let mut example = Command::new("python3");
    example.arg(format!("{EXAMPLE}/caller.py")).env("INTENTC_URL", &server.url).env("INTENTC_TOKEN", SUBMIT);
    let said = std::thread::scope(|scope| {
        let example = scope.spawn(|| succeed(example.env("no_proxy", "*").stdin(Stdio::null())));
        while !example.is_finished() {
            let open = server.get(200, "/v1/runs?open=true")["runs"].take();
            let mut runs = open.as_array().unwrap().iter().map(|listed| server.get(200, &at(listed, "")));
            runs.find(|run| run["waits_for"] == "approval").map(|run| server.approve(&run));
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        example.join().unwrap()
    });
    assert!(said.contains("succeeded") && said.contains("studio at 9"), "{said}");
    folder.json(0, &["replay", string(&folder.json(0, &["runs"])["runs"][0]["run"])]);
}

#[test]
fn silence_after_a_write_is_an_unknown_outcome() {
    let folder = workspace();
    folder.edit("intentc.toml", "kind = \"caller\"", "kind = 'caller'\ntimeout = 4");
    let server = Server::start(&folder);
    let (run, write) = take_the_write(&server);
    let journal = folder.json(0, &["why", string(&run["run"])]).to_string();
    assert!(journal.contains("attic"), "{journal}");
    while standing(&server.get(200, &at(&run, ""))).starts_with("running") {
        assert_eq!(take(&server, &run, 1)["calls"], json!([]));
    }
    give(&server, 409, &run, &write, json!("booked"));
    let waiting = server.post(200, SUBMIT, &at(&run, "/resume"), json!({}));
    assert_eq!(
        (standing(&waiting), each(&waiting["questions"], "kind")),
        ("waiting answer".into(), "unknown_outcome".into())
    );
    let answer = json!({ "question": waiting["questions"][0]["id"], "answer": "retry" });
    assert_eq!(standing(&server.post(200, APPROVE, &at(&run, "/answer"), answer)), "running caller");
    let again = take(&server, &run, 30)["calls"][0].take();
    assert_eq!(again["idempotency_key"], write["idempotency_key"]);
    give(&server, 409, &run, &write, json!("booked"));
    give(&server, 200, &run, &again, json!("booked"));
    assert_eq!(standing(&server.get(200, &at(&run, "?wait=30"))).split(' ').next(), Some("succeeded"));
}

#[test]
fn a_write_that_was_out_when_the_server_died_is_not_handed_out_again() {
    let folder = workspace();
    let (run, _) = take_the_write(&Server::start(&folder));
    let server = Server::start(&folder);
    assert_eq!(take(&server, &run, 0)["calls"], json!([]));
    let resumed = server.post(200, SUBMIT, &at(&run, "/resume"), json!({}));
    assert_eq!(each(&resumed["questions"], "kind"), "unknown_outcome");
}

#[test]
fn a_result_of_the_wrong_type_fails_its_step() {
    let folder = workspace();
    let server = Server::start(&folder);
    let run = server.approve(&server.submit(BOOKING));
    give(&server, 200, &run, &take(&server, &run, 30)["calls"][0], json!({ "id": 7 }));
    let ended = take(&server, &run, 30);
    assert_eq!((&ended["calls"], each(&ended["run"]["steps"], "status").as_str()), (&json!([]), "failed not_run"));
}

#[test]
fn a_call_that_nobody_has_taken_is_withdrawn_on_expiry_or_rejection() {
    let folder = workspace();
    let server = Server::start(&folder);
    let run = server.submit(r#"book_room(room=RoomId("attic"), hour=9)"#);
    server.post(200, APPROVE, &at(&run, "/approve"), json!({ "hash": run["hash"], "expires_in": 1 }));
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(take(&server, &run, 0)["calls"], json!([]));
    while standing(&server.get(200, &at(&run, ""))) != "waiting approval" {}
    assert_eq!(standing(&server.approve(&run)), "running caller");
    assert_eq!(server.post(200, APPROVE, &at(&run, "/reject"), json!({ "reason": "no" }))["rejection"]["reason"], "no");
    assert_eq!(take(&server, &run, 0)["calls"], json!([]));
}

#[test]
fn an_approval_is_for_the_client_that_will_make_the_calls() {
    let folder = workspace();
    let server = Server::start(&folder);
    folder.json(0, &["approve", string(&server.submit(BOOKING)["hash"])]);
    assert_eq!(standing(&server.post(200, OTHER, "/v1/intents", json!({ "intent": BOOKING }))), "waiting approval");
}
