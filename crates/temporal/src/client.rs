//! The engine's [`Cluster`], over Temporal's client.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use futures::TryStreamExt;
use intentc_engine::Result;
use intentc_engine::request::remote::{Cluster, Doubts, Job, Listed, Order, Sighting, Standing, Word};
use intentc_run::Outcome;
use intentc_store::{Place, RunId};
use serde::de::DeserializeOwned;
use temporalio_client::errors::{WorkflowInteractionError, WorkflowQueryError, WorkflowStartError};
use temporalio_client::tonic::IntoRequest;
use temporalio_client::{
    Client, QueryRejectCondition, RpcOptions, WorkflowExecutionStatus, WorkflowHandle, WorkflowIdReusePolicy,
    WorkflowQueryOptions, WorkflowStartOptions,
};
use temporalio_common::MemoValues;
use temporalio_common::protos::temporal::api::enums::v1::TaskQueueType;
use temporalio_common::protos::temporal::api::taskqueue::v1::TaskQueue;
use temporalio_common::protos::temporal::api::workflowservice::v1::DescribeTaskQueueRequest;
use tokio::runtime::Runtime;

use crate::connection::{self, out_of_reach, unavailable};
use crate::lookup::Lookup;
use crate::parts::random_name;
use crate::workflow::{self, Cursor, Run};

/// Before an approval's id, it is a workflow's.
const PREFIX: &str = "intentc-";
const RUN: &str = "run";
/// The server gives this the same code as the lack of a worker.
const NEVER_TAKEN: &str = "closed before WorkflowTaskStarted";
/// For a worker to show itself, as after a restart; and for how long that is then believed.
const WORKER_PATIENCE: Duration = Duration::from_secs(10);
const QUERY_PATIENCE: Duration = Duration::from_secs(10);
const LOOKUP_PATIENCE: Duration = Duration::from_secs(120);

struct Temporal {
    runtime: &'static Runtime,
    client: Client,
    place: Place,
    /// With when it was read.
    retention: Mutex<Option<(Instant, Duration)>>,
}

/// A process has one connection to each place.
pub fn connect(place: &Place) -> Result<Arc<dyn Cluster>> {
    static CONNECTED: LazyLock<Mutex<HashMap<Place, Arc<Temporal>>>> = LazyLock::new(Mutex::default);
    let mut connected = CONNECTED.lock().unwrap_or_else(PoisonError::into_inner);
    if !connected.contains_key(place) {
        let runtime = connection::runtime()?;
        let client = runtime.block_on(connection::client(place))?;
        connected.insert(
            place.clone(),
            Arc::new(Temporal { runtime, client, place: place.clone(), retention: None.into() }),
        );
    }
    Ok(connected[place].clone())
}

#[derive(Clone, Copy)]
enum Part {
    Job,
    Journal { from: usize },
}

impl Temporal {
    fn handle(&self, approval: &str) -> WorkflowHandle<Client, Run> {
        self.client.get_workflow_handle(format!("{PREFIX}{approval}"))
    }

    async fn has_worker(&self) -> Result<bool> {
        let request = DescribeTaskQueueRequest {
            namespace: self.place.namespace.clone(),
            task_queue: Some(TaskQueue { name: self.place.task_queue.clone(), ..TaskQueue::default() }),
            task_queue_type: TaskQueueType::Workflow.into(),
            ..Default::default()
        };
        let reply = self.client.connection().workflow_service().describe_task_queue(request.into_request()).await;
        Ok(!reply.map_err(unavailable)?.into_inner().pollers.is_empty())
    }

    fn no_worker(&self) -> intentc_engine::Error {
        let Place { address, namespace, task_queue } = &self.place;
        let mut error =
            out_of_reach(format!("no worker answers on the task queue `{task_queue}` of the namespace `{namespace}`"));
        let help = format!("start one with `intentc worker --temporal {address} --task-queue {task_queue}`");
        error.diagnostics.iter_mut().for_each(|fault| fault.help = Some(help.clone()));
        error
    }

