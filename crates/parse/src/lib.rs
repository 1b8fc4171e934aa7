//! Turns a request into an intent. The model answers questions; the compiler writes everything else.

mod model;

pub use model::{ChatFormat, Model, ModelError, Token};
