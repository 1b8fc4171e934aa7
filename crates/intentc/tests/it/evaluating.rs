//! `eval` as a user runs it. The model is a script behind OpenAI's API on loopback.

use std::sync::mpsc;

use serde_json::json;

use crate::sandbox::*;

const SUITE: &str = r#"version = 1

[[cases]]
id = "mine"
group = "refunds"
request = "Refund my order, the item is damaged"
expected = '''
order = lookup_order(order_id=context.mine)
issue_refund(order_ref=order, reason="damaged_item")
'''

[[cases]]
request = "Shred my order"
"#;

/// The example shop, with a model that always refunds the order of the context. It calls `on_request` first.
fn shop(mut on_request: impl FnMut() + Send + 'static) -> Sandbox {
    let url = crate::loopback::serve(move |_, asked| {
        on_request();
        let quote = if asked.contains("Shred my") { "Shred my order" } else { "Refund my order, the item is damaged" };
        let arg = |name: &str, value: &str| json!({ "name": name, "value": value });
        let refund = [arg("order_ref", "order"), arg("reason", "\"damaged_item\"")];
        let plan = json!({ "steps": [
            { "quote": quote, "label": "order", "op": "lookup_order", "args": [arg("order_id", "context.mine")] },
            { "quote": quote, "label": "refund", "op": "issue_refund", "args": refund },
        ] });
        json!({ "choices": [{ "finish_reason": "stop", "message": { "role": "assistant", "content": plan.to_string() } }] })
    });
    let shop = Sandbox::shop();
    let settings = format!("[model]\napi = 'openai'\nname = 'script'\nurl = '{url}/v1'\n[parse]\nthreshold = 0.25\n");
    let context = "[context]\nmine = { type = 'OrderId', value = '4582' }";
    shop.write("intentc.toml", format!("{}{settings}{context}", shop.read("intentc.toml")));
    shop.write("suite.toml", SUITE);
    shop
}

#[test]
fn it_uses_the_workspaces_settings_and_leaves_its_shop_and_store_alone() {
    let (asked, requests) = mpsc::channel();
    let shop = shop(move || asked.send(()).unwrap());
    let report = shop.json(0, &["eval", "suite.toml"]);
    assert_eq!(report["groups"]["refunds"]["execution"]["parser"]["count"], 1, "{report:#}");
    assert_eq!(report["measures"]["wrong_write"]["parser"]["count"], 1);
    assert_eq!(report["answering"]["threshold"], 0.25);
    assert!(shop.read(".intentc/eval/suite/report.html").contains("Shred my order"));
    assert_eq!((shop.refunds_and_mail(), &shop.json(0, &["runs"])["runs"]), ((0, 0), &json!([])));

    assert_eq!(requests.try_iter().count(), 2);
    assert!(shop.text(0, &["eval", "suite.toml", "--min-right", "50"]).contains("[2/2"));
    assert_eq!(codes(&shop.json(1, &["eval", "suite.toml", "--min-right", "50.1"])), "too-few-right");
    assert_eq!(codes(&shop.json(1, &["eval", "suite.toml", "--baseline"])), "no-baseline");
    assert_eq!(codes(&shop.json(1, &["eval", "suite.toml", "--operations", "10"])), "too-few-operations");
    assert_eq!(requests.try_iter().count(), 0);
}

#[test]
fn it_never_calls_a_backend_of_the_workspace() {
    let shop = shop(|| ());
    shop.edit("intentc.toml", "kind = \"shop\"\ndatabase = \"shop.db\"", "kind = 'program'");
    let vocabulary = "backend = 'shop'\ntypes.OrderId.base = 'string'\n[operations]
lookup_order = { effect = 'read', params = { order_id = 'OrderId' }, returns = 'string', call = { command = ['touch', 'called'] } }
issue_refund = { params = { order_ref = 'string', reason = 'string' }, call = { command = ['touch', 'called'] } }";
    shop.write("vocabulary/shop.toml", vocabulary);
    let report = shop.json(0, &["eval", "suite.toml", "--group", "refunds"]);
    assert_eq!(report["measures"]["execution"]["parser"]["count"], 1, "{report:#}");
    assert!(string(&report["notes"][0]).contains("stand-in"));
    shop.write("suite.toml", format!("{SUITE}[backends.shop]\nkind = 'program'\nreset = ['true']\nstate = ['true']"));
    assert!(shop.text(1, &["eval", "suite.toml"]).contains("real backend"));
    shop.write("evals/suite.toml", shop.read("suite.toml"));
    assert!(shop.text(1, &["eval", "evals/suite.toml"]).contains("real backend"));
    assert!(!shop.path("called").exists());
}

#[test]
fn outside_a_workspace_it_needs_only_a_vocabulary_and_a_model() {
    let folder = Sandbox::empty();
    folder.write("tools.toml", "[operations.ring]");
    folder.write("suite.toml", "vocabulary = 'tools.toml'\n[[cases]]\nrequest = 'Ring'\nexpected = 'ring()'");
    let report = folder.json(4, &["eval", "suite.toml"]);
    assert_eq!((codes(&report).as_str(), &report["complete"]), ("model-unavailable", &json!(false)));
    assert_eq!(codes(&folder.json(1, &["eval", "."])), "bad-suite");
    for flags in [["--sample", "0"], ["--part", "all"], ["--min-right", "101"]] {
        folder.json(2, &[&["eval", "suite.toml"], &flags[..]].concat());
    }
}

#[test]
#[cfg(unix)]
fn ctrl_c_reports_what_is_done_and_passes_no_gate() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let ((asked, requests), (release, held)) = (mpsc::channel(), mpsc::channel::<()>());
    let shop = shop(move || {
        asked.send(()).unwrap();
        held.recv().unwrap_or_default();
    });
    let args = ["eval", "suite.toml", "--min-right", "0"];
    let mut child = shop.command(&args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    requests.recv().unwrap();
    assert!(Command::new("sh").args(["-c", "kill -INT $0", &child.id().to_string()]).status().unwrap().success());
    let mut errors = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(errors.any(|line| line.unwrap().contains("Ctrl-C again")));
    drop(release);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8(output.stdout).unwrap().contains("1 of 2 cases"));
    assert_eq!((&shop.json(0, &args)["complete"], requests.try_iter().count()), (&json!(true), 1));
}

#[test]
fn a_suite_that_cannot_be_scored_is_refused_at_its_place() {
    let shop = shop(|| ());
    let case = "[[cases]]\nrequest = 'Show it'\n";
    for (suite, cause) in [
        (format!("free_text = ['create_ticket.sumary']\n{case}"), "create_ticket.summary"),
        (format!("{case}expected = 'input i: OrderId; lookup_order(order_id=i)'"), "cannot have inputs"),
        (format!("{case}id = ''"), "is empty"),
    ] {
        shop.write("bad.toml", suite);
        let said = shop.text(1, &["eval", "bad.toml"]);
        assert!(said.contains(cause) && said.contains("bad.toml:"), "{said}");
    }
}
