//! Sending a run to its cluster, and copying its journal from there as it grows.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use intentc_base::Diagnostic;
use intentc_run::{Approval, Event, Ledger, Proposal};
use intentc_store::{Custody, Rejection, RunStatus};

use super::{Cluster, Job, Standing, VERSION, Word};
use crate::request::OpenRun;
use crate::request::policy::most_calls;
use crate::request::running::{Halt, damaged};
use crate::{Error, Result};

/// A journal is carried whole into each new history, so the cost of a run grows with the square of its calls.
const MOST_CALLS: usize = 10_000;
/// With a cluster that does not answer: enough for its server to restart.
const PATIENCE: Duration = Duration::from_secs(60);
const GLANCES: [Duration; 2] = [Duration::from_millis(40), Duration::from_millis(500)];

/// The journal that has been copied so far.
struct Copy<'a> {
    ledger: Ledger<'a>,
    length: usize,
}

impl OpenRun<'_> {
    /// `None` if its steps are made here.
    pub(in crate::request) fn custody(&self) -> Result<Option<Custody>> {
        Ok(self.workspace.store()?.place_of(self.id())?.map(|(_, custody)| custody))
    }

    fn set_custody(&self, custody: Custody) -> Result<()> {
        self.place.as_ref().map_or(Ok(()), |place| Ok(self.workspace.store()?.set_place(self.id(), place, custody)?))
    }

    /// `None` if its steps are made here.
    pub(in crate::request) fn cluster(&self) -> Result<Option<Arc<dyn Cluster>>> {
        self.place.as_ref().map(|place| self.workspace.cluster_at(place)).transpose()
    }

    /// Whether it can be sent, or taken up, at all.
    pub(in crate::request) fn check_cluster(&self, proposal: &Proposal, custody: Custody) -> Result<()> {
        let calls = most_calls(proposal.plan.steps.iter());
        if calls > MOST_CALLS {
            let message = format!("this plan can make {calls} calls, and a run on Temporal at most {MOST_CALLS}");
            return Err(Diagnostic::error("limit-exceeded", message).help("lower a `max`, or split the plan").into());
        }
        if let Some(name) = proposal.bindings.backends.keys().find(|name| self.workspace.backends.is_callers(name)) {
            let message = format!("the backend `{name}` is a client of the API, which no worker on Temporal can reach");
            return Err(Diagnostic::error("no-backend", message).into());
        }
        match custody {
            Custody::Lost => Err(self.lost()),
            Custody::Here => self.cluster()?.map_or(Ok(()), |cluster| cluster.retention().map(drop)),
            Custody::Sent | Custody::Copied => Ok(()),
        }
    }

    fn lost(&self) -> Error {
        let id = self.id();
        let message =
            format!("Temporal no longer has run {id}, which may have made more calls than its journal here shows");
        let help = format!("it is never sent again: look in the tools, and end it with `intentc answer {id} stop`");
        Diagnostic::error("run-lost", message).help(help).into()
    }

    fn copy_so_far<'p>(&self, proposal: &'p Proposal) -> Result<Copy<'p>> {
        let (mut ledger, entries) = (Ledger::new(proposal), self.workspace.store()?.entries(self.id())?);
        entries.iter().try_for_each(|entry| ledger.apply(&entry.event).map(drop)).map_err(damaged)?;
        Ok(Copy { ledger, length: entries.len() })
    }

    /// Copies what is new. `None` if the run is lost.
    fn glance(&self, cluster: &dyn Cluster, approval: &str, copy: &mut Copy) -> Result<Option<Standing>> {
        let (store, sighting) = (self.workspace.store()?, cluster.sight(approval, copy.length)?);
        let is_ours = |sighting: &super::Sighting| sighting.standing.run == *self.id();
        if let Some(sighting) = sighting.as_ref().filter(|sighting| is_ours(sighting) && !sighting.entries.is_empty()) {
            sighting.entries.iter().try_for_each(|entry| copy.ledger.apply(&entry.event).map(drop)).map_err(damaged)?;
            store.copy_entries(self.lock()?, copy.length, &sighting.entries, copy.ledger.open())?;
            copy.length += sighting.entries.len();
        }
        match sighting {
            Some(sighting) if !is_ours(&sighting) => {
                self.set_custody(Custody::Lost)?;
                let message = format!("run {} has used this approval, so nothing is run again", sighting.standing.run);
                Err(Diagnostic::error("approval-used", message).into())
            }
            Some(sighting) if !sighting.is_cut_short => Ok(Some(sighting.standing)),
            _ => self.set_custody(Custody::Lost).map(|()| None),
        }
    }

    /// Brings the copy up to date. Says whether somebody else has moved the run on since the last time.
    pub(in crate::request) fn catch_up(&self) -> Result<bool> {
        let store = self.workspace.store()?;
        if !self.workspace.is_on_cluster(self.id())? || self.status()?.is_over() {
            return Ok(false);
        }
        let known = (self.cluster()?, store.approval_of(self.id())?, self.submission.runnable());
        let (Some(cluster), Some(approval), Some(compiled)) = known else { return Ok(false) };
        let standing = self.glance(&*cluster, &approval.id, &mut self.copy_so_far(&compiled.proposal)?)?;
        standing.iter().try_for_each(|standing| store.keep_approval(&standing.approval))?;
        let before = self.standing.replace(standing.clone());
        Ok(before.zip(standing).is_some_and(|(before, now)| before.rest() != now.rest()))
    }

    pub(in crate::request) fn moved_on(&self) -> Error {
        let late = format!("run {} has been taken up elsewhere since it was read, so this was not recorded", self.id());
        Diagnostic::error("not-waiting", late).help("`intentc resume` shows where it stands now").into()
    }

    /// Returns once its cluster will let nobody take it up.
    pub(in crate::request) fn reject_remotely(&self, rejection: &Rejection) -> Result<()> {
        let Some(seen) = self.standing.borrow().clone() else { return Ok(()) };
        let Some(cluster) = self.cluster()? else { return Ok(()) };
        if !seen.is_at_rest {
            let busy = Diagnostic::error("run-busy", format!("run {} is under way on Temporal", self.id()));
            return Err(busy.help("`intentc resume` and then Ctrl-C brings it to rest").into());
        }
        cluster.tell(&seen.approval.id, Word::Reject { rests: seen.rests, rejection: rejection.clone() })?;
        self.catch_up()?;
        let is_taken = self.standing.borrow().as_ref().is_none_or(|now| now.rejection.as_ref() == Some(rejection));
        if is_taken { Ok(()) } else { Err(self.moved_on()) }
    }

    /// Whether its cluster is still at work on it, or has finished it without this store having recorded that.
    pub(in crate::request) fn is_ahead_on_cluster(&self) -> Result<bool> {
        let Some(is_at_rest) = self.standing.borrow().as_ref().map(|standing| standing.is_at_rest) else {
            return Ok(false);
        };
        Ok(!is_at_rest || self.report_so_far()?.is_some_and(|report| report.progress.is_over()))
    }

    /// Takes it as far as it can go on its cluster.
    pub(in crate::request) fn follow(
        &self,
        cluster: &dyn Cluster,
        approval: Approval,
        proposal: &Proposal,
        news: Vec<Event>,
    ) -> Result<Halt> {
        let store = self.workspace.store()?;
        // A closed run is remembered for the retention, and its approval must not outlive that.
        let approval = approval.within(cluster.retention()?);
        store.keep_approval(&approval)?;
        let (is_new, mut copy) = (self.custody()? == Some(Custody::Here), self.copy_so_far(proposal)?);
        if is_new && approval.has_expired() {
            return Ok(Halt::Rest(copy.ledger.machine.report()));
        }
        let mut doubts = store.doubts()?;
        doubts.retain(|(_, run)| !store.is_alive(run).unwrap_or_default());
        store.set_status(self.id(), RunStatus::Running, None, None)?;
        self.set_custody(Custody::Sent)?;
        if is_new {
            let (run, at) = (self.id().clone(), self.workspace.existing_run(self.id().as_str())?.at);
            let job =
                Job { version: VERSION, run, at, submission: self.submission.clone(), approval: approval.clone() };
            self.patiently(|| cluster.start(&job, &doubts))?;
        }
        let (mut standing, has_moved) = self.wait_for_rest(cluster, &approval.id, &mut copy, u32::from(is_new))?;
        let is_over = copy.ledger.machine.report().progress.is_over();
        let is_renewed = standing.approval != approval;
        if !news.is_empty() && self.standing.borrow().as_ref().is_some_and(|seen| seen.rest() != standing.rests) {
            standing.obstacle = Some(self.moved_on());
        } else if !news.is_empty() || !(is_new || is_over || (has_moved && !is_renewed)) {
            let (rests, length) = (standing.rests, copy.length as u32);
            let word = Word::GoOn { rests, approval: approval.clone(), news: news.clone(), doubts };
            self.patiently(|| cluster.tell(&approval.id, word.clone()))?;
            (standing, _) = self.wait_for_rest(cluster, &approval.id, &mut copy, rests + 1)?;
            let since = store.entries_from(self.id(), length)?;
            if !news.iter().all(|answer| since.iter().any(|entry| entry.event == *answer)) {
                standing.obstacle = Some(self.moved_on());
            }
        }
        store.replace_approval(&standing.approval)?;
        self.standing.replace(Some(standing.clone()));
        let report = copy.ledger.machine.report();
        Ok(match standing {
            Standing { obstacle: Some(obstacle), .. } => Halt::Obstacle(report, obstacle),
            Standing { holder: Some(holder), .. } => Halt::HeldBy(holder),
            _ => Halt::Rest(report),
        })
    }

    /// Until it is at rest for the `rests`th time or a later one. Also says whether that took any waiting.
    fn wait_for_rest(
        &self,
        cluster: &dyn Cluster,
        approval: &str,
        copy: &mut Copy,
        rests: u32,
    ) -> Result<(Standing, bool)> {
        let (start, mut has_waited, mut is_pausing) = (Instant::now(), false, false);
        loop {
            if has_waited || rests > 0 {
                std::thread::sleep((start.elapsed() / 4).clamp(GLANCES[0], GLANCES[1]));
            }
            let sighted = self.patiently(|| {
                let sighted = self.glance(cluster, approval, copy);
                // A word needs no worker, so it is sent even if nobody answered.
                if !is_pausing && self.workspace.interrupt.load(Ordering::SeqCst) {
                    cluster.tell(approval, Word::Pause)?;
                    is_pausing = true;
                }
                sighted
            });
            let standing = sighted?.ok_or_else(|| self.lost())?;
            if standing.is_at_rest && (standing.rests >= rests || standing.rejection.is_some()) {
                return Ok((standing, has_waited));
            }
            has_waited = true;
        }
    }

    fn patiently<T>(&self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        let start = Instant::now();
        loop {
            match attempt() {
                Err(mut error) if error.diagnostics.iter().all(|fault| fault.code == "temporal-unavailable") => {
                    if start.elapsed() > PATIENCE || self.workspace.interrupt.load(Ordering::SeqCst) {
                        let help = format!("the run may go on there; follow it with `intentc resume {}`", self.id());
                        error.diagnostics.iter_mut().for_each(|fault| fault.help = Some(help.clone()));
                        return Err(error);
                    }
                    std::thread::sleep(GLANCES[1]);
                }
                outcome => return outcome,
            }
        }
    }

    /// Lets the cluster forget a run that is over. If this fails, the run stays open there, which loses nothing.
    pub(in crate::request) fn close_remotely(&self) -> Result<()> {
        let (store, custody) = (self.workspace.store()?, self.custody()?);
        if custody == Some(Custody::Lost) {
            return self.cluster()?.map_or(Ok(()), |cluster| cluster.release(self.id()));
        }
        if custody == Some(Custody::Sent)
            && let Some((cluster, approval)) = self.cluster()?.zip(store.approval_of(self.id())?)
        {
            // This forces the copy to the disk.
            self.set_custody(Custody::Sent)?;
            cluster.tell(&approval.id, Word::Close)?;
        }
        Ok(())
    }

    /// From now on, this store answers for closing it.
    pub(in crate::request) fn adopt(&self) -> Result<()> {
        if self.custody()? == Some(Custody::Copied) { self.set_custody(Custody::Sent) } else { Ok(()) }
    }
}
