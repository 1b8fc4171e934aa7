//! Taking a run as far as it can go.

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;

use intentc_base::{Diagnostic, Diagnostics, Hash, quoted_list};
use intentc_run::{Approval, Backend, Event, Machine, Progress, Report, Stopped, drive};
use intentc_store::{Custody, RunId, RunLock, RunStatus};

use super::remote::Standing;
use super::{Compiled, Origin, Question, Submission};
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
    /// Where it stood on its cluster when it was last read.
    pub(super) standing: RefCell<Option<Standing>>,
}

/// Why a run stopped, where its report does not say.
pub(super) enum Halt {
    /// The run that has one of the same writes in doubt.
    HeldBy(String),
    Obstacle(Report, Error),
}

/// Where a run stands, and what it waits for.
#[derive(Clone, Debug)]
pub struct RunView {
    pub id: RunId,
    pub status: RunStatus,
    pub report: Option<Report>,
    pub provenance: Hash,
    /// The proposal, if an approval of it is all that the run waits for.
    pub awaits_approval: Option<Hash>,
    pub questions: Vec<Question>,
    pub diagnostics: Diagnostics,
}

impl Workspace {
    /// A person who has corrected one value may still be reading the rest.
    pub(super) fn runs_unasked(&self, submission: &Submission) -> bool {
        submission.corrections.is_empty()
            && submission.runnable().is_some_and(|compiled| self.config.policy.approves(&compiled.proposal.plan))
    }

    /// What a run's journal comes to if no process has the run now.
    pub(super) fn report_at_rest(&self, run: &RunId, compiled: &Compiled) -> Result<Option<Report>> {
        let entries = self.store()?.entries(run)?;
        let mut machine =
            Machine::replay(&compiled.proposal, entries.iter().map(|entry| &entry.event)).map_err(damaged)?;
        // A call on a cluster is not lost when the process that follows it ends.
        if machine.report().progress == Progress::Unfinished && !self.is_on_cluster(run)? {
            machine.apply(&Event::Resumed).map_err(damaged)?;
        }
        Ok((!entries.is_empty()).then(|| machine.report()))
    }
}

pub(super) fn status_of(report: &Report, approval: &Approval) -> RunStatus {
    match report.progress {
        Progress::Succeeded => RunStatus::Succeeded,
        Progress::Failed => RunStatus::Failed,
        Progress::Waiting => RunStatus::Waiting,
        _ if approval.has_expired() => RunStatus::Waiting,
        Progress::Unavailable => RunStatus::Unavailable,
        Progress::Unfinished => RunStatus::Interrupted,
    }
}

