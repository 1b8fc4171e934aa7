//! Everything that can happen in a run. The state of a run is a pure function of its proposal and these, in order.

use std::fmt;

use intentc_base::Hash;
use intentc_ir::Arguments;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Failure;

/// A call by its position, since equal steps share a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CallId {
    pub step: usize,
    /// The index in a fan-out, and zero without one.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub item: usize,
    /// Which of the step's lookups this is, if it is not the step's own call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lookup: Option<usize>,
}

fn is_zero(index: &usize) -> bool {
    *index == 0
}

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.step, self.item)?;
        self.lookup.map_or(Ok(()), |lookup| write!(f, "-{lookup}"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// Recorded before the call is made.
    Started {
        call: CallId,
        op: String,
        args: Arguments,
    },
    Finished {
        call: CallId,
        outcome: Outcome,
        micros: u64,
    },
    /// A process took the run up again. Calls in flight are lost, and what was read before is stale.
    Resumed,
    /// A person said what became of a write whose outcome was unknown.
    Settled {
        call: CallId,
        settlement: Settlement,
        by: String,
    },
    /// A person chose among the items that a selection could not decide between.
    Chosen {
        candidates: Hash,
        index: Option<usize>,
        by: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Result(Value),
    Failure(Failure),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Settlement {
    /// It took effect, and its result is not known.
    Done,
    /// It took effect with this result.
    Result(Value),
    /// It did not take effect, and is to be made again.
    Retry,
    /// It did not take effect, and the run ends here.
    Stop,
}
