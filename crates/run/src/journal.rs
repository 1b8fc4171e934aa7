//! Where a run's events are kept.

use intentc_base::Hash;

use crate::{CallId, Event};

pub trait Journal {
    /// Records all of `batch` or, if another run has one of its claims open, none of it.
    fn record(&mut self, batch: &Batch) -> Result<Recorded, JournalError>;
}

#[derive(Debug, Default)]
pub struct Batch {
    pub events: Vec<Event>,
    /// A write that is about to be made.
    pub opens: Option<Claim>,
    /// Writes whose outcome is now known.
    pub closes: Vec<CallId>,
}

impl Batch {
    /// What concerns a write must survive a power cut; a read can be made again.
    pub fn must_sync(&self) -> bool {
        self.opens.is_some() || !self.closes.is_empty()
    }
}

/// A write whose outcome is not yet known. While it is open, no other run makes the same write.
#[derive(Clone, Debug)]
pub struct Claim {
    pub call: CallId,
    /// The same write as it can be recognised in a plan.
    pub as_planned: Hash,
    /// The same write as it can be recognised once its operands are known.
    pub as_sent: Hash,
}

#[derive(Debug, PartialEq)]
pub enum Recorded {
    All,
    /// The id of the run that has the claim open.
    HeldBy(String),
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct JournalError(pub String);
