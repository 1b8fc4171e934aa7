//! What a worker does for a workflow.

use std::sync::Arc;
use std::time::{Duration, Instant};

use intentc_engine::request::remote::{Job, Order};
use intentc_engine::{Error, Host, Visitor, Workspace};
use intentc_run::{Failure, Outcome};
use serde::{Deserialize, Serialize};
use temporalio_common::RetryPolicy;
use temporalio_macros::activities;
use temporalio_sdk::ActivityOptions;
use temporalio_sdk::activities::{ActivityContext, ActivityError};

use crate::claims::{Claim, Taken};
use crate::connection::{retention, unavailable};

/// A worker that is silent for this long is taken for dead.
const SILENCE: Duration = Duration::from_secs(10);
/// A backend has its own, shorter limit.
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

/// For a call. Whether to make it again is for the machine to say, and Temporal by default would, for ever.
pub(crate) fn once(summary: &str) -> ActivityOptions {
    let options = ActivityOptions::with_start_to_close_timeout(LONGEST).heartbeat_timeout(SILENCE);
    options.retry_policy(RetryPolicy::builder().maximum_attempts(1).build()).summary(summary.to_owned()).build()
}

/// For what has no effect on a tool.
pub(crate) fn until_done() -> ActivityOptions {
    let options = ActivityOptions::with_start_to_close_timeout(LONGEST).heartbeat_timeout(SILENCE);
    options.retry_policy(RetryPolicy::builder().maximum_interval(SILENCE).build()).build()
}

#[derive(Serialize, Deserialize)]
pub struct Errand {
    pub order: Order,
    pub back_off: Duration,
    pub claim: Option<Claim>,
}

#[derive(Serialize, Deserialize)]
pub struct Made {
    pub outcome: Outcome,
    pub micros: u64,
    /// The run that has the same write in doubt, if that kept it from being made.
    pub holder: Option<String>,
}

impl Made {
    pub fn held_by(holder: String) -> Made {
        let held = Failure::unavailable(intentc_run::Stopped::HeldBy(holder.clone()));
        Made { holder: Some(holder), ..Made::failed(held) }
    }

    pub fn failed(failure: Failure) -> Made {
        Made { outcome: Outcome::Failure(failure), micros: 0, holder: None }
    }
}

pub struct Activities(pub Host);

async fn with_heartbeats<T>(context: &ActivityContext, work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        match tokio::time::timeout(SILENCE / 5, &mut work).await {
            Ok(done) => return done,
            Err(_) => drop(context.record_heartbeat(()).await),
        }
    }
}

impl Activities {
    async fn visit<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Workspace) -> intentc_engine::Result<T> + Send + 'static,
    ) -> Result<intentc_engine::Result<T>, ActivityError> {
        Ok(tokio::task::spawn_blocking(move || self.0.visit(&Visitor::default(), work)).await.map_err(unavailable)?)
    }
}

#[activities]
impl Activities {
    /// Gives why the plan cannot run here, if it cannot.
    #[activity(name = "intentc-admit")]
    pub async fn admit(self: Arc<Self>, context: ActivityContext, job: Job) -> Result<Option<Error>, ActivityError> {
        let retention = retention(&context.client()).await?;
        Ok(with_heartbeats(&context, self.visit(move |workspace| workspace.admit(&job, retention))).await?.err())
    }

    #[activity(name = "intentc-call")]
    pub async fn call(self: Arc<Self>, context: ActivityContext, errand: Errand) -> Result<Made, ActivityError> {
        let (Errand { order, back_off, claim }, start) = (errand, Instant::now());
        let not_made = |error: Error| Made::failed(Failure::unavailable(&error.diagnostics[0].message));
        let work = async {
            tokio::time::sleep(back_off).await;
            let mut taken = None;
            if let Some(claim) = claim {
                match claim.take(&context.client()).await {
                    Ok(Taken::Now) => taken = Some(claim),
                    Ok(Taken::Before) => {}
                    Ok(Taken::By(holder)) => return Ok(Made::held_by(holder)),
                    Err(error) => return Ok(not_made(error)),
                }
            }
            // Temporal may have given this call up by now, and a person settled it. Nobody else would then let go.
            if context.is_cancelled() || start.elapsed() > SILENCE / 2 {
                if let Some(claim) = taken {
                    drop(claim.release(&context.client()).await);
                }
                return Ok(Made::failed(Failure::unavailable("Temporal was too slow to answer the worker")));
            }
            let filled = self.visit(move |workspace| Ok(workspace.fill(&order))).await?;
            Ok(filled.map_or_else(not_made, |(outcome, micros)| Made { outcome, micros, holder: None }))
        };
        with_heartbeats(&context, work).await
    }

    #[activity(name = "intentc-release")]
    pub async fn release(context: ActivityContext, claim: Claim) -> Result<(), ActivityError> {
        Ok(claim.release(&context.client()).await?)
    }

    /// Whether no other run has it now.
    #[activity(name = "intentc-try-claim")]
    pub async fn is_free(context: ActivityContext, claim: Claim) -> Result<bool, ActivityError> {
        let taken = claim.take(&context.client()).await?;
        claim.release(&context.client()).await?;
        Ok(!matches!(taken, Taken::By(_)))
    }
}
