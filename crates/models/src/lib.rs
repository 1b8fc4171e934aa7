//! The language model that runs inside intentc: fetching it, quantising it once, and its forward pass.

mod attention;
mod convert;
mod device;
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

/// Must come before any HTTPS client is built.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but its successor is a far heavier build")]
fn choose_tls_provider() {
    // It fails only if a provider is installed already.
    drop(rustls::crypto::ring::default_provider().install_default());
}
