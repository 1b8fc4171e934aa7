//! Serving a workspace's backends to a task queue.

use std::sync::atomic::Ordering;
use std::time::Duration;

use intentc_engine::{Host, Result, Workspace};
use intentc_store::Place;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};

use crate::activities::Activities;
use crate::connection::{self, unavailable};
use crate::lookup::Lookup;
use crate::workflow::Run;

const WORKFLOW_TASKS: usize = 100;
/// After this, a run whose worker has died goes to another.
const STICKINESS: Duration = Duration::from_secs(3);

/// Makes up to `calls` calls at once, until the workspace's interrupt is set and those under way have finished.
/// `ready` is called once it is connected.
pub fn work(workspace: &Workspace, place: &Place, calls: usize, ready: impl FnOnce()) -> Result<()> {
    connection::runtime()?.block_on(async {
        let client = connection::client(place).await?;
        connection::retention(&client).await?;
        let slots = TunerHolder::builder()
            .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(WORKFLOW_TASKS))
            .activity_task_slot_supplier(FixedSizeSlotSupplier::new(calls))
            .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(1))
            .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(1));
        let options = WorkerOptions::new(&place.task_queue).register_activities(Activities(Host::of(workspace)));
        let options = options.register_workflow::<Run>().and_then(|options| options.register_workflow::<Lookup>());
        let options = options
            .map_err(unavailable)?
            .tuner(slots.build())
            .sticky_queue_schedule_to_start_timeout(STICKINESS)
            .max_heartbeat_throttle_interval(STICKINESS)
            .build();
        let runtime = Runtime::from_current_tokio(Default::default()).map_err(unavailable)?;
        let mut worker = Worker::new(&runtime, client, options).map_err(unavailable)?;
        let stop = worker.shutdown_handle();
        let watch = async {
            while !workspace.interrupt.load(Ordering::SeqCst) {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            stop();
            std::future::pending().await
        };
        ready();
        tokio::select! {
            ended = worker.run() => ended.map_err(unavailable),
            never = watch => never,
        }
    })
}
