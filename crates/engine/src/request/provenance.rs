//! A run's whole story as one hashed document, and finding it from any part.

use intentc_base::{Diagnostic, Hash, did_you_mean};
use intentc_run::{Approval, Event, Report, StepStatus};
use intentc_store::{Entry, Rejection, RunId, RunRow, RunStatus, SubmissionRow};
use serde::{Deserialize, Serialize};

use super::{Stage, Submission};
use crate::{Result, Workspace};

pub(super) const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub version: u32,
    pub run: RunId,
    pub status: RunStatus,
    /// The words, the parse, the intent, and the plan with its downgrades.
    pub submission: Submission,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<Approval>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejection: Option<Rejection>,
    pub journal: Vec<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
}

impl Provenance {
    pub fn hash(&self) -> Hash {
        Hash::of("provenance", self.version, self)
    }

    /// Whether a write was begun, whatever became of it.
    pub(super) fn has_written(&self) -> bool {
        let Some(compiled) = self.submission.runnable() else { return false };
        let writes = |op| compiled.proposal.plan.vocabulary.operations().get(op).is_some_and(|it| it.effect.writes());
        self.journal.iter().any(|entry| matches!(&entry.event, Event::Started { op, .. } if writes(op.as_str())))
    }
}

/// The stage at which something stopped, and why.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Failing {
    pub stage: Stage,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    pub message: String,
}

pub struct Why {
    pub submission: Submission,
    /// Absent if it was never run.
    pub provenance: Option<Provenance>,
    /// The label of the step that was asked about.
    pub step: Option<String>,
    /// Every request or file that gave the same intent, newest first.
    pub same_intent: Vec<SubmissionRow>,
}

impl Why {
    pub fn failing(&self) -> Option<Failing> {
        let submission = &self.submission;
        if let Some(stage) = submission.stopped_at {
            let causes = submission.faults.iter().map(|fault| fault.message.clone());
            let message = causes
                .chain(submission.questions().into_iter().map(|question| question.text))
                .collect::<Vec<_>>()
                .join("; ");
            return Some(Failing { stage, step: None, message });
        }
        self.provenance.as_ref()?.report.as_ref()?.steps.iter().find_map(|step| {
            let unknown = || {
                (step.status == StepStatus::Unknown).then(|| "it is not known whether the write took effect".to_owned())
            };
            let message = step.fault.as_ref().map(|fault| fault.message.clone()).or_else(unknown)?;
            Some(Failing { stage: Stage::Execution, step: Some(step.label.clone()), message })
        })
    }
}

impl Workspace {
    pub(super) fn provenance(
        &self,
        run: &RunId,
        status: RunStatus,
        submission: Submission,
        report: Option<Report>,
    ) -> Result<Provenance> {
        let store = self.store()?;
        let (approval, journal) = (store.approval_of(run)?, store.entries(run)?);
        let rejection =
            if matches!(status, RunStatus::Declined | RunStatus::Failed) { store.rejection_of(run)? } else { None };
        Ok(Provenance { version: VERSION, run: run.clone(), status, submission, approval, rejection, journal, report })
    }

    /// `id` is a run, `RUN/LABEL`, or the hash of a provenance, a proposal, a plan, an intent or a step. For a hash that
    /// has been run more than once, it is the latest run.
    pub fn why(&self, id: &str) -> Result<Why> {
        let (subject, label) = id.split_once('/').map_or((id, None), |(subject, label)| (subject, Some(label)));
        let subject = subject.split_once('.').map_or(subject, |(subject, _)| subject);
        let (hash, run) = self.latest_of(subject)?;
        let submission = self.submission(hash)?;
        let steps = submission.compiled.iter().flat_map(|compiled| &compiled.proposal.plan.steps);
        let named = |step: &&intentc_ir::PlanStep| match label {
            Some(label) => step.label == label || step.merged.iter().any(|merged| merged == label),
            None => step.hash.to_string().starts_with(subject),
        };
        let step = steps.clone().find(named).map(|step| step.label.clone());
        if let (Some(label), None) = (label, &step) {
            let help = did_you_mean(label, steps.map(|step| step.label.as_str()));
            return Err(Diagnostic::error("unknown-id", format!("`{subject}` has no step `{label}`"))
                .help(help)
                .into());
        }
        let intent = submission.compiled.as_ref().map(|compiled| compiled.intent_hash.to_string());
        let mut same_intent = intent
            .map(|intent| self.store()?.submissions(&intent).map_err(crate::Error::from))
            .transpose()?
            .unwrap_or_default();
        let mut seen = std::collections::HashSet::new();
        same_intent.retain(|row| seen.insert(row.origin.clone()));
        let provenance = run.map(|run| self.recorded_provenance(&run, submission.clone())).transpose()?;
        Ok(Why { submission, provenance, step, same_intent })
    }

    /// The submission that `id` names, with its latest run.
    pub(super) fn latest_of(&self, id: &str) -> Result<(Hash, Option<RunRow>)> {
        if let Some(run) = self.run_named(id)? {
            return Ok((run.submission, Some(run)));
        }
        let store = self.store()?;
        let rows = self.submissions_named(id).or_else(|fault| {
            let with_step = if id.len() < 8 { Vec::new() } else { store.submissions_with_step(id)? };
            if with_step.is_empty() { Err(fault) } else { Ok(with_step) }
        })?;
        for row in &rows {
            if let Some(run) = store.runs_of(row.hash)?.into_iter().next() {
                return Ok((row.hash, Some(run)));
            }
        }
        Ok((rows[0].hash, None))
    }

    /// With nothing derived, so that it is what was sealed.
    pub(super) fn stored_provenance(&self, run: &RunRow) -> Result<Provenance> {
        self.provenance(&run.id, run.status, self.submission(run.submission)?, self.store()?.report(&run.id)?)
    }

    /// Oldest first.
    pub(super) fn earlier_rounds(&self, submission: &Submission) -> Result<Vec<Provenance>> {
        submission
            .rounds()
            .iter()
            .map(|round| self.stored_provenance(&self.existing_run(round.run.as_str())?))
            .collect()
    }

    pub(super) fn recorded_provenance(&self, run: &RunRow, submission: Submission) -> Result<Provenance> {
        let report = match (self.store()?.report(&run.id)?, submission.runnable()) {
            (None, Some(compiled)) if run.status == RunStatus::Interrupted => self.report_at_rest(&run.id, compiled)?,
            (report, _) => report,
        };
        self.provenance(&run.id, run.status, submission, report)
    }
}
