//! The real binary, as a user runs it.

mod actions;
mod approvals;
mod cases;
mod code;
mod durability;
mod evaluating;
mod false_pass;
mod governance;
mod imports;
mod lifecycle;
mod loopback;
mod misreads;
mod parcel;
mod records;
mod requests;
mod rounds;
mod sandbox;
mod servers;
mod shop;
mod workspace;
