//! What all requests share, and one client's way in to it.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use intentc_base::Diagnostic;
use intentc_engine::{Error, Host, Result, Visitor, Workspace};
use tokio::runtime::Runtime;
use tokio::sync::OwnedSemaphorePermit;

use crate::clients::Client;
use crate::jobs::Jobs;

/// How often the store is read for what another process may do.
pub(crate) const GLANCE: Duration = Duration::from_millis(100);

pub(crate) struct Service {
    pub host: Host,
    pub jobs: Jobs,
    /// Governance records are read, added to and written back.
    pub records: Mutex<()>,
    /// Two runs of the gates would share one build folder and one set of reports.
    pub gates: Mutex<()>,
}

#[derive(Clone)]
pub(crate) struct Session {
    pub service: Arc<Service>,
    pub client: Arc<Client>,
    pub is_mcp: bool,
    /// Among the requests that its client may have under way. The work goes on if the connection is dropped, and keeps it.
    pub _place: Arc<OwnedSemaphorePermit>,
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn cannot_serve(cause: impl std::fmt::Display) -> Error {
    Error::environment(Diagnostic::error("cannot-serve", cause.to_string()))
}

/// The engine blocks, so each request has a thread, and there are enough for several clients at their limit.
pub(crate) fn runtime() -> Result<Runtime> {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.max_blocking_threads(2048).thread_stack_size(STACK).enable_all().build().map_err(cannot_serve)
}

/// As large as a main thread's, for which the limits on nesting are set.
pub(crate) const STACK: usize = 8 << 20;

impl Service {
    pub fn new(workspace: &Workspace) -> Arc<Service> {
        let (jobs, records, gates) = Default::default();
        Arc::new(Service { host: Host::of(workspace), jobs, records, gates })
    }

    pub fn is_stopping(&self) -> bool {
        self.host.interrupt().load(Ordering::SeqCst)
    }

    /// Returns once somebody has asked it to stop, and the calls under way have finished.
    pub async fn stopped(&self) {
        while !(self.is_stopping() && self.jobs.wind_down()) {
            self.jobs.forget_the_oldest();
            tokio::time::sleep(GLANCE).await;
        }
    }
}

impl Session {
    /// For one request, unless its client has sent too many.
    pub fn admit(service: &Arc<Service>, client: &Arc<Client>) -> Result<Session> {
        let place = Arc::new(client.begin_request()?);
        Ok(Session { service: service.clone(), client: client.clone(), is_mcp: false, _place: place })
    }

    pub fn visitor(&self, user: Option<String>) -> Visitor {
        Visitor { client: Some(self.client.name.clone()), user, ..Visitor::default() }
    }

    pub fn visit<T>(&self, work: impl FnOnce(&Workspace) -> Result<T>) -> Result<T> {
        self.service.host.visit(&self.visitor(None), work)
    }

    /// Does the engine's work off the threads that serve connections.
    pub async fn apart<T: Send + 'static>(
        self,
        work: impl FnOnce(&Session) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        tokio::task::spawn_blocking(move || work(&self)).await.map_err(cannot_serve)?
    }
}
