//! Reading runs, and taking one up again.

use std::sync::Arc;
use std::time::Instant;

use intentc_base::Diagnostic;
use intentc_engine::Result;
use intentc_engine::request::{Failing, Provenance};
use intentc_engine::requirements::Trace;
use intentc_store::{RunRow, RunStatus};
use intentc_tools::Credentials;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Limit, Object, Operation, Reach, Run, Spec, Wait, WaitsFor};
use crate::jobs::Job;
use crate::service::{GLANCE, Session};

/// List runs, newest first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListRuns {
    /// Only those that are not over
    #[serde(default)]
    open: bool,
    /// Only those older than this run, which gives the next page
    before: Option<String>,
    #[serde(default)]
    limit: Limit,
}

#[derive(Serialize, JsonSchema)]
pub struct Runs {
    runs: Vec<ListedRun>,
}

#[derive(Serialize, JsonSchema)]
struct ListedRun {
    run: String,
    status: String,
    at: String,
    /// The request's words, the intent's file, or what a submitted intent does
    origin: String,
}

impl Operation for ListRuns {
    const SPEC: Spec = Spec::reading("list_runs", "/v1/runs");
    type Reply = Runs;

    fn perform(self, session: &Session) -> Result<Runs> {
        let rows = session
            .visit(|workspace| workspace.runs_before(self.before.as_deref(), self.open, self.limit.0 as usize))?;
        let listed = |row: RunRow| ListedRun {
            run: row.id.to_string(),
            status: row.status.to_string(),
            at: row.at,
            origin: row.origin,
        };
        Ok(Runs { runs: rows.into_iter().map(listed).collect() })
    }
}

/// Give a run: its plan, its results so far, and what it waits for.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetRun {
    run: String,
    /// Seconds to wait while it is under way or waits for a person
    #[serde(default)]
    wait: Wait<0>,
}

impl Operation for GetRun {
    const SPEC: Spec = Spec::reading("get_run", "/v1/runs/{run}");
    type Reply = Run;

    fn perform(self, session: &Session) -> Result<Run> {
        let deadline = Instant::now() + self.wait.time();
        loop {
            let run = session.run(&self.run)?;
            if !run.goes_on_without_its_client() || Instant::now() >= deadline || session.service.is_stopping() {
                return Ok(run);
            }
            std::thread::sleep(GLANCE);
        }
    }
}

impl Run {
    pub(super) fn goes_on_without_its_client(&self) -> bool {
        match self.waits_for {
            Some(what) => matches!(what, WaitsFor::Approval | WaitsFor::Answer),
            None => self.status == RunStatus::Running,
        }
    }
}

/// Take up a run whose `waits_for` is `resume`. Only what policy or a person has approved runs, and no step is repeated.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResumeRun {
    run: String,
    /// Those that it was submitted with, if the server has restarted or they have been renewed
    credentials: Option<Credentials>,
    /// Seconds to wait for the run to stop, before giving it as it stands
    #[serde(default)]
    wait: Wait<30>,
}

impl Operation for ResumeRun {
    const SPEC: Spec = Spec::submitting("resume_run", "/v1/runs/{run}/resume", Some(Reach::RunsPrograms));
    type Reply = Run;

    fn perform(self, session: &Session) -> Result<Run> {
        let run = session.own_run(&self.run)?;
        let job = session.service.jobs.at(&run.run).map_or_else(|| session.resume(&run, self.credentials), Ok)?;
        session.run(&job.rest(self.wait.time()))
    }
}

impl Session {
    /// A run that this client submitted, or that no client did.
    pub(super) fn own_run(&self, id: &str) -> Result<Run> {
        let run = self.run(id)?;
        match run.client.as_ref().filter(|client| **client != self.client.name) {
            Some(other) => Err(Diagnostic::error("forbidden", format!("run {} belongs to `{other}`", run.run)).into()),
            None => Ok(run),
        }
    }

    pub(super) fn resume(&self, run: &Run, credentials: Option<Credentials>) -> Result<Arc<Job>> {
        let (mut visitor, id) = (self.visitor(None), run.run.clone());
        visitor.supplies.credentials = credentials.unwrap_or_else(|| self.service.jobs.memory(&id).credentials);
        self.drive(visitor, move |workspace| Ok(workspace.reopen_run(&id)?.into()))
    }
}

/// Trace a result back to its words, or a requirement to its evidence, and say at which stage something failed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Why {
    /// A run, any hash, a requirement or a contract
    id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Reasons {
    /// `stage`, `step` and `message`
    #[schemars(with = "Option<Object>")]
    failure: Option<Failing>,
    /// Of a run: its words, parse, intent, plan, approval and journal
    #[schemars(with = "Option<Object>")]
    provenance: Option<Provenance>,
    /// Of a requirement or a contract: its history, contracts, tests and evidence
    #[schemars(with = "Option<Object>")]
    trace: Option<Trace>,
}

impl Operation for Why {
    const SPEC: Spec = Spec::reading("why", "/v1/why");
    type Reply = Reasons;

    fn perform(self, session: &Session) -> Result<Reasons> {
        session.visit(|workspace| match workspace.trace(&self.id)? {
            Some(trace) => Ok(Reasons { failure: None, provenance: None, trace: Some(trace) }),
            None => workspace.why(&self.id).map(|why| Reasons {
                failure: why.failing(),
                provenance: why.provenance,
                trace: None,
            }),
        })
    }
}
