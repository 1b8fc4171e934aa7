//! How two intents, plans or runs differ. Steps are matched by hash, so a new label is no change.

use std::path::Path;

use intentc_base::Hash;
use intentc_ir::{Intent, PlanStep, Step, compile, validate};
use intentc_run::{Bindings, Proposal, Report};
use serde::Serialize;
use serde_json::{Value, json};
use similar::{Algorithm, ChangeTag, capture_diff_slices};

use super::Given;
use crate::{Result, Workspace, files};

#[derive(Debug, Serialize)]
pub struct Diff {
    pub same_intent: bool,
    pub same_plan: bool,
    pub steps: Vec<Change>,
    /// Differences in definitions, bindings and outcomes.
    pub others: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "change", content = "step", rename_all = "snake_case")]
pub enum Change {
    Same(String),
    Removed(String),
    Added(String),
}

struct Side {
    intent: Hash,
    proposal: Proposal,
    /// A file has no bindings to compare.
    is_bound: bool,
    report: Option<Report>,
}

impl Workspace {
    /// Each side is a file, a run or a hash.
    pub fn diff(&self, a: &str, b: &str, given: &Given) -> Result<Diff> {
        let (a, b) = (self.side(a, given)?, self.side(b, given)?);
        let (old, new) = (&a.proposal.plan, &b.proposal.plan);
        let same_plan = old.hash() == new.hash();
        let hashes = |steps: &[PlanStep]| steps.iter().map(|step| step.hash).collect::<Vec<_>>();
        let (old_hashes, new_hashes) = (hashes(&old.steps), hashes(&new.steps));
        let mut diff = Diff { same_intent: a.intent == b.intent, same_plan, steps: Vec::new(), others: Vec::new() };
        let operations = capture_diff_slices(Algorithm::Myers, &old_hashes, &new_hashes);
        for change in operations.iter().flat_map(|operation| operation.iter_changes(&old_hashes, &new_hashes)) {
            let (was, is) = (change.old_index().unwrap_or(0), change.new_index().unwrap_or(0));
            match change.tag() {
                ChangeTag::Delete if same_plan => {}
                ChangeTag::Insert if same_plan => diff.steps.push(Change::Same(line(&new.steps[is]))),
                ChangeTag::Delete => diff.steps.push(Change::Removed(line(&old.steps[was]))),
                ChangeTag::Insert => diff.steps.push(Change::Added(line(&new.steps[is]))),
                ChangeTag::Equal => {
                    diff.steps.push(Change::Same(line(&new.steps[is])));
                    if let (Some(old), Some(new)) = (&a.report, &b.report) {
                        let outcome =
                            |step: &intentc_run::StepReport| json!({ "status": step.status, "result": step.result });
                        differences(
                            &new.steps[is].label,
                            &outcome(&old.steps[was]),
                            &outcome(&new.steps[is]),
                            &mut diff.others,
                        );
                    }
                }
            }
        }
        let (was, is) = (json!(old.vocabulary), json!(new.vocabulary));
        for section in ["types", "operations"] {
            for (name, was) in
                was[section].as_object().into_iter().flatten().filter(|(name, _)| is[section].get(name).is_some())
            {
                differences(&format!("{section}.{name}"), was, &is[section][name], &mut diff.others);
            }
        }
        differences("inputs", &json!(old.inputs), &json!(new.inputs), &mut diff.others);
        if a.is_bound && b.is_bound {
            differences("given", &json!(a.proposal.bindings), &json!(b.proposal.bindings), &mut diff.others);
        }
        Ok(diff)
    }

    fn side(&self, name: &str, given: &Given) -> Result<Side> {
        if super::names::is_file(name) {
            let vocabulary = self.vocabulary()?;
            let (intent, source) = Intent::read(&files::read(Path::new(name))?, vocabulary)?;
            let context = given.over(&self.standing_context(), &Default::default()).context;
            let valid = validate(intent, vocabulary, &context, &[], &self.config.limits)
                .map_err(|faults| faults.in_source(&source))?;
            let proposal = Proposal { plan: compile(&valid), bindings: Bindings::default() };
            return Ok(Side { intent: valid.hash(), proposal, is_bound: false, report: None });
        }
        let submission = self.submission(self.latest_of(name)?.0)?;
        let uncompiled = || {
            intentc_base::Diagnostic::error("no-plan", format!("`{name}` has no plan"))
                .help(format!("`intentc why {name}` says why"))
        };
        let compiled = submission.compiled.ok_or_else(uncompiled)?;
        let report = self
            .run_named(name)?
            .map(|run| self.store()?.report(&run.id).map_err(crate::Error::from))
            .transpose()?
            .flatten();
        Ok(Side { intent: compiled.intent_hash, proposal: compiled.proposal, is_bound: true, report })
    }
}

fn line(step: &PlanStep) -> String {
    let args = step.args.iter().map(|(name, value)| (name.as_str(), value.clone()));
    Step { fan_out: step.fan_out.clone(), guard: step.guard.clone(), ..Step::new(&step.op, args).labelled(&step.label) }
        .to_string()
}

fn differences(path: &str, was: &Value, is: &Value, found: &mut Vec<String>) {
    each_difference(path, was, is, &mut |path, was, is| found.push(format!("{path}: {was} → {is}")));
}

/// Gives `found` the path of each innermost part that differs, and both its values.
pub(super) fn each_difference(path: &str, was: &Value, is: &Value, found: &mut dyn FnMut(&str, &Value, &Value)) {
    match (was, is) {
        _ if was == is => {}
        (Value::Object(old), Value::Object(new)) => {
            for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
                match (old.get(key), new.get(key)) {
                    (Some(was), Some(is)) => each_difference(&format!("{path}.{key}"), was, is, found),
                    _ => found(&format!("{path}.{key}"), &was[key], &is[key]),
                }
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (was, is)) in old.iter().zip(new).enumerate() {
                each_difference(&format!("{path}[{index}]"), was, is, found);
            }
        }
        // One number can have two spellings, such as 2 and 2.0.
        (Value::Number(_), Value::Number(_)) if Hash::of("number", 1, was) == Hash::of("number", 1, is) => {}
        _ => found(path, was, is),
    }
}
