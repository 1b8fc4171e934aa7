//! Typed, approved and journalled plans over a Rust program's own operations.
//!
//! ```no_run
#![doc = include_str!("../examples/lamps.rs")]
//! ```
//!
//! This is the only Rust API that intentc promises to keep.

mod facade;

pub use facade::{Approved, Call, Error, ErrorKind, Failure, Plan, Question, Run, Runtime, Status};
pub use serde_json::{Value, json};
