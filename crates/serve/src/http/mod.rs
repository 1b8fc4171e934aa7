//! The HTTP server: the API, MCP over HTTP, and the review page.

mod events;
mod guard;
mod openapi;
mod refusal;
mod routes;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::{any_service, get};
use intentc_base::Diagnostic;
use intentc_engine::{Error, Result, Workspace};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

pub(crate) use self::refusal::Refusal;
use crate::clients::Clients;
use crate::mcp::Tools;
use crate::service::{Service, cannot_serve, runtime};
use crate::{message, page};

pub struct HttpServer {
    listener: TcpListener,
    port: u16,
    service: Arc<Service>,
    clients: Clients,
}

impl HttpServer {
    /// On loopback only. With port 0 the system chooses one.
    pub fn bind(workspace: &Workspace, port: u16, clients: Clients) -> Result<HttpServer> {
        let taken = |fault| {
            let fault = Diagnostic::error("cannot-serve", format!("cannot listen on port {port}: {fault}"));
            Error::environment(fault.help("choose another with `--port`"))
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(taken)?;
        let port = listener.local_addr().map_err(cannot_serve)?.port();
        Ok(HttpServer { listener, port, service: Service::new(workspace), clients })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// Serves until the workspace's interrupt is set, and the calls under way have finished.
    pub fn run(self) -> Result<()> {
        let HttpServer { listener, service, clients, .. } = self;
        let runtime = runtime()?;
        listener.set_nonblocking(true).map_err(cannot_serve)?;
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener).map_err(cannot_serve)?;
            let listener = axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
            tokio::spawn(
                axum::serve(listener, router(guard::Door { service: service.clone(), clients })).into_future(),
            );
            service.stopped().await;
            Ok::<_, Error>(())
        })?;
        // Replies about the runs that have just stopped are still on their way.
        std::thread::sleep(crate::service::GLANCE * 2);
        runtime.shutdown_timeout(Duration::from_secs(1));
        Ok(())
    }
}

fn router(door: guard::Door) -> Router {
    let stateless = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    let mcp = StreamableHttpService::new(
        || Ok(Tools::OverHttp),
        Arc::new(NeverSessionManager::default()),
        stateless.with_max_request_body_bytes(message::LARGEST),
    );
    let with_token = routes::of_operations()
        .route(events::PATH, get(events::stream))
        .route("/mcp", any_service(mcp).layer(from_fn(routes::check_body)))
        .merge(page::views())
        .route_layer(from_fn_with_state(Arc::new(door), guard::admit))
        .layer(DefaultBodyLimit::max(message::LARGEST));
    let document = axum::Json(openapi::document());
    with_token
        .route("/openapi.json", get(async || document))
        .merge(page::shell())
        .fallback(async || Refusal::new("unknown-route", "there is no such route; /openapi.json lists them"))
        .method_not_allowed_fallback(async || Refusal::new("wrong-method", "this route does not take that method"))
        .layer(from_fn(guard::check_place))
}
