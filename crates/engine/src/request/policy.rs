//! `[policy]` in `intentc.toml`: what runs without asking.

use std::collections::BTreeSet;

use intentc_base::{Diagnostic, Diagnostics, did_you_mean};
use intentc_ir::{Plan, PlanStep, Vocabulary};
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RunPolicy {
    /// Writes that need no approval.
    allow: BTreeSet<String>,
    /// Reads that do.
    pub ask: BTreeSet<String>,
    /// The most writes that a plan can make unasked, with each fan-out counted at its bound.
    max_writes: usize,
}

impl Default for RunPolicy {
    fn default() -> RunPolicy {
        RunPolicy { allow: BTreeSet::new(), ask: BTreeSet::new(), max_writes: 10 }
    }
}

/// With each fan-out counted at its bound.
pub(super) fn most_calls<'a>(steps: impl Iterator<Item = &'a PlanStep>) -> usize {
    steps.map(|step| step.fan_out.as_ref().map_or(1, |fan_out| fan_out.max)).fold(0, usize::saturating_add)
}

impl RunPolicy {
    /// A write with an untrusted operand always needs a person.
    pub fn approves(&self, plan: &Plan) -> bool {
        let writes = || plan.steps.iter().filter(|step| plan.operation(step).effect.writes());
        most_calls(writes()) <= self.max_writes
            && writes().all(|step| self.allow.contains(&step.op) && step.untrusted.is_empty())
            && !plan.vocabulary.operations().keys().any(|op| self.ask.contains(op))
    }

    /// A misspelt name under `ask` would be a rule that never applies.
    pub fn check(&self, vocabulary: &Vocabulary) -> Diagnostics {
        let operations = vocabulary.operations();
        let unknown = |name: &String| {
            Diagnostic::error("bad-config", format!("[policy] in intentc.toml names `{name}`, which is no operation"))
                .help(did_you_mean(name, operations.keys().map(String::as_str)))
        };
        self.allow.iter().chain(&self.ask).filter(|name| !operations.contains_key(*name)).map(unknown).collect()
    }
}
