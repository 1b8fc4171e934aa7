//! Holds what a server sends to the backend's limits, on either transport.

use std::sync::{Arc, OnceLock};

use rmcp::model::ServerJsonRpcMessage;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::limits::Limits;

/// One for each stream. The clones of a gauge have their own counts, and share its fault.
#[derive(Clone)]
pub struct Gauge {
    pub limits: Limits,
    /// Since the last reply, so that endless logs or notifications count as an endless reply does.
    bytes: usize,
    fault: Arc<OnceLock<String>>,
}

pub enum Admission {
    Message,
    NotJsonRpc,
    /// The stream is to be read no further.
    Refused,
}

#[derive(Deserialize)]
struct Envelope {
    jsonrpc: String,
    id: Option<IgnoredAny>,
    method: Option<IgnoredAny>,
}

impl Gauge {
    pub fn new(limits: Limits) -> Gauge {
        Gauge { limits, bytes: 0, fault: Arc::default() }
    }

    /// Why a stream was given up, if one was.
    pub fn fault(&self) -> Option<&String> {
        self.fault.get()
    }

    /// Takes a line or an event's data. `framing` counts the other bytes that came with it.
    pub fn admit(&mut self, text: &[u8], framing: usize) -> Admission {
        self.bytes += text.len() + framing;
        if self.bytes > self.limits.output {
            return self.overflow();
        }
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        match serde_json::from_slice::<Envelope>(text).ok().filter(|envelope| envelope.jsonrpc == "2.0") {
            None => Admission::NotJsonRpc,
            Some(Envelope { id: Some(_), method: None, .. }) => self.reply(text),
            Some(_) => Admission::Message,
        }
    }

    pub fn overflow(&self) -> Admission {
        self.refuse(self.limits.too_long())
    }

    /// The SDK passes over a reply that it cannot read, which would leave its call to wait out the timeout.
    fn reply(&mut self, text: &[u8]) -> Admission {
        self.bytes = 0;
        match serde_json::from_slice::<ServerJsonRpcMessage>(text) {
            Ok(_) => Admission::Message,
            Err(fault) if fault.is_data() => self.refuse("sent a reply with no valid `result` or `error`".to_owned()),
            Err(fault) => self.refuse(format!("sent a reply that cannot be read as JSON: {fault}")),
        }
    }

    fn refuse(&self, what: String) -> Admission {
        self.fault.get_or_init(|| format!("the server {what}"));
        Admission::Refused
    }
}
