//! The options that send runs to Temporal, and what they do in a build without it.

use intentc_engine::request::remote::{Place, Remote};
use intentc_engine::{Result, Workspace};
#[cfg(feature = "temporal")]
pub use intentc_temporal::{connect, place, work};

#[derive(clap::Args)]
pub struct TemporalArgs {
    /// Use the Temporal server at HOST:PORT. Its own variables and profiles give the namespace, TLS and the API key
    #[arg(long, value_name = "ADDRESS")]
    temporal: Option<String>,
    /// Temporal's task queue
    #[arg(long, value_name = "NAME", env = "TEMPORAL_TASK_QUEUE", default_value = "intentc")]
    task_queue: String,
}

impl TemporalArgs {
    pub fn place(&self) -> Result<Option<Place>> {
        self.temporal.as_ref().map(|address| place(address, &self.task_queue)).transpose()
    }

    pub fn workspace(&self) -> Result<Workspace> {
        let mut workspace = super::workspace()?;
        workspace.set_remote(remote(self.place()?));
        Ok(workspace)
    }

    /// With the runs that `id` may name copied from there, whichever machine sent them.
    pub fn workspace_with(&self, id: &str) -> Result<Workspace> {
        let workspace = self.workspace()?;
        workspace.collect(Some(id))?;
        Ok(workspace)
    }
}

pub fn remote(place: Option<Place>) -> Remote {
    Remote { connect: Some(connect), place }
}

#[cfg(not(feature = "temporal"))]
pub use absent::{connect, place, work};

#[cfg(not(feature = "temporal"))]
mod absent {
    use intentc_engine::request::remote::{Cluster, absent};

    use super::{Place, Result, Workspace};

    pub fn connect(_: &Place) -> Result<std::sync::Arc<dyn Cluster>> {
        Err(absent())
    }

    pub fn place(_address: &str, _task_queue: &str) -> Result<Place> {
        Err(absent())
    }

    pub fn work(_: &Workspace, _: &Place, _calls: usize, _ready: impl FnOnce()) -> Result<()> {
        Err(absent())
    }
}
