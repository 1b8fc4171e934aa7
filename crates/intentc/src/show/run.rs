//! Where a run stands, and what to do next.

use intentc_engine::request::{RunView, Submission};
use intentc_run::{Report, StepReport, StepStatus};
use intentc_store::RunStatus;
use serde_json::{Value, json};

use super::{indented, one_line, submission, table};
use crate::reply::{Exit, Reply};

/// `earlier` holds the rounds of the same request that this command ran before.
pub fn reply(view: RunView, submission: &Submission, earlier: &[(RunView, Submission)]) -> Reply {
    let exit = match view.status {
        RunStatus::Succeeded => Exit::Done,
        RunStatus::Waiting | RunStatus::Running | RunStatus::Interrupted => Exit::Waiting,
        RunStatus::Unavailable => Exit::Environment,
        RunStatus::Failed | RunStatus::Refused | RunStatus::Declined => Exit::Refused,
    };
    let compiled = submission.runnable();
    let rounds = earlier.iter().map(|(view, submission)| (view, submission)).chain([(&view, submission)]);
    let steps: Vec<Value> =
        rounds.flat_map(|(view, submission)| steps_json(view.report.as_ref(), submission)).collect();
    let members = json!({
        "run": view.id,
        "status": view.status,
        "steps": steps,
        "rounds": submission.rounds(),
        "hash": compiled.map(|compiled| compiled.proposal_hash),
        "intent": compiled.map(|compiled| compiled.intent_hash),
        "plan": compiled.map(|compiled| compiled.plan_hash),
        "provenance": view.provenance,
        "questions": view.questions,
    });
    let id = &view.id;
    let done = if view.report.is_some() { "only the steps above have been taken" } else { "nothing has been done" };
    let mut advice: Vec<String> = view.questions.iter().flat_map(submission::question).collect();
    advice.push(match (view.status, view.awaits_approval) {
        (_, Some(hash)) => {
            format!(
                "Run {id} waits for approval, and {done}. Next: `intentc approve {}`, then `intentc resume {id}`",
                hash.short()
            )
        }
        (RunStatus::Waiting, _) => format!("Run {id} waits for a person."),
        (RunStatus::Interrupted | RunStatus::Unavailable, _) => {
            format!("Run {id} stopped early. `intentc resume {id}` takes it up again.")
        }
        (RunStatus::Refused | RunStatus::Declined, _) => {
            format!("Run {id} was {}, and {}.", view.status, done.replace("has been", "was"))
        }
        (status, _) => format!("Run {id} {status}. `intentc why {id}` traces it back."),
    });
    let lines = match (&view.report, compiled) {
        (Some(report), _) => indented(table(report.steps.iter().map(step_row))),
        (None, Some(compiled)) if view.awaits_approval.is_some() => submission::plan(compiled),
        _ => Vec::new(),
    };
    let read_before = indented(table(
        earlier.iter().flat_map(|(view, _)| &view.report).flat_map(|report| &report.steps).map(step_row),
    ));
    let noted_before = earlier.iter().flat_map(|(view, _)| view.diagnostics.clone());
    Reply::new(exit)
        .with(members)
        .saying(read_before)
        .saying(lines)
        .noting(noted_before)
        .noting(view.diagnostics)
        .advising(advice)
}

pub fn steps_json(report: Option<&Report>, submission: &Submission) -> Vec<Value> {
    let planned = submission.runnable().into_iter().flat_map(|compiled| &compiled.proposal.plan.steps);
    let step = |(index, step): (usize, &intentc_ir::PlanStep)| {
        let mut members = match report.and_then(|report| report.steps.get(index)) {
            Some(reported) => json!(reported),
            None => json!({ "label": step.label, "op": step.op, "status": StepStatus::NotRun }),
        };
        members["hash"] = json!(step.hash);
        members["untrusted"] = json!(step.untrusted);
        members
    };
    planned.enumerate().map(step).collect()
}

fn step_row(step: &StepReport) -> [String; 3] {
    let result = match &step.result {
        Value::Null => String::new(),
        Value::String(text) => one_line(text, 300),
        other => one_line(&other.to_string(), 300),
    };
    [step.status.to_string().replace('_', " "), step.label.clone(), result]
}
