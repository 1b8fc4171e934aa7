//! `limit-exceeded`, `empty-intent`: the intent has too many steps, calls or bytes, its references form too long a chain,
//! or it has no step at all.
//!
//! The most that a plan can do is known before it runs, and it should be something that a person can approve.

use intentc_base::{Diagnostic, Diagnostics};
use serde::{Deserialize, Serialize};

use super::Subject;
use crate::scanner::{MAX_NESTING, too_deep};
use crate::{ExprKind, Intent, Step};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub steps: usize,
    /// The longest chain of references and `after`.
    pub depth: usize,
    /// Steps, with each fan-out counted at its bound.
    pub calls: usize,
    /// The size of the intent's text.
    pub bytes: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { steps: 10_000, depth: 1_000, calls: 100_000, bytes: 4 << 20 }
    }
}

fn exceeded(found: String, key: &str, limit: usize) -> Diagnostic {
    Diagnostic::error("limit-exceeded", format!("{found}, and the limit is {limit}"))
        .help(format!("split the intent, or raise `{key}` under [limits] in intentc.toml"))
}

impl Limits {
    pub fn check_bytes(&self, bytes: usize) -> Result<(), Diagnostic> {
        if bytes > self.bytes {
            Err(exceeded(format!("the intent has {bytes} bytes"), "bytes", self.bytes))
        } else {
            Ok(())
        }
    }
}

/// Runs before the other rules, which it protects.
pub(super) fn check_size(intent: &Intent, limits: &Limits) -> Result<(), Diagnostic> {
    if intent.steps.is_empty() {
        return Err(
            Diagnostic::error("empty-intent", "the intent has no step").help("write one as `operation(name=value)`")
        );
    }
    if let Some(step) = intent.steps.get(limits.steps) {
        return Err(
            exceeded(format!("the intent has {} steps", intent.steps.len()), "steps", limits.steps).at(step.op.span)
        );
    }
    match intent.steps.iter().flat_map(Step::expressions).find(|expr| expr.depth() > MAX_NESTING) {
        Some(expr) => Err(too_deep(expr.span)),
        None => limits.check_bytes(intent.to_string().len()),
    }
}

pub(super) fn check_reach(subject: &Subject, order: &[usize], limits: &Limits, faults: &mut Diagnostics) {
    let steps = &subject.intent.steps;
    let mut depths = vec![0; steps.len()];
    for &index in order {
        depths[index] = 1 + subject.needs(&steps[index]).into_iter().map(|needed| depths[needed]).max().unwrap_or(0);
    }
    if let Some((step, depth)) =
        steps.iter().zip(depths).max_by_key(|(_, depth)| *depth).filter(|(_, depth)| *depth > limits.depth)
    {
        faults
            .push(exceeded(format!("this step ends a chain of depth {depth}"), "depth", limits.depth).at(step.op.span));
    }
    let bound = |step: &Step| step.fan_out.as_ref().map_or(1, |fan_out| fan_out.max);
    let calls = steps.iter().map(bound).fold(0, usize::saturating_add);
    if let Some(widest) = steps.iter().max_by_key(|step| bound(step)).filter(|_| calls > limits.calls) {
        faults.push(exceeded(format!("the intent could make {calls} calls"), "calls", limits.calls).at(widest.op.span));
    }
    for fan_out in steps.iter().flat_map(|step| &step.fan_out) {
        if let ExprKind::List(items) = &fan_out.list.kind
            && items.len() > fan_out.max
        {
            let message = format!("the list has {} items, and the fan-out's bound is {}", items.len(), fan_out.max);
            faults.push(Diagnostic::error("limit-exceeded", message).at(fan_out.list.span).help("raise `max`"));
        }
    }
}
