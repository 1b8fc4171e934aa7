//! An error as a response: a status, and the diagnostics that the command line would print.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use intentc_base::Diagnostic;
use intentc_engine::{Error, ErrorKind};
use serde_json::json;

/// A status, what it means, and the codes that give it. Any other refusal is a 422.
pub(super) const STATUSES: [(u16, &str, &[&str]); 10] = [
    (400, "The request is not as this document says", &["bad-request"]),
    (401, "The token is missing or unknown", &["no-token"]),
    (403, "The token lacks the right, or the request comes from another site", &["forbidden"]),
    (404, "There is no such thing", &["unknown-route", "unknown-id", "unknown-requirement", "unknown-contract"]),
    (405, "The route does not take this method", &["wrong-method"]),
    (
        409,
        "It has changed since it was read, or is busy",
        &["hash-changed", "not-waiting", "run-busy", "write-in-doubt"],
    ),
    (413, "The body is too large", &["too-large"]),
    (422, "The input was refused", &[]),
    (429, "The client is over its rate, or has too much under way", &["too-many-requests"]),
    (503, "The model, a tool or the disk is unavailable", &[]),
];

pub(crate) struct Refusal(Error);

impl Refusal {
    pub fn new(code: &str, message: impl Into<String>) -> Refusal {
        Refusal(Diagnostic::error(code, message).into())
    }
}

impl From<Diagnostic> for Refusal {
    fn from(fault: Diagnostic) -> Refusal {
        Refusal(fault.into())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Error { kind, diagnostics } = self.0;
        let code = diagnostics.first().map_or("", |first| first.code.as_str());
        let listed = STATUSES.iter().find(|(.., codes)| codes.contains(&code)).map(|(status, ..)| *status);
        let status = if kind == ErrorKind::Environment { 503 } else { listed.unwrap_or(422) };
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST);
        let mut response = (status, Json(json!({ "diagnostics": diagnostics }))).into_response();
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        response.headers_mut().extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
