//! Sends a request once, and follows a read's redirects within its origin.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use intentc_run::Failure;
use reqwest::blocking::{Client, Response};
use reqwest::header::LOCATION;
use reqwest::{Url, redirect, retry};

use super::request::Request;
use super::style::query;
use crate::network::{cause, choose_tls_provider, is_loopback};

const MOST_REDIRECTS: usize = 5;

pub(super) struct Clients {
    timeout: Duration,
    /// By origin, and by whether it is for reads.
    built: Mutex<HashMap<(String, bool), Client>>,
}

impl Clients {
    pub fn new(timeout: Duration) -> Clients {
        Clients { timeout, built: Mutex::default() }
    }

    pub fn send(&self, request: &Request) -> Result<Response, Failure> {
        let origin = request.url.origin().ascii_serialization();
        let client = self.client(&origin, request)?;
        let deadline = Instant::now() + self.timeout;
        let mut url = request.url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let mut builder = client.request(request.method.clone(), url.clone()).headers(request.headers.clone());
            if let Some(body) = &request.body {
                builder = builder.body(body.clone());
            }
            // A request's own timeout, unlike the client's, runs to the end of the reply's body.
            let sent = builder.timeout(deadline.saturating_duration_since(Instant::now())).send();
            let response = sent.map_err(|fault| self.failure(&origin, fault))?;
            let is_redirect = matches!(response.status().as_u16(), 301 | 302 | 303 | 307 | 308);
            let location = response.headers().get(LOCATION).filter(|_| is_redirect && request.only_reads);
            match location.and_then(|location| url.join(location.to_str().ok()?).ok()) {
                Some(next) => url = redirected(request, next)?,
                None => return Ok(response),
            }
        }
        Err(Failure::refused(format!("{origin} redirected more than {MOST_REDIRECTS} times")))
    }

    fn client(&self, origin: &str, request: &Request) -> Result<Client, Failure> {
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (origin.to_owned(), request.only_reads);
        if let Some(client) = built.get(&key) {
            return Ok(client.clone());
        }
        choose_tls_provider();
        // Below reqwest, hyper tries again only with a request of which it has written nothing.
        let mut builder = Client::builder()
            .user_agent(concat!("intentc/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .retry(retry::never())
            // It must end first, because only then is it known that nothing was sent.
            .connect_timeout(self.timeout / 2);
        if !request.only_reads {
            // A kept connection that the server closes at that moment would leave a write's outcome unknown.
            builder = builder.pool_max_idle_per_host(0);
        }
        if is_loopback(&request.url) {
            builder = builder.no_proxy();
            if request.url.scheme() == "http" {
                builder = builder.tls_certs_only([]);
            }
        }
        let client =
            builder.build().map_err(|fault| Failure::unavailable(format!("no HTTP client: {}", cause(&fault))))?;
        built.insert(key, client.clone());
        Ok(client)
    }

    fn failure(&self, origin: &str, fault: reqwest::Error) -> Failure {
        let fault = fault.without_url();
        if fault.is_connect() {
            Failure::unavailable(format!("could not connect to {origin}: {}", cause(&fault)))
        } else if fault.is_builder() {
            Failure::refused(format!("nothing was sent: {}", cause(&fault)))
        } else if fault.is_timeout() {
            Failure::unknown(format!("{origin} did not answer within the `timeout` of {:?}", self.timeout))
        } else {
            Failure::unknown(format!("{origin} gave no answer: {}", cause(&fault)))
        }
    }
}

fn redirected(request: &Request, mut next: Url) -> Result<Url, Failure> {
    if next.origin() != request.url.origin() || !next.username().is_empty() || next.password().is_some() {
        let elsewhere = next.origin().ascii_serialization();
        return Err(Failure::refused(format!(
            "the service redirected to {elsewhere}; only its own origin is followed"
        )));
    }
    let mut keys = request.keys.clone();
    keys.retain(|(key, _)| next.query_pairs().all(|(name, _)| name != *key));
    if !keys.is_empty() {
        let kept = next.query().map(|kept| format!("{kept}&")).unwrap_or_default();
        next.set_query(Some(&(kept + &query(&keys))));
    }
    Ok(next)
}