    /// The lines, the standing after the last of them, and whether the workflow was cut short.
    async fn read<T: DeserializeOwned>(&self, approval: &str, part: Part) -> Result<Option<(Vec<T>, Standing, bool)>> {
        let line = if let Part::Journal { from } = part { from } else { 0 };
        let (handle, mut from, mut text, mut is_cut_short) =
            (self.handle(approval), Cursor { line, byte: 0 }, String::new(), false);
        loop {
            let options = WorkflowQueryOptions::builder()
                .maybe_reject_condition((!is_cut_short).then_some(QueryRejectCondition::NotCompletedCleanly))
                .rpc_options(RpcOptions::builder().timeout(QUERY_PATIENCE).build())
                .build();
            let page = match part {
                Part::Job => handle.query(Run::read_job, from, options).await,
                Part::Journal { .. } => handle.query(Run::read_journal, from, options).await,
            };
            match page {
                Ok(page) => {
                    text.push_str(&page.text);
                    let Some(next) = page.next else {
                        let lines = text.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>();
                        return Ok(Some((lines.map_err(unavailable)?, page.standing, is_cut_short)));
                    };
                    from = next;
                }
                // One history has just handed over to the next.
                Err(WorkflowQueryError::Rejected { status: Some(WorkflowExecutionStatus::ContinuedAsNew) }) => {}
                Err(WorkflowQueryError::Rejected { .. }) if !is_cut_short => is_cut_short = true,
                // Temporal says the same of a namespace, which would not show that the run is gone.
                Err(WorkflowQueryError::NotFound(_)) => return connection::retention(&self.client).await.map(|_| None),
                Err(WorkflowQueryError::Rpc(status)) if is_cut_short && status.message().contains(NEVER_TAKEN) => {
                    return Ok(None);
                }
                Err(WorkflowQueryError::Rpc(status)) if is_silence(&status) => return Err(self.no_worker()),
                Err(fault) => return Err(unavailable(fault)),
            }
        }
    }
}

fn is_silence(status: &temporalio_client::tonic::Status) -> bool {
    use temporalio_client::tonic::Code;
    [Code::DeadlineExceeded, Code::Cancelled, Code::FailedPrecondition].contains(&status.code())
}

impl Cluster for Temporal {
    fn retention(&self) -> Result<Duration> {
        let mut known = self.retention.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, retention)) = known.filter(|(since, _)| since.elapsed() < WORKER_PATIENCE) {
            return Ok(retention);
        }
        let (retention, start) = (self.runtime.block_on(connection::retention(&self.client))?, Instant::now());
        while !self.runtime.block_on(self.has_worker())? {
            if start.elapsed() > WORKER_PATIENCE {
                return Err(self.no_worker());
            }
            std::thread::sleep(WORKER_PATIENCE / 50);
        }
        Ok(known.insert((Instant::now(), retention)).1)
    }

    fn start(&self, job: &Job, doubts: &Doubts) -> Result<()> {
        let mut memo = MemoValues::new();
        memo.insert(RUN, job.run.clone());
        let options = WorkflowStartOptions::new(&self.place.task_queue, format!("{PREFIX}{}", job.approval.id))
            .id_reuse_policy(WorkflowIdReusePolicy::RejectDuplicate)
            .memo(memo)
            .build();
        match self.runtime.block_on(self.client.start_workflow(Run::run, Run::of(job.clone(), doubts.clone()), options))
        {
            Ok(_) | Err(WorkflowStartError::AlreadyStarted { .. }) => Ok(()),
            Err(fault) => Err(unavailable(fault)),
        }
    }

    fn sight(&self, approval: &str, from: usize) -> Result<Option<Sighting>> {
        let read = self.runtime.block_on(self.read(approval, Part::Journal { from }))?;
        Ok(read.map(|(entries, standing, is_cut_short)| Sighting { standing, entries, is_cut_short }))
    }

    fn job(&self, approval: &str) -> Result<Option<Job>> {
        Ok(self.runtime.block_on(self.read(approval, Part::Job))?.and_then(|(mut jobs, ..)| jobs.pop()))
    }

    fn tell(&self, approval: &str, word: Word) -> Result<()> {
        match self.runtime.block_on(self.handle(approval).signal(Run::hear, word, Default::default())) {
            // It is closed, which the next sighting shows.
            Ok(()) | Err(WorkflowInteractionError::NotFound(_)) => Ok(()),
            Err(fault) => Err(unavailable(fault)),
        }
    }

    fn release(&self, run: &RunId) -> Result<()> {
        self.runtime.block_on(crate::claims::release_all(&self.client, run.as_str()))
    }

    fn list(&self) -> Result<Vec<Listed>> {
        let query = format!("WorkflowType = '{}' AND ExecutionStatus != 'ContinuedAsNew'", workflow::TYPE);
        let mut all: Vec<temporalio_client::WorkflowExecution> = self
            .runtime
            .block_on(self.client.list_workflows(query, Default::default()).try_collect())
            .map_err(unavailable)?;
        all.sort_by_key(|found| std::cmp::Reverse(found.start_time()));
        let ours = all.iter().filter(|found| found.task_queue() == self.place.task_queue).filter_map(|found| {
            let (run, approval) = (found.memo().get(RUN).ok()??, found.id().strip_prefix(PREFIX)?.to_owned());
            Some(Listed { run, approval, is_open: found.status() == WorkflowExecutionStatus::Running })
        });
        Ok(ours.collect())
    }

    fn look_up(&self, order: Order) -> Result<Outcome> {
        self.retention()?;
        let options = WorkflowStartOptions::new(&self.place.task_queue, random_name("lookup")?);
        self.runtime.block_on(async {
            let started =
                self.client.start_workflow(Lookup::run, order, options.execution_timeout(LOOKUP_PATIENCE).build());
            started.await.map_err(unavailable)?.get_result(Default::default()).await.map_err(unavailable)
        })
    }
}
