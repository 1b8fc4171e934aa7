//! From a response to a value or a failure.

use std::io::Read;

use intentc_base::{decode, from_json, shorten};
use intentc_import::openapi::Format;
use intentc_run::{Failure, FailureKind};
use reqwest::blocking::Response;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName};
use serde_json::Value;

use super::request::Request;
use crate::network::cause;
use crate::secrets::Secrets;

const ERROR_BYTES_READ: u64 = 1 << 20;
const ERROR_CHARACTERS_SHOWN: usize = 500;

pub(super) fn read(response: Response, request: &Request, limit: u64, secrets: &Secrets) -> Result<Value, Failure> {
    let status = response.status();
    if !status.is_success() {
        return Err(failure(response, request, secrets));
    }
    let unread = |why: String| Failure::unknown(format!("the service answered {status}, but its reply {why}"));
    let declared = is_json(response.headers(), CONTENT_TYPE);
    let mut bytes = Vec::new();
    let outcome = response.take(limit.saturating_add(1)).read_to_end(&mut bytes);
    outcome.map_err(|fault| unread(format!("broke off: {}", cause(&fault))))?;
    if bytes.len() as u64 > limit {
        return Err(unread(format!("is longer than the `output_limit` of {limit} bytes")));
    }
    let source = decode("the reply", &bytes).map_err(|_| unread("is not UTF-8 text".to_owned()))?;
    match declared.or_else(|| is_json(&request.headers, ACCEPT)) {
        _ if bytes.is_empty() => Ok(Value::Null),
        Some(true) if source.text().trim().is_empty() => Ok(Value::Null),
        Some(true) => from_json(&source, "bad-reply")
            .map_err(|fault| unread(format!("cannot be read as JSON: {}", fault.message))),
        _ => Ok(source.text().into()),
    }
}

fn is_json(headers: &HeaderMap, name: HeaderName) -> Option<bool> {
    Some(Format::of(headers.get(name)?.to_str().ok()?.split(',').next()?) == Format::Json)
}

fn failure(response: Response, request: &Request, secrets: &Secrets) -> Failure {
    let status = response.status();
    let kind = match status.as_u16() {
        408 | 429 => FailureKind::Unavailable,
        307 | 308 | 400..=499 | 501 => FailureKind::Refused,
        300..=399 if request.only_reads => FailureKind::Refused,
        // This includes a write's other redirects, with which many services report success.
        _ => FailureKind::Unknown,
    };
    let mut message = format!("the service answered {status}");
    if status.is_redirection() && !request.only_reads {
        message.push_str(", and a write is never sent on");
    }
    let mut bytes = Vec::new();
    // The status decides, even if the body breaks off.
    drop(response.take(ERROR_BYTES_READ).read_to_end(&mut bytes));
    // Struck before it is cut, since half a secret would not be found.
    let body = secrets.strike(String::from_utf8_lossy(&bytes).trim());
    if !body.is_empty() {
        message = format!("{message}: {}", shorten(&body, ERROR_CHARACTERS_SHOWN));
    }
    Failure { kind, message }
}
