//! Checking and running intents in the example shop.

use serde_json::json;

use crate::sandbox::*;

#[test]
fn a_refund_runs_once() {
    let shop = Sandbox::shop();
    let first = shop.json(0, &["run", "refund.intent", "--yes"]);
    assert_eq!(each(&first["steps"], "op"), "lookup_order issue_refund send_notification");
    assert_eq!((string(&first["status"]), shop.refunds_and_mail()), ("succeeded", (1, 1)));

    let second = shop.json(1, &["run", "refund.intent", "--yes"]);
    assert_eq!(each(&second["steps"], "status"), "succeeded failed not_run");
    assert_eq!((codes(&second).as_str(), shop.refunds_and_mail()), ("precondition-failed", (1, 1)));
}

#[test]
fn every_operation_works() {
    let shop = Sandbox::shop();
    let more = r#"o = lookup_order(order_id=OrderId("4599"))
        update_status(order_ref=o, status="cancelled")
        create_ticket(order_ref=o, priority="high", summary="'); DROP TABLE orders; --")
        create_ticket(order_ref=o, priority="low")
        generate_report(kind="refunds", period="week")
        generate_report(kind="sales", period="month")"#;
    shop.write("all.intent", format!("{REFUND}{more}"));
    let steps = shop.json(0, &["run", "all.intent", "-y"])["steps"].take();
    assert_eq!(steps[0]["result"]["status"], "delivered");
    assert_eq!(steps[4]["result"]["status"], "cancelled");
    assert_eq!(steps[7]["result"], json!({ "kind": "refunds", "period": "week", "count": 1, "total": 42.9 }));
    assert_eq!(steps[8]["result"]["count"], 39);
}

#[test]
fn check_shows_plain_literals_and_references() {
    let checked = Sandbox::shop().json(0, &["check", "refund.intent"]);
    assert_eq!(checked["steps"][0], json!({ "label": "order", "op": "lookup_order", "args": { "order_id": "4582" } }));
    assert_eq!(checked["steps"][2]["args"]["recipient"], json!({ "$ref": "order.customer_email" }));
}

#[test]
fn an_order_that_does_not_exist_stops_the_writes_before_it() {
    let shop = Sandbox::shop();
    shop.write("two.intent", format!("{REFUND}lookup_order(order_id=OrderId(\"9999\"))\nrefund_order()"));
    let run = shop.json(1, &["run", "two.intent", "--yes"]);
    assert_eq!((codes(&run).as_str(), shop.refunds_and_mail()), ("unresolved-entity unknown-operation", (0, 0)));
    assert_eq!(run["diagnostics"][0]["span"]["line"], 4);
    assert_eq!(shop.json(0, &["why", string(&run["run"])])["stage"], "validation");
}

#[test]
fn one_intent_has_one_hash_however_it_is_saved() {
    let shop = Sandbox::shop();
    let hash = shop.json(0, &["check", "refund.intent", "--out", "refund.json"])["hash"].take();
    let utf16: Vec<u8> =
        format!("\u{feff}{}", REFUND.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    shop.write("windows.intent", utf16);
    shop.write("renamed.intent", REFUND.replace("order = ", "it = ").replace("=order", "=it").replace("refund = ", ""));
    for file in ["refund.json", "windows.intent", "renamed.intent"] {
        assert_eq!(shop.json(0, &["check", file])["hash"], hash, "{file}");
    }
    let stored: i64 = shop
        .database(".intentc/store.db")
        .query_row("SELECT count(*) FROM objects WHERE kind = 'intent'", [], |row| row.get(0))
        .unwrap();
    assert_eq!((stored, shop.json(0, &["why", string(&hash)])["requests"].as_array().unwrap().len()), (1, 4));
}

#[test]
fn the_plan_is_shown_in_plain_words_with_nothing_hidden() {
    let shop = Sandbox::shop();
    shop.write(
        "t.intent",
        format!("{REFUND}create_ticket(order_ref=order, priority=\"low\", summary=\"a\\u001b[2K\\nb\\u202e\")"),
    );
    let shown = shop.text(3, &["run", "t.intent"]);
    assert!(shown.contains("Refund order 4582 in full, for the reason damaged_item"), "{shown}");
    assert!(shown.contains("Email the customer_email of order 4582"), "{shown}");
    assert!(shown.contains(r#"(summary: "a\u001b[2K\nb\u202e")"#), "{shown}");
}

#[test]
fn a_missing_database_is_the_environments_fault() {
    let shop = Sandbox::shop();
    std::fs::remove_file(shop.path("shop.db")).unwrap();
    assert_eq!(codes(&shop.json(4, &["run", "refund.intent", "-y"])), "tool-unavailable");
}
