//! Parse, validate, compile and bind. Every way in goes through here.

use std::collections::BTreeMap;
use std::path::Path;

use intentc_base::{Diagnostic, Diagnostics, Hash, Source};
use intentc_ir::{
    Arguments, Context, Effect, EntityAnswer, Intent, Limits, Operation, Plan, compile, entity_queries, validate,
};
use intentc_run::{Backend, Bindings, Call, DEEPEST, FailureKind, Outcome, Proposal, Sender, is_too_deep};
use intentc_store::Place;

use super::submission::VERSION;
use super::{Compiled, Given, Origin, Stage, Submission};
use crate::{Error, Result, Workspace, files};

/// For an intent that no user wrote, or that has been within its limits once.
pub(super) const UNLIMITED: Limits =
    Limits { steps: usize::MAX, depth: usize::MAX, calls: usize::MAX, bytes: usize::MAX };

/// Whether validation asks the backends if the ids in an intent name anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookups {
    Make,
    Skip,
}

/// A deeper value could be recorded, but not read back.
pub(super) fn check_depth(name: &str, value: &serde_json::Value) -> Result<()> {
    let deep = || Diagnostic::error("limit-exceeded", format!("`{name}` is nested more than {DEEPEST} levels deep"));
    if is_too_deep(value) { Err(deep().into()) } else { Ok(()) }
}

/// What an approval covers of a context.
pub(super) fn bound(context: &Context) -> Arguments {
    context.values.iter().map(|(name, typed)| (name.clone(), typed.value.clone())).collect()
}

impl Workspace {
    pub fn submit_request(&self, words: &str, given: &Given, lookups: Lookups) -> Result<Submission> {
        let given = self.first_given(given);
        let request = self.parse(words, Vec::new(), &given.context)?;
        let text = request.parse.intent.to_string();
        self.submit(Origin::Request(request.into()), text, &given, lookups)
    }

    pub fn submit_file(&self, path: &Path, given: &Given) -> Result<Submission> {
        self.submit_text(files::read(path)?, given)
    }

    pub fn submit_text(&self, source: Source, given: &Given) -> Result<Submission> {
        self.config.limits.check_bytes(source.text().len()).map_err(|fault| fault.in_source(&source))?;
        // A fault in the text form is found again below, where it is recorded; one in JSON has no text to record.
        let source = match Intent::read(&source, self.vocabulary()?) {
            Ok((_, text)) => text,
            Err(faults) if source.is_json() => return Err(faults.into()),
            Err(_) => source,
        };
        let given = self.first_given(given);
        self.submit(Origin::File(source.name().to_owned()), source.text().to_owned(), &given, Lookups::Make)
    }

    /// With inputs of its own, `id` names only the intent; without, it also names the inputs that it was submitted with.
    pub fn submit_hash(&self, id: &str, given: &Given) -> Result<Submission> {
        if given.inputs.is_empty() {
            return self.resubmit(self.place(), &self.submission_named(id)?, given);
        }
        let earlier = Submission { compiled: None, ..self.submission(self.latest_of(id)?.0)? };
        self.resubmit(self.place(), &earlier, given)
    }

    /// Submits the same intent again, against the vocabulary and the backends as they are now.
    pub(super) fn resubmit(&self, place: Option<&Place>, earlier: &Submission, given: &Given) -> Result<Submission> {
        earlier.refuse_gates()?;
        let inputs =
            earlier.compiled.as_ref().map(|compiled| compiled.proposal.bindings.inputs.clone()).unwrap_or_default();
        let (sender, corrections) = (earlier.sender.clone(), earlier.corrections.clone());
        let given = Given { sender, corrections, ..given.over(&earlier.context, &inputs) };
        self.submit_at(place, earlier.origin.clone(), earlier.text.clone(), &given, Lookups::Make)
    }

    fn first_given(&self, given: &Given) -> Given {
        Given { sender: self.sender.clone(), ..given.over(&self.standing_context(), &Arguments::new()) }
    }

    /// Whether the credentials at hand are for just the variables that `sender` brought them for.
    pub(super) fn has_credentials_of(&self, sender: Option<&Sender>) -> bool {
        self.backends.supplies.credentials.keys().eq(sender.iter().flat_map(|sender| &sender.credentials))
    }

    /// What every request's context starts with.
    pub fn standing_context(&self) -> Context {
        Context { values: self.config.context.clone(), ..Context::default() }
    }

    pub(crate) fn submit(&self, origin: Origin, text: String, given: &Given, lookups: Lookups) -> Result<Submission> {
        self.submit_at(self.place(), origin, text, given, lookups)
    }

