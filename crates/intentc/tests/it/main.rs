//! The real binary, as a user runs it.

mod actions;
mod adapters;
mod all_tests;
mod approvals;
mod architecture;
mod branches;
mod cases;
mod code;
mod durability;
mod evaluating;
mod false_pass;
mod governance;
mod guides;
mod implementing;
mod imports;
mod intake;
mod library;
mod lifecycle;
mod limits;
mod loopback;
mod members;
mod misreads;
mod parcel;
mod postage;
mod records;
mod requests;
mod rounds;
mod sandbox;
mod servers;
mod serving;
mod shapes;
mod shop;
mod signatures;
#[cfg(feature = "temporal")]
mod temporal;
mod workspace;
