//! Runs approved plans. The [`Machine`] makes every decision and does no I/O; [`drive`] connects it to a [`Backend`]
//! and a [`Journal`]. A first run, a resumed one and a replay all go through the same machine.

mod approval;
mod backend;
mod driver;
mod event;
mod journal;
mod ledger;
mod machine;
mod report;
mod workers;

pub use approval::{Approval, Approved, Bindings, PROPOSAL_VERSION, Proposal, Sender};
pub use backend::{Backend, Call, DEEPEST, Failure, FailureKind, is_too_deep};
pub use driver::{Stopped, drive, opening};
pub use event::{CallId, Event, Outcome, Settlement};
pub use journal::{Batch, Claim, Journal, JournalError, Recorded};
pub use ledger::Ledger;
pub use machine::{Command, MOST_SIDE_BY_SIDE, Machine};
pub use report::{Fault, Judgement, Progress, Report, StepReport, StepStatus, Wait};
