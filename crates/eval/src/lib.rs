//! Measures how faithfully requests are compiled, on a user's own suite or a public one.

pub mod baseline;
mod case;
pub mod coverage;
pub mod faults;
pub mod public;
pub mod samples;
pub mod saving;
pub mod suite_file;

pub use case::{Case, Expected, Instance, Native, Rules, Suite, ToolCall, World};
