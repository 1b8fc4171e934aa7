//! Faults that are put into right intents, to see which of them validation catches.

use intentc_ir::{Context, Intent, Vocabulary};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    SwappedOperands,
    WrongDomainType,
    WrongOperation,
}

/// How many faults of one kind were put in, and how many are caught with the types of levels 0, 0 to 1, and 0 to 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub kind: Kind,
    pub injected: usize,
    pub caught: [usize; 3],
}

/// Empty if `intent` is not valid to begin with.
pub fn inject(_intent: &Intent, _vocabulary: &Vocabulary, _context: &Context, _seed: u64) -> Vec<Tally> {
    Vec::new()
}
