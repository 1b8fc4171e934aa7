//! The other ways in: words, and an agent over MCP.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::cluster::*;
use crate::rounds;
use crate::sandbox::*;

#[test]
fn each_round_of_a_request_goes_where_the_first_went() {
    let (cluster, [sender, tools, third]) = (Cluster::start(), [(); 3].map(|()| rounds::workspace(rounds::VOCABULARY)));
    std::fs::remove_file(sender.path("note.txt")).unwrap();
    // The first round waits, so that the second is begun by a command that names no server.
    sender.write("intentc.toml", sender.read("intentc.toml") + "\n[policy]\nask = ['read']");
    let _worker = cluster.worker(&tools);
    let first = cluster.json(&sender, 3, &["do", rounds::REQUEST]);
    let done = sender.json(0, &["resume", string(&first["run"]), "--yes"]);
    assert_eq!((tools.path("surprise").is_dir(), sender.path("surprise").exists()), (true, false));

    until(|| {
        cluster
            .temporal(&["workflow", "count", "--query", "ExecutionStatus = 'Completed'"])
            .unwrap()
            .contains("Total: 2")
    });
    cluster.json(&third, 0, &["export", string(&done["run"]), "--out", "run.json"]);
    assert_eq!(third.json(0, &["replay", "run.json"])["provenance"], done["provenance"]);
}

#[test]
fn an_agents_run_is_made_by_the_workers_and_its_approval_stays_used_once_it_is_pruned() {
    let (cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    let _worker = cluster.worker(&tools);
    let mut command = sender.command(&["serve", "--mcp", "--temporal", &cluster.address]);
    let mut server = Process(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let (mut input, mut replies) =
        (server.0.stdin.take().unwrap(), BufReader::new(server.0.stdout.take().unwrap()).lines());
    let mut ask = |id: u32, method: &str, params: Value| {
        writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })).unwrap();
        let reply: Value = serde_json::from_str(&replies.next().unwrap().unwrap()).unwrap();
        if method == "initialize" {
            writeln!(input, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).unwrap();
        }
        reply["result"]["structuredContent"].clone()
    };
    let client = json!({ "name": "agent", "version": "1" });
    ask(1, "initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }));
    let run = ask(2, "tools/call", json!({ "name": "submit_intent", "arguments": { "intent": REFUND } }));
    sender.json(0, &["approve", string(&run["hash"])]);
    let done = ask(3, "tools/call", json!({ "name": "resume_run", "arguments": { "run": run["run"] } }));
    assert_eq!((string(&done["status"]), tools.refunds_and_mail()), ("succeeded", (1, 1)));

    assert_eq!(sender.json(0, &["prune", "--older-than", "1ms", "--yes"])["runs"], json!([run["run"]]));
    until(|| each(&cluster.json(&sender, 0, &["runs"])["runs"], "status") == "succeeded");
    cluster.json(&sender, 3, &["run", "refund.intent"]);
}
