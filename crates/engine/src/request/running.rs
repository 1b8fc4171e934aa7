//! Taking a run as far as it can go.

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;

use intentc_base::Diagnostic;
use intentc_run::{Approval, Backend, Event, Report, Stopped};
use intentc_store::{Custody, Place, RunId, RunLock, RunStatus};

use super::remote::Standing;
use super::resting::status_of;
use super::{Compiled, Origin, RunView, Submission};
use crate::{Error, Result, Workspace};

/// Who approves what `[policy]` lets run without asking.
pub(super) const POLICY: &str = "policy";

/// A run that this process has to itself.
pub struct OpenRun<'a> {
    pub(super) workspace: &'a Workspace,
    pub(crate) backend: &'a dyn Backend,
    pub(super) lock: Option<RunLock>,
    pub(super) id: RunId,
    pub submission: Submission,
    /// Answers that are not in the journal yet.
    pub(super) news: Vec<Event>,
    /// `None` if its steps are made here.
    pub(super) place: Option<Place>,
    /// Where it stood on its cluster when it was last read.
    pub(super) standing: RefCell<Option<Standing>>,
}

/// Why a runtime went no further.
pub(super) enum Halt {
    /// The report says why.
    Rest(Report),
    /// The run that has one of the same writes in doubt.
    HeldBy(String),
    Obstacle(Report, Error),
}

impl Workspace {
    /// A person who has corrected one value may still be reading the rest.
    pub(super) fn runs_unasked(&self, submission: &Submission) -> bool {
        submission.corrections.is_empty()
            && submission.runnable().is_some_and(|compiled| self.config.policy.approves(&compiled.proposal.plan))
    }
}

pub(super) fn damaged(difference: String) -> Error {
    Diagnostic::error("record-damaged", Stopped::Mismatch(difference).to_string()).into()
}

impl OpenRun<'_> {
    pub fn id(&self) -> &RunId {
        &self.id
    }

    pub(super) fn status(&self) -> Result<RunStatus> {
        Ok(self.workspace.existing_run(self.id.as_str())?.status)
    }

    pub(super) fn lock(&self) -> Result<&RunLock> {
        self.lock.as_ref().ok_or_else(|| damaged("the run is over".to_owned()))
    }

    pub(super) fn replace(&mut self, submission: Submission) -> Result<()> {
        self.workspace.store()?.resubmit(&self.id, submission.hash())?;
        self.submission = submission;
        Ok(())
    }

    /// Goes as far as it can without a person. What the policy allows needs no approval.
    pub fn advance(&mut self) -> Result<RunView> {
        self.go_on(None)
    }

    /// Approves the proposal that [`RunView::awaits_approval`] named, and goes on.
    pub fn approve(&mut self) -> Result<RunView> {
        self.go_on(Some(&self.workspace.person()))
    }

    fn go_on(&mut self, approver: Option<&str>) -> Result<RunView> {
        let news = std::mem::take(&mut self.news);
        self.try_to_go_on(approver, news).map_err(|mut error| {
            // Writes may have been made, so starting a new run is the wrong thing to do next.
            for fault in error.diagnostics.iter_mut().filter(|fault| fault.code == "store") {
                fault.help = Some(format!("make room on the disk, then `intentc resume {}`", self.id));
            }
            error
        })
    }

    fn try_to_go_on(&mut self, approver: Option<&str>, news: Vec<Event>) -> Result<RunView> {
        let status = self.status()?;
        if status.is_over() {
            return self.rest(status, self.workspace.store()?.report(&self.id)?);
        }
        let Some(compiled) = self.submission.runnable() else {
            return self
                .rest(if self.submission.faults.is_empty() { RunStatus::Waiting } else { RunStatus::Refused }, None);
        };
        // What a person has just said was about the run as they last saw it.
        let has_moved_on = (approver.is_some() || !news.is_empty()) && self.catch_up()?;
        if has_moved_on && !news.is_empty() {
            return Err(self.moved_on());
        }
        self.adopt()?;
        if self.rejection_on_cluster().is_some() {
            return self.end_as_on_cluster();
        }
        if let Some(holder) = self.holder()? {
            return self.held_by(holder.as_str());
        }
        let is_unasked =
            self.submission.origin == Origin::Verification || self.workspace.runs_unasked(&self.submission);
        let approver = approver.filter(|_| !has_moved_on).or(is_unasked.then_some(POLICY));
        let obstacle = match self.obstacle(compiled, approver)? {
            Some(obstacle) if news.is_empty() => return Err(obstacle),
            // An answer is recorded whatever has become of the tools, or a write would stay in doubt for ever.
            obstacle => obstacle,
        };
        let Some(approval) = self.use_approval(compiled, approver, &news)? else {
            return self.rest(RunStatus::Waiting, self.report_so_far()?);
        };
        let halt = match obstacle {
            Some(_) => self.execute(&approval, compiled, news, &AtomicBool::new(true))?,
            None => match self.cluster()? {
                Some(cluster) => self.follow(&*cluster, approval.clone(), &compiled.proposal, news)?,
                None => self.execute(&approval, compiled, news, &self.workspace.interrupt)?,
            },
        };
        let mut view = self.rest_after(halt, approval)?;
        let obstacle = obstacle.filter(|_| !view.status.is_over());
        view.diagnostics.extend(obstacle.into_iter().flat_map(|error| error.diagnostics));
        Ok(view)
    }

    /// Why no call can be made. It is asked before the approval is used up, so that a tool that is down does not cost it.
    fn obstacle(&self, compiled: &Compiled, approver: Option<&str>) -> Result<Option<Error>> {
        let (store, custody) = (self.workspace.store()?, self.custody()?);
        let may_run = approver.is_some()
            || store.approval_of(&self.id)?.is_some_and(|approval| !approval.has_expired())
            || store.unused_approval(compiled.proposal_hash)?.is_some();
        Ok(match custody {
            _ if !may_run && custody != Some(Custody::Lost) => None,
            Some(custody) => self.check_cluster(&compiled.proposal, custody).err(),
            None => self.check_tools(compiled).err(),
        })
    }

    /// An expired approval lets no call begin, but serves to record an answer, or what a cluster has done under it.
    fn use_approval(&self, compiled: &Compiled, approver: Option<&str>, news: &[Event]) -> Result<Option<Approval>> {
        let store = self.workspace.store()?;
        match store.use_approval(&self.id, compiled.proposal_hash, approver)? {
            None if !news.is_empty() || self.is_ahead_on_cluster()? => Ok(store.approval_of(&self.id)?),
            approval => Ok(approval),
        }
    }

    fn rest_after(&mut self, halt: Halt, approval: Approval) -> Result<RunView> {
        // A cluster may have shortened or renewed it.
        let approval = self.workspace.store()?.approval_of(&self.id)?.unwrap_or(approval);
        match halt {
            Halt::Rest(report) => self.rest(status_of(&report, &approval), Some(report)),
            Halt::HeldBy(holder) => self.held_by(&holder),
            Halt::Obstacle(report, obstacle) => {
                let view = self.rest(status_of(&report, &approval), Some(report))?;
                if view.status.is_over() { Ok(view) } else { Err(self.naming_itself(obstacle)) }
            }
        }
    }

    /// Its approval is used, so the way on is this run and not a new one.
    fn naming_itself(&self, mut obstacle: Error) -> Error {
        for fault in obstacle.diagnostics.iter_mut() {
            let first = fault.help.as_ref().map(|help| format!("{help}; ")).unwrap_or_default();
            fault.help = Some(format!("{first}`intentc resume {}` tries again", self.id));
        }
        obstacle
    }
}
