//! Runs on a real Temporal server, which `scripts/test` installs.

mod cluster;
mod conformance;
mod failures;
mod limits;
mod machines;
mod races;
mod refusals;
mod requests;
