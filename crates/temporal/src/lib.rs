//! The distributed runtime. A run is a workflow that drives the local runtime's own machine, and a call is an activity.

mod activities;
mod claims;
mod client;
mod connection;
mod lookup;
mod notes;
mod parts;
mod worker;
mod workflow;

pub use client::connect;
pub use connection::place;
pub use worker::work;
