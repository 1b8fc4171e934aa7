//! The language model that runs inside intentc: fetching it, quantising it once, and its forward pass.

mod attention;
mod convert;
mod embedded;
mod endpoint;
mod failure;
mod gguf;
mod hub;
mod kept_state;
mod matrix;
mod native;
mod nonlinear;
mod progress;
mod source;
mod store;
mod tokenizer;
mod transformer;

pub use embedded::EmbeddedModel;
pub use endpoint::{Api, Endpoint, EndpointSettings};
pub use native::vector_instructions;
pub use source::{DEFAULT_MODEL, ModelSource, Readiness};
