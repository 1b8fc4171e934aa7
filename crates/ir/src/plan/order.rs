//! The order that effects impose: writes keep their written order, and reads keep their place among writes, unless the
//! vocabulary declares two operations independent.

use std::collections::{HashMap, HashSet};

use crate::{Effect, Intent, Vocabulary};

/// Takes steps one at a time, and says which earlier ones each must follow.
pub(crate) struct Sequencer<'a> {
    vocabulary: &'a Vocabulary,
    /// The writes that are independent of no step of the intent.
    barriers: HashSet<&'a str>,
    /// For each operation, its steps that a later step may still have to follow directly.
    open: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Sequencer<'a> {
    pub fn new(intent: &'a Intent, vocabulary: &'a Vocabulary) -> Sequencer<'a> {
        let used: HashSet<&str> = intent.steps.iter().map(|step| step.op.text.as_str()).collect();
        let is_barrier = |op: &&str| {
            vocabulary.operations()[*op].effect.writes() && used.iter().all(|other| !vocabulary.independent(op, other))
        };
        Sequencer { vocabulary, barriers: used.iter().copied().filter(is_barrier).collect(), open: HashMap::new() }
    }

    fn effect(&self, op: &str) -> Effect {
        self.vocabulary.operations()[op].effect
    }

    fn conflict(&self, a: &str, b: &str) -> bool {
        (self.effect(a).writes() || self.effect(b).writes()) && !self.vocabulary.independent(a, b)
    }

    /// The steps that a step of `op` would have to follow, in order.
    pub fn follows(&self, op: &str) -> Vec<usize> {
        // The last step of the same write already follows whatever came before it.
        let since = self.open.get(op).filter(|_| self.conflict(op, op)).map_or(0, |steps| steps[0]);
        let mut earlier: Vec<usize> = self
            .open
            .iter()
            .filter(|(other, _)| self.conflict(op, other))
            .flat_map(|(_, steps)| &steps[steps.partition_point(|index| *index < since)..])
            .copied()
            .collect();
        earlier.sort_unstable();
        earlier
    }

    pub fn push(&mut self, op: &'a str, index: usize) {
        // A step can stand in for those before it only if everything conflicts with it.
        if self.barriers.contains(op) {
            self.open.clear();
        } else if self.conflict(op, op) {
            self.open.remove(op);
        }
        self.open.entry(op).or_default().push(index);
    }
}
