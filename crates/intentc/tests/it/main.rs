//! The real binary, as a user runs it.

mod approvals;
mod records;
mod requests;
mod sandbox;
mod shop;
mod workspace;
