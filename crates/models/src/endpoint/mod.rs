//! A model behind OpenAI's chat completions API or Anthropic's messages API.

mod transport;
mod wire;

use std::cell::Cell;
use std::time::Duration;

use intentc_ir::Turn;
use intentc_parse::{Completion, HostedModel};
use reqwest::Url;
use serde_json::Value;

use crate::failure::{Result, fail};
use transport::Transport;
pub use wire::Api;
use wire::{Dialect, Prompt, Rejection};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const DEFAULT_CONTEXT: usize = 32_768;
const LONGEST_REPLY: usize = 8192;

/// What `[model]` says of a hosted model. It holds no secret.
#[derive(Clone, Debug)]
pub struct EndpointSettings {
    pub api: Api,
    pub model: String,
    pub url: Option<String>,
    /// The environment variable that holds the key.
    pub key_from: Option<String>,
    /// Seconds for one reply.
    pub timeout: Option<f64>,
    /// Tokens for a prompt and its reply.
    pub context: Option<usize>,
    /// Tokens for a reply.
    pub max_tokens: Option<usize>,
}

impl EndpointSettings {
    pub fn new(api: Api, model: &str) -> Self {
        Self { api, model: model.to_owned(), url: None, key_from: None, timeout: None, context: None, max_tokens: None }
    }

    /// Names the model and where it is.
    pub fn identity(&self) -> Result<String> {
        Ok(format!("{} at {}", self.model, self.address()?))
    }

    /// Checks the settings and reads the key. Nothing is sent yet.
    pub fn open(&self) -> Result<Endpoint> {
        self.open_with(|name| std::env::var(name).ok())
    }

    /// As [`open`](Self::open), with `variable` in place of the environment.
    pub fn open_with(&self, variable: impl Fn(&str) -> Option<String>) -> Result<Endpoint> {
        let timeout = match self.timeout {
            None => DEFAULT_TIMEOUT,
            Some(seconds) if seconds > 0.0 && seconds <= 86_400.0 => Duration::from_secs_f64(seconds),
            Some(other) => fail!("`model.timeout` is {other}, but must be seconds: above 0, and at most a day"),
        };
        let context = self.context.unwrap_or(DEFAULT_CONTEXT);
        let max_tokens = self.max_tokens.unwrap_or((context / 4).min(LONGEST_REPLY));
        if max_tokens == 0 || max_tokens >= context {
            fail!("`model.max_tokens` is {max_tokens}, but must be above 0 and below `model.context`, {context}");
        }
        Ok(Endpoint {
            transport: Transport::new(self.api, self.address()?, self.key(variable)?, timeout)?,
            api: self.api,
            model: self.model.clone(),
            room: context - max_tokens,
            max_tokens,
            dialect: Cell::new(if self.url.is_some() { Dialect::Compatible } else { Dialect::Current }),
        })
    }

    fn address(&self) -> Result<Url> {
        let base = self.url.as_deref().unwrap_or(self.api.home()).trim().trim_end_matches('/');
        // The text is not repeated in these errors, as it may hold a password.
        let Some(mut url) = Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
            fail!("`model.url` must be an http or https address, such as http://localhost:8080/v1");
        };
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
            fail!("`model.url` is recorded, so it may have no user, password, query or fragment; use `key_from`");
        }
        let route = self.api.route();
        let base = url.path().trim_end_matches('/').trim_end_matches(route);
        let path = format!("{}{route}", if base.is_empty() { "/v1" } else { base });
        url.set_path(&path);
        Ok(url)
    }

    /// The provider's usual variable goes only to the provider's own address.
    fn key(&self, variable: impl Fn(&str) -> Option<String>) -> Result<Option<String>> {
        let usual = self.url.is_none().then(|| self.api.key_variable());
        let Some(name) = self.key_from.as_deref().or(usual) else { return Ok(None) };
        if name.is_empty() || !name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_')) {
            fail!("`model.key_from` must be the name of an environment variable, in capitals, and not the key itself");
        }
        match variable(name).as_deref().map(str::trim) {
            None | Some("") => {
                fail!("the model's key is to come from the environment variable {name}, which is not set")
            }
            Some(key) if key.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(Some(key.to_owned())),
            Some(_) => fail!("the key in {name} has a space or a character that cannot be sent"),
        }
    }
}

pub struct Endpoint {
    transport: Transport,
    api: Api,
    model: String,
    room: usize,
    max_tokens: usize,
    dialect: Cell<Dialect>,
}

impl HostedModel for Endpoint {
    fn room(&self) -> usize {
        self.room
    }

    fn complete(&self, system: &str, turns: &[Turn], schema: Option<&Value>) -> Result<Completion> {
        let prompt = Prompt { model: &self.model, system, turns, schema, max_tokens: self.max_tokens };
        let rejection = match self.transport.post(&self.api.body(&prompt, self.dialect.get()))? {
            Ok(reply) => return self.api.text(&reply).map(Completion::Text),
            Err(rejection) => rejection,
        };
        match Rejection::of(&rejection.body).filter(|_| rejection.is_about_the_request) {
            Some(Rejection::Length) => Ok(Completion::TooLong(rejection.told)),
            Some(Rejection::Schema) if schema.is_some() => Ok(Completion::SchemaRefused(rejection.told)),
            Some(Rejection::Dialect) if self.api == Api::OpenAi && self.dialect.get() == Dialect::Compatible => {
                self.dialect.set(Dialect::Current);
                self.complete(system, turns, schema)
            }
            _ => fail!("{}", rejection.told),
        }
    }
}
