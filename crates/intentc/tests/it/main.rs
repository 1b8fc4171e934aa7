//! The real binary, as a user runs it.

mod approvals;
mod false_pass;
mod governance;
mod lifecycle;
mod misreads;
mod parcel;
mod records;
mod requests;
mod sandbox;
mod shop;
mod workspace;
