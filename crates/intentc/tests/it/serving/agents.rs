//! The MCP server under the official Python client, which holds each result to its tool's output schema.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::server::*;
use crate::parcel::*;
use crate::sandbox::*;

struct Agent {
    relay: Child,
    replies: Lines<BufReader<ChildStdout>>,
    tools: Value,
}

impl Agent {
    /// `mode` is the client's: `auto`, or `legacy` for the `initialize` handshake.
    fn start(sandbox: &Sandbox, mode: &str, server: &[&str]) -> Agent {
        let mut relay = Command::new(format!("{SERVERS}/python/bin/python"));
        relay.args([&format!("{CLIENTS}/mcp_relay.py"), mode]).args(server).current_dir(sandbox.path(""));
        for (name, value) in sandbox.command(&[]).get_envs() {
            if let Some(value) = value {
                relay.env(name, value)
            } else {
                relay.env_remove(name)
            };
        }
        let mut relay = relay.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut agent =
            Agent { replies: BufReader::new(relay.stdout.take().unwrap()).lines(), relay, tools: Value::Null };
        agent.tools = agent.reply()["tools"].take();
        agent
    }

    fn on_stdio(sandbox: &Sandbox, mode: &str) -> Agent {
        Agent::start(sandbox, mode, &[env!("CARGO_BIN_EXE_intentc"), "serve", "--mcp"])
    }

    fn reply(&mut self) -> Value {
        serde_json::from_str(&self.replies.next().expect("the client has ended").unwrap()).unwrap()
    }

    fn attempt(&mut self, tool: &str, arguments: Value) -> Value {
        writeln!(self.relay.stdin.as_ref().unwrap(), "{}", json!([tool, arguments])).unwrap();
        self.reply()
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.attempt(tool, arguments);
        assert_eq!(result["isError"], false, "{result}");
        result["structuredContent"].take()
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        drop(self.relay.wait());
    }
}

fn refund(shop: &Sandbox, agent: &mut Agent) {
    let vocabulary = agent.call("list_operations", json!({}));
    assert!(
        each(&vocabulary["operations"], "name").contains("issue_refund") && vocabulary["types"]["OrderId"].is_object()
    );
    let faulty =
        agent.attempt("check_intent", json!({ "intent": REFUND.replace("order_ref=order", "order_ref=4582") }));
    assert_eq!(
        (&faulty["isError"], &faulty["structuredContent"]["diagnostics"][0]["span"]["line"]),
        (&json!(true), &json!(2))
    );

    let run = agent.call("submit_intent", json!({ "intent": REFUND }));
    let id = json!({ "run": run["run"] });
    assert_eq!(agent.call("submit_intent", json!({ "intent": REFUND }))["run"], run["run"]);
    assert_eq!(standing(&agent.call("resume_run", id.clone())), "waiting approval");
    assert!(
        string(&agent.attempt("approve", json!({ "run": run["run"], "hash": run["hash"] }))["error"])
            .contains("no tool")
    );
    assert_eq!(agent.attempt("submit_intent", json!({ "intent": REFUND, "user": "the owner" }))["isError"], true);
    assert_eq!(shop.refunds_and_mail(), (0, 0));

    shop.json(0, &["approve", string(&run["hash"])]);
    assert_eq!(standing(&agent.call("get_run", json!({ "run": run["run"], "wait": 30 }))), "waiting resume");
    assert_eq!((standing(&agent.call("resume_run", id)).as_str(), shop.refunds_and_mail()), ("succeeded", (1, 1)));
    assert_eq!(agent.call("why", json!({ "id": run["run"] }))["provenance"]["approval"]["by"], "tester");
    assert_eq!(each(&agent.call("list_runs", json!({}))["runs"], "status"), "succeeded");
}

#[test]
fn an_agent_acts_only_once_a_person_has_approved() {
    for mode in ["auto", "legacy"] {
        let shop = Sandbox::shop();
        refund(&shop, &mut Agent::on_stdio(&shop, mode));
        let shop = Sandbox::shop();
        let server = Server::start(&shop);
        refund(&shop, &mut Agent::start(&shop, mode, &[&format!("{}/mcp", server.url), SUBMIT]));
    }
}

