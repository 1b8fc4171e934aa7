//! That nothing runs but what a person last said yes to.

use serde_json::{Value, json};

use super::server::*;
use crate::sandbox::*;

const VOCABULARY: &str = r#"backend = "local"
[operations]
stamp = { effect = "read", returns = "string", call = { command = ["mktemp", "-u"] } }
note = { params = { text = "string" }, call = { command = ["sh", "-c", "echo $0 >> made", "{text}"] } }
lose = { params = { text = "string" }, call = { command = ["sh", "-c", "echo lost >> made; kill -9 $$", "{text}"] } }
absent = { call = { command = ["./no-such-program"] } }"#;

fn workspace(settings: &str) -> (Sandbox, Server) {
    let folder = Sandbox::empty();
    folder.write("intentc.toml", format!("[backends.local]\nkind = 'program'\n{settings}"));
    folder.write("vocabulary/local.toml", VOCABULARY);
    folder.write("made", "");
    let server = Server::start(&folder);
    (folder, server)
}

fn correct(server: &Server, run: &Value, place: &str, value: &str) -> Value {
    server.post(200, APPROVE, &at(run, "/correct"), json!({ "hash": run["hash"], "place": place, "value": value }))
}

fn reject(server: &Server, status: u16, run: &Value) -> Value {
    server.post(status, APPROVE, &at(run, "/reject"), json!({ "reason": "no" }))
}

#[test]
fn a_correction_vouches_for_one_operand_and_leaves_the_approval_to_the_person() {
    let (folder, server) = workspace("[policy]\nallow = ['note']");
    let context = json!({ "values": { "mail": { "type": "string", "value": "evil", "untrusted": true } } });
    let sent = json!({ "intent": "note(text=\"evil\"); note(text=\"evil\")", "context": context });
    let run = correct(&server, &server.post(200, SUBMIT, "/v1/intents", sent), "1.text", "never evil");
    assert_eq!([&run["steps"][0]["untrusted"], &run["steps"][1]["untrusted"]], [&json!([]), &json!(["text"])]);
    correct(&server, &run, "2.text", "good");
    assert_eq!(standing(&server.post(200, SUBMIT, &at(&run, "/resume"), json!({}))), "waiting approval");
    assert_eq!(folder.read("made"), "");
    folder.json(0, &["replay", string(&run["run"])]);
}

#[test]
fn a_correction_withdraws_the_approval_of_the_old_value() {
    let (folder, server) = workspace("");
    let run = server.submit("note(text=\"old\")");
    folder.json(0, &["approve", string(&run["hash"])]);
    let run = correct(&server, &run, "1.text", "new");
    assert_eq!(standing(&server.submit("note(text=\"old\")")), "waiting approval");
    server.approve(&run);
    assert_eq!(folder.read("made"), "new\n");
    assert_eq!(codes(&folder.json(0, &["approve", string(&run["hash"])])), "already-run");
}

#[test]
fn a_plan_is_not_approved_while_the_same_write_is_in_doubt() {
    let (folder, server) = workspace("");
    let intent = "now = stamp(); lose(text=now)";
    let first = server.approve(&server.submit(intent));
    let second = server.submit(intent);
    let refusal = server.post(409, APPROVE, &at(&second, "/approve"), json!({ "hash": second["hash"] }));
    assert_eq!([codes(&second), codes(&refusal)], ["write-in-doubt"; 2]);
    reject(&server, 409, &first);
    server.post(
        200,
        APPROVE,
        &at(&first, "/answer"),
        json!({ "question": first["questions"][0]["id"], "answer": "done" }),
    );
    let second = server.post(200, SUBMIT, &at(&second, "/resume"), json!({}));
    assert_eq!(
        (standing(&second), codes(&second), folder.read("made")),
        ("waiting approval".into(), "".into(), "lost\n".into())
    );
}

#[test]
fn a_run_that_stopped_halfway_can_be_ended_and_does_not_say_that_nothing_changed() {
    let (folder, server) = workspace("");
    let run = server.submit("note(text=\"first\"); absent()");
    folder.write("no-such-program", "#!/no/such/shell");
    std::fs::set_permissions(folder.path("no-such-program"), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    let stopped = server.approve(&run);
    assert_eq!((standing(&stopped).as_str(), codes(&stopped).as_str()), ("unavailable resume", "tool-unavailable"));
    let ended = reject(&server, 200, &run);
    assert_eq!((standing(&ended).as_str(), string(&ended["rejection"]["by"])), ("failed", "reviewer"));
    folder.json(0, &["replay", string(&run["run"])]);
}
