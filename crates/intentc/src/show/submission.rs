//! Intents, plans and questions.

use std::path::Path;

use intentc_base::Severity;
use intentc_engine::request::{Compiled, Question, Stage, Submission, plain_words};
use intentc_engine::{Result, files};
use intentc_ir::Vocabulary;
use serde_json::json;

use super::{counted, indented, table};
use crate::reply::{Exit, Reply};

/// The reply of `parse` and `check`, which also save the intent to `out`.
pub fn intent(submission: &Submission, out: Option<&Path>) -> Result<Reply> {
    let (intent, questions) = (submission.intent(), submission.questions());
    let hash = submission.compiled.as_ref().map(|compiled| compiled.intent_hash);
    let steps =
        intent.shown(submission.compiled.as_ref().map_or(&Vocabulary::default(), |compiled| &compiled.vocabulary));
    let mut reply = verdict(submission).with(json!({ "hash": hash, "steps": steps, "intent": intent }));
    if let Some(request) = submission.request() {
        reply = reply.with(json!({ "confidence": request.parse.confidence, "questions": questions, "continues": request.parse.continues }));
        reply = reply.saying(
            request.parse.continues.then(|| "# Only the first round: the rest depends on what these return".to_owned()),
        );
        let heading =
            (!questions.is_empty() && !intent.steps.is_empty()).then(|| "# A guess, not to be run as it is".to_owned());
        reply = reply
            .saying(heading)
            .saying(intent.to_string().lines().map(str::to_owned))
            .advising(questions.iter().flat_map(question));
    }
    let Some(hash) = hash.filter(|_| reply.exit == Exit::Done) else { return Ok(reply) };
    if let Some(path) = out {
        let as_json = path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("json"));
        files::write_output(path, &if as_json { format!("{:#}\n", intent.to_json()) } else { intent.to_string() })?;
    }
    let hash = hash.short();
    Ok(reply.saying([match submission.request() {
        Some(request) => {
            format!("# intent {hash}, confidence {:.2}; `intentc run {hash}` runs it", request.parse.confidence)
        }
        None => format!("Valid: intent {hash}, {}.", counted(intent.steps.len(), "step")),
    }]))
}

/// The exit status and diagnostics of a command that stops before running. What only running needs is a warning.
pub fn verdict(submission: &Submission) -> Reply {
    let mut faults = submission.faults.clone();
    for fault in faults.iter_mut().filter(|fault| matches!(fault.code.as_str(), "no-backend" | "missing-input")) {
        fault.severity = Severity::Warning;
    }
    let exit = match submission.stopped_at {
        _ if faults.has_errors() => Exit::Refused,
        Some(Stage::Parse) => Exit::Waiting,
        _ => Exit::Done,
    };
    Reply::new(exit).noting(faults)
}

pub fn question(question: &Question) -> Vec<String> {
    let mut lines = vec![format!("? {}", question.text)];
    lines.extend(indented(question.options.iter().take(30).map(|option| format!("- {option}"))));
    lines.push(format!("  intentc answer {} VALUE", question.id));
    lines
}

/// The plan in plain words, with its effects.
pub fn plan(compiled: &Compiled) -> Vec<String> {
    let steps = plain_words(&compiled.proposal);
    let writes = steps.iter().filter(|step| step.effect.writes()).count();
    let rows = (1..).zip(&steps).flat_map(|(number, step)| {
        let effect = if step.effect.writes() { "WRITE" } else { "read" };
        let provisos =
            step.provisos.iter().map(|proviso| [String::new(), String::new(), String::new(), format!("  {proviso}")]);
        std::iter::once([format!("{number}."), effect.to_owned(), step.label.clone(), step.words.clone()])
            .chain(provisos)
    });
    let heading = format!(
        "Plan {}: {}, {}",
        compiled.plan_hash.short(),
        counted(steps.len() - writes, "read"),
        counted(writes, "write")
    );
    let sender = compiled.proposal.bindings.sender.iter().map(|sender| {
        let own = if sender.credentials.is_empty() { "" } else { ", with their own credentials" };
        format!("  For {}{own}", super::one_line(&sender.name(), 200))
    });
    [vec![heading], sender.collect(), indented(table(rows))].concat()
}
