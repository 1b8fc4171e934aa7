//! Approving a submission, and taking a run as far as it can go.

use std::sync::atomic::AtomicBool;

use intentc_base::{Diagnostic, Diagnostics, Hash};
use intentc_run::{Approval, Backend, Event, Machine, Progress, Report, Stopped, drive};
use intentc_store::{RunId, RunLock, RunRow, RunStatus};

use super::{Compiled, Given, Origin, Question, Stage, Submission};
use crate::{Error, Result, Workspace};

/// Who approves what `[policy]` lets run without asking.
const POLICY: &str = "policy";

/// A run that this process has to itself.
pub struct OpenRun<'a> {
    pub(super) workspace: &'a Workspace,
    pub(crate) backend: &'a dyn Backend,
    lock: Option<RunLock>,
    id: RunId,
    pub submission: Submission,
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
    pub fn approve(&self, submission: &Submission) -> Result<Approval> {
        let compiled = submission.runnable().ok_or_else(|| match submission.faults.is_empty() {
            true => Diagnostic::error("not-runnable", "this is a guess that still waits for an answer").into(),
            false => Error::from(submission.faults.clone()),
        })?;
        Ok(self.store()?.approve(compiled.proposal_hash, &self.person())?)
    }

    /// Newest first.
    pub fn runs(&self, limit: usize) -> Result<Vec<RunRow>> {
        Ok(self.store()?.runs(limit)?)
    }

    /// A new run of `submission`, or the one that is already waiting for its approval.
    pub fn begin_run(&self, submission: Submission) -> Result<OpenRun<'_>> {
        let (store, hash) = (self.store()?, submission.hash());
        let waiting = submission.runnable().map(|compiled| store.runs_awaiting(compiled.proposal_hash)).transpose()?;
        for run in waiting.into_iter().flatten().filter(|run| run.origin == submission.origin.words()) {
            if !store.is_alive(&run.id)?
                && let Some(lock) = store.lock(&run.id)?
                && store.approval_of(&run.id)?.is_none()
                && !self.existing_run(run.id.as_str())?.status.is_over()
            {
                store.resubmit(&run.id, hash)?;
                return Ok(OpenRun {
                    workspace: self,
                    backend: &self.backends,
                    lock: Some(lock),
                    id: run.id,
                    submission,
                });
            }
        }
        let lock = store.add_run(hash)?;
        Ok(OpenRun { workspace: self, backend: &self.backends, id: lock.run().clone(), lock: Some(lock), submission })
    }

    pub(super) fn take_run(&self, id: &str) -> Result<OpenRun<'_>> {
        let id = self.existing_run(id)?.id;
        let busy =
            || Diagnostic::error("run-busy", format!("another process has run {id}")).help("wait for it to finish");
        let lock = self.store()?.lock(&id)?.ok_or_else(busy)?;
        let submission = self.submission(self.existing_run(id.as_str())?.submission)?;
        submission.refuse_gates()?;
        Ok(OpenRun { workspace: self, backend: &self.backends, lock: Some(lock), id, submission })
    }

    /// Takes up a run again. One that has not begun is validated afresh, as a new one would be.
    pub fn reopen_run(&self, id: &str) -> Result<OpenRun<'_>> {
        let mut run = self.take_run(id)?;
        if run.submission.runnable().is_some()
            && !run.status()?.is_over()
            && self.store()?.approval_of(&run.id)?.is_none()
        {
            run.replace(self.resubmit(&run.submission, &Given::default())?)?;
        }
        Ok(run)
    }

    /// What a run's journal comes to if no process has the run now.
    pub(super) fn report_at_rest(&self, run: &RunId, compiled: &Compiled) -> Result<Option<Report>> {
        let entries = self.store()?.entries(run)?;
        let mut machine =
            Machine::replay(&compiled.proposal, entries.iter().map(|entry| &entry.event)).map_err(damaged)?;
        if machine.report().progress == Progress::Unfinished {
            machine.apply(&Event::Resumed).map_err(damaged)?;
        }
        Ok((!entries.is_empty()).then(|| machine.report()))
    }
}

fn damaged(difference: String) -> Error {
    Diagnostic::error("record-damaged", Stopped::Mismatch(difference).to_string()).into()
}

