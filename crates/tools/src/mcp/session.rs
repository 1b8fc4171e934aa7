//! One connection to a server, behind a synchronous face. It sends no request twice.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use intentc_ir::Arguments;
use intentc_run::{Failure, FailureKind};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientCapabilities, ClientConfig, ClientRequest, Implementation,
    ListToolsRequest, PaginatedRequestParams, ProtocolVersion,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, NotificationContext, PeerRequestOptions, RunningService, ServiceError,
    serve_client_with_lifecycle,
};
use rmcp::{ClientHandler, RoleClient};
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::time::timeout;

use super::child::Child;
use super::gauge::Gauge;
use super::remote::{self, undelivered};
use super::{Address, listing};
use crate::limits::{Limits, quoting};
use crate::secrets::Secrets;

/// How long the SDK waits for `server/discover` before it takes the server for an older one.
const DISCOVERY: Duration = Duration::from_secs(10);
/// The SDK makes up a JSON-RPC error with this text when a session ends under a call that the server has accepted.
const SESSION_LOST: &str = "Session expired (HTTP 404)";

type Service = RunningService<RoleClient, Client>;
type Listed = (Instant, Arc<[Value]>);

#[derive(Default)]
struct Client {
    tools_changed: AtomicBool,
}

impl ClientHandler for Client {
    fn get_info(&self) -> ClientConfig {
        let us = Implementation::new("intentc", env!("CARGO_PKG_VERSION"));
        let mut info = ClientConfig::new(ClientCapabilities::default(), us);
        info.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        info
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.tools_changed.store(true, Ordering::SeqCst);
    }
}

pub struct Session {
    service: Service,
    child: Option<Child>,
    listed: Mutex<Option<Listed>>,
    spoiled: AtomicBool,
    gauge: Gauge,
    secrets: Arc<Secrets>,
    runtime: Runtime,
}

