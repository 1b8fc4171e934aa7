//! Sending in a request or an intent.

use std::collections::BTreeMap;

use intentc_base::{Diagnostic, Hash, Source};
use intentc_engine::request::{Given, Lookups, Submission};
use intentc_engine::{Result, Workspace};
use intentc_ir::Context;
use intentc_store::SubmissionKey;
use intentc_tools::Credentials;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::run::{PlannedStep, planned_steps};
use super::{Name, Notes, Object, Operation, Reach, Run, Spec, Wait};
use crate::jobs::Begun;
use crate::service::Session;

/// Earlier `turns`, each with a `role` and a `text`, and named `values`, each with a `type` and a `value`
#[derive(Default, Deserialize, JsonSchema)]
struct SentContext(#[schemars(with = "Object")] Context);

/// Validate an intent and give its plan. Nothing runs, though ids in it may be looked up.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckIntent {
    #[serde(flatten, deserialize_with = "naming_the_member")]
    intent: Intent,
    #[serde(default)]
    context: SentContext,
}

#[derive(Serialize, JsonSchema)]
pub struct Checked {
    valid: bool,
    /// What an approval names
    hash: Option<String>,
    steps: Vec<PlannedStep>,
    diagnostics: Notes,
}

impl Operation for CheckIntent {
    const SPEC: Spec = Spec::submitting("check_intent", "/v1/checks", Some(Reach::ReadsTools));
    type Reply = Checked;

    fn perform(self, session: &Session) -> Result<Checked> {
        let submission = session.visit(|workspace| What::from(self.intent).submit(workspace, self.context.0))?;
        let hash = submission.runnable().map(|compiled| compiled.proposal_hash.to_string());
        Ok(Checked {
            valid: hash.is_some(),
            hash,
            steps: planned_steps(&submission),
            diagnostics: Notes(submission.faults),
        })
    }
}

/// Validate an intent and run it. Reads, and what policy allows, run at once; any other plan waits for a person.
#[derive(Deserialize, JsonSchema)]
pub struct Intent {
    /// In the language that `list_operations` describes
    #[schemars(example = &"lookup_order(order_id=OrderId(\"4582\"))")]
    intent: String,
    /// The values of its `input` lines
    #[serde(default)]
    inputs: BTreeMap<String, Value>,
}

/// Parse a request in plain words to an intent, and run that as `submit_intent` would. The parser asks when unsure.
#[derive(Deserialize, JsonSchema)]
pub struct Request {
    request: String,
}

// With no comment of its own, it has the description of `W`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, bound(deserialize = "W: Deserialize<'de>"))]
#[schemars(bound = "W: JsonSchema")]
pub struct Submit<W> {
    #[serde(flatten, deserialize_with = "naming_the_member")]
    what: W,
    #[serde(default)]
    context: SentContext,
    /// Sending the same again under this key gives the same run
    idempotency_key: Option<Name>,
    /// Whom it is for. An approval covers this
    user: Option<Name>,
    /// Values for the variables that backends read their secrets from. They are never stored
    #[serde(default)]
    credentials: Credentials,
    /// Seconds to wait, once it is compiled, for the run to stop, before giving it as it stands
    #[serde(default)]
    wait: Wait<30>,
}

/// serde reads a flattened part after the rest, when the way to a faulty member is no longer followed.
fn naming_the_member<'de, D: Deserializer<'de>, T: Deserialize<'de>>(members: D) -> std::result::Result<T, D::Error> {
    serde_path_to_error::deserialize(members).map_err(serde::de::Error::custom)
}

impl Operation for Submit<Intent> {
    const SPEC: Spec = Spec::submitting("submit_intent", "/v1/intents", Some(Reach::RunsPrograms));
    type Reply = Run;

    fn perform(self, session: &Session) -> Result<Run> {
        self.send(session, What::from)
    }
}

impl Operation for Submit<Request> {
    const SPEC: Spec = Spec::submitting("submit_request", "/v1/requests", Some(Reach::RunsPrograms));
    type Reply = Run;

    fn perform(self, session: &Session) -> Result<Run> {
        self.send(session, |Request { request }| What::Request(request))
    }
}

/// The store keeps a hash of this with each key.
#[derive(Serialize)]
enum What {
    Intent(String, BTreeMap<String, Value>),
    Request(String),
}

impl From<Intent> for What {
    fn from(Intent { intent, inputs }: Intent) -> What {
        What::Intent(intent, inputs)
    }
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

impl<W> Submit<W> {
    fn send(self, session: &Session, as_what: fn(W) -> What) -> Result<Run> {
        let Submit { what, context: SentContext(context), idempotency_key, user, credentials, wait } = self;
        let what = as_what(what);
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
