//! Recording where a run has come to rest.

use intentc_base::{Diagnostics, Hash};
use intentc_run::{Approval, Event, Machine, Progress, Report};
use intentc_store::{RunId, RunStatus};

use super::running::damaged;
use super::{Compiled, OpenRun, Question};
use crate::{Result, Workspace};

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

impl Workspace {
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

impl OpenRun<'_> {
    /// `None` if it has no plan, or has not begun.
    pub(super) fn report_so_far(&self) -> Result<Option<Report>> {
        self.submission.runnable().map_or(Ok(None), |compiled| self.workspace.report_at_rest(&self.id, compiled))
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
