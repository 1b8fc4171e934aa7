//! Recomputing a run from its record alone. No model is asked and no tool is called.

use intentc_base::{Hash, shorten};
use intentc_ir::{Intent, Type, TypedValue, compile, validate};
use intentc_run::{Event, Machine, Progress};
use intentc_store::{RunId, RunStatus};
use serde_json::{Value, json};

use super::submit::UNLIMITED;
use super::{Compiled, Origin, Provenance, Submission};
use crate::{Result, Workspace};

#[derive(Debug, Default)]
pub struct Replay {
    pub run: Option<RunId>,
    /// As it is recomputed.
    pub provenance: Option<Hash>,
    /// What was recomputed and came out the same.
    pub confirmed: Vec<String>,
    pub differences: Vec<String>,
    /// How the workspace has changed since. That is no fault in the record.
    pub drift: Option<String>,
}

impl Replay {
    /// `sealed` is the hash that was recorded when the run last came to rest.
    pub(super) fn of(provenance: &Provenance, sealed: Option<Hash>) -> Replay {
        let hash = provenance.hash();
        let mut replay = Replay { run: Some(provenance.run.clone()), provenance: Some(hash), ..Replay::default() };
        replay.compilation(&provenance.submission);
        // A plan that does not hash right may not even be well formed.
        if replay.differences.is_empty() {
            replay.execution(provenance);
        }
        sealed.iter().for_each(|sealed| replay.compare("provenance", *sealed, hash));
        replay
    }

    /// Holds the `earlier` runs, oldest first, to the rounds that `submission` names.
    pub(super) fn rounds(&mut self, submission: &Submission, earlier: &[Provenance]) {
        let rounds = submission.rounds();
        if !earlier.iter().map(|one| &one.run).eq(rounds.iter().map(|round| &round.run)) {
            return self.differences.push("the earlier rounds are not the runs that the request names".to_owned());
        }
        for (index, (round, provenance)) in rounds.iter().zip(earlier).enumerate() {
            let mut differences = Replay::of(provenance, Some(round.provenance)).differences;
            if provenance.submission.rounds() != &rounds[..index] {
                differences.push("it names other rounds before it".to_owned());
            }
            self.confirmed.extend(differences.is_empty().then(|| format!("earlier round {}", round.run)));
            self.differences.extend(differences.iter().map(|difference| format!("run {}: {difference}", round.run)));
        }
    }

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

    /// Member by member.
    pub(super) fn compare_json(&mut self, what: &str, recorded: &Value, recomputed: &Value) {
        let brief = |value: &Value| shorten(&value.to_string(), 200).into_owned();
        super::diff::each_difference(what, recorded, recomputed, &mut |path, was, is| {
            self.differences.push(format!("{path}: recorded as {}, recomputed as {}", brief(was), brief(is)));
        });
    }

    fn require(&mut self, holds: bool, otherwise: &str) {
        self.differences.extend((!holds).then(|| otherwise.to_owned()));
    }

    fn compilation(&mut self, submission: &Submission) {
        let Some(Compiled { intent_hash, plan_hash, proposal_hash, vocabulary, proposal }) = &submission.compiled
        else {
            return;
        };
        let corrected = |parsed: &Intent| super::corrections::corrected(parsed, &submission.corrections);
        let is_as_parsed =
            submission.request().is_none_or(|request| corrected(&request.parse.intent) == submission.intent());
        self.require(is_as_parsed, "the intent is not the one that the parser gave");
        match recompile(submission, vocabulary) {
            Ok((intent, plan)) => {
                self.compare("intent", *intent_hash, intent);
                self.compare("plan", *plan_hash, plan);
                self.require(proposal.plan.hash() == plan, "the recorded plan is not the one that the intent gives");
            }
            Err(fault) => self.differences.push(format!("the intent no longer validates: {fault}")),
        }
        let is_bound_as_given = proposal.bindings.context == super::submit::bound(&submission.context);
        self.require(is_bound_as_given, "the plan is bound to another context than was given");
        self.compare("proposal", *proposal_hash, proposal.hash());
    }

    fn execution(&mut self, provenance: &Provenance) {
        let Provenance { submission, approval, journal, report, .. } = provenance;
        let covered = approval.as_ref().zip(submission.runnable()).filter(|(approval, compiled)| {
            std::iter::once(*approval).chain(&approval.renewals).all(|one| one.covering(&compiled.proposal).is_some())
        });
        let Some((approval, compiled)) = covered else {
            let is_unbegun = approval.is_none() && journal.is_empty() && report.is_none();
            self.require(is_unbegun, "no approval covers the plan that was run");
            return self.status(provenance, None);
        };
        self.confirmed.push(format!("approval {}", approval.id));
        match Machine::replay(&compiled.proposal, journal.iter().map(|entry| &entry.event)) {
            Err(difference) => self.differences.push(difference),
            Ok(machine) => {
                self.confirmed.push(format!("{} journal entries", journal.len()));
                self.status(provenance, Some(machine.report().progress));
                self.report(provenance, machine);
            }
        }
    }

    fn report(&mut self, provenance: &Provenance, mut machine: Machine) {
        let Some(recorded) = &provenance.report else {
            let may_lack_one = provenance.journal.is_empty() || !provenance.status.is_over();
            return self.require(may_lack_one, "the run is over, but has no report");
        };
        // A run that was cut short may count its calls in flight as lost before its journal says so.
        let recomputed = machine.report();
        if recomputed != *recorded && recomputed.progress == Progress::Unfinished && !provenance.status.is_over() {
            self.differences.extend(machine.apply(&Event::Resumed).err());
        }
        self.compare_json("report", &json!(recorded), &json!(machine.report()));
    }

    fn status(&mut self, provenance: &Provenance, progress: Option<Progress>) {
        let follows = match provenance.status {
            RunStatus::Succeeded => progress == Some(Progress::Succeeded),
            RunStatus::Failed => progress == Some(Progress::Failed) || provenance.rejection.is_some(),
            RunStatus::Refused => progress.is_none(),
            RunStatus::Declined => !provenance.has_written(),
            RunStatus::Waiting | RunStatus::Running | RunStatus::Interrupted | RunStatus::Unavailable => true,
        };
        self.require(follows, &format!("the status `{}` does not follow from the journal", provenance.status));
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
        let mut replay = Replay::default();
        match &run {
            Some(run) => replay = Replay::of(&self.stored_provenance(run)?, run.provenance),
            None => replay.compilation(&submission),
        }
        replay.compare("submission", hash, submission.hash());
        if replay.differences.is_empty() {
            replay.rounds(&submission, &self.earlier_rounds(&submission)?);
        }
        Ok(Replay { drift: self.drift(&submission), ..replay })
    }

    fn drift(&self, submission: &Submission) -> Option<String> {
        let compiled = submission.compiled.as_ref().filter(|_| submission.origin != Origin::Verification)?;
        match self.vocabulary().map(|vocabulary| recompile(submission, vocabulary)) {
            Ok(Ok((_, plan))) if plan == compiled.plan_hash => None,
            Ok(Ok((_, plan))) => {
                Some(format!("with today's vocabulary the same intent gives another plan, {}", plan.short()))
            }
            Ok(Err(fault)) => Some(format!("with today's vocabulary the same intent is refused: {fault}")),
            Err(_) => Some("today's vocabulary does not load".to_owned()),
        }
    }
}
