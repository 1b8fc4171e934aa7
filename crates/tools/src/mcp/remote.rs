//! A server on Streamable HTTP.

use std::collections::HashMap;
use std::error::Error;
use std::future::ready;
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use intentc_run::{Failure, FailureKind};
use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse, StreamableHttpResponseLimits,
};
use sse_stream::Sse;

use super::gauge::{Admission, Gauge};
use crate::limits::Limits;
use crate::network::{cause, choose_tls_provider, is_loopback};

/// The SDK's error for too long an event has a private type, and is known by these words.
const EVENT_TOO_LONG: &str = "exceeded the maximum size";

type Events = BoxStream<'static, Result<Sse, SseError>>;
type Fault = StreamableHttpError<reqwest::Error>;
type Headers = HashMap<HeaderName, HeaderValue>;

pub fn transport(
    url: &str,
    token: Option<String>,
    gauge: Gauge,
) -> Result<StreamableHttpClientTransport<GaugedClient>, Failure> {
    choose_tls_provider();
    let parsed = reqwest::Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let parsed = parsed.ok_or_else(|| Failure::refused(format!("`{url}` is not an http or https URL")))?;
    let origin = parsed.origin();
    // Servers often move `/mcp` to `/mcp/`. These two statuses say that the request has not been acted on.
    let redirects = Policy::custom(move |hop| {
        match matches!(hop.status().as_u16(), 307 | 308) && hop.url().origin() == origin && hop.previous().len() < 5 {
            true => hop.follow(),
            false => hop.stop(),
        }
    });
    // A kept connection may have been closed unseen, which would put a write in doubt for nothing.
    let builder = reqwest::Client::builder().redirect(redirects).pool_max_idle_per_host(0);
    let builder = if is_loopback(&parsed) { builder.no_proxy() } else { builder };
    let client = builder.build().map_err(Failure::unavailable)?;
    let mut config = StreamableHttpClientTransportConfig::with_uri(url).reinit_on_expired_session(false);
    config.auth_header = token;
    Ok(StreamableHttpClientTransport::with_client(GaugedClient { client, gauge }, config))
}

/// The SDK bounds one event, but not a stream of them, and does not say why it gave a stream up.
#[derive(Clone)]
pub struct GaugedClient {
    client: reqwest::Client,
    gauge: Gauge,
}

impl GaugedClient {
    fn gauged(&self, events: Events) -> Events {
        let mut gauge = self.gauge.clone();
        let admitted = events.take_while(move |event| {
            let admission = match event {
                Ok(Sse { data, event, id, .. }) => {
                    let names: usize = [event, id].into_iter().flatten().map(String::len).sum();
                    gauge.admit(data.as_deref().unwrap_or_default().as_bytes(), names + 1)
                }
                Err(fault) if fault.to_string().contains(EVENT_TOO_LONG) => gauge.overflow(),
                Err(_) => Admission::NotJsonRpc,
            };
            ready(!matches!(admission, Admission::Refused))
        });
        admitted.boxed()
    }
}

impl StreamableHttpClient for GaugedClient {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, Fault> {
        let mut most = StreamableHttpResponseLimits::default();
        (most.max_json_response_size, most.max_sse_event_size) = (self.gauge.limits.output, self.gauge.limits.output);
        Ok(match self.client.post_message_with_response_limits(uri, message, session, token, headers, most).await? {
            StreamableHttpPostResponse::Sse(events, id) => StreamableHttpPostResponse::Sse(self.gauged(events), id),
            whole => whole,
        })
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Events, Fault> {
        // A stream that was given up must not be resumed, and this is the error after which the SDK stops trying.
        if self.gauge.fault().is_some() {
            return Err(Fault::SessionExpired);
        }
        let most = self.gauge.limits.output;
        let events = self.client.get_stream_with_max_sse_event_size(uri, session, last_event, token, headers, most);
        Ok(self.gauged(events.await?))
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<(), Fault> {
        self.client.delete_session(uri, session, token, headers).await
    }
}

/// What a transport's fault says of the request that met it.
pub fn undelivered(fault: &(dyn Error + 'static), limits: Limits) -> Failure {
    match fault.downcast_ref::<Fault>() {
        Some(Fault::Client(fault)) => {
            let kind = if fault.is_connect() { FailureKind::Unavailable } else { FailureKind::Unknown };
            Failure { kind, message: cause(fault) }
        }
        Some(Fault::SessionExpired) => Failure::unavailable("the server has forgotten the session"),
        Some(Fault::AuthRequired(_) | Fault::InsufficientScope(_)) => Failure::refused(
            "the server wants a token that allows this; `token_from` names the variable that holds one",
        ),
        Some(Fault::HttpStatus(status)) if status.status == 429 => Failure::unavailable(status),
        Some(Fault::ResponseBodyTooLarge { .. }) => Failure::unknown(format!("the server {}", limits.too_long())),
        _ => Failure::unknown(fault),
    }
}
