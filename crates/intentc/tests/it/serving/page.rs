//! The review page in headless Chromium. `review.mjs` has the steps.

use std::process::Command;

use serde_json::{Value, json};

use super::server::*;
use crate::parcel::*;
use crate::sandbox::*;

const MARKUP: &str = r#"<img src=x onerror="document.title='ran'"><b>bold</b>"#;

fn browse(server: &Server, visit: &str) {
    let mut node = Command::new("node");
    node.args([&format!("{CLIENTS}/review.mjs"), visit, &server.url, APPROVE, MARKUP]);
    succeed(node.env("NODE_PATH", format!("{SERVERS}/node_modules")));
}

#[test]
fn a_person_corrects_and_approves_one_plan_by_keyboard_and_rejects_another() {
    let shop = Sandbox::shop();
    let server = Server::start(&shop);
    let ticket = "input note: string\norder = lookup_order(order_id=OrderId(\"4570\"))\n\
        create_ticket(order_ref=order, priority=\"low\", summary=note)";
    let marked = server.post(
        200,
        SUBMIT,
        "/v1/intents",
        json!({ "intent": ticket, "inputs": { "note": MARKUP }, "user": MARKUP }),
    );
    let refund = server.submit(REFUND);
    browse(&server, "plans");
    assert_eq!(server.get(200, &at(&refund, ""))["steps"][1]["result"]["reason"], "wrong_item");
    assert_eq!(server.get(200, &at(&marked, ""))["rejection"]["reason"], MARKUP);
    assert_eq!(shop.refunds_and_mail(), (1, 1));
}

#[test]
fn a_person_answers_the_parser_and_settles_an_unknown_outcome() {
    let words = format!("Make the folder {MARKUP}");
    let quote = words.clone();
    let model = crate::loopback::serve(move |_, asked| {
        let args = Value::from_iter(asked.contains("cellar").then(|| json!({ "name": "name", "value": "\"cellar\"" })));
        let step =
            json!({ "quote": quote, "label": "made", "op": "make", "args": args, "for": "", "if": "", "after": [] });
        let plan = json!({ "steps": [step], "unserved": [], "background": [], "needs_results": false });
        json!({ "choices": [{ "finish_reason": "stop", "message": { "content": plan.to_string() } }] })
    });
    let folder = Sandbox::empty();
    let settings = format!("[model]\napi = 'openai'\nname = 'script'\nurl = '{model}/v1'\n");
    folder.write("intentc.toml", settings + "[backends.local]\nkind = 'program'");
    let call = r#"{ command = ["sh", "-c", "mkdir \"$0\"; kill -9 $$", "{name}"] }"#;
    folder.write(
        "vocabulary/local.toml",
        format!("backend = 'local'\n[operations.make]\nparams.name = 'string'\ncall = {call}"),
    );
    let server = Server::start(&folder);
    let run = server.post(200, SUBMIT, "/v1/requests", json!({ "request": words }));
    assert_eq!(each(&run["questions"], "kind"), "missing_value");
    browse(&server, "questions");
    assert!(folder.path("cellar").is_dir());
    assert_eq!(standing(&server.get(200, &at(&run, ""))), "succeeded");
}

#[test]
fn a_person_reads_what_changed_and_accepts_a_requirement_and_its_contract() {
    let parcel = Parcel::new();
    parcel.add_label("## Dependencies\n- REQ-WEIGHT\n");
    parcel.commit();
    parcel.passes();
    parcel.edit(REQUIREMENT, "above 2000 grams.", &format!("above 2000 grams {MARKUP}."));
    parcel.edit(CONTRACT, "Turn away", &format!("{MARKUP} Turn away"));
    browse(&Server::start(&parcel), "requirements");
    parcel.passes();
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted verified honored");
}
