//! The review page. Its views are rendered here, where every text is escaped; its script only fetches them, and posts
//! their forms to the API.

mod document;
mod inbox;
mod layers;
mod parts;
mod plan;
mod report;
mod requirements;
mod runs;
mod timeline;

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::get;
use axum::{Extension, Router};
use intentc_base::printable;
use intentc_engine::Result;
use maud::Markup;
use serde::Deserialize;

pub use self::report::report;
use crate::http::Refusal;
use crate::service::Session;

const STYLE: &str = include_str!("assets/style.css");
/// Rows of a list.
const PAGE: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Asked {
    #[serde(skip)]
    id: String,
    search: String,
    offset: usize,
    before: Option<String>,
}

/// It holds nothing of the workspace, so it needs no token.
pub(crate) fn shell() -> Router {
    let file = |media_type: &'static str, text: &'static str| get(async move || ([(CONTENT_TYPE, media_type)], text));
    Router::new()
        .route("/", file("text/html; charset=utf-8", include_str!("assets/index.html")))
        .route("/style.css", file("text/css; charset=utf-8", STYLE))
        .route("/page.js", file("text/javascript; charset=utf-8", include_str!("assets/page.js")))
}

pub(crate) fn views() -> Router {
    let view = |render: fn(&Session, Asked) -> Result<Markup>| {
        get(
            async move |Extension(session): Extension<Session>,
                        id: std::result::Result<Path<String>, PathRejection>,
                        asked: std::result::Result<Query<Asked>, QueryRejection>| {
                let Query(asked) = asked.map_err(|fault| Refusal::new("bad-request", fault.body_text()))?;
                let asked = Asked { id: id.map(|Path(id)| id).unwrap_or_default(), ..asked };
                Ok::<_, Refusal>(Html(legible(session.apart(move |session| render(session, asked)).await?)))
            },
        )
    };
    Router::new()
        .route("/page/inbox", view(inbox::view))
        .route("/page/runs", view(runs::list))
        .route("/page/runs/{id}", view(runs::one))
        .route("/page/requirements", view(requirements::list))
        .route("/page/graph", view(requirements::graph))
        .route("/page/requirements/{id}", view(document::requirement))
        .route("/page/contracts/{id}", view(document::contract))
}

/// Characters that hide or reorder text are spelt out.
fn legible(markup: Markup) -> String {
    printable(&markup.into_string().replace("\r\n", "\n")).into_owned()
}
