//! `serve --mcp` with no client library in between, for what such a library would not send.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::sandbox::*;

pub struct Conversation {
    child: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

/// `arguments` is JSON. The id stands last, as some clients put it.
pub fn tool_call(id: usize, tool: &str, arguments: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}},"id":{id}}}"#
    )
}

impl Conversation {
    pub fn start(sandbox: &Sandbox) -> Conversation {
        let mut child =
            sandbox.command(&["serve", "--mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut conversation = Conversation { replies: BufReader::new(child.stdout.take().unwrap()).lines(), child };
        let client = json!({ "name": "test", "version": "1" });
        let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        conversation.ask(json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params }));
        conversation.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        conversation
    }

    pub fn send(&mut self, line: impl ToString) {
        self.child.stdin.as_ref().unwrap().write_all((line.to_string() + "\n").as_bytes()).unwrap();
    }

    /// Gives the next reply, whichever request it is to.
    pub fn ask(&mut self, line: impl ToString) -> Value {
        self.send(line);
        serde_json::from_str(&self.replies.next().expect("the server has ended").unwrap()).unwrap()
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        drop((self.child.kill(), self.child.wait()));
    }
}

#[test]
fn only_a_notification_goes_unanswered() {
    let shop = Sandbox::shop();
    let mut agent = Conversation::start(&shop);
    agent.send("\n{\"jsonrpc\": \"2.0\", \"method\": 7}");
    let misshapen = agent.ask(r#"{"jsonrpc": "2.0", "id": "a", "method": 7}"#);
    assert_eq!((&misshapen["id"], &misshapen["error"]["code"]), (&json!("a"), &json!(-32600)));
    assert!(string(&agent.ask("hello")["error"]["message"]).contains("JSON"));
    assert!(string(&agent.ask("x".repeat(40 << 20))["error"]["message"]).contains("over 2 MB"));
    assert_eq!(agent.ask(tool_call(1, "list_runs", "{}"))["result"]["structuredContent"], json!({ "runs": [] }));
}
