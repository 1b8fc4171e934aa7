//! A submission that brings its user's own secrets.

use serde_json::{Value, json};

use super::server::*;
use crate::sandbox::*;

const SECRET: &str = "key-of-one-customer";

/// Its one operation notes the key that it was given, and also says it.
fn workspace() -> Sandbox {
    let folder = Sandbox::empty();
    folder.write(
        "intentc.toml",
        "[backends.local]\nkind = 'program'\nsecrets = ['SHOP_KEY']\n\
        [backends.bank]\nkind = 'program'\nsecrets = ['BANK_KEY']",
    );
    let call = "{ command = ['sh', '-c', 'echo $SHOP_KEY$BANK_KEY | tee -a seen'] }";
    folder.write(
        "vocabulary/local.toml",
        format!("backend = 'local'\n[operations.pay]\nreturns = 'string'\ncall = {call}"),
    );
    folder
}

fn start(folder: &Sandbox) -> Server {
    Server::of(Server::command(folder).env("SHOP_KEY", "key-of-the-server").env("BANK_KEY", "-and-its-bank"))
}

fn pay(user: &str) -> Value {
    json!({ "intent": "pay()", "user": user, "credentials": { "SHOP_KEY": SECRET } })
}

#[test]
fn they_are_used_for_their_own_run_only_and_never_stored() {
    let folder = workspace();
    let server = start(&folder);
    let [own, another] = ["customer 1", "customer 2"].map(|user| server.post(200, SUBMIT, "/v1/intents", pay(user)));
    let plain = server.submit("pay()");
    assert!(own["hash"] != another["hash"] && own["hash"] != plain["hash"]);
    let done = server.approve(&own);
    server.approve(&plain);
    assert_eq!(folder.read("seen"), format!("{SECRET}\nkey-of-the-server-and-its-bank\n"));
    assert!(done["status"] == "succeeded" && !done.to_string().contains(SECRET), "{done}");
    let search = std::process::Command::new("grep").args(["-rq", SECRET]).arg(folder.path(".intentc")).status();
    assert_eq!(search.unwrap().code(), Some(1));
    folder.json(0, &["replay", string(&own["run"])]);
}

#[test]
fn after_a_restart_the_servers_own_never_stand_in_for_them() {
    let folder = workspace();
    let run = start(&folder).post(200, SUBMIT, "/v1/intents", pay("customer 1"));
    let server = start(&folder);
    let approved = server.approve(&run);
    assert_eq!((standing(&approved).as_str(), codes(&approved).as_str()), ("waiting resume", "credentials-needed"));
    let mut by_hand = folder.command(&["resume", string(&run["run"]), "--yes", "--format", "json"]);
    assert_eq!(codes(&json(1, by_hand.env("SHOP_KEY", "key-of-the-shell"))), "credentials-needed");
    let resumed = server.post(200, SUBMIT, &at(&run, "/resume"), json!({ "credentials": { "SHOP_KEY": SECRET } }));
    assert_eq!((standing(&resumed).as_str(), folder.read("seen").trim()), ("succeeded", SECRET));
}

#[test]
fn they_set_no_other_variable() {
    let folder = workspace();
    let sent = json!({ "intent": "pay()", "credentials": { "PATH": "." } });
    assert_eq!(codes(&start(&folder).post(422, SUBMIT, "/v1/intents", sent)), "bad-credential");
}

#[test]
fn misshapen_ones_are_not_repeated_back() {
    let folder = workspace();
    let refusal = start(&folder).post(400, SUBMIT, "/v1/intents", json!({ "intent": "pay()", "credentials": SECRET }));
    assert!(refusal.to_string().contains("credentials") && !refusal.to_string().contains(SECRET), "{refusal}");
}

#[test]
fn one_users_unknown_outcome_holds_up_only_that_user() {
    let folder = workspace();
    folder.edit("vocabulary/local.toml", "tee -a seen", "tee -a seen; kill -9 $$");
    let server = start(&folder);
    let submit = |user| server.post(200, SUBMIT, "/v1/intents", pay(user));
    for user in ["customer 1", "customer 2"] {
        assert_eq!(standing(&server.approve(&submit(user))), "waiting answer");
    }
    assert_eq!(codes(&submit("customer 1")), "write-in-doubt");
}
