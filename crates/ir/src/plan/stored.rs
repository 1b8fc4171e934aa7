//! A plan that is read back must hang together before anything indexes into it.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, de};

use super::{Downgrade, Plan, PlanStep};
use crate::identity::VERSION;
use crate::{Effect, Type, Vocabulary, is_label};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stored {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    #[serde(default)]
    inputs: IndexMap<String, Type>,
    steps: Vec<PlanStep>,
    downgrades: Vec<Downgrade>,
    vocabulary: Vocabulary,
}

/// The version is written first, so it is judged before any key that a newer format has.
fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(de::Error::custom(format!("this plan has format version {other}, and only {VERSION} is known"))),
    }
}

impl TryFrom<Stored> for Plan {
    type Error = String;

    fn try_from(Stored { version, inputs, steps, downgrades, vocabulary }: Stored) -> Result<Plan, String> {
        let effect = |op: &str| vocabulary.operations().get(op).map(|operation| operation.effect);
        let mut names: HashSet<&str> = inputs.keys().map(String::as_str).collect();
        for (index, step) in steps.iter().enumerate() {
            let fresh = step.lookups.iter().flat_map(|lookup| &lookup.unless_fresh);
            let fault = if !is_label(&step.label) || !names.insert(&step.label) {
                "has no label of its own"
            } else if effect(&step.op).is_none() {
                "has an operation that the plan does not define"
            } else if step.lookups.iter().any(|lookup| effect(&lookup.op) != Some(Effect::Read)) {
                "has a lookup that is not one of the plan's reads"
            } else if step.needs.iter().chain(&step.follows).chain(fresh).any(|other| *other >= index) {
                "waits for a step that does not come before it"
            } else {
                continue;
            };
            return Err(format!("the step `{}` {fault}", step.label));
        }
        Ok(Plan { version, inputs, steps, downgrades, vocabulary })
    }
}