impl OpenRun<'_> {
    pub fn id(&self) -> &RunId {
        &self.id
    }

    pub(super) fn status(&self) -> Result<RunStatus> {
        Ok(self.workspace.existing_run(self.id.as_str())?.status)
    }

    pub(super) fn replace(&mut self, submission: Submission) -> Result<()> {
        self.workspace.store()?.resubmit(&self.id, submission.hash())?;
        self.submission = submission;
        Ok(())
    }

    /// Goes as far as it can without a person. What the policy allows needs no approval.
    pub fn advance(&mut self) -> Result<RunView> {
        self.go_on(None, Vec::new())
    }

    /// Approves the proposal that [`RunView::awaits_approval`] named, and goes on.
    pub fn approve(&mut self) -> Result<RunView> {
        self.go_on(Some(&self.workspace.person()), Vec::new())
    }

    pub fn decline(&mut self) -> Result<RunView> {
        self.rest(RunStatus::Declined, None)
    }

    pub(super) fn go_on(&mut self, approver: Option<&str>, news: Vec<Event>) -> Result<RunView> {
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
        let proposal = &compiled.proposal;
        let begun = store.approval_of(&self.id)?;
        if begun.is_none()
            && let Some(holder) = store.holder_of(&self.id, proposal.planned_writes())?
        {
            return self.held_by(holder.as_str());
        }
        let is_unasked =
            self.submission.origin == Origin::Verification || workspace.config.policy.approves(&proposal.plan);
        let approver = approver.or(is_unasked.then_some(POLICY));
        // Before the approval is used up, so that a tool that is down does not cost it.
        let may_run = approver.is_some() || begun.is_some() || store.unused_approval(compiled.proposal_hash)?.is_some();
        let obstacle = match may_run.then(|| self.check_tools(compiled)) {
            Some(Err(obstacle)) if news.is_empty() => return Err(obstacle),
            // An answer is recorded whatever has become of the tools, or a write would stay in doubt for ever.
            Some(Err(obstacle)) => Some(obstacle),
            _ => None,
        };
        let no_calls = AtomicBool::new(true);
        let interrupt = if obstacle.is_some() { &no_calls } else { &*workspace.interrupt };
        let Some(approval) = store.use_approval(&self.id, compiled.proposal_hash, approver)? else {
            let awaits_approval = Some(compiled.proposal_hash);
            return Ok(RunView { awaits_approval, ..self.rest(RunStatus::Waiting, None)? });
        };
        match self.execute(&approval, compiled, news, interrupt)? {
            Err(holder) => self.held_by(&holder),
            Ok(report) => {
                let status = match report.progress {
                    Progress::Succeeded => RunStatus::Succeeded,
                    Progress::Failed => RunStatus::Failed,
                    Progress::Waiting => RunStatus::Waiting,
                    Progress::Unavailable => RunStatus::Unavailable,
                    Progress::Unfinished => RunStatus::Interrupted,
                };
                let mut view = self.rest(status, Some(report))?;
                view.diagnostics
                    .extend(obstacle.filter(|_| !status.is_over()).into_iter().flat_map(|error| error.diagnostics));
                Ok(view)
            }
        }
    }

    /// Makes sure that the backends are those that were approved, and their tools those that were imported.
    fn check_tools(&self, Compiled { proposal, .. }: &Compiled) -> Result<()> {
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

    /// Gives the report, or the run that has one of the same writes in doubt.
    fn execute(
        &self,
        approval: &Approval,
        compiled: &Compiled,
        mut news: Vec<Event>,
        interrupt: &AtomicBool,
    ) -> Result<std::result::Result<Report, String>> {
        let store = self.workspace.store()?;
        let approved = approval
            .covering(&compiled.proposal)
            .ok_or_else(|| damaged("the plan is not the one that was approved".to_owned()))?;
        let lock = self.lock.as_ref().ok_or_else(|| damaged("the run is over".to_owned()))?;
        store.set_status(&self.id, RunStatus::Running, None, None)?;
        loop {
            let history: Vec<Event> = store.entries(&self.id)?.into_iter().map(|entry| entry.event).collect();
            let news = std::mem::take(&mut news);
            match drive(&approved, &history, news, self.backend, &mut store.journal(lock)?, interrupt) {
                Ok(report) => return Ok(Ok(report)),
                Err(Stopped::HeldBy(holder)) if store.outwait(&holder)? => {}
                Err(Stopped::HeldBy(holder)) => return Ok(Err(holder)),
                Err(Stopped::Mismatch(difference)) => return Err(damaged(difference)),
                Err(fault @ Stopped::Journal(_)) => {
                    return Err(Error::environment(Diagnostic::error("store", fault.to_string())));
                }
            }
        }
    }

    fn held_by(&mut self, holder: &str) -> Result<RunView> {
        let workspace = self.workspace;
        let report = self
            .submission
            .runnable()
            .map(|compiled| workspace.report_at_rest(&self.id, compiled))
            .transpose()?
            .flatten();
        let mut view = self.rest(RunStatus::Waiting, report)?;
        let row = workspace.existing_run(holder)?;
        let theirs = workspace.submission(row.submission)?;
        if let Some(compiled) = theirs.runnable().filter(|_| row.status != RunStatus::Running) {
            view.questions.extend(
                workspace
                    .report_at_rest(&row.id, compiled)?
                    .iter()
                    .flat_map(|report| Question::of_run(&row.id, report)),
            );
        }
        let help = format!(
            "settle that first with `intentc resume {holder}`; then, if this run is still wanted, `intentc resume {}`",
            self.id
        );
        view.diagnostics
            .push(Diagnostic::warning("write-in-doubt", Stopped::HeldBy(holder.to_owned()).to_string()).help(help));
        Ok(view)
    }

    /// Records where the run stands.
    fn rest(&mut self, status: RunStatus, report: Option<Report>) -> Result<RunView> {
        let (workspace, submission) = (self.workspace, &self.submission);
        let row = workspace.existing_run(self.id.as_str())?;
        let provenance = match row.provenance.filter(|_| row.status.is_over()) {
            Some(sealed) => sealed,
            None => {
                let hash = workspace.provenance(&self.id, status, submission.clone(), report.clone())?.hash();
                workspace.store()?.set_status(&self.id, status, report.as_ref(), Some(hash))?;
                hash
            }
        };
        if let Some(lock) = self.lock.take_if(|_| status.is_over()) {
            lock.retire();
        }
        let faults = report.iter().flat_map(|report| &report.steps).filter_map(|step| {
            let fault = step.fault.as_ref()?;
            Some(Diagnostic::error(&fault.code, format!("`{}` failed: {}", step.label, fault.message)))
        });
        let diagnostics = submission
            .faults
            .iter()
            .cloned()
            .chain(faults)
            .chain(report.iter().flat_map(super::paging::warnings))
            .collect();
        let questions = match &report {
            _ if status != RunStatus::Waiting => Vec::new(),
            Some(report) => Question::of_run(&self.id, report),
            None if submission.stopped_at == Some(Stage::Parse) => submission.questions(),
            None => Vec::new(),
        };
        Ok(RunView { id: self.id.clone(), status, report, provenance, awaits_approval: None, questions, diagnostics })
    }
}