impl Session {
    pub fn open(address: &Address, limits: Limits, secrets: &Arc<Secrets>) -> Result<Session, Failure> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(Failure::unavailable)?;
        let discover =
            ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None };
        let started = Instant::now();
        let (service, child, gauge) = runtime.block_on(async {
            match start(address, limits, secrets, discover).await {
                // Some older servers exit when the first request is not `initialize`.
                Err(_) if started.elapsed() < limits.timeout => {
                    start(address, limits, secrets, ClientLifecycleMode::Initialize).await
                }
                outcome => outcome,
            }
        })?;
        let (listed, spoiled) = Default::default();
        Ok(Session { service, child, listed, spoiled, gauge, secrets: secrets.clone(), runtime })
    }

    pub fn is_usable(&self) -> bool {
        !self.spoiled.load(Ordering::SeqCst) && self.gauge.fault().is_none() && !self.service.is_transport_closed()
    }

    /// The server is asked again if the last list is older than `age`, or if it has announced a change.
    pub fn tools(&self, age: Duration) -> Result<Arc<[Value]>, Failure> {
        let mut listed = self.listed.lock().unwrap_or_else(PoisonError::into_inner);
        let changed = self.service.service().tools_changed.swap(false, Ordering::SeqCst);
        listed.take_if(|(when, _)| changed || when.elapsed() > age);
        if let Some((_, tools)) = &*listed {
            return Ok(tools.clone());
        }
        let tools = listing::all_tools(self.gauge.limits, |cursor| {
            let request = ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
            self.request(ClientRequest::ListToolsRequest(request)).map_err(|failure| Failure {
                // Whatever became of this request, no tool has been called.
                kind: if failure.kind == FailureKind::Unknown { FailureKind::Unavailable } else { failure.kind },
                message: format!("cannot list the tools: {}", failure.message),
            })
        })?;
        let tools = tools.into_iter().map(|tool| self.secrets.strike_value(tool)).collect();
        Ok(listed.insert((Instant::now(), tools)).1.clone())
    }

    pub fn call(&self, tool: String, args: &Arguments) -> Result<Value, Failure> {
        let params = CallToolRequestParams::new(tool).with_arguments(args.clone());
        self.request(ClientRequest::CallToolRequest(CallToolRequest::new(params)))
    }

    /// Goes below the SDK's `list_tools` and `call_tool`, which keep a cache and send a call again with more input.
    fn request(&self, request: ClientRequest) -> Result<Value, Failure> {
        self.runtime.block_on(async {
            let options = PeerRequestOptions::with_timeout(self.gauge.limits.timeout);
            let reply = async { self.service.send_request_with_option(request, options).await?.await_response().await };
            match reply.await {
                Ok(result) => serde_json::to_value(result).map_err(Failure::unknown),
                Err(ServiceError::McpError(error)) if error.message != SESSION_LOST => {
                    let data = error.data.map(|data| format!(" {data}")).unwrap_or_default();
                    Err(Failure::refused(format!("{}{data} (error {})", error.message, error.code.0)))
                }
                Err(fault) => {
                    self.spoiled.store(true, Ordering::SeqCst);
                    let failure = broken(&fault, self.gauge.limits);
                    Err(explained(failure, self.child.as_ref(), &self.gauge, &self.secrets).await)
                }
            }
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.runtime.block_on(async {
            drop(self.service.close_with_timeout(Duration::from_secs(1)).await);
            if let Some(child) = &self.child {
                child.end().await;
            }
        });
    }
}

async fn start(
    address: &Address,
    limits: Limits,
    secrets: &Secrets,
    mode: ClientLifecycleMode,
) -> Result<(Service, Option<Child>, Gauge), Failure> {
    let (client, gauge, patience) = (Client::default(), Gauge::new(limits), limits.timeout + DISCOVERY);
    let (name, child, greeted) = match address {
        Address::Command { program, args, root } => {
            let (child, pipes) = Child::start(program, args, root, secrets.supplied(), gauge.clone())?;
            (program, Some(child), timeout(patience, serve_client_with_lifecycle(client, pipes, mode)).await)
        }
        Address::Url { url, token } => {
            let transport = remote::transport(url, token.clone(), gauge.clone())?;
            (url, None, timeout(patience, serve_client_with_lifecycle(client, transport, mode)).await)
        }
    };
    let cause = match greeted {
        Ok(Ok(service)) => return Ok((service, child, gauge)),
        Ok(Err(ClientInitializeError::TransportError { error, .. })) if child.is_none() => {
            undelivered(&*error.error, limits).message
        }
        Ok(Err(ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::TransportError { .. })) => {
            "the server ended before it answered".to_owned()
        }
        Ok(Err(fault)) => fault.to_string(),
        Err(_) => format!("the server {}", limits.too_slow()),
    };
    if let Some(child) = &child {
        child.end().await;
    }
    let failure = explained(Failure::unavailable(cause), child.as_ref(), &gauge, secrets).await;
    Err(Failure::unavailable(format!("cannot connect to `{name}`: {}", failure.message)))
}

fn broken(fault: &ServiceError, limits: Limits) -> Failure {
    match fault {
        ServiceError::Timeout { .. } => Failure::unknown(format!("the server {}", limits.too_slow())),
        ServiceError::TransportClosed => Failure::unknown("the connection ended before the server answered"),
        ServiceError::TransportSend(sending) => undelivered(&*sending.error, limits),
        other => Failure::unknown(other),
    }
}

/// Adds what only the gauge or the server's process can tell.
async fn explained(failure: Failure, child: Option<&Child>, gauge: &Gauge, secrets: &Secrets) -> Failure {
    let message = match (gauge.fault(), child) {
        (Some(fault), _) => fault.clone(),
        (None, Some(child)) => quoting(&failure.message, &child.last_words().await, secrets),
        (None, None) => return failure,
    };
    Failure { message, ..failure }
}
