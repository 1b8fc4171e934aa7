//! Who may use the server. A token carries one right, so nothing that can submit can approve.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use indexmap::IndexMap;
use intentc_base::{Diagnostic, Hash, Source, check_version, from_toml};
use intentc_engine::{Error, Result, Visitor};
use serde::Deserialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const VERSION: u32 = 1;
const SHORTEST_TOKEN: usize = 24;
/// Requests a second. The store takes some hundreds of runs a second, so this only stops a client that is in a loop.
const USUAL_RATE: NonZeroU32 = NonZeroU32::new(5000).expect("it is not zero");
/// Of one client: requests being answered, streams among them; and runs being driven.
const MOST_AT_ONCE: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Right {
    Submit,
    Approve,
}

impl Right {
    pub(crate) fn verb(self) -> &'static str {
        if self == Right::Submit { "submit" } else { "approve" }
    }
}

pub(crate) struct Client {
    pub name: String,
    pub right: Right,
    rate: NonZeroU32,
    limiter: DefaultDirectRateLimiter,
    requests: Arc<Semaphore>,
    jobs: Arc<Semaphore>,
}

impl Client {
    pub fn new(name: &str, right: Right, rate: Option<NonZeroU32>) -> Arc<Client> {
        let room = || Arc::new(Semaphore::new(MOST_AT_ONCE));
        let rate = rate.unwrap_or(USUAL_RATE);
        let limiter = RateLimiter::direct(Quota::per_second(rate));
        Arc::new(Client { name: name.to_owned(), right, rate, limiter, requests: room(), jobs: room() })
    }

    pub fn begin_request(&self) -> Result<OwnedSemaphorePermit> {
        self.limiter.check().map_err(|_| too_many(format!("has sent more than {} requests a second", self.rate)))?;
        place_among(&self.requests, "requests and streams")
    }

    pub fn begin_job(&self) -> Result<OwnedSemaphorePermit> {
        place_among(&self.jobs, "runs")
    }
}

fn place_among(room: &Arc<Semaphore>, things: &str) -> Result<OwnedSemaphorePermit> {
    room.clone().try_acquire_owned().map_err(|_| too_many(format!("has {MOST_AT_ONCE} {things} under way")))
}

fn too_many(cause: String) -> Error {
    Diagnostic::error("too-many-requests", format!("this client {cause}")).help("try again in a second").into()
}

/// By the hash of the token, so that the time which a lookup takes tells nothing about one.
#[derive(Default)]
pub struct Clients(HashMap<Hash, Arc<Client>>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    clients: IndexMap<String, Written>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `token` and `may`")]
struct Written {
    token: String,
    may: serde_json::Value,
    /// Requests a second.
    rate: Option<u32>,
}

fn key(token: &str) -> Hash {
    Hash::of("token", 1, &token)
}

impl Clients {
    pub fn read(source: &Source) -> Result<Clients> {
        // The line or the value that is at fault may hold a token, so its place is named and it is not shown.
        let unquoted = |fault: Diagnostic| {
            let line = fault.span.map(|span| format!(", line {}", source.line_and_column(span.start).0));
            let expected = fault.message.rsplit_once(", expected ").filter(|_| fault.message.starts_with("invalid "));
            let cause = expected.map_or_else(|| fault.message.clone(), |(_, what)| format!("expected {what}"));
            Diagnostic::error("bad-clients", format!("{}{}: {cause}", source.name(), line.unwrap_or_default()))
        };
        let refuse = |message: String| Err(unquoted(Diagnostic::error("bad-clients", message)).into());
        check_version(source, "file", "bad-clients", VERSION)
            .map_err(|fault| unquoted(fault).help("upgrade intentc"))?;
        let mut clients = Clients::default();
        for (name, written) in from_toml::<File>(source, "bad-clients").map_err(unquoted)?.clients {
            let token = written.token.trim();
            if !Visitor::may_be_called(&name) {
                return refuse(format!("a client cannot be called `{name}`"));
            }
            if token.len() < SHORTEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
                return refuse(format!(
                    "the token of `{name}` needs {SHORTEST_TOKEN} or more ASCII characters, and no space"
                ));
            }
            let Some(right) = [Right::Submit, Right::Approve].into_iter().find(|right| written.may == right.verb())
            else {
                return refuse(format!("`may` of `{name}` must be `submit` or `approve`; no token has both rights"));
            };
            if written.rate == Some(0) {
                return refuse(format!("`rate` of `{name}` must be at least 1 request a second"));
            }
            let client = Client::new(&name, right, written.rate.and_then(NonZeroU32::new));
            if let Some(other) = clients.0.insert(key(token), client) {
                return refuse(format!("`{}` and `{name}` have the same token", other.name));
            }
        }
        if clients.0.is_empty() { refuse("it names no client".to_owned()) } else { Ok(clients) }
    }

    /// Adds a client with a new random token, which it gives.
    pub fn add(&mut self, name: &str, right: Right) -> Result<String> {
        let mut random = [0; 20];
        let failed = |fault| Error::environment(Diagnostic::error("cannot-serve", format!("no random token: {fault}")));
        getrandom::fill(&mut random).map_err(failed)?;
        let token: String = random.iter().map(|byte| format!("{byte:02x}")).collect();
        self.0.insert(key(&token), Client::new(name, right, None));
        Ok(token)
    }

    pub(crate) fn with_token(&self, token: &str) -> Option<&Arc<Client>> {
        self.0.get(&key(token))
    }
}
