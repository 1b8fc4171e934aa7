//! The language model that runs inside intentc: fetching it, quantising it once, and its forward pass.

#[cfg(feature = "embedded")]
mod attention;
#[cfg(feature = "embedded")]
mod convert;
#[cfg(feature = "embedded")]
mod device;
#[cfg(feature = "embedded")]
mod embedded;
mod endpoint;
mod failure;
#[cfg(feature = "embedded")]
mod gguf;
#[cfg(feature = "embedded")]
mod hub;
#[cfg(feature = "embedded")]
mod kept_state;
#[cfg(feature = "embedded")]
mod matrix;
#[cfg(feature = "embedded")]
mod native;
#[cfg(feature = "embedded")]
mod nonlinear;
#[cfg(feature = "embedded")]
mod progress;
#[cfg(feature = "embedded")]
mod source;
#[cfg(feature = "embedded")]
mod store;
#[cfg(feature = "embedded")]
mod tokenizer;
#[cfg(feature = "embedded")]
mod transformer;

pub use endpoint::{Api, Endpoint, EndpointSettings};
#[cfg(feature = "embedded")]
pub use {
    embedded::EmbeddedModel,
    native::vector_instructions,
    source::{ModelSource, Readiness},
};

pub const DEFAULT_MODEL: &str = "HuggingFaceTB/SmolLM3-3B";

/// Must come before any HTTPS client is built.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but its successor is a far heavier build")]
fn choose_tls_provider() {
    // It fails only if a provider is installed already.
    drop(rustls::crypto::ring::default_provider().install_default());
}
