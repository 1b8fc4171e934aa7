//! A person's yes or no to a plan.

use std::time::Duration;

use intentc_base::{Diagnostic, Hash};
use intentc_run::{Approval, Machine, StepStatus, Stopped};
use intentc_store::{Grant, Rejection, RunStatus};

use super::{OpenRun, RunView, Submission};
use crate::{Error, Result, Workspace};

impl Workspace {
    /// For whichever run of the proposal comes first.
    pub fn approve(&self, submission: &Submission, lifetime: Option<Duration>) -> Result<Approval> {
        let compiled = submission.runnable().ok_or_else(|| match submission.faults.is_empty() {
            true => Diagnostic::error("not-runnable", "this is a guess that still waits for an answer").into(),
            false => Error::from(submission.faults.clone()),
        })?;
        Ok(self.store()?.approve(compiled.proposal_hash, Grant { by: &self.person(), lifetime })?)
    }

    /// The latest run of a proposal, by which a person can tell that an approval comes late.
    pub fn latest_run_of(&self, proposal: Hash) -> Result<Option<intentc_store::RunRow>> {
        Ok(self.latest_of(&proposal.to_string())?.1)
    }
}

impl OpenRun<'_> {
    pub(super) fn awaited_approval(&self) -> Result<Option<Hash>> {
        Ok(self.workspace.run_state(self.id().as_str())?.record.awaited_approval())
    }

    /// Makes sure that the run waits for an approval, and of the very proposal that a person was `shown`.
    pub(super) fn check_shown(&mut self, shown: &str) -> Result<Hash> {
        let id = self.id().clone();
        match self.awaited_approval()? {
            Some(hash) if hash.to_string() == shown => Ok(hash),
            Some(hash) => {
                let message = format!("the plan of run {id} is {}, which is not the one that was shown", hash.short());
                Err(Diagnostic::error("hash-changed", message).help("read it again").into())
            }
            // It was validated afresh when it was taken up.
            None if !self.status()?.is_over() && self.submission.faults.has_errors() => {
                Err(self.rest(RunStatus::Refused, None)?.diagnostics.into())
            }
            None => Err(Diagnostic::error("not-waiting", format!("run {id} does not wait for an approval")).into()),
        }
    }

    /// Records an approval of this run. It goes on when it next advances, here or in another process.
    pub fn approve_shown(&mut self, shown: &str, lifetime: Option<Duration>) -> Result<()> {
        let (hash, store) = (self.check_shown(shown)?, self.workspace.store()?);
        if let Some(holder) = self.holder()? {
            let held = Diagnostic::error("write-in-doubt", Stopped::HeldBy(holder.to_string()).to_string());
            return Err(held.help("settle that first, and then approve this run only if it is still wanted").into());
        }
        store.approve_run(self.id(), hash, Grant { by: &self.workspace.person(), lifetime })?;
        self.rest(RunStatus::Waiting, store.report(self.id())?).map(drop)
    }

    /// Ends a run that is not over. If it has made a write it has failed, since `declined` says that nothing changed.
    pub fn decline(&mut self, reason: Option<&str>) -> Result<RunView> {
        let (workspace, id) = (self.workspace, self.id().clone());
        let record = workspace.run_state(id.as_str())?.record;
        let refuse = |why: &str| Err(Diagnostic::error("not-waiting", format!("run {id} {why}")).into());
        if record.status.is_over() {
            return refuse("is over, so it cannot be rejected");
        }
        if self.report_so_far()?.iter().flat_map(|report| &report.steps).any(|step| step.status == StepStatus::Unknown)
        {
            return refuse("has a write whose outcome is unknown, which must be settled first");
        }
        let rejection =
            Rejection { by: workspace.person(), at: intentc_store::now(), reason: reason.map(str::to_owned) };
        self.reject_remotely(&rejection)?;
        workspace.store()?.reject(&id, record.awaited_approval(), &rejection)?;
        self.adopt()?;
        self.end_rejected()
    }

    pub(super) fn rejection_on_cluster(&self) -> Option<Rejection> {
        self.standing.borrow().as_ref()?.rejection.clone()
    }

    /// Ends a run that somebody has rejected on another machine.
    pub(super) fn end_as_on_cluster(&mut self) -> Result<RunView> {
        if let Some(rejection) = self.rejection_on_cluster() {
            self.workspace.store()?.reject(self.id(), None, &rejection)?;
        }
        self.end_rejected()
    }

    fn end_rejected(&mut self) -> Result<RunView> {
        let record = self.workspace.stored_provenance(&self.workspace.existing_run(self.id().as_str())?)?;
        let begun = self.submission.runnable().filter(|_| !record.journal.is_empty());
        let replayed =
            begun.map(|compiled| Machine::replay(&compiled.proposal, record.journal.iter().map(|entry| &entry.event)));
        let report = replayed.transpose().map_err(super::running::damaged)?.map(|machine| machine.report());
        // Of a run that its cluster has lost, nobody can say that nothing changed.
        let has_written = record.has_written() || self.custody()? == Some(intentc_store::Custody::Lost);
        self.rest(if has_written { RunStatus::Failed } else { RunStatus::Declined }, report)
    }
}
