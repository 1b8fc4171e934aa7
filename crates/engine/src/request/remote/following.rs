//! Sending a run to its cluster, and copying its journal from there as it grows.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use intentc_base::Diagnostic;
use intentc_run::{Approval, Event, Ledger, Progress, Proposal, Report};
use intentc_store::{Custody, RunStatus};

use super::{Cluster, Job, Standing, VERSION, Word};
use crate::request::OpenRun;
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
        let place = self.workspace.remote.borrow().place.clone();
        place.map_or(Ok(()), |place| Ok(self.workspace.store()?.set_place(self.id(), &place, custody)?))
    }

    /// A run stays where it was first meant to go, or where it began.
    pub(in crate::request) fn find_place(&self) -> Result<()> {
        let (store, remote) = (self.workspace.store()?, &self.workspace.remote);
        let is_meant_for_one = remote.borrow().place.is_some();
        match store.place_of(self.id())? {
            Some((_, Custody::Here)) | None if is_meant_for_one && !store.has_journal(self.id())? => {
                self.set_custody(Custody::Here)?
            }
            found => remote.borrow_mut().place = found.map(|(place, _)| place),
        }
        Ok(())
    }

    /// Whether it can be sent, or taken up, at all.
    pub(in crate::request) fn check_cluster(&self, proposal: &Proposal, custody: Custody) -> Result<()> {
        let bounds = proposal.plan.steps.iter().map(|step| step.fan_out.as_ref().map_or(1, |fan_out| fan_out.max));
        let calls = bounds.fold(0, usize::saturating_add);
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
            Custody::Here => self.workspace.cluster()?.map_or(Ok(()), |cluster| cluster.retention().map(drop)),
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

    /// Brings the copy up to date, and gives where the run stands if its cluster has it.
    pub(in crate::request) fn catch_up(&self) -> Result<Option<Standing>> {
        let store = self.workspace.store()?;
        if !matches!(self.custody()?, Some(Custody::Sent | Custody::Copied)) || self.status()?.is_over() {
            return Ok(None);
        }
        let known = (self.workspace.cluster()?, store.approval_of(self.id())?, self.submission.runnable());
        let (Some(cluster), Some(approval), Some(compiled)) = known else { return Ok(None) };
        let standing = self.glance(&*cluster, &approval.id, &mut self.copy_so_far(&compiled.proposal)?)?;
        standing.iter().try_for_each(|standing| store.keep_approval(&standing.approval))?;
        Ok(standing)
    }

    /// Takes it as far as it can go on its cluster.
    pub(in crate::request) fn follow(
        &self,
        cluster: &dyn Cluster,
        approval: Approval,
        proposal: &Proposal,
        news: Vec<Event>,
    ) -> Result<std::result::Result<Report, Halt>> {
        let store = self.workspace.store()?;
        // A closed run is remembered for the retention, and its approval must not outlive that.
        let approval = approval.within(cluster.retention()?);
        store.keep_approval(&approval)?;
        let (is_new, mut copy) = (self.custody()? == Some(Custody::Here), self.copy_so_far(proposal)?);
        if is_new && approval.has_expired() {
            return Ok(Ok(copy.ledger.machine.report()));
        }
        store.set_status(self.id(), RunStatus::Running, None, None)?;
        self.set_custody(Custody::Sent)?;
        if is_new {
            let (run, at) = (self.id().clone(), self.workspace.existing_run(self.id().as_str())?.at);
            let job =
                Job { version: VERSION, run, at, submission: self.submission.clone(), approval: approval.clone() };
            self.patiently(|| cluster.start(&job))?;
        }
        let (mut standing, has_moved) = self.wait_for_rest(cluster, &approval.id, &mut copy, u32::from(is_new))?;
        let is_over = matches!(copy.ledger.machine.report().progress, Progress::Succeeded | Progress::Failed);
        let is_renewed = standing.approval != approval;
        if !news.is_empty() || !(is_new || is_over || (has_moved && !is_renewed)) {
            let (rests, length) = (standing.rests, copy.length as u32);
            let word = Word::GoOn { rests, approval: approval.clone(), news: news.clone() };
            self.patiently(|| cluster.tell(&approval.id, word.clone()))?;
            (standing, _) = self.wait_for_rest(cluster, &approval.id, &mut copy, rests + 1)?;
            let since = store.entries_from(self.id(), length)?;
            if !news.iter().all(|answer| since.iter().any(|entry| entry.event == *answer)) {
                let late = format!("run {} was taken up elsewhere first, so this answer was not recorded", self.id());
                standing.obstacle = Some(Diagnostic::error("not-waiting", late).into());
            }
        }
        let report = copy.ledger.machine.report();
        Ok(match standing {
            Standing { obstacle: Some(obstacle), .. } => Err(Halt::Obstacle(report, obstacle)),
            Standing { holder: Some(holder), .. } => Err(Halt::HeldBy(holder)),
            _ => Ok(report),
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
            let standing = self.patiently(|| self.glance(cluster, approval, copy))?.ok_or_else(|| self.lost())?;
            if standing.is_at_rest && standing.rests >= rests {
                return Ok((standing, has_waited));
            }
            if self.workspace.interrupt.load(Ordering::SeqCst) && !std::mem::replace(&mut is_pausing, true) {
                self.patiently(|| cluster.tell(approval, Word::Pause { rests: standing.rests }))?;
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
        let store = self.workspace.store()?;
        if self.custody()? == Some(Custody::Lost) {
            return self.workspace.cluster()?.map_or(Ok(()), |cluster| cluster.release(self.id()));
        }
        if self.custody()? == Some(Custody::Sent)
            && let Some((cluster, approval)) = self.workspace.cluster()?.zip(store.approval_of(self.id())?)
        {
            // This forces the copy to the disk.
            self.set_custody(Custody::Sent)?;
            cluster.tell(&approval.id, Word::Close { rejection: store.rejection_of(self.id())? })?;
        }
        Ok(())
    }

    /// From now on, this store answers for closing it.
    pub(in crate::request) fn adopt(&self) -> Result<()> {
        if self.custody()? == Some(Custody::Copied) { self.set_custody(Custody::Sent) } else { Ok(()) }
    }
}