    /// With a `place`, the lookups are made by the workers there.
    pub(super) fn submit_at(
        &self,
        place: Option<&Place>,
        origin: Origin,
        text: String,
        given: &Given,
        lookups: Lookups,
    ) -> Result<Submission> {
        given
            .context
            .values
            .iter()
            .try_for_each(|(name, typed)| check_depth(&format!("context.{name}"), &typed.value))?;
        let source = origin.source(&text);
        let mut submission = Submission {
            version: VERSION,
            at: intentc_store::now(),
            origin,
            sender: given.sender.clone(),
            context: given.context.clone(),
            corrections: given.corrections.clone(),
            text,
            entities: Vec::new(),
            compiled: None,
            stopped_at: None,
            faults: Diagnostics::default(),
        };
        let is_guess = submission.request().is_some_and(|request| request.open_questions().next().is_some());
        let (stage, faults) = match Intent::parse(&source) {
            Ok(intent) => {
                self.compile(place, &mut submission, intent, given, if is_guess { Lookups::Skip } else { lookups })?
            }
            Err(faults) => (Stage::Parse, faults),
        };
        if is_guess {
            submission.stopped_at = Some(Stage::Parse);
        } else if faults.has_errors() {
            (submission.stopped_at, submission.faults) = (Some(stage), faults.in_source(&source));
        }
        self.record(&submission)?;
        Ok(submission)
    }

    /// Gives the last stage that was reached, with its faults.
    fn compile(
        &self,
        place: Option<&Place>,
        submission: &mut Submission,
        intent: Intent,
        given: &Given,
        lookups: Lookups,
    ) -> Result<(Stage, Diagnostics)> {
        let gates = (submission.origin == Origin::Verification).then(|| (intentc_verify::vocabulary(), UNLIMITED));
        let (vocabulary, limits) = match &gates {
            Some((vocabulary, limits)) => (vocabulary, limits),
            None => (self.vocabulary()?, &self.config.limits),
        };
        if lookups == Lookups::Make
            && intent.steps.len() <= limits.steps
            && self.has_credentials_of(given.sender.as_ref())
        {
            submission.entities = self.look_up(place, &intent, &given.context)?;
        }
        let valid = match validate(intent, vocabulary, &submission.full_context(), &submission.entities, limits) {
            Ok(valid) => valid,
            Err(faults) => return Ok((Stage::Validation, faults)),
        };
        let plan = compile(&valid);
        let mut faults = Diagnostics::default();
        let inputs = given.bind(&plan.inputs, vocabulary, &mut faults);
        let backends = self.bind_backends(&plan, &mut faults);
        let makes_calls = backends.keys().any(|name| self.backends.is_callers(name));
        let bindings = Bindings {
            inputs,
            context: bound(&given.context),
            backends,
            sender: given.sender.clone().filter(|sender| makes_calls || sender.is_particular()),
        };
        let proposal = Proposal { plan, bindings };
        submission.compiled = Some(Compiled {
            intent_hash: valid.hash(),
            plan_hash: proposal.plan.hash(),
            proposal_hash: proposal.hash(),
            vocabulary: valid.vocabulary().clone(),
            proposal,
        });
        Ok((Stage::Compilation, faults))
    }

    pub(super) fn bind_backends(&self, plan: &Plan, faults: &mut Diagnostics) -> BTreeMap<String, Hash> {
        let of_users = plan.vocabulary.operations().iter().filter(|(_, operation)| operation.effect != Effect::Check);
        let bound = of_users.filter_map(|(name, operation)| {
            self.backends.identity(operation).or_else(|| {
                let unbound = Diagnostic::error("no-backend", format!("`{name}` has no backend to run it"));
                faults.push(unbound.help(self.backend_help(operation.backend.as_deref())));
                None
            })
        });
        bound.collect()
    }

    /// Makes sure that the tool is there, and is still what the vocabulary describes.
    pub(super) fn confirm(&self, backend: &dyn Backend, op: &str, operation: &Operation) -> Result<()> {
        backend.confirm(op, operation).map_err(|failure| match failure.kind {
            FailureKind::Refused => Diagnostic::error("tool-changed", failure.message).into(),
            _ => Error::environment(Diagnostic::error("tool-unavailable", format!("`{op}`: {failure}"))),
        })
    }

    fn look_up(&self, place: Option<&Place>, intent: &Intent, context: &Context) -> Result<Vec<EntityAnswer>> {
        let vocabulary = self.vocabulary()?;
        let mut answers = Vec::new();
        for query in entity_queries(intent, vocabulary, context) {
            let operation = &vocabulary.operations()[&query.op];
            let is_callable =
                self.backends.identity(operation).is_some_and(|(name, _)| !self.backends.is_callers(&name));
            if !is_callable || self.config.policy.ask.contains(&query.op) {
                continue;
            }
            let outcome = match place {
                Some(place) => self.look_up_at(place, &query.op, &query.args)?,
                None => {
                    self.confirm(&self.backends, &query.op, operation)?;
                    Call { op: &query.op, operation, args: &query.args, idempotency_key: "" }.make(&self.backends).0
                }
            };
            let missing = match outcome {
                Outcome::Result(found) => found.is_null().then(|| "null".to_owned()),
                Outcome::Failure(failure) if failure.kind == FailureKind::Refused => Some(failure.message),
                Outcome::Failure(failure) => {
                    return Err(Diagnostic::error("tool-unavailable", format!("`{}`: {failure}", query.op)).into());
                }
            };
            answers.push(EntityAnswer { query, missing });
        }
        Ok(answers)
    }
}
