//! MCP servers, over stdio or Streamable HTTP.

mod child;
mod gauge;
mod listing;
mod remote;
mod result;
mod session;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use intentc_import::McpCall;
use intentc_ir::Operation;
use intentc_run::{Backend, Call, Failure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::limits::{Limits, OutputLimit, Timeout, brief};
use crate::secrets::{Credentials, Secrets};
use session::Session;

/// One listing serves to confirm all of a plan's operations, but not those of a plan that is approved later.
const RECENT: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Environment variables that the server is given. Their values are secrets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<String>,
    /// The environment variable that holds a bearer token for `url`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_from: Option<String>,
    /// In seconds, for each request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Timeout>,
    /// In bytes, for each reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_limit: Option<OutputLimit>,
}

impl Config {
    pub(crate) fn connect(&self, root: &Path, supplied: &Credentials) -> Result<Box<dyn Backend>, Failure> {
        let server = self.server(root, supplied)?;
        server.session()?;
        Ok(Box::new(server))
    }

    /// Every tool that the server lists, as JSON.
    pub fn list_tools(&self, root: &Path) -> Result<Vec<Value>, Failure> {
        let server = self.server(root, &Credentials::new())?;
        let tools = server.session()?.tools(RECENT).map_err(|failure| server.strike(failure))?;
        Ok(tools.to_vec())
    }

    fn server(&self, root: &Path, supplied: &Credentials) -> Result<Server, Failure> {
        let mut secrets = Secrets::new(supplied);
        for variable in &self.secrets {
            secrets.read(variable)?;
        }
        let address = match (self.command.split_first(), &self.url, &self.token_from) {
            (Some((program, args)), None, None) => {
                Address::Command { program: program.clone(), args: args.to_vec(), root: root.to_owned() }
            }
            (None, Some(url), variable) => {
                let token = variable.as_deref().map(|variable| secrets.read(variable)).transpose()?;
                Address::Url { url: url.clone(), token }
            }
            (Some(_), None, Some(_)) => {
                return Err(Failure::refused("`token_from` goes with `url`; for a `command`, use `secrets`"));
            }
            _ => return Err(Failure::refused("an MCP backend needs either `command` or `url`, and not both")),
        };
        let limits = Limits::new(self.timeout, self.output_limit);
        Ok(Server { address, limits, secrets: Arc::new(secrets), current: Mutex::default() })
    }
}

enum Address {
    Command { program: String, args: Vec<String>, root: PathBuf },
    Url { url: String, token: Option<String> },
}

struct Server {
    address: Address,
    limits: Limits,
    secrets: Arc<Secrets>,
    current: Mutex<Option<Arc<Session>>>,
}

impl Server {
    fn session(&self) -> Result<Arc<Session>, Failure> {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(session) = current.take().filter(|session| session.is_usable()) {
            return Ok(current.insert(session).clone());
        }
        let session = Session::open(&self.address, self.limits, &self.secrets).map_err(|fault| self.strike(fault))?;
        Ok(current.insert(Arc::new(session)).clone())
    }

    /// A session that `work` spoils ends as soon as the other calls on it have, so that a server which was given up
    /// on does not go on working unseen.
    fn with_session<T>(&self, work: impl FnOnce(&Session) -> Result<T, Failure>) -> Result<T, Failure> {
        let session = self.session()?;
        let outcome = work(&session);
        if !session.is_usable() {
            self.current.lock().unwrap_or_else(PoisonError::into_inner).take_if(|other| Arc::ptr_eq(other, &session));
        }
        outcome
    }

    fn strike(&self, failure: Failure) -> Failure {
        brief(Failure { message: self.secrets.strike(&failure.message), ..failure })
    }
}

impl Backend for Server {
    fn call(&self, call: &Call) -> Result<Value, Failure> {
        let outcome = self.with_session(|session| {
            let tool = unchanged_tool(&session.tools(Duration::MAX)?, call.op, call.operation)?;
            result::value(session.call(tool, call.args)?, &call.operation.returns)
        });
        self.secrets.strike_outcome(outcome).map_err(brief)
    }

    fn confirm(&self, op: &str, operation: &Operation) -> Result<(), Failure> {
        let confirmed = self.with_session(|session| unchanged_tool(&session.tools(RECENT)?, op, operation));
        confirmed.map(drop).map_err(|failure| self.strike(failure))
    }
}

/// The name of the operation's tool. A hand-written operation has no fingerprint, so its tool need only exist.
fn unchanged_tool(tools: &[Value], op: &str, operation: &Operation) -> Result<String, Failure> {
    #[derive(Default, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Expected {
        tool: Option<String>,
        fingerprint: Option<intentc_base::Hash>,
    }

    let expected = operation.call.clone().map(serde_json::from_value::<Expected>).transpose();
    let expected = expected.map_err(|fault| Failure::refused(format!("the `call` of `{op}` is wrong: {fault}")))?;
    let Expected { tool, fingerprint } = expected.unwrap_or_default();
    let name = tool.unwrap_or_else(|| op.to_owned());
    let fault = match tools.iter().find(|tool| tool["name"] == name.as_str()) {
        None => format!("the server does not list the tool `{name}`"),
        Some(live) if fingerprint.is_some_and(|imported| imported != McpCall::of(live).fingerprint) => {
            format!("the server's tool `{name}` has changed since it was imported")
        }
        Some(_) => return Ok(name),
    };
    Err(Failure::refused(format!("{fault}; run `intentc vocab import` again to see what it offers now")))
}
