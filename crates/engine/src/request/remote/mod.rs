//! Runs whose steps are made by workers elsewhere. The cluster holds the journal, and a store holds a copy of it.

mod collecting;
mod following;
mod working;

use std::sync::Arc;
use std::time::Duration;

use intentc_base::{Diagnostic, Hash};
use intentc_ir::{Arguments, Vocabulary};
use intentc_run::{Approval, Event, Outcome};
pub use intentc_store::Place;
use intentc_store::{Custody, Entry, Rejection, RunId};
use serde::{Deserialize, Serialize};

use super::Submission;
use crate::{Error, Result, Workspace};

pub const VERSION: u32 = 1;

/// A run goes by the id of its approval there, so that one approval cannot be run twice.
pub trait Cluster: Send + Sync {
    /// How long it remembers a run that is closed. It fails if no worker is there.
    fn retention(&self) -> Result<Duration>;
    /// Nothing happens if it has a run of that approval.
    fn start(&self, job: &Job, doubts: &Doubts) -> Result<()>;
    /// With the journal from the position `from`. `None` if it has no such run.
    fn sight(&self, approval: &str, from: usize) -> Result<Option<Sighting>>;
    fn job(&self, approval: &str) -> Result<Option<Job>>;
    fn tell(&self, approval: &str, word: Word) -> Result<()>;
    /// Lets go of the writes that a run which it has lost still holds.
    fn release(&self, run: &RunId) -> Result<()>;
    /// Newest first.
    fn list(&self) -> Result<Vec<Listed>>;
    /// Has a worker make one read, for validation.
    fn look_up(&self, order: Order) -> Result<Outcome>;
}

pub type Connect = fn(&Place) -> Result<Arc<dyn Cluster>>;

#[derive(Clone, Default)]
pub struct Remote {
    /// Absent in a build that has no client.
    pub connect: Option<Connect>,
    /// Where new runs go.
    pub place: Option<Place>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub version: u32,
    pub run: RunId,
    pub at: String,
    pub submission: Submission,
    pub approval: Approval,
}

/// One call. It names its operation and does not carry it, since a worker makes only the calls that it defines itself.
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    pub op: String,
    pub args: Arguments,
    pub definition: Hash,
    pub backend: Option<Hash>,
    /// With the call's idempotency key. A lookup for validation has none.
    pub approval: Option<(Approval, String)>,
}

/// The writes that runs outside the cluster have in doubt, each with its run.
pub type Doubts = Vec<(Hash, RunId)>;

/// One with `rests` is for the run as it was at that rest, and is dropped if the run has moved on.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Word {
    GoOn {
        rests: u32,
        approval: Approval,
        news: Vec<Event>,
        doubts: Doubts,
    },
    Reject {
        rests: u32,
        rejection: Rejection,
    },
    Pause,
    /// Its record has been copied out, so it may be forgotten.
    Close,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Standing {
    pub run: RunId,
    pub approval: Approval,
    /// How often it has gone as far as it could.
    pub rests: u32,
    pub is_at_rest: bool,
    /// Why no call was made before the last rest.
    pub obstacle: Option<Error>,
    /// The run that had the same write in doubt then.
    pub holder: Option<String>,
    pub rejection: Option<Rejection>,
}

impl Standing {
    /// The rest that it is at, or is on its way to.
    fn rest(&self) -> u32 {
        self.rests + u32::from(!self.is_at_rest)
    }
}

pub struct Sighting {
    pub standing: Standing,
    pub entries: Vec<Entry>,
    /// Somebody ended it there, so it will never move again.
    pub is_cut_short: bool,
}

pub struct Listed {
    pub run: RunId,
    pub approval: String,
    pub is_open: bool,
}

pub fn absent() -> Error {
    let fault = Diagnostic::error("no-temporal", "this program was built without Temporal");
    Error::environment(fault.help("install intentc with `--features temporal`"))
}

pub fn definition_of(op: &str, vocabulary: &Vocabulary) -> Hash {
    Hash::of("definition", VERSION, &vocabulary.slice(&[op].into(), std::iter::empty()))
}

impl Workspace {
    pub fn set_remote(&mut self, remote: Remote) {
        self.remote = remote;
    }

    /// Whether a cluster has the run, so that its journal here is only a copy.
    pub(super) fn is_on_cluster(&self, run: &RunId) -> Result<bool> {
        Ok(matches!(self.store()?.place_of(run)?, Some((_, Custody::Sent | Custody::Copied))))
    }

    /// Where new runs go. `None` if they are made here.
    pub(super) fn place(&self) -> Option<&Place> {
        self.remote.place.as_ref()
    }

    /// A run stays where it began. One that has not begun goes to `wanted`, or else where it was first meant to go.
    pub(super) fn settle_place(&self, run: &RunId, wanted: Option<&Place>) -> Result<Option<Place>> {
        let store = self.store()?;
        match (store.place_of(run)?, wanted) {
            (Some((_, Custody::Here)) | None, Some(wanted)) if !store.has_journal(run)? => {
                store.set_place(run, wanted, Custody::Here)?;
                Ok(Some(wanted.clone()))
            }
            (found, _) => Ok(found.map(|(place, _)| place)),
        }
    }

    pub(super) fn cluster_at(&self, place: &Place) -> Result<Arc<dyn Cluster>> {
        self.remote.connect.ok_or_else(absent)?(place)
    }

    pub(super) fn look_up_at(&self, place: &Place, op: &str, args: &Arguments) -> Result<Outcome> {
        let (cluster, vocabulary) = (self.cluster_at(place)?, self.vocabulary()?);
        let backend = self.backends.identity(&vocabulary.operations()[op]).map(|(_, hash)| hash);
        let (op, args, definition) = (op.to_owned(), args.clone(), definition_of(op, vocabulary));
        cluster.look_up(Order { op, args, definition, backend, approval: None })
    }

    pub(crate) fn refuse_credentials(&self) -> Result<()> {
        if self.place().is_none() || self.backends.supplies.credentials.is_empty() {
            return Ok(());
        }
        let message = "a run on Temporal takes no credentials, since they would be stored in its history";
        Err(Diagnostic::error("bad-credential", message).help("set the variables on the workers").into())
    }
}
