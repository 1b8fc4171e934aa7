//! `serve`: the HTTP API, MCP and the review page.

mod agents;
mod api;
mod caller;
mod credentials;
mod deciding;
mod frozen;
mod governing;
mod guards;
mod limits;
mod page;
mod schema;
pub mod server;
mod stdio;
