//! The MCP server, the HTTP API and the review page. One table of operations gives the tools, the routes and their
//! schemas, and each operation is a few lines over the engine.

mod clients;
mod http;
mod jobs;
mod mcp;
mod message;
mod operations;
mod page;
mod service;
mod stdio;

pub use clients::{Clients, Right};
pub use http::HttpServer;
pub use page::report;
pub use stdio::serve_stdio;
