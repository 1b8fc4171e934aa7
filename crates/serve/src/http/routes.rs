//! From a request to an operation's input.

use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, RawPathParamsRejection};
use axum::extract::{RawPathParams, RawQuery, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::{MethodFilter, on};
use axum::{Extension, Json, Router};
use serde_json::{Map, Value};

use super::Refusal;
use crate::message;
use crate::operations::{Entry, Input, OPERATIONS};
use crate::service::Session;

/// The header, and the member of an input that it gives.
pub(super) const KEY: (&str, &str) = ("Idempotency-Key", "idempotency_key");

pub(super) fn of_operations() -> Router {
    let route = |router: Router, entry: &'static Entry| {
        let takes_key = entry.input_schema().pointer(&format!("/properties/{}", KEY.1)).is_some();
        let handle = async move |Extension(session): Extension<Session>,
                                 path: Result<RawPathParams, RawPathParamsRejection>,
                                 RawQuery(query): RawQuery,
                                 headers: HeaderMap,
                                 body: Result<Bytes, BytesRejection>| {
            let path = path.map_err(|fault| bad(fault.body_text()))?;
            let input = match entry.spec.is_post {
                true if query.as_ref().is_some_and(|query| !query.is_empty()) => {
                    return Err(bad("a POST takes its members in the body"));
                }
                true => members(&path, takes_key.then_some(&headers), &body.map_err(unread)?)?,
                false => {
                    let from_path = serde_urlencoded::to_string(Vec::from_iter(&path)).map_err(bad)?;
                    Input::Query(format!("{from_path}&{}", query.unwrap_or_default()))
                }
            };
            Ok(Json(session.apart(|session| entry.perform(session, input)).await?))
        };
        router
            .route(entry.spec.path, on(if entry.spec.is_post { MethodFilter::POST } else { MethodFilter::GET }, handle))
    };
    OPERATIONS.iter().fold(Router::new(), route)
}

pub(super) fn bad(cause: impl ToString) -> Refusal {
    Refusal::new("bad-request", cause.to_string())
}

fn unread(fault: BytesRejection) -> Refusal {
    match fault.status() {
        StatusCode::PAYLOAD_TOO_LARGE => message::too_large().into(),
        _ => bad(fault.body_text()),
    }
}

fn json_object(body: &[u8]) -> Result<Map<String, Value>, Refusal> {
    match (!body.is_empty()).then(|| message::read(body)).transpose()? {
        None => Ok(Map::new()),
        Some(Value::Object(members)) => Ok(members),
        Some(_) => Err(bad("the body is not a JSON object")),
    }
}

/// For a service that reads the body itself, and less strictly.
pub(super) async fn check_body(
    head: Parts,
    body: Result<Bytes, BytesRejection>,
    next: Next,
) -> Result<Response, Refusal> {
    let body = body.map_err(unread)?;
    json_object(&body)?;
    Ok(next.run(Request::from_parts(head, body.into())).await)
}

fn members(path: &RawPathParams, headers: Option<&HeaderMap>, body: &[u8]) -> Result<Input, Refusal> {
    let mut members = json_object(body)?;
    let key = headers.and_then(|headers| headers.get(KEY.0)).map(|key| key.to_str().map_err(bad)).transpose()?;
    for (name, value) in path.iter().chain(key.map(|key| (KEY.1, key))) {
        if members.insert(name.to_owned(), value.into()).is_some_and(|other| other != value && !other.is_null()) {
            return Err(bad(format!("`{name}` in the body is not the one in the path or the header")));
        }
    }
    Ok(Input::Json(members))
}
