//! A running `intentc serve`, and calls to it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::sandbox::*;

pub const CLIENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients");
pub const SUBMIT: &str = "token-of-the-application-000";
pub const OTHER: &str = "token-of-another-application";
pub const APPROVE: &str = "token-of-the-reviewer-000000";

pub struct Server {
    child: Child,
    client: Client,
    pub url: String,
    /// What it printed when it started.
    pub greeting: Value,
}

impl Server {
    pub fn start(sandbox: &Sandbox) -> Server {
        Server::of(&mut Server::command(sandbox))
    }

    /// For the clients `app`, `other` and `reviewer`.
    pub fn command(sandbox: &Sandbox) -> Command {
        let clients = [("app", SUBMIT, "submit"), ("other", OTHER, "submit"), ("reviewer", APPROVE, "approve")];
        let table = |(name, token, may)| format!("[clients.{name}]\ntoken = '{token}'\nmay = '{may}'\n");
        let file = sandbox.outside("clients.toml");
        std::fs::write(&file, clients.map(table).concat()).unwrap();
        sandbox.command(&["serve", "--clients", file.to_str().unwrap()])
    }

    #[allow(deprecated, reason = "the client needs some TLS provider, though it never uses one")]
    pub fn of(command: &mut Command) -> Server {
        let mut child = command.args(["--port", "0", "--format", "json"]).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let greeting: Value = serde_json::from_str(&line).unwrap();
        drop(rustls::crypto::ring::default_provider().install_default());
        let client = Client::builder().no_proxy().timeout(None).build().unwrap();
        Server { child, client, url: string(&greeting["url"]).to_owned(), greeting }
    }

    pub fn request(&self, method: Method, token: &str, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url)).bearer_auth(token)
    }

    #[track_caller]
    pub fn get(&self, status: u16, path: &str) -> Value {
        reply(status, self.request(Method::GET, SUBMIT, path))
    }

    #[track_caller]
    pub fn post(&self, status: u16, token: &str, path: &str, body: Value) -> Value {
        reply(status, self.request(Method::POST, token, path).json(&body))
    }

    /// One message to `/mcp`.
    pub fn mcp(&self, body: String) -> RequestBuilder {
        let request = self.request(Method::POST, SUBMIT, "/mcp").header("Content-Type", "application/json");
        request.header("Accept", "application/json, text/event-stream").body(body)
    }

    #[track_caller]
    pub fn submit(&self, intent: &str) -> Value {
        self.post(200, SUBMIT, "/v1/intents", json!({ "intent": intent }))
    }

    /// With the hash that `run` shows.
    #[track_caller]
    pub fn approve(&self, run: &Value) -> Value {
        self.post(200, APPROVE, &at(run, "/approve"), json!({ "hash": run["hash"] }))
    }

    /// As Ctrl-C does.
    pub fn stop(mut self) -> Option<i32> {
        assert!(Command::new("kill").args(["-INT", &self.child.id().to_string()]).status().unwrap().success());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop((self.child.kill(), self.child.wait()));
    }
}

pub fn at(run: &Value, rest: &str) -> String {
    format!("/v1/runs/{}{rest}", string(&run["run"]))
}

/// A run's status, and what it waits for.
pub fn standing(run: &Value) -> String {
    [&run["status"], &run["waits_for"]].into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn reply(status: u16, request: RequestBuilder) -> Value {
    let response = request.send().unwrap();
    let (found, body) = (response.status().as_u16(), response.text().unwrap());
    assert_eq!(found, status, "{body}");
    serde_json::from_str(&body).unwrap()
}

/// Its standard output, after checking that it passed.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|fault| panic!("{command:?}: {fault}; `scripts/test` installs it"));
    let said = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{said}\n{}", String::from_utf8_lossy(&output.stderr));
    said
}
