//! Where a run stands, read without taking it.

use intentc_base::{Diagnostic, Diagnostics, Hash};
use intentc_run::{Approval, Machine};
use intentc_store::{Entry, RunId, RunRow, RunStatus};

use super::running::damaged;
use super::{Provenance, Question, Stage};
use crate::{Result, Workspace};

pub struct RunState {
    pub row: RunRow,
    /// While the run is under way, its report is of the journal so far.
    pub record: Provenance,
    /// Somebody has approved the hash that it waits for, and resuming will use that.
    pub has_unused_approval: bool,
    /// The next round of the same request.
    pub next: Option<RunId>,
    /// That another run has one of its writes in doubt.
    pub hold: Option<Diagnostic>,
}

impl Provenance {
    /// The proposal, if an approval of it is all that the run waits for.
    pub fn awaited_approval(&self) -> Option<Hash> {
        let is_at_rest = !self.status.is_over() && self.status != RunStatus::Running;
        let lacks_one = self.approval.as_ref().is_none_or(Approval::has_expired);
        let compiled = self.submission.runnable().filter(|_| is_at_rest && lacks_one && self.questions().is_empty());
        compiled.map(|compiled| compiled.proposal_hash)
    }

    pub fn questions(&self) -> Vec<Question> {
        match &self.report {
            _ if self.status.is_over() || self.status == RunStatus::Running => Vec::new(),
            Some(report) => Question::of_run(&self.run, report),
            None if self.submission.stopped_at == Some(Stage::Parse) => self.submission.questions(),
            None => Vec::new(),
        }
    }

    pub fn diagnostics(&self) -> Diagnostics {
        let faults = self.report.iter().flat_map(|report| &report.steps).filter_map(|step| {
            let fault = step.fault.as_ref()?;
            Some(Diagnostic::error(&fault.code, format!("`{}` failed: {}", step.label, fault.message)))
        });
        let expired = self.approval.as_ref().filter(|_| self.awaited_approval().is_some()).map(|approval| {
            let by = &approval.latest().by;
            Diagnostic::warning("approval-expired", format!("the approval by {by} expired before the run was over"))
        });
        let stopped = self.rejection.as_ref().filter(|_| self.status == RunStatus::Failed).map(|rejection| {
            Diagnostic::error("stopped", format!("{} ended the run after it had begun to write", rejection.by))
        });
        let paging = self.report.iter().flat_map(super::paging::warnings);
        self.submission.faults.iter().cloned().chain(faults).chain(paging).chain(expired).chain(stopped).collect()
    }
}

impl Workspace {
    pub fn run_state(&self, id: &str) -> Result<RunState> {
        let row = self.existing_run(id)?;
        let mut record = self.recorded_provenance(&row, self.submission(row.submission)?)?;
        if let Some(compiled) = record.submission.runnable().filter(|_| row.status == RunStatus::Running) {
            let events = record.journal.iter().map(|entry| &entry.event);
            record.report = Some(Machine::replay(&compiled.proposal, events).map_err(damaged)?.report());
        }
        let store = self.store()?;
        let unused = record.awaited_approval().map(|hash| store.unused_approval(hash)).transpose()?.flatten();
        let next = self.round_after(&row.id)?;
        let holder = if row.status.is_over() { None } else { self.holder_of(&row.id, &record.submission)? };
        let hold = holder.map(|holder| super::holding::held(&row.id, holder.as_str()));
        Ok(RunState { row, record, has_unused_approval: unused.is_some(), next, hold })
    }

    /// Newest first, those that began before the run `before`. With `only_open`, those that are not over.
    pub fn runs_before(&self, before: Option<&str>, only_open: bool, limit: usize) -> Result<Vec<RunRow>> {
        let before = before.map(|id| self.existing_run(id)).transpose()?;
        Ok(self.store()?.runs_before(before.as_ref().map(|run| &run.id), only_open, limit)?)
    }

    pub fn journal_from(&self, id: &str, position: u32) -> Result<Vec<Entry>> {
        Ok(self.store()?.entries_from(&self.existing_run(id)?.id, position)?)
    }
}
