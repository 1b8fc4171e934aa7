//! What is kept of runs.

mod exports;
mod pruning;
mod stores;
mod tracing;
