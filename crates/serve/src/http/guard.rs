//! What every request must pass: where it is from, whose it is, and how many there have been.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Refusal;
use crate::clients::Clients;
use crate::service::{Service, Session};

const PROTECTIONS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub(super) struct Door {
    pub service: Arc<Service>,
    pub clients: Clients,
}

/// A page of another site can make a browser call loopback, under its own name or from its own origin.
pub(super) async fn check_place(request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    // Any port will do, so that an SSH tunnel does.
    let is_loopback = |authority: Authority| {
        !host.contains('@')
            && ["127.0.0.1", "localhost", "[::1]"].iter().any(|name| authority.host().eq_ignore_ascii_case(name))
    };
    let mut origins = request.headers().get_all(header::ORIGIN).iter();
    let mut response = if !host.parse().is_ok_and(is_loopback) {
        Refusal::new("forbidden", "the Host header must name localhost or 127.0.0.1").into_response()
    } else if origins.any(|origin| *origin != format!("http://{host}")) {
        Refusal::new("forbidden", "the request comes from a page of another origin").into_response()
    } else {
        next.run(request).await
    };
    response.headers_mut().extend(PROTECTIONS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

pub(super) async fn admit(
    State(door): State<Arc<Door>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let presented = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = presented.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
    let unknown = || Refusal::new("no-token", "send one of this server's tokens as `Authorization: Bearer TOKEN`");
    let client = token.and_then(|token| door.clients.with_token(token)).ok_or_else(unknown)?;
    request.extensions_mut().insert(Session::admit(&door.service, client)?);
    Ok(next.run(request).await)
}
