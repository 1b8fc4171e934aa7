//! Requests whose next step depends on what a read returns. The model is a script behind OpenAI's API on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::sandbox::*;

const REQUEST: &str = "Read note.txt and create the file that it names";

const VOCABULARY: &str = r#"backend = "local"
[operations]
read = { effect = "read", untrusted = true, params = { file = "string" }, returns = "string", call = { command = ["cat", "--", "{file}"] } }
create = { params = { file = "string" }, call = { command = ["mkdir", "--", "{file}"] } }"#;

fn plan(op: &str, file: &str, needs_results: bool) -> Value {
    let args = [json!({ "name": "file", "value": json!(file).to_string() })];
    let step = json!({ "quote": REQUEST, "label": op, "op": op, "args": args, "for": "", "if": "", "after": [] });
    json!({ "steps": [step], "unserved": [], "background": [], "needs_results": needs_results })
}

/// A workspace whose model first reads the note, and once it has seen the note's text creates what it names.
fn workspace(vocabulary: &str) -> Sandbox {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let folder = Sandbox::empty();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    folder.write(
        "intentc.toml",
        format!("[model]\napi = 'openai'\nname = 'script'\nurl = '{url}'\n[backends.local]\nkind = 'program'"),
    );
    folder.write("vocabulary/files.toml", vocabulary);
    folder.write("note.txt", "surprise");
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let mut reader = BufReader::new(&stream);
            let head: Vec<String> =
                reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let length =
                head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
            let mut asked = String::new();
            reader.take(length.unwrap()).read_to_string(&mut asked).unwrap();
            let plan = if asked.contains("surprise") {
                plan("create", "surprise", false)
            } else {
                plan("read", "note.txt", true)
            };
            let reply = json!({ "choices": [{ "finish_reason": "stop", "message": { "role": "assistant", "content": plan.to_string() } }] }).to_string();
            write!(stream, "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{reply}", reply.len()).unwrap();
        }
    });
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
