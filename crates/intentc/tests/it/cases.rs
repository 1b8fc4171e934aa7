//! `vocab coverage` and `save`. The model is a script behind OpenAI's API on loopback.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::sandbox::*;

const EXAMPLES: &str = include_str!("../fixtures/examples-1.toml");
const CANCEL: &str = "order = lookup_order(order_id=\"4582\")\nupdate_status(order_ref=order, status=\"cancelled\")\n";

/// The shop, and every prompt that its model got. That reports on sales if it can, and else looks up the last number.
fn shop() -> (Sandbox, Arc<Mutex<Vec<String>>>) {
    let prompts = Arc::new(Mutex::new(Vec::new()));
    let seen = prompts.clone();
    let url = crate::loopback::serve(move |_, body| {
        let body: Value = serde_json::from_str(body).unwrap();
        let prompt = string(&body["messages"][1]["content"]);
        seen.lock().unwrap().push(prompt.to_owned());
        let request = prompt.rsplit_once("Request:\n").unwrap().1;
        let step = |op: &str, args: &[(&str, &str)]| {
            let args: Vec<_> =
                args.iter().map(|(name, text)| json!({"name": name, "value": format!("'{text}'")})).collect();
            json!([{"quote": request, "op": op, "args": args}])
        };
        let steps = match request.rsplit(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty()) {
            _ if request.contains("sales") => step("generate_report", &[("kind", "sales"), ("period", "day")]),
            Some(id) => step("lookup_order", &[("order_id", id)]),
            None => json!([]),
        };
        let message = json!({"role": "assistant", "content": json!({"steps": steps}).to_string()});
        json!({"choices": [{"finish_reason": "stop", "message": message}]})
    });
    let folder = Sandbox::shop();
    let model = format!("[model]\napi = 'openai'\nname = 'script'\nurl = '{url}/v1'\n");
    folder.write("intentc.toml", model + "[backends.shop]\nkind = 'shop'\ndatabase = 'shop.db'\n");
    (folder, prompts)
}

fn run_of(folder: &Sandbox, exit: i32, args: &[&str]) -> String {
    string(&folder.json(exit, &[&["do"], args].concat())["run"]).to_owned()
}

#[test]
fn coverage_without_a_model_passes_the_shop_and_fails_what_has_no_backend() {
    let folder = Sandbox::shop();
    let covered = folder.json(0, &["vocab", "coverage", "--no-parse"]);
    for (stage, outcome) in [("parse", "skip"), ("validation", "pass"), ("compilation", "pass")] {
        assert_eq!(each(&covered["operations"], stage), [outcome; 6].join(" "));
    }
    assert_eq!(covered["operations"][2]["request"], "Refund order 4822 in full, for the reason late delivery.");
    assert_eq!(codes(&folder.json(4, &["vocab", "coverage"])), "model-unavailable");
    assert_eq!(codes(&folder.json(1, &["vocab", "coverage", "refund"])), "unknown-operation");

    folder.write(
        "vocabulary/more.toml",
        "[operations.ping]\n[operations.odd.params]\nn = { type = 'integer', minimum = 2, maximum = 1 }",
    );
    let covered = folder.json(1, &["vocab", "coverage", "ping", "odd", "--no-parse"]);
    let [ping, odd] = [0, 1].map(|index| &covered["operations"][index]);
    assert_eq!((string(&ping["compilation"]), codes(ping).as_str()), ("fail", "no-backend"));
    assert_eq!((string(&odd["validation"]), codes(odd).as_str()), ("fail", "no-sample"));
}

