//! Runs that this process is driving. Each has a thread, so it outlives the request that began it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics};
use intentc_engine::request::OpenRun;
use intentc_engine::{Result, Visitor, Workspace};
use intentc_tools::Credentials;
use intentc_tools::caller::Desk;

use crate::service::{STACK, Service, Session, cannot_serve, locked};

const REMEMBERED_FOR: Duration = Duration::from_secs(24 * 60 * 60);
const MOST_REMEMBERED: usize = 10_000;

#[derive(Default)]
pub(crate) struct Jobs {
    /// By the run that each is at now.
    live: Mutex<HashMap<String, Arc<Job>>>,
    /// Those too that have no run yet.
    threads: AtomicUsize,
    /// Oldest first.
    remembered: Mutex<IndexMap<String, (Instant, Memory)>>,
}

#[derive(Default)]
pub(crate) struct Job {
    /// It closes when the job ends.
    pub desk: Arc<Desk>,
    run: Mutex<String>,
}

/// What the store must not hold, or has no place for, of a run that is not over.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    pub credentials: Credentials,
    /// Why it stopped, where its record does not say.
    pub notes: Diagnostics,
}

pub(crate) enum Begun<'a> {
    Run(Box<OpenRun<'a>>),
    /// There is nothing to drive, and this run is the answer.
    Found(String),
}

impl<'a> From<OpenRun<'a>> for Begun<'a> {
    fn from(run: OpenRun<'a>) -> Begun<'a> {
        Begun::Run(run.into())
    }
}

impl Jobs {
    pub fn at(&self, run: &str) -> Option<Arc<Job>> {
        locked(&self.live).get(run).cloned()
    }

    pub fn memory(&self, run: &str) -> Memory {
        locked(&self.remembered).get(run).map(|(_, memory)| memory.clone()).unwrap_or_default()
    }

    pub fn remember(&self, run: &str, memory: Memory) {
        let mut remembered = locked(&self.remembered);
        match remembered.get_mut(run) {
            _ if memory.credentials.is_empty() && memory.notes.is_empty() => drop(remembered.shift_remove(run)),
            Some((_, old)) if old.credentials == memory.credentials => *old = memory,
            _ => {
                remembered.shift_remove(run);
                remembered.insert(run.to_owned(), (Instant::now(), memory));
            }
        }
    }

    pub fn forget_the_oldest(&self) {
        let mut remembered = locked(&self.remembered);
        let stale = remembered.values().take_while(|(since, _)| since.elapsed() >= REMEMBERED_FOR).count();
        let surplus = remembered.len().saturating_sub(MOST_REMEMBERED);
        remembered.drain(..stale.max(surplus));
    }

    /// Withdraws the calls that no caller has taken, and says whether every job has ended.
    pub fn wind_down(&self) -> bool {
        locked(&self.live).values().for_each(|job| job.desk.close());
        self.threads.load(Ordering::SeqCst) == 0
    }

    fn move_to(&self, job: &Arc<Job>, run: Option<&str>) {
        let (mut live, mut current) = (locked(&self.live), locked(&job.run));
        // Another job may have taken the run up in the instant since this one let go of it.
        if live.get(&*current).is_some_and(|there| Arc::ptr_eq(there, job)) {
            live.remove(&*current);
        }
        if let Some(run) = run {
            *current = run.to_owned();
            live.insert(run.to_owned(), job.clone());
        }
    }
}

impl Job {
    /// The run that it is at once it has stopped, has a call for its caller, or `patience` is over.
    pub fn rest(&self, patience: Duration) -> String {
        self.desk.wait(patience);
        locked(&self.run).clone()
    }
}

/// Ends a job however its thread does.
struct Ending(Arc<Service>, Arc<Job>);

impl Drop for Ending {
    fn drop(&mut self) {
        self.0.jobs.move_to(&self.1, None);
        self.1.desk.close();
        self.0.jobs.threads.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Session {
    /// Drives the run that `begin` opens, and any later rounds of it. A fault of `begin` is this call's; a later one
    /// is told with the run.
    pub fn drive(
        &self,
        mut visitor: Visitor,
        begin: impl FnOnce(&Workspace) -> Result<Begun> + Send + 'static,
    ) -> Result<Arc<Job>> {
        if self.service.is_stopping() {
            return Err(cannot_serve("the server is stopping"));
        }
        let place = self.client.begin_job()?;
        let (job, (tell, told)) = (Arc::new(Job::default()), channel());
        visitor.supplies.desk = Some(job.desk.clone());
        self.service.jobs.threads.fetch_add(1, Ordering::SeqCst);
        let ending = Ending(self.service.clone(), job.clone());
        let work = move || {
            let (_place, Ending(service, job)) = (place, &ending);
            let credentials = &visitor.supplies.credentials;
            let begun = service.host.visit(&visitor, |workspace| {
                match begin(workspace)? {
                    Begun::Run(run) => see_through(&service.jobs, job, *run, credentials, &tell),
                    Begun::Found(run) => *locked(&job.run) = run,
                }
                Ok(())
            });
            drop(ending);
            drop(tell.send(begun));
        };
        std::thread::Builder::new().stack_size(STACK).spawn(work).map_err(cannot_serve)?;
        told.recv().map_err(|_| cannot_serve("the submission could not be handled"))?.map(|()| job)
    }
}

fn see_through(jobs: &Jobs, job: &Arc<Job>, mut run: OpenRun, credentials: &Credentials, tell: &Sender<Result<()>>) {
    loop {
        let id = run.id().to_string();
        jobs.move_to(job, Some(&id));
        drop(tell.send(Ok(())));
        let round = run.advance().and_then(|view| Ok((run.next_round(&view)?, view)));
        let (next, is_over, notes) = match round {
            Ok((next, mut view)) => {
                let is_held = |note: &Diagnostic| note.code == "write-in-doubt";
                // Which run holds it may change, so that is read from the store when it can be.
                let has_begun = view.report.is_some();
                view.diagnostics.retain(|note| (is_held(note) && has_begun) || note.code == "tool-unavailable");
                (next, view.status.is_over(), view.diagnostics)
            }
            Err(error) => (None, false, error.diagnostics),
        };
        // Credentials that were not the run's own must not displace those that are.
        let is_own = run.submission.sender.iter().flat_map(|sender| &sender.credentials).eq(credentials.keys());
        let kept = if is_own { credentials.clone() } else { jobs.memory(&id).credentials };
        jobs.remember(&id, if is_over { Memory::default() } else { Memory { credentials: kept, notes } });
        match next {
            Some(next) => run = next,
            None => return,
        }
    }
}
