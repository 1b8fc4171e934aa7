//! Recomputing a run from its record alone. No model is asked and no tool is called.

use intentc_base::Hash;
use intentc_ir::{Intent, Type, TypedValue, compile, validate};
use intentc_run::{Machine, Progress, Report};
use intentc_store::RunId;
use serde_json::json;

use super::submit::UNLIMITED;
use super::{Compiled, Origin, Provenance, Submission};
use crate::{Result, Workspace};

#[derive(Debug, Default)]
pub struct Replay {
    pub run: Option<RunId>,
    /// What was recomputed and came out the same.
    pub confirmed: Vec<String>,
    pub differences: Vec<String>,
    /// How the workspace has changed since. That is no fault in the record.
    pub drift: Option<String>,
}

impl Replay {
    fn compare(&mut self, what: &str, recorded: Hash, recomputed: Hash) {
        match recorded == recomputed {
            true => self.confirmed.push(format!("{what} {}", recorded.short())),
            false => self.differences.push(format!(
                "{what}: recorded as {}, recomputed as {}",
                recorded.short(),
                recomputed.short()
            )),
        }
    }

    fn compilation(&mut self, submission: &Submission, compiled: &Compiled) {
        let corrected = |parsed: &Intent| super::corrections::corrected(parsed, &submission.corrections);
        if submission.request().is_some_and(|request| corrected(&request.parse.intent) != submission.intent()) {
            self.differences.push("the intent is not the one that the parser gave".to_owned());
        }
        match recompile(submission, &compiled.vocabulary) {
            Ok((intent, plan)) => {
                self.compare("intent", compiled.intent_hash, intent);
                self.compare("plan", compiled.plan_hash, plan);
            }
            Err(fault) => self.differences.push(format!("the intent no longer validates: {fault}")),
        }
        self.compare("proposal", compiled.proposal_hash, compiled.proposal.hash());
    }

    fn execution(&mut self, provenance: &Provenance, compiled: &Compiled) {
        match &provenance.approval {
            Some(approval) if approval.covering(&compiled.proposal).is_some() => {
                self.confirmed.push(format!("approval {}", approval.id))
            }
            None if provenance.journal.is_empty() => return,
            _ => self.differences.push("no approval covers the plan that was run".to_owned()),
        }
        match Machine::replay(&compiled.proposal, provenance.journal.iter().map(|entry| &entry.event))
            .map(|machine| machine.report())
        {
            Err(difference) => self.differences.push(difference),
            Ok(recomputed) => {
                self.confirmed.push(format!("{} journal entries", provenance.journal.len()));
                let cut_short = recomputed.progress == Progress::Unfinished && !provenance.status.is_over();
                provenance
                    .report
                    .iter()
                    .filter(|_| !cut_short)
                    .for_each(|recorded| self.reports(recorded, &recomputed));
            }
        }
    }

    fn reports(&mut self, recorded: &Report, recomputed: &Report) {
        for (was, is) in recorded.steps.iter().zip(&recomputed.steps).filter(|(was, is)| was != is) {
            let label = &was.label;
            let (was, is) = (json!(was), json!(is));
            let members = ["status", "args", "result", "conditions", "fault", "micros"]
                .into_iter()
                .filter(|key| was[key] != is[key]);
            self.differences.extend(
                members.map(|key| format!("`{label}`: {key} recorded as {}, recomputed as {}", was[key], is[key])),
            );
        }
        if recorded.progress != recomputed.progress {
            self.differences.push(format!(
                "the run: recorded as {}, recomputed as {}",
                json!(recorded.progress),
                json!(recomputed.progress)
            ));
        }
    }
}

/// The hashes of the intent and the plan.
pub(super) fn recompile(
    submission: &Submission,
    vocabulary: &intentc_ir::Vocabulary,
) -> std::result::Result<(Hash, Hash), String> {
    let mut context = submission.full_context();
    // Today's vocabulary may lack a type of a value that the intent never used.
    for TypedValue { ty, .. } in context.values.values_mut() {
        if ty.names().iter().any(|name| !vocabulary.types().contains_key(*name)) {
            *ty = Type::Any;
        }
    }
    let valid = Intent::parse(&submission.origin.source(&submission.text))
        .and_then(|intent| validate(intent, vocabulary, &context, &submission.entities, &UNLIMITED))
        .map_err(|faults| faults[0].message.clone())?;
    Ok((valid.hash(), compile(&valid).hash()))
}

impl Workspace {
    pub fn replay(&self, id: &str) -> Result<Replay> {
        let (hash, run) = self.latest_of(id)?;
        let submission = self.submission(hash)?;
        let mut replay = Replay { run: run.as_ref().map(|run| run.id.clone()), ..Replay::default() };
        replay.compare("submission", hash, submission.hash());
        let provenance = run
            .as_ref()
            .map(|run| self.provenance(&run.id, run.status, submission.clone(), self.store()?.report(&run.id)?))
            .transpose()?;
        if let Some(compiled) = &submission.compiled {
            replay.compilation(&submission, compiled);
            // A plan that does not hash right may not even be well formed.
            if let Some(provenance) = provenance.as_ref().filter(|_| replay.differences.is_empty()) {
                replay.execution(provenance, compiled);
            }
            replay.drift = match self.vocabulary().map(|vocabulary| recompile(&submission, vocabulary)) {
                _ if submission.origin == Origin::Verification => None,
                Ok(Ok((_, plan))) if plan == compiled.plan_hash => None,
                Ok(Ok((_, plan))) => {
                    Some(format!("with today's vocabulary the same intent gives another plan, {}", plan.short()))
                }
                Ok(Err(fault)) => Some(format!("with today's vocabulary the same intent is refused: {fault}")),
                Err(_) => Some("today's vocabulary does not load".to_owned()),
            };
        }
        if let (Some(recorded), Some(provenance)) = (run.and_then(|run| run.provenance), provenance) {
            replay.compare("provenance", recorded, provenance.hash());
        }
        if let Some(round) =
            submission.request().and_then(|request| request.rounds.last()).filter(|_| replay.differences.is_empty())
        {
            let earlier = self.replay(round.run.as_str())?;
            replay.compare(
                "the round before",
                round.provenance,
                self.existing_run(round.run.as_str())?.provenance.unwrap_or(hash),
            );
            replay
                .differences
                .extend(earlier.differences.into_iter().map(|difference| format!("run {}: {difference}", round.run)));
        }
        Ok(replay)
    }
}
