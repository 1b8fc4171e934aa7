//! The operations that an agent may use, as MCP tools.

use std::sync::{Arc, LazyLock};

use axum::http::request::Parts;
use intentc_base::Diagnostic;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use schemars::Schema;
use serde_json::Value;

use crate::clients::Client;
use crate::operations::{Entry, Input, OPERATIONS, Reach, inline_schemas};
use crate::service::{Service, Session};

const INSTRUCTIONS: &str = "Act through intentc: `list_operations` gives what can be done, and `submit_intent` runs a \
    typed plan over it. A plan that writes waits for a person, who approves it on the page of `intentc serve` or with \
    `intentc approve HASH`; no tool here can. For code, `bundle` gives a requirement's brief, and only `verify` says \
    that the work is done.";

/// An agent speaks for nobody else, and a secret has no place in a model's context.
const NOT_FOR_AGENTS: [&str; 2] = ["user", "credentials"];

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| OPERATIONS.iter().filter_map(tool).collect());

fn tool(entry: &Entry) -> Option<Tool> {
    let (is_read_only, may_destroy, is_idempotent, is_open_world) = match entry.spec.tool? {
        Reach::ReadsWorkspace => (true, false, true, false),
        Reach::ReadsTools => (true, false, true, true),
        Reach::RunsPrograms => (false, true, false, true),
    };
    let object = |mut schema: Schema| {
        ["title", "description", "$schema"].into_iter().for_each(|member| drop(schema.remove(member)));
        Arc::<JsonObject>::new(std::mem::take(schema.ensure_object()))
    };
    let mut input = entry.input_schema();
    if let Some(Value::Object(properties)) = input.get_mut("properties") {
        properties.retain(|name, _| !NOT_FOR_AGENTS.contains(&name.as_str()));
    }
    let hints = ToolAnnotations::new().read_only(is_read_only).destructive(may_destroy);
    let tool = Tool::new(entry.spec.name, entry.description(), object(input))
        .with_raw_output_schema(object((entry.reply)(&mut inline_schemas().for_serialize().into_generator())));
    Some(tool.with_annotations(hints.idempotent(is_idempotent).open_world(is_open_world)))
}

pub(crate) enum Tools {
    /// Each request has been admitted, and brings its session.
    OverHttp,
    OnStdio(Arc<Service>, Arc<Client>),
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("intentc", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let entry = OPERATIONS.iter().find(|entry| entry.spec.tool.is_some() && entry.spec.name == request.name);
        let entry =
            entry.ok_or_else(|| ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None))?;
        let session = match self {
            Tools::OverHttp => {
                let session = context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Session>());
                Ok(session.cloned().ok_or_else(|| ErrorData::internal_error("the request has no client", None))?)
            }
            Tools::OnStdio(service, client) => Session::admit(service, client),
        };
        let arguments = request.arguments.unwrap_or_default();
        let call = move |session: &Session| match NOT_FOR_AGENTS.iter().find(|name| arguments.contains_key(**name)) {
            Some(name) => Err(Diagnostic::error("bad-request", format!("this tool takes no `{name}`")).into()),
            None => entry.perform(session, Input::Json(arguments)),
        };
        let outcome = async { Session { is_mcp: true, ..session? }.apart(call).await };
        Ok(CallToolResponse::from(match outcome.await {
            Ok(reply) if entry.spec.right.is_some() && has_failed(&reply) => CallToolResult::structured_error(reply),
            Ok(reply) => CallToolResult::structured(reply),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        }))
    }
}

/// Whether what the tool was asked to do came to nothing.
fn has_failed(reply: &Value) -> bool {
    ["refused", "failed", "declined"].iter().any(|status| reply["status"] == *status) || reply["valid"] == false
}
