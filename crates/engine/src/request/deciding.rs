//! A person's yes or no to a plan.

use std::time::Duration;

use intentc_base::{Diagnostic, Hash};
use intentc_run::Approval;
use intentc_store::{Grant, RunStatus};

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
        store.approve_run(self.id(), hash, Grant { by: &self.workspace.person(), lifetime })?;
        self.rest(RunStatus::Waiting, store.report(self.id())?).map(drop)
    }

    /// Ends a run that waits for an approval, or for an answer about what was meant.
    pub fn decline(&mut self, reason: Option<&str>) -> Result<RunView> {
        let (workspace, id) = (self.workspace, self.id().clone());
        let record = workspace.run_state(id.as_str())?.record;
        if record.status.is_over() || (record.approval.is_some() && record.awaited_approval().is_none()) {
            let message = format!("run {id} is over or has been approved, so it cannot be rejected");
            return Err(Diagnostic::error("not-waiting", message).into());
        }
        workspace.store()?.reject(&id, record.awaited_approval(), &workspace.person(), reason)?;
        self.rest(RunStatus::Declined, record.report)
    }
}
