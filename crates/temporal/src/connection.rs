//! Reaching a namespace, by Temporal's own environment variables and profiles.

use std::sync::LazyLock;
use std::time::Duration;

use intentc_base::Diagnostic;
use intentc_engine::{Error, Result};
use intentc_store::Place;
use temporalio_client::envconfig::{ClientConfigProfile, LoadClientConfigProfileOptions};
use temporalio_client::tonic::IntoRequest;
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions, NamespacedClient};
use temporalio_common::data_converters::{DataConverter, DefaultFailureConverter, PayloadConverter};
use temporalio_common::envconfig::load_client_config_profile;
use temporalio_common::protos::temporal::api::workflowservice::v1::DescribeNamespaceRequest;
use tokio::runtime::{Builder, Runtime};

use crate::parts::Parts;

/// As large as a main thread's, for which the limits on nesting are set.
const STACK: usize = 8 << 20;

pub(crate) fn runtime() -> Result<&'static Runtime> {
    static RUNTIME: LazyLock<std::io::Result<Runtime>> =
        LazyLock::new(|| Builder::new_multi_thread().thread_stack_size(STACK).enable_all().build());
    RUNTIME.as_ref().map_err(unavailable)
}

/// The innermost cause, which is `fault` itself if it has none.
fn root_of(fault: &dyn std::error::Error) -> String {
    fault.source().map_or_else(|| fault.to_string(), root_of)
}

pub(crate) fn unavailable(fault: impl std::error::Error) -> Error {
    let (said, root) = (fault.to_string(), root_of(&fault));
    let cause = if said.contains(&root) { said } else { format!("{said}: {root}") };
    out_of_reach(format!("Temporal cannot be used: {cause}"))
}

pub(crate) fn out_of_reach(message: String) -> Error {
    Error::environment(Diagnostic::error("temporal-unavailable", message))
}

fn profile() -> Result<ClientConfigProfile> {
    let faulty = |fault| Diagnostic::error("bad-config", format!("Temporal's settings cannot be read: {fault}"));
    Ok(load_client_config_profile(LoadClientConfigProfileOptions::default(), None).map_err(faulty)?)
}

/// The namespace is the profile's, or that of `TEMPORAL_NAMESPACE`.
pub fn place(address: &str, task_queue: &str) -> Result<Place> {
    let namespace = profile()?.namespace.unwrap_or_else(|| "default".to_owned());
    Ok(Place { address: address.to_owned(), namespace, task_queue: task_queue.to_owned() })
}

pub(crate) async fn client(Place { address, namespace, .. }: &Place) -> Result<Client> {
    let mut profile = profile()?;
    profile.address = Some(address.clone());
    let faulty = |fault| Diagnostic::error("bad-config", format!("cannot connect to `{address}`: {fault}"));
    let mut options = ConnectionOptions::try_from(profile).map_err(faulty)?;
    options.connect_timeout = Some(Duration::from_secs(10));
    let unreached = |fault| out_of_reach(format!("Temporal at {address} cannot be reached: {}", root_of(&fault)));
    let connection = Connection::connect(options).await.map_err(unreached)?;
    let plain = Client::new(connection.clone(), ClientOptions::new(namespace).build()).map_err(unavailable)?;
    let converter = DataConverter::new(PayloadConverter::default(), DefaultFailureConverter::default(), Parts(plain));
    Client::new(connection, ClientOptions::new(namespace).data_converter(converter).build()).map_err(unavailable)
}

/// How long the namespace keeps a closed workflow.
pub(crate) async fn retention(client: &Client) -> Result<Duration> {
    let request = DescribeNamespaceRequest { namespace: client.namespace(), ..Default::default() };
    let reply = client.connection().workflow_service().describe_namespace(request.into_request()).await;
    let config =
        reply.map_err(|status| out_of_reach(format!("Temporal says: {}", status.message())))?.into_inner().config;
    let seconds =
        config.and_then(|config| config.workflow_execution_retention_ttl).map(|time| time.seconds.unsigned_abs());
    seconds.map(Duration::from_secs).ok_or_else(|| out_of_reach("the namespace does not give its retention".to_owned()))
}
