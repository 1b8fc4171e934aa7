//! A plan: everything that a run needs, and nothing that it has to look up elsewhere.

mod compile;
mod order;
mod stored;

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use intentc_base::Hash;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::identity::{self, Parts, Repeats};
use crate::{Expr, FanOut, Operation, Type, Vocabulary};
pub use compile::compile;
pub(crate) use order::Sequencer;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "stored::Stored")]
pub struct Plan {
    pub version: u32,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub inputs: IndexMap<String, Type>,
    /// Each step comes after all that it waits for.
    pub steps: Vec<PlanStep>,
    pub downgrades: Vec<Downgrade>,
    /// Only the operations and types that the steps use.
    pub vocabulary: Vocabulary,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlanStep {
    pub label: String,
    pub hash: Hash,
    pub op: String,
    /// Operands in the order of the parameters, with domain types erased.
    pub args: IndexMap<String, Expr>,
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub fan_out: Option<FanOut>,
    #[serde(rename = "if", skip_serializing_if = "Option::is_none")]
    pub guard: Option<Expr>,
    /// Steps that it refers to or comes `after`. If one is skipped, so is this.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<usize>,
    /// Steps that it waits for only because of their effects.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub follows: Vec<usize>,
    /// Reads that let its preconditions see the present.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lookups: Vec<Lookup>,
    /// Operands that come from an untrusted result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub untrusted: Vec<String>,
    /// Labels of equal reads that this one stands for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub merged: Vec<String>,
}

/// A read made just before a step's preconditions are judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lookup {
    /// The operand that its result replaces, or the name under which conditions see it.
    pub name: String,
    pub op: String,
    pub args: IndexMap<String, Expr>,
    /// The read that the operand came from. While its result is fresh, the lookup is not made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unless_fresh: Option<usize>,
}

/// A domain type that an operand loses on the wire.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Downgrade {
    pub step: String,
    pub param: String,
    pub from: String,
    pub to: String,
}

impl Plan {
    pub fn operation(&self, step: &PlanStep) -> &Operation {
        &self.vocabulary.operations()[&step.op]
    }

    pub fn writes(&self) -> bool {
        self.steps.iter().any(|step| self.operation(step).effect.writes())
    }

    /// Computed from the steps each time, so that it holds a stored plan to account. Labels are outside it.
    pub fn hash(&self) -> Hash {
        let mut targets = HashMap::new();
        let mut identities: Vec<Hash> = Vec::new();
        let mut repeats = Repeats::default();
        for step in &self.steps {
            let lookups = step.lookups.iter().map(|lookup| {
                let fresh = lookup.unless_fresh.and_then(|index| identities.get(index).copied());
                let read = Parts {
                    op: &lookup.op,
                    args: named(&lookup.args),
                    guard: None,
                    after: Vec::new(),
                    ..step.parts(&self.steps)
                };
                Hash::of("lookup", identity::VERSION, &(&lookup.name, read.hash(&targets, BTreeSet::from_iter(fresh))))
            });
            let waits = step.follows.iter().chain(&step.needs).filter_map(|index| identities.get(*index).copied());
            let identity = repeats.distinct(step.parts(&self.steps).hash(&targets, waits.chain(lookups).collect()));
            targets.insert(step.label.as_str(), identity);
            identities.push(identity);
        }
        identities.sort_unstable();
        let mut content = json!({ "steps": identities, "vocabulary": self.vocabulary });
        if !self.inputs.is_empty() {
            content["inputs"] = json!(self.inputs);
        }
        Hash::of("plan", self.version, &content)
    }
}

fn named(args: &IndexMap<String, Expr>) -> Vec<(&str, &Expr)> {
    args.iter().map(|(name, value)| (name.as_str(), value)).collect()
}

impl PlanStep {
    fn parts<'a>(&'a self, steps: &'a [PlanStep]) -> Parts<'a> {
        Parts {
            op: &self.op,
            args: named(&self.args),
            fan_out: self.fan_out.as_ref(),
            guard: self.guard.as_ref(),
            after: self.needs.iter().filter_map(|index| Some(steps.get(*index)?.label.as_str())).collect(),
        }
    }

    /// Its operands, its guard and the list that it fans out over.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.args.values().chain(&self.guard).chain(self.fan_out.iter().map(|fan_out| &fan_out.list))
    }
}
