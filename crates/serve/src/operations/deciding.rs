//! A person's word on a run.

use std::time::{Duration, Instant};

use intentc_base::Diagnostic;
use intentc_engine::{Result, Visitor};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Bounded, Name, Operation, Run, Spec, Wait};
use crate::jobs::Memory;
use crate::service::{GLANCE, Session};

const YEAR: u32 = 366 * 24 * 60 * 60;
/// For a run to stop once the calls that its caller had not taken are withdrawn.
const WINDING_DOWN: Duration = Duration::from_secs(5);

impl Session {
    /// The run's whole id, and this client as one who goes on with it.
    fn deciding(&self, run: &str, user: Option<Name>) -> Result<(String, Visitor)> {
        let (id, mut visitor) = (self.run(run)?.run, self.visitor(user.map(|Name(user)| user)));
        visitor.supplies.credentials = self.service.jobs.memory(&id).credentials;
        Ok((id, visitor))
    }
}

/// Approve a run's plan, and run it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approve {
    run: String,
    /// The run's `hash`, as the person was shown it
    hash: String,
    /// Seconds after which no call begins without another approval
    expires_in: Option<Bounded<1, 1, YEAR>>,
    /// The person, if the client speaks for one
    user: Option<Name>,
    /// Seconds to wait for the run to stop, before giving it as it stands
    #[serde(default)]
    wait: Wait<30>,
}

impl Operation for Approve {
    const SPEC: Spec = Spec::approving("approve", "/v1/runs/{run}/approve");
    type Reply = Run;

    fn perform(self, session: &Session) -> Result<Run> {
        let (id, visitor) = session.deciding(&self.run, self.user)?;
        let job = session.drive(visitor, move |workspace| {
            let mut run = workspace.reopen_run(&id)?;
            run.approve_shown(&self.hash, self.expires_in.map(|seconds| Duration::from_secs(seconds.0.into())))?;
            Ok(run.into())
        })?;
        session.run(&job.rest(self.wait.time()))
    }
}

/// End a run that waits or was interrupted. It is then `declined`, or `failed` if it had begun to write.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reject {
    run: String,
    #[schemars(length(min = 1))]
    reason: String,
    /// The person, if the client speaks for one
    user: Option<Name>,
}

impl Operation for Reject {
    const SPEC: Spec = Spec::approving("reject", "/v1/runs/{run}/reject");
    type Reply = Run;

    fn perform(self, session: &Session) -> Result<Run> {
        if self.reason.trim().is_empty() {
            return Err(Diagnostic::error("bad-request", "a rejection needs a reason").into());
        }
        let (id, visitor) = session.deciding(&self.run, self.user)?;
        if let Some(job) = session.service.jobs.at(&id).filter(|job| job.desk.is_waiting()) {
            job.desk.close();
            let start = Instant::now();
            while session.service.jobs.at(&id).is_some() && start.elapsed() < WINDING_DOWN {
                std::thread::sleep(GLANCE);
            }
        }
        session.service.host.visit(&visitor, |workspace| workspace.take_run(&id)?.decline(Some(self.reason.trim())))?;
        session.service.jobs.remember(&id, Memory::default());
        session.run(&id)
    }
}

/// Change one value of a plan that waits for approval. The run then waits for the approval of a new hash.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Correct {
    run: String,
    /// The run's `hash`, as the person was shown it
    hash: String,
    /// One of the run's `values`
    place: String,
    /// As a person types it: bare text, or a literal of the intent language
    value: String,
    /// The person, if the client speaks for one
    user: Option<Name>,
}

impl Operation for Correct {
    const SPEC: Spec = Spec::approving("correct", "/v1/runs/{run}/correct");
    type Reply = Run;

    fn perform(self, session: &Session) -> Result<Run> {
        let (id, visitor) = session.deciding(&self.run, self.user)?;
        let host = &session.service.host;
        host.visit(&visitor, |workspace| workspace.take_run(&id)?.correct(&self.hash, &self.place, &self.value))?;
        session.run(&id)
    }
}

/// Answer one of a run's questions, or settle a write whose outcome is unknown, and go on.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    run: String,
    /// The question's `id`
    question: String,
    answer: String,
    /// The person, if the client speaks for one
    user: Option<Name>,
    /// Seconds to wait for the run to stop, before giving it as it stands
    #[serde(default)]
    wait: Wait<30>,
}

impl Operation for Answer {
    const SPEC: Spec = Spec::approving("answer", "/v1/runs/{run}/answer");
    type Reply = Run;

    fn perform(self, session: &Session) -> Result<Run> {
        let (id, visitor) = session.deciding(&self.run, self.user)?;
        let job = session.drive(visitor, move |workspace| {
            let mut run = workspace.take_run(&id)?;
            if !workspace.run_state(&id)?.record.questions().iter().any(|open| open.id == self.question) {
                let message = format!("`{}` is not a question that run {id} waits on", self.question);
                return Err(Diagnostic::error("not-waiting", message).help("read the run again").into());
            }
            run.hear(&self.question, &self.answer)?;
            Ok(run.into())
        })?;
        session.run(&job.rest(self.wait.time()))
    }
}
