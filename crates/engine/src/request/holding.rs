//! A write whose outcome is not known holds up any other run with the same write.

use intentc_base::Diagnostic;
use intentc_run::Stopped;
use intentc_store::{RunId, RunStatus};

use super::{OpenRun, Question, RunView, Submission};
use crate::{Result, Workspace};

pub(super) fn held(run: &RunId, holder: &str) -> Diagnostic {
    let help = format!(
        "settle that first with `intentc resume {holder}`; then, if this run is still wanted, `intentc resume {run}`"
    );
    Diagnostic::warning("write-in-doubt", Stopped::HeldBy(holder.to_owned()).to_string()).help(help)
}

impl Workspace {
    /// Another run that has one of the writes of `run` in doubt. Once `run` has begun, its runtime finds that out.
    pub(super) fn holder_of(&self, run: &RunId, submission: &Submission) -> Result<Option<RunId>> {
        let store = self.store()?;
        match submission.runnable() {
            Some(compiled) if !store.has_journal(run)? => Ok(store.holder_of(run, compiled.proposal.planned_writes())?),
            _ => Ok(None),
        }
    }
}

impl OpenRun<'_> {
    /// A copy of a run on a cluster may show a write in doubt that has long been settled. Taking it up refreshes it.
    pub(super) fn holder(&self) -> Result<Option<RunId>> {
        let (workspace, mut refreshed) = (self.workspace, Vec::new());
        while let Some(holder) = workspace.holder_of(&self.id, &self.submission)? {
            if refreshed.contains(&holder)
                || !workspace.is_on_cluster(&holder)?
                || workspace.take_run(holder.as_str()).is_err()
            {
                return Ok(Some(holder));
            }
            refreshed.push(holder);
        }
        Ok(None)
    }

    pub(super) fn held_by(&mut self, holder: &str) -> Result<RunView> {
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
}
