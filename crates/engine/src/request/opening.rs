//! Beginning a run, or taking one up, so that this process has it to itself.

use intentc_base::Diagnostic;
use intentc_store::{Place, RunId, RunLock, RunRow, SubmissionKey};

use super::{Given, OpenRun, Origin, Submission};
use crate::{Result, Workspace};

impl Workspace {
    /// Newest first.
    pub fn runs(&self, limit: usize) -> Result<Vec<RunRow>> {
        Ok(self.store()?.runs(limit)?)
    }

    /// A new run of `submission`, or the one that is already waiting for its approval.
    pub fn begin_run(&self, submission: Submission) -> Result<OpenRun<'_>> {
        self.begin_run_at(self.place(), submission)
    }

    pub(super) fn begin_run_at(&self, place: Option<&Place>, submission: Submission) -> Result<OpenRun<'_>> {
        let (store, hash, headline) = (self.store()?, submission.hash(), submission.headline());
        let waiting = submission.runnable().map(|compiled| store.runs_awaiting(compiled.proposal_hash)).transpose()?;
        for run in waiting.into_iter().flatten().filter(|run| run.origin == headline) {
            if self.submission(run.submission)?.sender == submission.sender
                && !store.is_alive(&run.id)?
                && let Some(lock) = store.lock(&run.id)?
                && store.approval_of(&run.id)?.is_none()
                && !self.existing_run(run.id.as_str())?.status.is_over()
            {
                store.resubmit(&run.id, hash)?;
                return self.opened(lock, submission, place);
            }
        }
        self.opened(store.add_run(hash)?, submission, place)
    }

    pub fn new_run(&self, submission: Submission) -> Result<OpenRun<'_>> {
        self.opened(self.store()?.add_run(submission.hash())?, submission, self.place())
    }

    /// `None` if the key has a run already.
    pub fn new_keyed_run(&self, submission: Submission, key: &SubmissionKey) -> Result<Option<OpenRun<'_>>> {
        let lock = self.store()?.add_keyed_run(submission.hash(), key)?;
        lock.map(|lock| self.opened(lock, submission, self.place())).transpose()
    }

    /// The run that was submitted under `key` before, if one was.
    pub fn keyed_run(&self, key: &SubmissionKey) -> Result<Option<RunId>> {
        match self.store()?.keyed_run(key)? {
            Some((run, content)) if content != key.content => {
                let reused = format!("this idempotency key was used for another submission, which is run {run}");
                Err(Diagnostic::error("key-reused", reused).help("give each submission a key of its own").into())
            }
            Some((run, _)) if self.run_named(run.as_str())?.is_none() => {
                let pruned = format!("this submission was run {run}, which is over and has been pruned");
                Err(Diagnostic::error("run-pruned", pruned).help("to run it again, send it under a new key").into())
            }
            found => Ok(found.map(|(run, _)| run)),
        }
    }

    fn opened(&self, lock: RunLock, submission: Submission, wanted: Option<&Place>) -> Result<OpenRun<'_>> {
        let (id, news, lock, standing) = (lock.run().clone(), Vec::new(), Some(lock), None.into());
        // Gates judge this machine's tree.
        let place = self.settle_place(&id, wanted.filter(|_| submission.origin != Origin::Verification))?;
        let run = OpenRun { workspace: self, backend: &self.backends, lock, id, submission, news, place, standing };
        run.catch_up()?;
        Ok(run)
    }

    pub fn take_run(&self, id: &str) -> Result<OpenRun<'_>> {
        let id = self.existing_run(id)?.id;
        let busy = || {
            Diagnostic::error("run-busy", format!("run {id} is under way, here or in another process"))
                .help("wait for it to finish")
        };
        let lock = self.store()?.lock(&id)?.ok_or_else(busy)?;
        let submission = self.submission(self.existing_run(id.as_str())?.submission)?;
        submission.refuse_gates()?;
        self.opened(lock, submission, self.place())
    }

    /// Takes up a run again. One that has not begun is validated afresh, as a new one would be.
    pub fn reopen_run(&self, id: &str) -> Result<OpenRun<'_>> {
        let mut run = self.take_run(id)?;
        if run.submission.runnable().is_some()
            && !run.status()?.is_over()
            && self.store()?.approval_of(&run.id)?.is_none()
        {
            run.replace(self.resubmit(run.place.as_ref(), &run.submission, &Given::default())?)?;
        }
        Ok(run)
    }
}
