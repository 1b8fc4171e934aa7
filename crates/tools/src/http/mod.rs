//! HTTP services that an OpenAPI document describes.

mod body;
mod credentials;
mod exchange;
mod reply;
mod request;
mod style;

use std::collections::BTreeMap;

use intentc_import::openapi::{HttpCall, Service};
use intentc_ir::{Operation, Type};
use intentc_run::{Backend, Call, Failure};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::limits::{Limits, OutputLimit, Timeout, brief};
use crate::secrets::{Credentials, Secrets};
pub use credentials::Credential;
use exchange::Clients;
use request::Request;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub url: String,
    /// Seconds for a whole call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Timeout>,
    /// Bytes of a reply's body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_limit: Option<OutputLimit>,
    /// By the name of the security scheme.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub credentials: BTreeMap<String, Credential>,
    /// Headers for every request, each with the environment variable that holds its value.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// The URL to use for each server that an operation names in place of the document's.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub servers: BTreeMap<String, String>,
}

impl Config {
    pub(crate) fn variables(&self) -> Vec<&String> {
        credentials::variables(self).map(|(_, variable)| variable).collect()
    }

    pub(crate) fn connect(&self, supplied: Credentials) -> Result<Box<dyn Backend>, Failure> {
        base_url(&self.url)?;
        credentials::check_names(self)?;
        Ok(Box::new(Http { config: self.clone(), supplied, clients: Clients::new(self.limits().timeout) }))
    }

    fn limits(&self) -> Limits {
        Limits::new(self.timeout, self.output_limit)
    }

    /// What an import writes to `intentc.toml`: `url`, and a variable that begins with `NAME_` for each credential.
    pub fn for_service(url: &str, service: &Service, name: &str) -> Config {
        // Someone who points `url` at a test service must not have some operations go to the live one.
        let is_documented = service.url.as_deref() == Some(url.trim_end_matches('/'));
        let others = service.other_servers.iter().filter(|server| is_documented && base_url(server).is_ok());
        Config {
            url: url.to_owned(),
            credentials: credentials::suggested(service, name),
            servers: others.map(|server| (server.clone(), server.clone())).collect(),
            ..Config::default()
        }
    }
}

/// Its faults do not repeat the URL, which may hold a secret.
fn base_url(url: &str) -> Result<Url, Failure> {
    let fault = |cause: &str| Failure::unavailable(format!("the backend's URL {cause}"));
    let url = Url::parse(url).map_err(|cause| fault(&format!("is not a whole URL: {cause}")))?;
    if !matches!(url.scheme(), "http" | "https") {
        Err(fault("must begin with http:// or https://"))
    } else if !url.username().is_empty() || url.password().is_some() || url.query().or(url.fragment()).is_some() {
        Err(fault("cannot have a user, a password, a query or a fragment; name secrets under `credentials`"))
    } else {
        Ok(url)
    }
}

struct Http {
    config: Config,
    supplied: Credentials,
    clients: Clients,
}

impl Http {
    /// How to call `operation`, and the URL that its path is under.
    fn route(&self, op: &str, operation: &Operation) -> Result<(HttpCall, Url), Failure> {
        let call = HttpCall::deserialize(operation.call.as_ref().unwrap_or(&Value::Null)).map_err(|cause| {
            Failure::refused(format!("`{op}` has no HTTP `call` ({cause}); import it from an OpenAPI document"))
        })?;
        let url = match &call.server {
            None => &self.config.url,
            Some(server) => self.config.servers.get(server).ok_or_else(|| {
                Failure::unavailable(format!("`{op}` has its own server; give a URL for \"{server}\" under `servers`"))
            })?,
        };
        Ok((call, base_url(url)?))
    }

    fn perform(&self, call: &Call, secrets: &mut Secrets) -> Result<Value, Failure> {
        let (http, base) = self.route(call.op, call.operation)?;
        let credentials = credentials::gather(&self.config, &http, secrets)?;
        let request = Request::new(&base, &http, call, &credentials)
            .map_err(|cause| Failure::refused(format!("nothing was sent: {cause}")))?;
        let response = self.clients.send(&request)?;
        // What the document does not describe must not turn a finished write into a failure.
        if response.status().is_success() && call.operation.returns == Type::Null {
            return Ok(Value::Null);
        }
        reply::read(response, &request, self.config.limits().output as u64, secrets)
    }
}

impl Backend for Http {
    fn call(&self, call: &Call) -> Result<Value, Failure> {
        let mut secrets = Secrets::new(&self.supplied);
        let outcome = self.perform(call, &mut secrets);
        secrets.strike_outcome(outcome).map_err(brief)
    }

    /// A missing credential stops a plan before its first step, and not halfway.
    fn confirm(&self, op: &str, operation: &Operation) -> Result<(), Failure> {
        let (http, _) = self.route(op, operation)?;
        credentials::gather(&self.config, &http, &mut Secrets::new(&self.supplied)).map(drop)
    }
}