#[test]
fn an_agent_takes_a_requirement_from_its_brief_to_a_pass() {
    let parcel = Parcel::new();
    parcel.break_code();
    let mut agent = Agent::on_stdio(&parcel, "auto");
    assert_eq!(
        each(&agent.call("list_requirements", json!({ "search": "weight" }))["requirements"], "id"),
        "REQ-WEIGHT"
    );
    assert_eq!(agent.call("get_requirement", json!({ "id": "REQ-WEIGHT" }))["text"], parcel.read(REQUIREMENT));
    assert_eq!(agent.call("get_contract", json!({ "id": "task-weight" }))["state"], "open");
    assert!(string(&agent.call("bundle", json!({ "unit": "REQ-WEIGHT" }))["brief"]).contains("rejects_heavy_parcel"));
    let symbol = agent.call("find_code", json!({ "name": "accepts" }))["symbols"][0].take();
    assert_eq!(symbol["file"], CODE);
    assert!(
        each(&agent.call("show_code", json!({ "symbol": symbol["id"] }))["edges"], "from")
            .contains("rejects_heavy_parcel")
    );

    assert_eq!(agent.call("verify", json!({}))["conclusion"], "failed");
    parcel.edit(CODE, "<= 9000", "< 2001");
    let quick = agent.call("verify", json!({ "affected": true }));
    assert_eq!((&quick["conclusion"], &quick["passed"]), (&json!("partial"), &json!(false)));
    assert_eq!(agent.call("verify", json!({}))["passed"], true);
    assert_eq!(agent.call("get_requirement", json!({ "id": "REQ-WEIGHT" }))["liveness"], "honored");
    assert!(agent.call("why", json!({ "id": "REQ-WEIGHT" }))["trace"].to_string().contains("rejects_heavy_parcel"));
}

#[test]
fn the_tools_are_few_and_say_truly_which_only_read() {
    let shop = Sandbox::shop();
    let tools = Agent::on_stdio(&shop, "auto").tools.as_array().unwrap().clone();
    assert!(tools.len() <= 20);
    assert!(
        tools.iter().all(|tool| tool["inputSchema"]["type"] == "object" && tool["outputSchema"]["type"] == "object")
    );
    let acting = Value::from_iter(tools.into_iter().filter(|tool| tool["annotations"]["readOnlyHint"] != true));
    assert_eq!(each(&acting, "name"), "submit_intent submit_request resume_run verify");
}

#[test]
fn in_front_of_another_server_each_action_is_approved_and_journalled() {
    let folder = Sandbox::empty();
    folder.write("files/a.txt", "rye");
    folder.json(0, &["init"]);
    let filesystem = format!("{SERVERS}/node_modules/.bin/mcp-server-filesystem");
    folder.json(0, &["vocab", "import", "--name", "files", "--mcp", "--", &filesystem, "files"]);
    let (mut agent, server) = (Agent::on_stdio(&folder, "auto"), Server::start(&folder));
    let copy = r#"a = read_text_file(path="a.txt"); write_file(path="b.txt", content=a.content)"#;
    let run = agent.call("submit_intent", json!({ "intent": copy }));
    assert!(!folder.path("files/b.txt").exists());
    server.approve(&run);
    assert_eq!(standing(&agent.call("get_run", json!({ "run": run["run"] }))), "succeeded");
    assert_eq!(folder.read("files/b.txt"), "rye");
}

#[test]
fn init_adds_the_server_to_an_agents_settings_and_keeps_the_rest() {
    let folder = Sandbox::empty();
    folder.write(".mcp.json", r#"{ "mcpServers": { "notes": { "command": "notes" } } }"#);
    folder.write(".codex/config.toml", "# mine\nmodel = 'small'\n");
    for agent in ["claude", "codex", "claude"] {
        folder.json(0, &["init", "--agent", agent]);
    }
    let servers =
        json!({ "notes": { "command": "notes" }, "intentc": { "command": "intentc", "args": ["serve", "--mcp"] } });
    assert_eq!(serde_json::from_str::<Value>(&folder.read(".mcp.json")).unwrap()["mcpServers"], servers);
    let codex = folder.read(".codex/config.toml");
    assert!(codex.starts_with("# mine\nmodel = 'small'\n") && codex.contains("[mcp_servers.intentc]"), "{codex}");
    assert!(folder.read(".claude/skills/intentc/SKILL.md").starts_with("---\nname: intentc\n"));

    let commented = "{ // mine\n \"servers\": {} }";
    folder.write(".vscode/mcp.json", commented);
    let said = folder.text(1, &["init", "--agent", "copilot"]);
    assert!(["no comments", "under `servers` yourself", "SKILL.md"].iter().all(|part| said.contains(part)), "{said}");
    assert_eq!(folder.read(".vscode/mcp.json"), commented);
}
