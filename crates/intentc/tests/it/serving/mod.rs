//! `serve`: the HTTP API, MCP and the review page.

mod agents;
mod api;
mod caller;
mod credentials;
mod deciding;
mod governing;
mod guards;
mod page;
mod schema;
pub mod server;
