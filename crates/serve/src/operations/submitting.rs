//! Sending in a request or an intent.

use std::collections::BTreeMap;

use intentc_base::{Diagnostic, Hash, Source};
use intentc_engine::request::{Given, Lookups, Submission};
use intentc_engine::{Result, Workspace};
use intentc_ir::Context;
use intentc_store::SubmissionKey;
use intentc_tools::Credentials;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::run::{Step, steps};
use super::{Name, Notes, Object, Operation, Reach, Run, Spec, Wait};
use crate::jobs::Begun;
use crate::service::Session;

/// Validate an intent and give its plan. Nothing runs, though ids in it may be looked up.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckIntent {
    /// In the language that `list_operations` describes
    intent: String,
    #[serde(default)]
    inputs: BTreeMap<String, Value>,
    /// Earlier `turns`, each with a `role` and a `text`, and named `values`, each with a `type` and a `value`
    #[serde(default)]
    #[schemars(with = "Object")]
    context: Context,
}

#[derive(Serialize, JsonSchema)]
pub struct Checked {
    valid: bool,
    /// What an approval names
    hash: Option<String>,
    steps: Vec<Step>,
    diagnostics: Notes,
}

impl Operation for CheckIntent {
    const SPEC: Spec = Spec::submitting("check_intent", "/v1/checks", Some(Reach::ReadsTools));
    type Reply = Checked;

    fn perform(self, session: &Session) -> Result<Checked> {
        let what = What::Intent(self.intent, self.inputs);
        let submission = session.visit(|workspace| what.submit(workspace, self.context))?;
        let hash = submission.runnable().map(|compiled| compiled.proposal_hash.to_string());
        Ok(Checked {
            valid: hash.is_some(),
            hash,
            steps: steps(&submission, None),
            diagnostics: Notes(submission.faults),
        })
    }
}

/// Validate an intent and run it. Reads, and what policy allows, run at once; any other plan waits for a person.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SubmitIntent {
    /// In the language that `list_operations` describes
    #[schemars(example = &"lookup_order(order_id=OrderId(\"4582\"))")]
    intent: String,
    /// The values of its `input` lines
    #[serde(default)]
    inputs: BTreeMap<String, Value>,
    /// Earlier `turns`, each with a `role` and a `text`, and named `values`, each with a `type` and a `value`
    #[serde(default)]
    #[schemars(with = "Object")]
    context: Context,
    /// Sending the same again under this key gives the same run
    idempotency_key: Option<Name>,
    /// Whom it is for. An approval covers this
    user: Option<Name>,
    /// Values for the variables that backends read their secrets from. They are never stored
    #[serde(default)]
    credentials: Credentials,
    /// Seconds to wait for the run to stop, before giving it as it stands
    #[serde(default)]
    wait: Wait<30>,
}

/// Parse a request in plain words to an intent, and run that as `submit_intent` would. The parser asks when unsure.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SubmitRequest {
    request: String,
    /// Earlier `turns`, each with a `role` and a `text`, and named `values`, each with a `type` and a `value`
    #[serde(default)]
    #[schemars(with = "Object")]
    context: Context,
    /// Sending the same again under this key gives the same run
    idempotency_key: Option<Name>,
    /// Whom it is for. An approval covers this
    user: Option<Name>,
    /// Values for the variables that backends read their secrets from. They are never stored
    #[serde(default)]
    credentials: Credentials,
    /// Seconds to wait, once it is parsed, for the run to stop
    #[serde(default)]
    wait: Wait<30>,
}

impl Operation for SubmitIntent {
    const SPEC: Spec = Spec::submitting("submit_intent", "/v1/intents", Some(Reach::RunsPrograms));
    type Reply = Run;

    fn perform(self, session: &Session) -> Result<Run> {
        let SubmitIntent { intent, inputs, context, idempotency_key, user, credentials, wait } = self;
        Sending { what: What::Intent(intent, inputs), context, idempotency_key, user, credentials, wait }.send(session)
    }
}

impl Operation for SubmitRequest {
    const SPEC: Spec = Spec::submitting("submit_request", "/v1/requests", Some(Reach::RunsPrograms));
    type Reply = Run;

    fn perform(self, session: &Session) -> Result<Run> {
        let SubmitRequest { request, context, idempotency_key, user, credentials, wait } = self;
        Sending { what: What::Request(request), context, idempotency_key, user, credentials, wait }.send(session)
    }
}

#[derive(Serialize)]
enum What {
    Intent(String, BTreeMap<String, Value>),
    Request(String),
}

impl What {
    fn submit(self, workspace: &Workspace, context: Context) -> Result<Submission> {
        let mut given = Given { context, ..Given::default() };
        match self {
            What::Request(words) => workspace.submit_request(&words, &given, Lookups::Make),
            What::Intent(text, inputs) => {
                given.inputs.extend(inputs.into_iter().map(|(name, value)| (name, value.to_string())));
                workspace.submit_text(Source::new(intentc_engine::request::SENT_INTENT, text), &given)
            }
        }
    }
}

struct Sending {
    what: What,
    context: Context,
    idempotency_key: Option<Name>,
    user: Option<Name>,
    credentials: Credentials,
    wait: Wait<30>,
}

impl Sending {
    fn send(self, session: &Session) -> Result<Run> {
        let Sending { what, context, idempotency_key, user, credentials, wait } = self;
        let content = Hash::of("sent", 1, &(&what, &context, &user, Vec::from_iter(credentials.keys())));
        let key = idempotency_key.map(|Name(key)| SubmissionKey { client: session.client.name.clone(), key, content });
        let mut visitor = session.visitor(user.map(|Name(user)| user));
        visitor.supplies.credentials = credentials;
        let is_mcp = session.is_mcp;
        let job = session.drive(visitor, move |workspace| {
            let Some(key) = key else {
                // Agents send again what they have sent, and one plan should not wait for a person twice.
                let submission = what.submit(workspace, context)?;
                return Ok(
                    if is_mcp { workspace.begin_run(submission)? } else { workspace.new_run(submission)? }.into()
                );
            };
            if workspace.keyed_run(&key)?.is_none()
                && let Some(run) = workspace.new_keyed_run(what.submit(workspace, context)?, &key)?
            {
                return Ok(run.into());
            }
            let lost = || Diagnostic::error("unknown-id", "the run under this key is gone");
            sent_before(workspace, workspace.keyed_run(&key)?.ok_or_else(lost)?.to_string())
        })?;
        let run = job.rest(wait.time());
        match session.service.jobs.at(&run).filter(|other| !std::sync::Arc::ptr_eq(other, &job)) {
            Some(first) => session.run(&first.rest(wait.time())),
            None => session.run(&run),
        }
    }
}

/// A run that never came to rest lost its process just after it was made, and has yet to be begun.
fn sent_before(workspace: &Workspace, run: String) -> Result<Begun<'_>> {
    let state = workspace.run_state(&run)?;
    let is_untouched = state.row.provenance.is_none() && state.record.approval.is_none();
    Ok(is_untouched.then(|| workspace.take_run(&run).ok()).flatten().map_or(Begun::Found(run), Begun::from))
}
