//! The chain from a result back to the words that caused it.

use intentc_engine::request::{Compiled, Correction, Origin, Provenance, Request, Why};
use intentc_ir::Plan;
use intentc_run::{Approval, Event, StepReport};
use serde_json::{Value, json};

use super::{indented, one_line, run, submission};
use crate::reply::{Exit, Reply};

pub fn reply(why: &Why) -> Reply {
    let (submission, provenance, failing) = (&why.submission, why.provenance.as_ref(), why.failing());
    let compiled = submission.compiled.as_ref();
    let members = json!({
        "run": provenance.map(|provenance| &provenance.run),
        "status": provenance.map(|provenance| provenance.status),
        "stage": failing.as_ref().map(|failing| failing.stage),
        "failure": failing,
        "step": why.step,
        "steps": run::steps_json(provenance.and_then(|provenance| provenance.report.as_ref()), submission),
        "plan": compiled.map(|compiled| compiled.plan_hash),
        "intent": compiled.map(|compiled| compiled.intent_hash),
        "request": submission.request().map(|request| &request.words),
        "requests": why.same_intent.iter().map(|row| json!({ "origin": row.origin, "at": row.at })).collect::<Value>(),
        "hash": provenance.map(Provenance::hash),
        "provenance": provenance.map_or_else(|| json!({ "submission": submission }), |provenance| json!(provenance)),
    });
    let mut lines = Vec::new();
    if let Some(provenance) = provenance {
        lines.push(format!("Run {}: {} (provenance {})", provenance.run, provenance.status, provenance.hash().short()));
        lines.extend(indented(execution(provenance, why.step.as_deref())));
    }
    if let Some(failing) = failing {
        let step = failing.step.map(|step| format!(", in `{step}`")).unwrap_or_default();
        lines.push(format!("Stopped at {}{step}: {}", failing.stage, one_line(&failing.message, 2000)));
    }
    lines.extend(provenance.into_iter().flat_map(decisions));
    lines.extend(compiled.into_iter().flat_map(compilation));
    if !submission.text.is_empty() {
        lines.push(
            compiled.map_or_else(|| "Intent".to_owned(), |compiled| format!("Intent {}", compiled.intent_hash.short())),
        );
        lines.extend(indented(submission.text.lines().map(str::to_owned)));
    }
    lines.extend(submission.corrections.iter().map(|Correction { place, from, to, by, at }| {
        one_line(&format!("Corrected by {by} at {at}: {place} from {from} to {to}"), 600)
    }));
    lines.extend(submission.sender.iter().map(|sender| one_line(&format!("Sent by {}", sender.name()), 300)));
    match &submission.origin {
        Origin::Request(request) => lines.extend(parsing(request, &submission.at)),
        Origin::Verification => lines.push(format!("Lowered from contracts by `intentc verify` at {}", submission.at)),
        Origin::File(name) => lines.push(format!("Read from {name} at {}", submission.at)),
    }
    lines.extend(
        submission.context.values.iter().map(|(name, typed)| {
            format!("  context.{name}: {} = {}", typed.ty, one_line(&typed.value.to_string(), 200))
        }),
    );
    let others = why.same_intent.iter().filter(|row| row.origin != submission.origin.words()).take(20);
    lines.extend(others.map(|row| format!("The same intent also came from: {}", one_line(&row.origin, 200))));
    Reply::new(Exit::Done).with(members).saying(lines)
}

fn decisions(provenance: &Provenance) -> Vec<String> {
    let rejection = provenance.rejection.iter().map(|rejection| {
        let reason = rejection.reason.as_ref().map(|reason| format!(": {}", one_line(reason, 600)));
        format!("Rejected by {} at {}{}", rejection.by, rejection.at, reason.unwrap_or_default())
    });
    let approvals = provenance.approval.iter().flat_map(|first| first.renewals.iter().rev().chain([first]));
    let approvals = approvals.map(|Approval { id, proposal, by, at, expires, .. }| {
        let until = expires.as_ref().map(|time| format!(", until {time}")).unwrap_or_default();
        format!("Approved by {by} at {at}{until} (approval {id}, proposal {})", proposal.short())
    });
    rejection.chain(approvals).collect()
}

