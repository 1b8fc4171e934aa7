//! What happened in a run, in order, and the chain of hashes from its result back to its words.

use intentc_engine::request::{Origin, RunState};
use intentc_run::{Event, Outcome};
use intentc_store::Entry;
use maud::{Markup, html};
use serde_json::json;

use super::parts::{Medium, badge, hash, time, value};

/// Of a longer journal, this many from each end are shown.
const ENDS: usize = 150;

fn entry(entry: &Entry, label: &dyn Fn(usize) -> String) -> Markup {
    html! {
        @match &entry.event {
            Event::Started { call, op, args } => details {
                summary { "Called " code { (op) } " for " (label(call.step)) @if call.lookup.is_some() { ", to check a condition" } }
                (value(&json!(args)))
            },
            Event::Finished { call, outcome, micros } => details {
                @let took = format!("{:.1} ms", *micros as f64 / 1000.0);
                @match outcome {
                    Outcome::Result(result) => { summary { (label(call.step)) " gave its result in " (took) } (value(result)) },
                    Outcome::Failure(failure) => {
                        summary { (label(call.step)) " " (badge(intentc_base::word_for(failure.kind))) " after " (took) }
                        pre tabindex="0" { (failure.message) }
                    },
                }
            },
            Event::Resumed => "Taken up again",
            Event::Settled { call, settlement, by } => { (by) " settled " (label(call.step)) " as " code { (json!(settlement)) } },
            Event::Chosen { index: Some(index), by, .. } => { (by) " chose item " (index + 1) },
            Event::Chosen { by, .. } => { (by) " chose to stop" },
        }
    }
}

pub fn view(RunState { row, record, .. }: &RunState) -> Markup {
    let steps = record.submission.compiled.as_ref().map_or(&[][..], |compiled| &compiled.proposal.plan.steps);
    let label = |step: usize| steps.get(step).map(|step| step.label.clone()).unwrap_or_default();
    let mut moments = vec![(
        &row.at,
        html! { "Submitted" @if let Some(sender) = &record.submission.sender { " by " (sender.name()) } },
    )];
    moments.extend(
        record
            .submission
            .corrections
            .iter()
            .map(|one| (&one.at, html! { (one.by) " corrected " code { (one.place) } })),
    );
    moments.extend(record.approval.iter().flat_map(|first| [first].into_iter().chain(&first.renewals)).map(
        |approval| {
            (
                &approval.at,
                html! { "Approved by " (approval.by) @if let Some(end) = &approval.expires { ", until " (time(end)) } },
            )
        },
    ));
    let hidden = ENDS..record.journal.len().saturating_sub(ENDS);
    moments.extend(record.journal.iter().enumerate().filter_map(|(position, one)| match position {
        _ if !hidden.contains(&position) => Some((&one.at, entry(one, &label))),
        ENDS => Some((&one.at, html! { (hidden.len()) " more entries, which " code { "intentc why " (record.run) " --format json" } " gives" })),
        _ => None,
    }));
    moments.extend(
        record.rejection.iter().map(|one| {
            (&one.at, html! { "Rejected by " (one.by) @if let Some(reason) = &one.reason { ": " (reason) } })
        }),
    );
    moments.sort_by_key(|(at, _)| *at);
    html! {
        h2 { "Timeline" }
        ol.timeline { @for (at, what) in moments { li { (time(at)) div { (what) } } } }
    }
}

pub fn provenance(RunState { row, record, .. }: &RunState) -> Markup {
    let submission = &record.submission;
    html! {
        h2 { "Provenance" }
        dl.chain {
            @if let Some(sealed) = row.provenance { dt { "Result" } dd { (hash(sealed)) } }
            @if let Some(approval) = &record.approval { dt { "Approval" } dd { (hash(approval.proposal)) " by " (approval.by) } }
            @if let Some(compiled) = &submission.compiled {
                dt { "Plan" } dd { (hash(compiled.plan_hash)) }
                dt { "Intent" } dd { details { summary { (hash(compiled.intent_hash)) } pre tabindex="0" { (submission.text) } } }
            }
            @match &submission.origin {
                Origin::Request(request) => {
                    dt { "Parse" } dd { (request.model) (format!(", confidence {:.2}", request.parse.confidence)) }
                    @for round in request.rounds.iter().rev() {
                        dt { "Read before" } dd { a href=(Medium::Served.link("runs", &round.run)) { (round.run) } }
                    }
                    dt { "Words" } dd { (hash(row.submission)) }
                },
                other => { dt { "From" } dd { (other.words()) } },
            }
        }
    }
}
