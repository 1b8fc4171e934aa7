//! An exported run is checked from its file alone.

use intentc_engine::request::{Export, Provenance};
use serde_json::{Value, json};

use crate::sandbox::*;

/// Two rounds of one request.
const PINNED: &str = include_str!("../../fixtures/export-1.json");

fn export(folder: &Sandbox, run: &Value) -> Value {
    let reply = folder.json(0, &["export", string(&run["run"]), "--out", "run.json"]);
    assert_eq!(reply["provenance"], run["provenance"]);
    serde_json::from_str(&folder.read("run.json")).unwrap()
}

/// In a folder that has nothing else.
#[track_caller]
fn elsewhere(exit: i32, command: &str, document: &Value) -> Value {
    let folder = Sandbox::empty();
    folder.write("received", document.to_string());
    let reply = folder.json(exit, &[command, "received"]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
    reply
}

fn refund() -> Value {
    let shop = Sandbox::shop();
    export(&shop, &shop.json(0, &["run", "refund.intent", "--yes"]))
}

/// As somebody would who changes a record on purpose.
fn reseal(document: &mut Value) {
    if let Ok(provenance) = serde_json::from_value::<Provenance>(document["provenance"].clone()) {
        document["hash"] = json!(provenance.hash());
    }
}

#[test]
fn a_run_that_came_to_rest_in_any_way_is_checked_and_explained_elsewhere() {
    let shop = Sandbox::shop();
    shop.write("faulty.intent", "\nrefund_order()");
    let doubted = shop.json(3, &["resume", &crate::approvals::killed_in_a_write(&shop)]);
    let mut documents = vec![(export(&shop, &doubted), doubted.clone())];
    let others = [
        (0, &["answer", string(&doubted["run"]), "retry"][..]),
        (1, &["run", "refund.intent", "--yes"]),
        (1, &["run", "faulty.intent"]),
        (3, &["run", "refund.intent"]),
    ];
    documents
        .extend(others.into_iter().map(|(exit, args)| shop.json(exit, args)).map(|run| (export(&shop, &run), run)));
    for (document, run) in documents {
        assert_eq!(elsewhere(0, "replay", &document)["provenance"], run["provenance"]);
        let why = elsewhere(0, "why", &document);
        assert_eq!((&why["status"], &why["steps"]), (&run["status"], &run["steps"]));
    }
}

#[test]
fn an_export_of_format_one_is_read() {
    let folder = Sandbox::empty();
    folder.write("run.json", PINNED);
    let said = folder.text(0, &["replay", "run.json"]);
    assert!(
        said.contains("Provenance afb4bbb6949ab369412de02370e3f36b31d43ff031d3200701f57bd94c975d06")
            && said.contains("earlier round"),
        "{said}"
    );
    assert!(folder.text(0, &["why", "run.json"]).contains(crate::rounds::REQUEST));
}

#[test]
fn the_earlier_rounds_come_with_it() {
    let folder = crate::rounds::workspace(crate::rounds::VOCABULARY);
    let run = folder.json(0, &["do", crate::rounds::REQUEST, "--yes"]);
    let document = export(&folder, &run);
    assert_eq!(document["earlier_rounds"][0]["run"], run["rounds"][0]["run"]);
    elsewhere(0, "replay", &document);
}

/// Each way to change, add or drop one part.
fn tamperings(value: &Value) -> Vec<Value> {
    let mut all = Vec::new();
    match value {
        Value::Object(members) => {
            let with = |key: &str, member: Option<Value>| {
                let mut members = members.clone();
                match member {
                    Some(member) => members.insert(key.to_owned(), member),
                    None => members.shift_remove(key),
                };
                Value::Object(members)
            };
            all.push(with("added", Some(Value::Null)));
            for (key, member) in members {
                all.extend(tamperings(member).into_iter().map(Some).chain([None]).map(|member| with(key, member)));
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                let changes =
                    tamperings(item).into_iter().map(|item| vec![item]).chain([vec![], vec![item.clone(); 2]]);
                all.extend(changes.map(|middle| Value::from([&items[..index], &middle, &items[index + 1..]].concat())));
            }
        }
        Value::String(text) => {
            let mut rest = text.chars();
            all.push(json!(format!("{}{}", if rest.next() == Some('a') { 'b' } else { 'a' }, rest.as_str())));
        }
        Value::Number(number) => all.push(number.as_u64().map_or(json!(0.123), |whole| json!(whole + 1))),
        Value::Bool(is_so) => all.push(json!(!is_so)),
        Value::Null => all.push(json!(0)),
    }
    all
}

#[test]
fn tampering_with_any_part_is_caught() {
    let folder = Sandbox::empty();
    let passes = |document: &Value| {
        folder.write("run.json", document.to_string());
        Export::read(&folder.path("run.json")).is_ok_and(|export| export.replay().differences.is_empty())
    };
    let document: Value = serde_json::from_str(PINNED).unwrap();
    let all = tamperings(&document);
    assert!(passes(&document) && all.len() > 300);
    all.iter().for_each(|tampered| assert!(!passes(tampered), "{tampered}"));
}

#[test]
fn a_record_that_contradicts_itself_is_caught_though_its_hash_was_redone() {
    let (shop, honest) = (Sandbox::shop(), refund());
    shop.edit("refund.intent", "damaged_item", "wrong_item");
    let other = export(&shop, &shop.json(0, &["run", "refund.intent", "--yes"]));
    let forgeries = [
        ("/status", json!("failed"), "does not follow"),
        ("/status", json!("declined"), "does not follow"),
        ("/status", json!("refused"), "does not follow"),
        ("/report/steps/1/result/amount", json!(1), "report.steps[1].result.amount"),
        ("/report/steps/1/op", json!("lookup_order"), "report.steps[1].op"),
        ("/report/steps", json!([]), "report.steps"),
        ("/report", Value::Null, "no report"),
        ("/journal", json!([]), "does not follow"),
        ("/journal/2/args/reason", json!("wrong_item"), "journal entry 3"),
        ("/approval", other["provenance"]["approval"].clone(), "no approval covers"),
        ("/submission/text", other["provenance"]["submission"]["text"].clone(), "intent: recorded as"),
        ("/submission/context", json!({ "values": { "x": { "type": "string", "value": "" } } }), "another context"),
    ];
    let assert_caught = |mut forged: Value, cause: &str| {
        reseal(&mut forged);
        let differences = elsewhere(1, "replay", &forged)["differences"].to_string();
        assert!(differences.contains(cause), "{cause}: {differences}");
        assert_eq!(codes(&elsewhere(1, "why", &forged)), "replay-differs");
    };
    for (place, value, cause) in forgeries {
        let mut forged = honest.clone();
        *forged["provenance"].pointer_mut(place).unwrap() = value;
        assert_caught(forged, cause);
    }
    // One intent is shown, and another's plan was approved and run.
    let mut forged = other;
    for place in ["text", "compiled/intent_hash", "compiled/plan_hash"].map(|it| format!("/provenance/submission/{it}"))
    {
        *forged.pointer_mut(&place).unwrap() = honest.pointer(&place).unwrap().clone();
    }
    assert_caught(forged, "not the one that the intent gives");
}

#[test]
fn a_newer_version_or_another_kind_of_file_is_refused_by_name() {
    for (place, kind) in [("", "export"), ("/provenance", "provenance"), ("/earlier_rounds/0/submission", "submission")]
    {
        let mut newer: Value = serde_json::from_str(PINNED).unwrap();
        let part = newer.pointer_mut(place).unwrap();
        (part["version"], part["hash"], part["status"]) = (json!(2), json!("of a new kind"), json!("new"));
        let reply = elsewhere(1, "replay", &newer);
        let message = string(&reply["diagnostics"][0]["message"]);
        assert!(codes(&reply) == "newer-format" && message.contains(&format!("{kind} format version 2")), "{reply}");
    }
    assert_eq!(codes(&elsewhere(1, "replay", &json!([1]))), "bad-export");
    assert_eq!(codes(&Sandbox::empty().json(1, &["replay", "absent.json"])), "unreadable");
}

#[test]
fn a_run_that_was_cut_short_or_changed_is_not_exported() {
    let shop = Sandbox::shop();
    let run = crate::approvals::killed_in_a_write(&shop);
    let refusal = || codes(&shop.json(1, &["export", &run, "--out", "run.json"]));
    assert_eq!(refusal(), "run-busy");
    shop.json(0, &["answer", &run, "retry"]);
    shop.database(".intentc/store.db").execute("UPDATE approvals SET given_by = 'another'", []).unwrap();
    assert_eq!((refusal().as_str(), shop.path("run.json").exists()), ("record-damaged", false));
}

fn with_programs(operations: &str) -> Sandbox {
    let folder = Sandbox::empty();
    folder.write("intentc.toml", "[backends.local]\nkind = 'program'\nsecrets = ['SHOP_KEY']");
    folder.write("vocabulary/local.toml", format!("backend = 'local'\n[operations]\n{operations}"));
    folder
}

const SECRET: &str = "the-key-of-the-shop";

fn run(folder: &Sandbox, exit: i32, intent: &str) -> Value {
    folder.write("it.intent", intent);
    json(exit, folder.command(&["run", "it.intent", "--yes", "--format", "json"]).env("SHOP_KEY", SECRET))
}

#[test]
fn a_secret_that_a_tool_gives_away_is_not_in_it() {
    let folder = with_programs(
        r#"tell = { effect = "read", returns = "string", call = { command = ["sh", "-c", "echo $SHOP_KEY"] } }
        fail = { params = { text = "string" }, call = { command = ["sh", "-c", "echo $SHOP_KEY >&2; exit 1", "{text}"] } }"#,
    );
    let document = export(&folder, &run(&folder, 1, "told = tell(); fail(text=told)")).to_string();
    assert!(document.contains("[secret]") && !document.contains(SECRET), "{document}");
}

#[test]
fn a_value_too_deep_to_be_read_back_is_not_recorded() {
    let folder = with_programs(
        r#"read = { effect = "read", returns = "any", call = { command = ["cat", "result"], output = "json" } }
        write = { returns = "any", call = { command = ["cat", "result"], output = "json" } }"#,
    );
    for (depth, intent, exit) in [(64, "write()", 0), (65, "read()", 1), (127, "write()", 3)] {
        folder.write("result", "[".repeat(depth) + &"]".repeat(depth));
        let run = run(&folder, exit, intent);
        assert_eq!(run.to_string().contains("nested more than 64"), exit != 0, "{run}");
        elsewhere(0, "replay", &export(&folder, &run));
    }
    let deep = "[".repeat(124) + &"]".repeat(124);
    assert_eq!(
        codes(&folder.json(1, &["answer", string(&folder.json(0, &["runs"])["runs"][0]["run"]), &deep])),
        "limit-exceeded"
    );
    folder.write("context.json", format!(r#"{{ "values": {{ "it": {{ "type": "any", "value": {deep} }} }} }}"#));
    assert_eq!(codes(&folder.json(1, &["run", "it.intent", "--context", "context.json"])), "limit-exceeded");
}

#[test]
fn no_output_replaces_a_database_or_the_settings() {
    let shop = Sandbox::shop();
    let run = shop.json(0, &["run", "refund.intent", "--yes"]);
    for command in [&["export", string(&run["run"])][..], &["check", "refund.intent"], &["code", "build"]] {
        for file in ["shop.db", ".intentc/store.db", "intentc.toml", "-"] {
            assert_eq!(codes(&shop.json(1, &[command, &["--out", file]].concat())), "bad-output");
        }
    }
    assert_eq!((shop.refunds_and_mail(), export(&shop, &run)), ((1, 1), export(&shop, &run)));
}
