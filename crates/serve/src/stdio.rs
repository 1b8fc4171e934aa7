//! MCP on the standard streams. rmcp's own reader rounds long numbers, and gives no answer to a message that it finds
//! too deep, so lines are read here, as bodies are over HTTP.

use std::io::{self, BufRead, Read};
use std::sync::atomic::Ordering;

use intentc_engine::{Result, Workspace};
use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServiceExt};
use serde::Deserialize;
use tokio::io::{Empty, Stdout};
use tokio::sync::mpsc::{Receiver, Sender, channel};

use crate::clients::{Client, Right};
use crate::mcp::Tools;
use crate::message;
use crate::service::{Service, cannot_serve, runtime};

/// A refusal needs the request's id, which may stand last. This much of a line is searched for it.
const LONGEST_SEARCHED: u64 = 32 << 20;

enum Line {
    Taken(Box<ClientJsonRpcMessage>),
    Refused(Option<RequestId>, String),
}

impl Line {
    /// `None` for a notification that cannot be used, since none is ever answered.
    fn of(bytes: &[u8]) -> Option<Line> {
        #[derive(Deserialize)]
        struct Head {
            id: Option<RequestId>,
        }
        let read = message::read(bytes).map_err(|fault| fault.message.clone()).and_then(|value| {
            serde_json::from_value(value).map_err(|_| "this is not a message of the protocol".to_owned())
        });
        match read.map_err(|cause| (serde_json::from_slice(bytes).ok(), cause)) {
            Ok(message) => Some(Line::Taken(message)),
            Err((Some(Head { id: None }), _)) => None,
            Err((head, cause)) => Some(Line::Refused(head.and_then(|head| head.id), cause)),
        }
    }
}

fn read_lines(lines: &Sender<Line>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut bytes = Vec::new();
        if input.by_ref().take(LONGEST_SEARCHED).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(());
        }
        if !bytes.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        if let Some(line) = Some(bytes.trim_ascii()).filter(|bytes| !bytes.is_empty()).and_then(Line::of) {
            lines.blocking_send(line).map_err(|_| io::ErrorKind::BrokenPipe)?;
        }
    }
}

struct Streams {
    input: Receiver<Line>,
    output: AsyncRwTransport<RoleServer, Empty, Stdout>,
}

impl Transport<RoleServer> for Streams {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match self.input.recv().await? {
                Line::Taken(message) => return Some(*message),
                Line::Refused(id, cause) => {
                    // rmcp may drop this future at any await, and the refusal must still go out.
                    let refusal = ServerJsonRpcMessage::error(ErrorData::invalid_request(cause, None), id);
                    drop(tokio::spawn(self.output.send(refusal)).await);
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}

/// Serves one agent, until it closes the streams.
pub fn serve_stdio(workspace: &Workspace) -> Result<()> {
    let (service, runtime, (lines, input)) = (Service::new(workspace), runtime()?, channel(1));
    // A read of standard input cannot be cancelled, so this thread is never joined.
    std::thread::Builder::new().spawn(move || read_lines(&lines)).map_err(cannot_serve)?;
    let (tools, serving) =
        (Tools::OnStdio(service.clone(), Client::new("agent", Right::Submit, None)), service.clone());
    let conversation = runtime.spawn(async move {
        let output = AsyncRwTransport::new_server(tokio::io::empty(), tokio::io::stdout());
        if let Ok(running) = tools.serve(Streams { input, output }).await {
            drop(running.waiting().await);
        }
        serving.host.interrupt().store(true, Ordering::SeqCst);
    });
    runtime.block_on(service.stopped());
    let outcome =
        if conversation.is_finished() { runtime.block_on(conversation).map_err(cannot_serve) } else { Ok(()) };
    runtime.shutdown_background();
    outcome
}