fn execution(provenance: &Provenance, only: Option<&str>) -> Vec<String> {
    let Some((report, compiled)) = provenance.report.as_ref().zip(provenance.submission.compiled.as_ref()) else {
        return Vec::new();
    };
    let wanted = only.map(|label| sources_of(&compiled.proposal.plan, label));
    let steps =
        report.steps.iter().enumerate().filter(|(index, _)| wanted.as_ref().is_none_or(|wanted| wanted[*index]));
    let answers = provenance.journal.iter().filter_map(|entry| match &entry.event {
        Event::Settled { call, settlement, by } => Some(format!(
            "{by} settled `{}` as {} at {}",
            report.steps.get(call.step)?.label,
            json!(settlement),
            entry.at
        )),
        Event::Chosen { index, by, .. } => Some(format!(
            "{by} chose {} at {}",
            index.map_or("to stop".to_owned(), |index| format!("item {}", index + 1)),
            entry.at
        )),
        _ => None,
    });
    steps.flat_map(|(_, step)| step_lines(step)).chain(answers).collect()
}

/// Marks the step called `label` and all that it takes values from.
fn sources_of(plan: &Plan, label: &str) -> Vec<bool> {
    let mut marked: Vec<bool> = plan.steps.iter().map(|step| step.label == label).collect();
    for (index, step) in plan.steps.iter().enumerate().rev() {
        if marked[index] {
            step.needs.iter().for_each(|needed| marked[*needed] = true);
        }
    }
    marked
}

fn step_lines(step: &StepReport) -> Vec<String> {
    let took = if step.micros > 0 { format!(" in {:.1} ms", step.micros as f64 / 1000.0) } else { String::new() };
    let sent = step.args.iter().map(|args| format!("sent {}", one_line(&json!(args).to_string(), 400)));
    let judged = step
        .conditions
        .iter()
        .map(|judged| format!("{}: {}", judged.condition, if judged.held { "held" } else { "did not hold" }));
    let gave = (!step.result.is_null()).then(|| format!("gave {}", one_line(&step.result.to_string(), 400)));
    let heading = format!("{} ({}): {}{took}", step.label, step.op, step.status.to_string().replace('_', " "));
    [vec![heading], indented(sent.chain(gave).chain(judged))].concat()
}

fn compilation(compiled: &Compiled) -> Vec<String> {
    let plan = &compiled.proposal.plan;
    let merged = plan.steps.iter().flat_map(|step| {
        step.merged.iter().map(move |other| format!("merged: `{other}` is the same read as `{}`", step.label))
    });
    let downgrades = plan
        .downgrades
        .iter()
        .map(|lost| format!("downgrade: {}.{} from {} to {}", lost.step, lost.param, lost.from, lost.to));
    [submission::plan(compiled), indented(merged.chain(downgrades))].concat()
}

fn parsing(request: &Request, at: &str) -> Vec<String> {
    let choices = request.parse.choices.iter().map(|choice| {
        let next =
            choice.runner_up.as_ref().map(|(other, chance)| format!("; next {} ({chance:.2})", one_line(other, 60)));
        format!(
            "{}: {} ({:.2}){}",
            choice.about,
            one_line(&choice.chosen, 100),
            choice.probability,
            next.unwrap_or_default()
        )
    });
    let answers = request
        .answers
        .iter()
        .map(|answer| format!("asked: {} {} answered: {}", answer.question, answer.by, answer.answer));
    [
        vec![format!("Parsed by {}, with confidence {:.2}", request.model, request.parse.confidence)],
        indented(choices),
        indented(
            (!request.parse.shortlist.is_empty()).then(|| format!("shortlist: {}", request.parse.shortlist.join(", "))),
        ),
        request
            .rounds
            .iter()
            .rev()
            .map(|round| format!("After the reads of run {} (provenance {})", round.run, round.provenance.short()))
            .collect(),
        vec![format!("Request at {at}")],
        indented(request.words.lines().map(str::to_owned).chain(answers)),
    ]
    .concat()
}
