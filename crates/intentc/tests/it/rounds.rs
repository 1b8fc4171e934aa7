//! Requests whose next step depends on what a read returns. The model is a script behind OpenAI's API on loopback.

use serde_json::{Value, json};

use crate::sandbox::*;

pub const REQUEST: &str = "Read note.txt and create the file that it names";

pub const VOCABULARY: &str = r#"backend = "local"
[operations]
read = { effect = "read", untrusted = true, params = { file = "string" }, returns = "string", call = { command = ["cat", "--", "{file}"] } }
create = { params = { file = "string" }, call = { command = ["mkdir", "--", "{file}"] } }"#;

fn plan(op: &str, file: &str, needs_results: bool) -> Value {
    let args = [json!({ "name": "file", "value": json!(file).to_string() })];
    let step = json!({ "quote": REQUEST, "label": op, "op": op, "args": args, "for": "", "if": "", "after": [] });
    json!({ "steps": [step], "unserved": [], "background": [], "needs_results": needs_results })
}

/// A workspace whose model first reads the note, and once it has seen the note's text creates what it names.
pub fn workspace(vocabulary: &str) -> Sandbox {
    let url = crate::loopback::serve(|_, asked| {
        let plan =
            if asked.contains("surprise") { plan("create", "surprise", false) } else { plan("read", "note.txt", true) };
        json!({ "choices": [{ "finish_reason": "stop", "message": { "role": "assistant", "content": plan.to_string() } }] })
    });
    let folder = Sandbox::empty();
    folder.write(
        "intentc.toml",
        format!("[model]\napi = 'openai'\nname = 'script'\nurl = '{url}/v1'\n[backends.local]\nkind = 'program'"),
    );
    folder.write("vocabulary/files.toml", vocabulary);
    folder.write("note.txt", "surprise");
    folder
}

#[test]
fn each_round_is_a_run_in_one_chain_and_none_is_repeated() {
    let folder = workspace(VOCABULARY);
    let waiting = folder.json(3, &["do", REQUEST]);
    assert_eq!(each(&waiting["steps"], "status"), "succeeded not_run");
    assert_eq!(waiting["steps"][1]["untrusted"], json!(["file"]));
    let (first, second) = (string(&waiting["rounds"][0]["run"]), string(&waiting["run"]));
    // A second `mkdir` would fail.
    for _ in 0..2 {
        assert_eq!(folder.json(0, &["resume", first, "--yes"])["run"], second);
    }
    assert!(folder.path("surprise").is_dir() && folder.text(0, &["why", second]).contains(first));
    folder.json(0, &["replay", second]);
    let tampering = "UPDATE journal SET event = replace(event, 'surprise', 'other') WHERE run = 1";
    folder.database(".intentc/store.db").execute(tampering, []).unwrap();
    folder.json(1, &["replay", second]);
}

#[test]
fn a_value_copied_from_an_untrusted_result_does_not_reach_a_protected_parameter() {
    let folder = workspace(&VOCABULARY.replace("create = {", "create = { protected = ['file'],"));
    let output = folder.command(&["do", REQUEST, "--yes"]).output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(!output.status.success() && said.contains("untrusted") && !folder.path("surprise").exists(), "{said}");
}
