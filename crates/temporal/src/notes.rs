//! Temporal as a store of bytes under a unique name. A note is the input of a workflow that no worker ever takes, so a
//! deployment needs no other shared storage.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use intentc_engine::Result;
use temporalio_client::errors::{WorkflowInteractionError, WorkflowStartError};
use temporalio_client::{Client, UntypedWorkflow, WorkflowExecutionInfo, WorkflowStartOptions};
use temporalio_common::data_converters::RawValue;
use temporalio_common::protos::temporal::api::common::v1::Payload;
use temporalio_common::protos::temporal::api::history::v1::history_event::Attributes;

use crate::connection::unavailable;

/// Both its workflow type and its task queue.
const NOTE: &str = "intentc-note";

pub(crate) struct Note {
    pub bytes: Vec<u8>,
    execution: String,
}

/// False if a note of that name is there.
pub(crate) async fn put(client: &Client, name: &str, data: Vec<u8>, lifetime: Option<Duration>) -> Result<bool> {
    let input = RawValue::new(vec![Payload {
        data,
        metadata: [("encoding".into(), "binary/plain".into())].into(),
        ..Payload::default()
    }]);
    let options = WorkflowStartOptions::new(NOTE, name).maybe_execution_timeout(lifetime).build();
    match client.start_workflow(UntypedWorkflow::new(NOTE), input, options).await {
        Ok(_) => Ok(true),
        Err(WorkflowStartError::AlreadyStarted { .. }) => Ok(false),
        Err(fault) => Err(unavailable(fault)),
    }
}

/// The last note of that name, even if it has been removed.
pub(crate) async fn get(client: &Client, name: &str) -> Result<Option<Note>> {
    let mut history = client.get_workflow_handle::<UntypedWorkflow>(name).fetch_history(Default::default());
    match history.next().await.transpose().map(|first| first.and_then(|first| first.attributes)) {
        Ok(Some(Attributes::WorkflowExecutionStartedEventAttributes(started))) => {
            let bytes = started.input.into_iter().flat_map(|input| input.payloads).flat_map(|payload| payload.data);
            Ok(Some(Note { bytes: bytes.collect(), execution: started.original_execution_run_id }))
        }
        Ok(_) | Err(WorkflowInteractionError::NotFound(_)) => Ok(None),
        Err(fault) => Err(unavailable(fault)),
    }
}

/// Of the notes that are there. `prefix` is never a user's text.
pub(crate) async fn names(client: &Client, prefix: &str) -> Result<Vec<String>> {
    let query =
        format!("WorkflowType = '{NOTE}' AND ExecutionStatus = 'Running' AND WorkflowId STARTS_WITH '{prefix}'");
    let found = client.list_workflows(query, Default::default());
    found.map_ok(|note| note.id().to_owned()).try_collect().await.map_err(unavailable)
}

/// Only this note, and no later one of the same name.
pub(crate) async fn remove(client: &Client, name: &str, note: Note) -> Result<()> {
    let namespace = temporalio_client::NamespacedClient::namespace(client);
    let which = WorkflowExecutionInfo::builder().namespace(namespace).workflow_id(name).run_id(note.execution).build();
    match which.bind_untyped(client.clone()).terminate(Default::default()).await {
        Ok(()) | Err(WorkflowInteractionError::NotFound(_)) => Ok(()),
        Err(fault) => Err(unavailable(fault)),
    }
}
