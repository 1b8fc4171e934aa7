//! One POST, tried again where the providers say to. The key goes no further than this file.

use std::error::Error;
use std::io::Read;
use std::net::IpAddr;
use std::time::Duration;

use intentc_parse::ModelError;
use reqwest::blocking::Client;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{StatusCode, Url, redirect};
use serde_json::Value;

use super::wire::{Api, Rejection, excerpt};
use crate::failure::{Result, fail};

const TRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LARGEST_BODY: u64 = 4 << 20;
/// A shorter key is a placeholder such as `none`, which a plan may hold by chance.
const SHORTEST_SECRET: usize = 8;

pub(super) struct Transport {
    client: Client,
    api: Api,
    url: Url,
    key: Option<String>,
    timeout: Duration,
}

/// An HTTP error that trying again would not mend.
pub(super) struct Rejected {
    pub body: String,
    /// As a sentence for the user.
    pub told: String,
    /// As against the key, the address or the quota.
    pub is_about_the_request: bool,
}

struct Answer {
    status: StatusCode,
    retry_after: Option<Duration>,
    body: String,
}

impl Transport {
    pub fn new(api: Api, url: Url, key: Option<String>, timeout: Duration) -> Result<Self> {
        crate::choose_tls_provider();
        let mut builder = Client::builder()
            .user_agent(concat!("intentc/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(Duration::from_secs(15));
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback()) {
            builder = builder.no_proxy();
        }
        let client = builder.build().map_err(|cause| ModelError(format!("cannot set up HTTP: {}", root(&cause))))?;
        Ok(Self { client, api, url, key, timeout })
    }

    pub fn post(&self, body: &Value) -> Result<Result<Value, Rejected>> {
        let url = &self.url;
        let mut tries = 0;
        loop {
            tries += 1;
            let (told, retry_after) = match self.send(body)? {
                Err(cause) => (format!("cannot reach {url}: {cause}"), None),
                Ok(Answer { status, body, .. }) if status.is_success() => match serde_json::from_str(&body) {
                    Ok(reply) => return Ok(Ok(reply)),
                    Err(_) => fail!("{url} did not answer in JSON: {}", excerpt(&body)),
                },
                Ok(Answer { status, .. }) if status.is_redirection() => {
                    fail!(
                        "{url} answered {status}, and redirects are not followed; put the final address in `model.url`"
                    )
                }
                Ok(Answer { status, retry_after, body }) => {
                    let told = format!("{url} answered {status}: {}", message(&body));
                    // llama.cpp has reported faults of the prompt and of the schema as 500.
                    let is_about_the_request = matches!(status.as_u16(), 400 | 413 | 422)
                        || (status == 500
                            && matches!(Rejection::of(&body), Some(Rejection::Length | Rejection::Schema)));
                    if is_about_the_request || !matches!(status.as_u16(), 408 | 409 | 429 | 500..) {
                        return Ok(Err(Rejected { body, told, is_about_the_request }));
                    }
                    (told, retry_after)
                }
            };
            let pause = retry_after.unwrap_or(FIRST_PAUSE * 2u32.pow(tries - 1));
            if pause > LONGEST_PAUSE {
                fail!("{told} (it asks to be left for {} seconds)", pause.as_secs());
            } else if tries == TRIES {
                fail!("{told} (tried {TRIES} times)");
            }
            std::thread::sleep(pause);
        }
    }

    /// The inner error is a broken connection, which is worth another try.
    fn send(&self, body: &Value) -> Result<Result<Answer, String>> {
        let request = self.client.post(self.url.clone()).timeout(self.timeout).json(body);
        let request = match (self.api, &self.key) {
            (Api::OpenAi, Some(key)) => request.bearer_auth(key),
            (Api::Anthropic, Some(key)) => request.header("x-api-key", key),
            (_, None) => request,
        };
        let request =
            if self.api == Api::Anthropic { request.header("anthropic-version", "2023-06-01") } else { request };
        let started = std::time::Instant::now();
        let broken = |cause: &dyn Error| -> Result<Result<Answer, String>> {
            if started.elapsed() >= self.timeout {
                fail!("{} gave no reply in {:?}; `model.timeout` sets the seconds", self.url, self.timeout);
            }
            Ok(Err(root(cause)))
        };
        let response = match request.send() {
            Ok(response) => response,
            Err(cause) => return broken(&cause),
        };
        let (status, retry_after) = (response.status(), retry_after(response.headers()));
        let mut bytes = Vec::new();
        if let Err(cause) = response.take(LARGEST_BODY + 1).read_to_end(&mut bytes) {
            return broken(&cause);
        }
        if bytes.len() as u64 > LARGEST_BODY {
            fail!("{} answered with more than {LARGEST_BODY} bytes", self.url);
        }
        Ok(Ok(Answer { status, retry_after, body: self.without_key(&bytes) }))
    }

    /// Servers repeat a key that they refuse. JSON is written afresh first, so that no escape hides it.
    fn without_key(&self, bytes: &[u8]) -> String {
        let json = serde_json::from_slice::<Value>(bytes);
        let text = json.map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), |json| json.to_string());
        let Some(key) = self.key.as_deref().filter(|key| key.len() >= SHORTEST_SECRET) else { return text };
        let quoted = Value::from(key).to_string();
        text.replace(&quoted[1..quoted.len() - 1], "[key]").replace(key, "[key]")
    }
}

/// `Retry-After` is seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let seconds = text.parse::<f64>().ok().or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
        Some(date.duration_since(jiff::Timestamp::now()).as_secs_f64())
    })?;
    Duration::try_from_secs_f64(seconds.max(0.0)).ok()
}

fn message(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let message = [&json["error"]["message"], &json["error"], &json["message"]].into_iter().find_map(Value::as_str);
    excerpt(message.unwrap_or(body))
}

fn root(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root)
}
