//! The cargo providers against real cargo.

mod clippy;
mod environment;
mod outcomes;
mod project;
mod staleness;
