//! `why`, `replay` and `diff`.

use serde_json::json;

use crate::sandbox::*;

#[test]
fn why_reaches_a_run_from_any_of_its_names() {
    let shop = Sandbox::shop();
    let run = shop.json(0, &["run", "refund.intent", "-y"]);
    let step = format!("{}/refund", string(&run["run"]));
    for id in [
        &run["run"],
        &run["hash"],
        &run["plan"],
        &run["intent"],
        &run["provenance"],
        &run["steps"][1]["hash"],
        &json!(step),
    ] {
        let why = shop.json(0, &["why", string(id)]);
        assert_eq!((&why["run"], &why["hash"]), (&run["run"], &run["provenance"]), "{id}");
    }
    let why = shop.text(0, &["why", &step]);
    for part in [
        "requires !order_ref.refunded: held",
        "Approved by tester",
        "order.order_id from OrderId to string",
        "refund.intent",
    ] {
        assert!(why.contains(part), "{why}");
    }
    assert_eq!(codes(&shop.json(1, &["why", "r-000000"])), "unknown-id");
}

#[test]
fn why_puts_a_failure_to_its_stage() {
    let shop = Sandbox::shop();
    shop.write("vocabulary/more.toml", "[operations.ping]\neffect = 'read'");
    shop.json(0, &["run", "refund.intent", "-y"]);
    for (intent, stage) in
        [("ping(", "parse"), ("pong()", "validation"), ("ping()", "compilation"), (REFUND, "execution")]
    {
        shop.write("it.intent", intent);
        let run = shop.json(1, &["run", "it.intent", "-y"]);
        assert_eq!(shop.json(0, &["why", string(&run["run"])])["stage"], stage);
        shop.json(0, &["replay", string(&run["run"])]);
    }
}

#[test]
fn replay_needs_neither_the_tool_nor_the_vocabulary() {
    let shop = Sandbox::shop();
    let run = shop.json(0, &["run", "refund.intent", "-y"]);
    std::fs::remove_file(shop.path("shop.db")).unwrap();
    std::fs::remove_file(shop.path("vocabulary/shop.toml")).unwrap();
    let replay = shop.json(0, &["replay", string(&run["run"])]);
    assert_eq!((&replay["same"], codes(&replay).as_str()), (&json!(true), "vocabulary-changed"));
}

#[test]
fn replay_notices_any_part_of_the_record_being_changed() {
    let tamperings = [
        "UPDATE journal SET event = replace(event, 'damaged_item', 'wrong_item')",
        "UPDATE journal SET event = replace(event, '\"amount\":42.9', '\"amount\":1')",
        "UPDATE journal SET at = '2000-01-01T00:00:00.000Z'",
        "DELETE FROM journal WHERE position > 3",
        "UPDATE objects SET body = replace(body, '4582', '4583')",
        "UPDATE approvals SET given_by = 'somebody else'",
        "UPDATE runs SET status = 'failed'",
    ];
    for sql in tamperings {
        let shop = Sandbox::shop();
        let run = shop.json(0, &["run", "refund.intent", "-y"]);
        shop.database(".intentc/store.db").execute(sql, []).unwrap();
        assert_eq!(shop.json(1, &["replay", string(&run["run"])])["same"], false, "{sql}");
    }
}

#[test]
fn diff_matches_steps_by_what_they_do() {
    let shop = Sandbox::shop();
    shop.write("renamed.intent", REFUND.replace("refund = ", "back = "));
    assert_eq!(shop.json(0, &["diff", "refund.intent", "renamed.intent"])["same_plan"], true);
    shop.edit("renamed.intent", "damaged_item", "wrong_item");
    assert_eq!(
        each(&shop.json(0, &["diff", "refund.intent", "renamed.intent"])["steps"], "change"),
        "same removed added same"
    );

    let (first, second) =
        (shop.json(0, &["run", "refund.intent", "-y"]), shop.json(1, &["run", "refund.intent", "-y"]));
    assert!(
        shop.text(0, &["diff", string(&first["run"]), string(&second["run"])])
            .contains("order.result.refunded: false → true")
    );
}
