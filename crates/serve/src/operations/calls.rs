//! A client as the backend of its own runs.

use std::time::Instant;

use intentc_base::Diagnostic;
use intentc_engine::Result;
use intentc_run::Failure;
use intentc_tools::caller::Offer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Object, Operation, Run, Spec, Wait};
use crate::service::{GLANCE, Session};

/// Take the approved calls of a run to a `caller` backend. Each is journalled first, and handed out once.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TakeCalls {
    run: String,
    /// Seconds to wait for a call while the run is under way or waits for a person
    #[serde(default)]
    wait: Wait<30>,
}

#[derive(Serialize, JsonSchema)]
pub struct Calls {
    calls: Vec<Call>,
    run: Run,
}

#[derive(Serialize, JsonSchema)]
struct Call {
    call: String,
    op: String,
    effect: String,
    args: Object,
    /// The same for every attempt at this call, and different for every other
    idempotency_key: String,
}

impl Operation for TakeCalls {
    const SPEC: Spec = Spec::submitting("take_calls", "/v1/runs/{run}/calls", None);
    type Reply = Calls;

    fn perform(self, session: &Session) -> Result<Calls> {
        let deadline = Instant::now() + self.wait.time();
        loop {
            // The run is read first: once a call is taken, nothing may keep it from the client.
            let run = session.own_run(&self.run)?;
            let job = session.service.jobs.at(&run.run);
            if let Some(job) =
                job.as_ref().filter(|_| run.approval.as_ref().is_some_and(|approval| approval.has_expired))
            {
                job.desk.close();
            }
            let offers = job.iter().flat_map(|job| job.desk.take());
            let call = |Offer { id, op, effect, args, idempotency_key }| Call {
                call: id,
                op,
                effect: effect.to_string(),
                args,
                idempotency_key,
            };
            let calls: Vec<Call> = offers.map(call).collect();
            let may_come =
                job.is_some() || run.goes_on_without_its_client() || run.status == intentc_store::RunStatus::Running;
            if !calls.is_empty() || !may_come || Instant::now() >= deadline || session.service.is_stopping() {
                return Ok(Calls { calls, run });
            }
            match job {
                Some(job) if !job.desk.is_closed() => job.desk.wait(GLANCE),
                _ => std::thread::sleep(GLANCE),
            }
        }
    }
}

/// Say what became of a call that was taken. Silence after a write is an unknown outcome, which a person settles.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GiveOutcome {
    run: String,
    call: String,
    outcome: Outcome,
    /// With `done`
    #[serde(default)]
    result: Value,
    /// With any other outcome
    message: Option<String>,
}

/// `refused`: it was answered with an error and had no effect. `unavailable`: it was certainly not made. `unknown`: it may have been.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Done,
    Refused,
    Unavailable,
    Unknown,
}

#[derive(Serialize, JsonSchema)]
pub struct Received {
    call: String,
}

impl Operation for GiveOutcome {
    const SPEC: Spec = Spec::submitting("give_outcome", "/v1/runs/{run}/calls/{call}", None);
    type Reply = Received;

    fn perform(self, session: &Session) -> Result<Received> {
        let run = session.own_run(&self.run)?.run;
        let message = self.message.as_deref().unwrap_or("the caller gave no cause");
        let outcome = match self.outcome {
            Outcome::Done => Ok(self.result),
            Outcome::Refused => Err(Failure::refused(message)),
            Outcome::Unavailable => Err(Failure::unavailable(message)),
            Outcome::Unknown => Err(Failure::unknown(message)),
        };
        if !session.service.jobs.at(&run).is_some_and(|job| job.desk.give(&self.call, outcome)) {
            let late =
                Diagnostic::error("not-waiting", format!("run {run} does not wait for the outcome of `{}`", self.call));
            return Err(late
                .help("if this comes too late for a write, a person settles it by answering the run's question")
                .into());
        }
        Ok(Received { call: self.call })
    }
}