pub(super) fn held(run: &RunId, holder: &str) -> Diagnostic {
    let help = format!(
        "settle that first with `intentc resume {holder}`; then, if this run is still wanted, `intentc resume {run}`"
    );
    Diagnostic::warning("write-in-doubt", Stopped::HeldBy(holder.to_owned()).to_string()).help(help)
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

    /// `None` if it has no plan, or has not begun.
    pub(super) fn report_so_far(&self) -> Result<Option<Report>> {
        self.submission.runnable().map_or(Ok(None), |compiled| self.workspace.report_at_rest(&self.id, compiled))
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
        let (workspace, store) = (self.workspace, self.workspace.store()?);
        let status = self.status()?;
        if status.is_over() {
            return self.rest(status, store.report(&self.id)?);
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
        let (begun, approver) = (store.approval_of(&self.id)?, approver.filter(|_| !has_moved_on));
        self.adopt()?;
        if self.rejection_on_cluster().is_some() {
            return self.end_as_on_cluster();
        }
        if let Some(holder) = self.holder()? {
            return self.held_by(holder.as_str());
        }
        let is_unasked = self.submission.origin == Origin::Verification || workspace.runs_unasked(&self.submission);
        let approver = approver.or(is_unasked.then_some(POLICY));
        // Before the approval is used up, so that a tool that is down does not cost it.
        let is_approved = begun.as_ref().is_some_and(|approval| !approval.has_expired());
        let may_run = approver.is_some() || is_approved || store.unused_approval(compiled.proposal_hash)?.is_some();
        let custody = self.custody()?;
        let check =
            || custody.map_or_else(|| self.check_tools(compiled), |one| self.check_cluster(&compiled.proposal, one));
        let obstacle = match (may_run || custody == Some(Custody::Lost)).then(check) {
            Some(Err(obstacle)) if news.is_empty() => return Err(obstacle),
            // An answer is recorded whatever has become of the tools, or a write would stay in doubt for ever.
            Some(Err(obstacle)) => Some(obstacle),
            _ => None,
        };
        let no_calls = AtomicBool::new(true);
        let interrupt = if obstacle.is_some() { &no_calls } else { &*workspace.interrupt };
        // An expired approval lets no call begin, but serves to record an answer, or what a cluster has done under it.
        let has_more = |report: Report| !matches!(report.progress, Progress::Succeeded | Progress::Failed);
        let is_idle = match self.standing.borrow().clone() {
            Some(standing) => standing.is_at_rest && workspace.report_at_rest(&self.id, compiled)?.is_none_or(has_more),
            None => true,
        };
        let expired = begun.filter(|_| !news.is_empty() || !is_idle);
        let Some(approval) = store.use_approval(&self.id, compiled.proposal_hash, approver)?.or(expired) else {
            return self.rest(RunStatus::Waiting, workspace.report_at_rest(&self.id, compiled)?);
        };
        let cluster = if custody.is_some() && obstacle.is_none() { workspace.cluster()? } else { None };
        let outcome = match cluster {
            Some(cluster) => self.follow(&*cluster, approval.clone(), &compiled.proposal, news)?,
            None => self.execute(&approval, compiled, news, interrupt)?,
        };
        let approval = store.approval_of(&self.id)?.unwrap_or(approval);
        match outcome {
            Err(Halt::HeldBy(holder)) => self.held_by(&holder),
            Err(Halt::Obstacle(report, obstacle)) => {
                let view = self.rest(status_of(&report, &approval), Some(report))?;
                if view.status.is_over() { Ok(view) } else { Err(self.naming_itself(obstacle)) }
            }
            Ok(report) => {
                let mut view = self.rest(status_of(&report, &approval), Some(report))?;
                let obstacle = obstacle.filter(|_| !view.status.is_over());
                view.diagnostics.extend(obstacle.into_iter().flat_map(|error| error.diagnostics));
                Ok(view)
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

    /// Before its first step: a run that has one of this one's writes in doubt.
    pub(super) fn holder(&self) -> Result<Option<RunId>> {
        let store = self.workspace.store()?;
        let planned = || self.submission.runnable().into_iter().flat_map(|compiled| compiled.proposal.planned_writes());
        let mut refreshed = Vec::new();
        loop {
            match if store.has_journal(&self.id)? { None } else { store.holder_of(&self.id, planned())? } {
                Some(holder) if !refreshed.contains(&holder) && self.refresh_holder(&holder)? => refreshed.push(holder),
                holder => return Ok(holder),
            }
        }
    }

    /// Makes sure that the backends are those that were approved, and their tools those that were imported.
    fn check_tools(&self, Compiled { proposal, .. }: &Compiled) -> Result<()> {
        let sender = proposal.bindings.sender.as_ref();
        if !self.workspace.has_credentials_of(sender) {
            let brought = sender.filter(|sender| !sender.credentials.is_empty());
            let which = brought.map_or("none".to_owned(), |sender| quoted_list(&sender.credentials));
            let message =
                format!("run {} goes on only with the credentials that it was submitted with: {which}", self.id);
            let help = "they are never stored, so its client must send them again when it resumes the run";
            return Err(Diagnostic::error("credentials-needed", message).help(help).into());
        }
        if self.workspace.bind_backends(&proposal.plan, &mut Diagnostics::default()) != proposal.bindings.backends {
            let changed = Diagnostic::error(
                "backend-changed",
                format!("a backend of run {} has changed since it was approved", self.id),
            );
            return Err(changed.help("put its table in intentc.toml back as it was, and resume again").into());
        }
        let mut operations = proposal.plan.vocabulary.operations().iter();
        operations.try_for_each(|(op, operation)| self.workspace.confirm(self.backend, op, operation))
    }

    fn execute(
        &self,
        approval: &Approval,
        compiled: &Compiled,
        mut news: Vec<Event>,
        interrupt: &AtomicBool,
    ) -> Result<std::result::Result<Report, Halt>> {
        let store = self.workspace.store()?;
        let approved = approval
            .covering(&compiled.proposal)
            .ok_or_else(|| damaged("the plan is not the one that was approved".to_owned()))?;
        let lock = self.lock()?;
        store.set_status(&self.id, RunStatus::Running, None, None)?;
        loop {
            let history: Vec<Event> = store.entries(&self.id)?.into_iter().map(|entry| entry.event).collect();
            let news = std::mem::take(&mut news);
            match drive(&approved, &history, news, self.backend, &mut store.journal(lock)?, interrupt) {
                Ok(report) => return Ok(Ok(report)),
                Err(Stopped::HeldBy(holder)) if store.outwait(&holder)? => {}
                Err(Stopped::HeldBy(holder)) => return Ok(Err(Halt::HeldBy(holder))),
                Err(Stopped::Mismatch(difference)) => return Err(damaged(difference)),
                Err(fault @ Stopped::Journal(_)) => {
                    return Err(Error::environment(Diagnostic::error("store", fault.to_string())));
                }
            }
        }
    }

    fn held_by(&mut self, holder: &str) -> Result<RunView> {
        let workspace = self.workspace;
        let report = self.report_so_far()?;
        let mut view = RunView { awaits_approval: None, ..self.rest(RunStatus::Waiting, report)? };
        // On a cluster, another machine may have sent it.
        if let Some(row) = workspace.run_named(holder)?.filter(|row| row.status != RunStatus::Running)
            && let Some(compiled) = workspace.submission(row.submission)?.runnable()
            && let Some(report) = workspace.report_at_rest(&row.id, compiled)?
        {
            view.questions.extend(Question::of_run(&row.id, &report));
        }
        view.diagnostics.push(held(&self.id, holder));
        Ok(view)
    }

    /// Records where the run stands.
    pub(super) fn rest(&mut self, status: RunStatus, report: Option<Report>) -> Result<RunView> {
        let workspace = self.workspace;
        let row = workspace.existing_run(self.id.as_str())?;
        let provenance = workspace.provenance(&self.id, status, self.submission.clone(), report)?;
        let hash = match row.provenance.filter(|_| row.status.is_over()) {
            Some(sealed) => sealed,
            None => {
                let hash = provenance.hash();
                workspace.store()?.set_status(&self.id, status, provenance.report.as_ref(), Some(hash))?;
                hash
            }
        };
        if let Some(lock) = self.lock.take_if(|_| status.is_over()) {
            lock.retire();
            if !row.status.is_over() {
                drop(self.close_remotely());
            }
        }
        Ok(RunView {
            awaits_approval: provenance.awaited_approval(),
            questions: provenance.questions(),
            diagnostics: provenance.diagnostics(),
            id: provenance.run,
            status,
            report: provenance.report,
            provenance: hash,
        })
    }
}
