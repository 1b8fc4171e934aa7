//! Requests: from words or a file to a submission, and from a submission to a run with its provenance.

mod corrections;
mod deciding;
mod diff;
mod given;
mod names;
mod opening;
mod paging;
mod parsing;
mod plain_words;
mod policy;
mod provenance;
mod questions;
pub mod remote;
mod replay;
mod rounds;
mod running;
mod state;
mod submission;
mod submit;
mod unrecorded;

pub use corrections::{Correction, Literal};
pub use diff::{Change, Diff};
pub use given::Given;
pub use names::is_file;
pub use plain_words::{PlainStep, plain_words};
pub(crate) use policy::RunPolicy;
pub use provenance::{Failing, Provenance, Why};
pub use questions::{Answered, Question};
pub use replay::Replay;
pub use rounds::Round;
pub use running::{OpenRun, RunView};
pub use state::RunState;
pub use submission::{Answer, Compiled, Origin, Request, SENT_INTENT, Stage, Submission};
pub use submit::Lookups;
