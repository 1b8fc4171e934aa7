//! The list of runs, and one run.

use intentc_base::shorten;
use intentc_engine::Result;
use intentc_store::RunStatus;
use maud::{Markup, html};

use super::parts::{Medium, badge, notes, time};
use super::{Asked, PAGE, plan, timeline};
use crate::operations::WaitsFor;
use crate::service::Session;

pub fn list(session: &Session, asked: Asked) -> Result<Markup> {
    let mut runs = session.visit(|workspace| workspace.runs_before(asked.before.as_deref(), false, PAGE + 1))?;
    let has_older = runs.len() > PAGE;
    runs.truncate(PAGE);
    Ok(html! {
        h1 { "Runs" }
        @if runs.is_empty() { p.empty { "No runs yet." } }
        ul.rows {
            @for run in &runs {
                li { a href=(Medium::Served.link("runs", &run.id)) {
                    span.marks { (badge(run.status)) }
                    span.what { (shorten(&run.origin, 200)) }
                    small { code { (run.id) } " " (time(&run.at)) }
                } }
            }
        }
        @if let Some(last) = runs.last().filter(|_| has_older) {
            nav.pages aria-label="Pages" { a href={ "#/runs?before=" (last.id) } { "Older runs" } }
        }
    })
}

pub fn one(session: &Session, asked: Asked) -> Result<Markup> {
    let (run, state) = session.run_with_state(&asked.id)?;
    let submission = &state.record.submission;
    // A view with something to decide never changes under the reader.
    let is_live = run.status == RunStatus::Running;
    Ok(html! {
        header.title data-refresh=[is_live.then_some(1)] {
            h1 { "Run " (run.run) }
            p {
                (badge(run.status)) " " (time(&state.row.at))
                @if let Some(sender) = &submission.sender {
                    " · for " strong { (sender.name()) }
                    @if !sender.credentials.is_empty() { ", with their own credentials" }
                }
            }
        }
        (notes(run.diagnostics.0.iter()))
        @match run.waits_for {
            Some(WaitsFor::Resume) => p.note.wary { "It has been approved, and waits to be taken up by its client or with " code { "intentc resume " (run.run) } },
            Some(WaitsFor::Caller) => p.note.plain { "It waits for its client to make a call." },
            _ => {},
        }
        @if let Some(next) = &run.next { p.note.plain { "The request goes on in " a href=(Medium::Served.link("runs", next)) { (next) } } }
        div.beside {
            div {
                section.card { (plan::words(submission)) }
                @if !run.steps.is_empty() { section.card { (plan::steps(&run, submission)) } }
            }
            div {
                @match (run.waits_for, &run.hash) {
                    (Some(WaitsFor::Approval), Some(hash)) => (plan::decision(&run, submission, hash)),
                    (Some(WaitsFor::Resume), _) => section.card.decision { h2 { "End it?" } (plan::rejection(&run)) },
                    _ => (plan::questions(&run)),
                }
                section.card { (timeline::view(&state)) }
                section.card { (timeline::provenance(&state)) }
            }
        }
    })
}
