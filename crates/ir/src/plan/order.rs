//! The order that effects impose: writes keep their written order, and reads keep their place among writes, unless the
//! vocabulary declares two operations independent.

use std::collections::HashMap;

use crate::{Effect, Vocabulary};

/// Takes steps one at a time, and says which earlier ones each must follow.
pub(crate) struct Sequencer<'a> {
    vocabulary: &'a Vocabulary,
    /// For each operation, its steps that a later step may still have to follow directly.
    open: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Sequencer<'a> {
    pub fn new(vocabulary: &'a Vocabulary) -> Sequencer<'a> {
        Sequencer { vocabulary, open: HashMap::new() }
    }

    fn effect(&self, op: &str) -> Effect {
        self.vocabulary.operations()[op].effect
    }

    fn conflict(&self, a: &str, b: &str) -> bool {
        (self.effect(a).writes() || self.effect(b).writes()) && !self.vocabulary.independent(a, b)
    }

    /// The steps that a step of `op` would have to follow, in order.
    pub fn follows(&self, op: &str) -> Vec<usize> {
        let mut earlier: Vec<usize> = self
            .open
            .iter()
            .filter(|(other, _)| self.conflict(op, other))
            .flat_map(|(_, steps)| steps)
            .copied()
            .collect();
        earlier.sort_unstable();
        earlier
    }

    pub fn push(&mut self, op: &'a str, index: usize) {
        // A step can stand in for those before it only if everything conflicts with it.
        if self.effect(op).writes()
            && self.vocabulary.operations().keys().all(|other| !self.vocabulary.independent(op, other))
        {
            self.open.clear();
        } else if self.conflict(op, op) {
            self.open.remove(op);
        }
        self.open.entry(op).or_default().push(index);
    }
}
