//! A run's progress as server-sent events. They are read from the store, so it does not matter which process runs it.

use std::convert::Infallible;

use axum::Extension;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::HeaderMap;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{Stream, StreamExt, stream};
use intentc_engine::Result;
use serde_json::{Value, json};

use super::Refusal;
use super::routes::bad;
use crate::service::{GLANCE, Session};

pub(super) const PATH: &str = "/v1/runs/{run}/events";
pub(super) const DESCRIPTION: &str = "Follow a run until it is over. A `journal` event is one entry, and its id serves \
    as `Last-Event-ID`. A `run` event is the run as `get_run` gives it, first and whenever its status, its hash or what \
    it waits for changes.";

struct Follower {
    run: String,
    position: u32,
    told: Value,
    is_over: bool,
}

impl Follower {
    fn news(mut self, session: &Session) -> Result<(Vec<Event>, Follower)> {
        // The journal is read second, so that it is whole if the run is over.
        let run = session.run(&self.run)?;
        let entries = session.visit(|workspace| workspace.journal_from(&run.run, self.position))?;
        let entry = |(position, entry): (u32, _)| {
            Event::default().event("journal").id(position.to_string()).data(json!(entry).to_string())
        };
        let mut events: Vec<Event> = (self.position..=u32::MAX).zip(&entries).map(entry).collect();
        let standing = json!([run.status, run.waits_for, run.hash, run.questions]);
        events.extend((standing != self.told).then(|| Event::default().event("run").data(json!(run).to_string())));
        self.position += entries.len() as u32;
        Ok((events, Follower { told: standing, is_over: run.status.is_over(), ..self }))
    }
}

pub(super) async fn stream(
    Extension(session): Extension<Session>,
    run: std::result::Result<Path<String>, PathRejection>,
    headers: HeaderMap,
) -> std::result::Result<Sse<impl Stream<Item = std::result::Result<Event, Infallible>>>, Refusal> {
    let after = |id: &axum::http::HeaderValue| id.to_str().ok()?.parse::<u32>().ok()?.checked_add(1);
    let position = headers
        .get("Last-Event-ID")
        .map(|id| after(id).ok_or_else(|| bad("`Last-Event-ID` is not the id of an event")));
    let Path(run) = run.map_err(|fault| bad(fault.body_text()))?;
    let follower = Follower { run, position: position.transpose()?.unwrap_or(0), told: Value::Null, is_over: false };
    let (first, follower) = session.clone().apart(|session| follower.news(session)).await?;
    let later = stream::unfold(follower, move |follower| {
        let session = session.clone();
        async move {
            if follower.is_over || session.service.is_stopping() {
                return None;
            }
            tokio::time::sleep(GLANCE).await;
            session.apart(|session| follower.news(session)).await.ok()
        }
    });
    Ok(Sse::new(stream::iter([first]).chain(later).flat_map(stream::iter).map(Ok)).keep_alive(KeepAlive::default()))
}