#[test]
fn coverage_says_what_the_model_gave_and_resumes_and_leaves_no_record() {
    let (folder, prompts) = shop();
    let covered = folder.json(1, &["vocab", "coverage", "--save", "cases.toml"]);
    assert_eq!(each(&covered["operations"], "parse"), "pass fail fail fail fail fail");
    let (asked, saved) = (prompts.lock().unwrap().len(), folder.read("cases.toml"));
    let said = folder.text(1, &["vocab", "coverage", "--save", "cases.toml"]);
    for part in
        ["differs on `period`", r#"period="day""#, "did not choose it", "1 of 6 operations", "6/6 create_ticket"]
    {
        assert!(said.contains(part), "{part}: {said}");
    }
    assert_eq!((prompts.lock().unwrap().len(), saved.matches("[[cases]]").count()), (asked, 6));
    assert_eq!(folder.read("cases.toml"), saved);
    assert!(!folder.path(".intentc/store.db").exists());
}

#[test]
fn a_case_is_added_and_then_replaced_and_the_rest_of_the_file_stays() {
    let (folder, _) = shop();
    let before = "# Mine.\r\n[[cases]]\r\nrequest   = 'sing'  # never\r\n\r\n# The end.\r\n";
    folder.write("mine.toml", before);
    let run = run_of(&folder, 0, &["Bin order 4582"]);
    assert_eq!(folder.json(0, &["save", &run, "--case", "mine.toml"])["replaced"], false);
    assert!(folder.read("mine.toml").starts_with(before) && folder.read("mine.toml").contains("lookup_order"));

    folder.write("right.intent", CANCEL.replace("cancelled", "binned"));
    let correcting = ["save", &run, "--case", "mine.toml", "--intent", "right.intent"];
    assert!(folder.text(1, &correcting).contains("right.intent:2"));
    folder.write("right.intent", CANCEL);
    assert_eq!(folder.json(0, &correcting)["replaced"], true);
    assert!(folder.read("mine.toml").contains("status=\"cancelled\")\r\n'''"));
    folder.json(0, &["save", &run, "--case", "mine.toml", "--unservable"]);
    assert_eq!(folder.read("mine.toml"), format!("{before}\r\n[[cases]]\r\nrequest = \"Bin order 4582\"\r\n"));
}

#[test]
fn a_guess_needs_a_correction_or_an_answer_which_is_saved_with_the_words() {
    let (folder, _) = shop();
    let asked = folder.json(3, &["parse", "Find my order"]);
    let question = string(&asked["questions"][0]["id"]);
    assert_eq!(codes(&folder.json(1, &["save", question, "--case", "new/suite.toml"])), "open-question");
    assert!(!folder.path("new").exists());
    let answered = folder.json(0, &["answer", question, "order 4582"]);
    let saved = folder.json(0, &["save", string(&answered["hash"]), "--case", "new/suite.toml"]);
    assert_eq!(saved["request"], "Find my order\norder 4582");

    folder.json(0, &["parse", "Show 4582"]);
    assert_eq!(codes(&folder.json(1, &["save", string(&answered["hash"]), "--example"])), "ambiguous-id");
}

#[test]
fn what_cannot_be_saved_changes_no_file() {
    let (folder, _) = shop();
    let (run, config) = (run_of(&folder, 0, &["Show 4582"]), folder.read("intentc.toml"));
    folder.write("newer.toml", "version = 2");
    folder.write("other.toml", "vocabulary = 'other-vocabulary.toml'");
    folder.write("other-vocabulary.toml", "[operations.ping]");
    for suite in ["intentc.toml", "newer.toml", "other.toml", "refund.intent"] {
        let before = folder.read(suite);
        folder.json(1, &["save", &run, "--case", suite]);
        assert_eq!(folder.read(suite), before);
    }
    let (with_null, file) =
        (run_of(&folder, 0, &["Show 4580", "--set", "a=null"]), folder.json(0, &["check", "refund.intent"]));
    for id in [&with_null, string(&file["hash"])] {
        assert_eq!(codes(&folder.json(1, &["save", id, "--example"])), "unsavable");
    }
    assert_eq!(codes(&folder.json(1, &["save", &run, "--case", "./examples.toml", "--unservable"])), "unsavable");
    folder.json(2, &["save", &run]);
    assert!(!folder.path("examples.toml").exists() && folder.read("intentc.toml") == config);
}

#[test]
fn an_example_is_written_in_the_pinned_format() {
    let (folder, _) = shop();
    let run = run_of(&folder, 0, &["Bin order 4582", "--set", "desk=north"]);
    folder.write("right.intent", CANCEL);
    folder.json(0, &["save", &run, "--example", "--intent", "right.intent"]);
    assert_eq!(folder.read("examples.toml"), EXAMPLES);
}

#[test]
fn an_example_reaches_the_model_past_the_cache_and_a_stale_one_is_named() {
    let (folder, prompts) = shop();
    let is_shown = |request: &str| {
        folder.json(0, &["parse", request]);
        prompts.lock().unwrap().last().unwrap().contains("Bin order 4582")
    };
    assert!(!is_shown("Bin order 4590"));
    folder.write("examples.toml", EXAMPLES);
    assert!(is_shown("Bin order 4590") && !is_shown("Show order 4590"));

    folder.edit("examples.toml", "update_status", "set_status");
    for command in [&["parse", "Show order 4590"][..], &["vocab", "check"], &["vocab", "coverage"]] {
        let said = folder.text(1, command);
        assert!(
            said.contains("examples.toml:4") && said.contains("“Bin order 4582”") && said.contains("set_status"),
            "{said}"
        );
    }
    folder.write("examples.toml", "version = 2\nnew = true");
    assert!(folder.text(1, &["parse", "Show order 4590"]).contains("format version 2"));
}
