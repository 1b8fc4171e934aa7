//! The workspace and each use case. It prints nothing and asks nothing: whatever waits for a person is returned.

mod agents;
mod backends;
pub mod code;
mod config;
mod doctor;
mod embedded;
mod error;
mod examples;
pub mod files;
mod host;
pub mod implementing;
mod importing;
mod init;
pub mod request;
pub mod requirements;
mod scratch;
mod vocabulary;
mod workspace;

pub use agents::Agent;
pub use doctor::{Checkup, Health, doctor};
pub use error::{Error, ErrorKind, Result};
pub use examples::stands_alone;
pub use host::{Host, Visitor};
pub use importing::{Prepared, ToolSource};
pub use init::{Example, Initialised, init};
pub use intentc_tools::mcp::Config as McpServer;
pub use scratch::{LoadedModel, Parser};
pub use workspace::Workspace;
