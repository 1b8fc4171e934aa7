//! The models that parse requests: clients of hosted ones, and the one that runs inside intentc.

mod endpoint;
mod failure;

/// Fetching the embedded model, quantising it once, and its forward pass. The files lie beside this one.
#[cfg(feature = "embedded")]
#[path = "."]
mod in_process {
    pub(crate) mod attention;
    pub(crate) mod convert;
    pub(crate) mod device;
    pub(crate) mod embedded;
    pub(crate) mod explain;
    pub(crate) mod gguf;
    pub(crate) mod hub;
    pub(crate) mod kept_state;
    pub(crate) mod matrix;
    pub(crate) mod native;
    pub(crate) mod nonlinear;
    pub(crate) mod progress;
    pub(crate) mod source;
    pub(crate) mod store;
    pub(crate) mod tokenizer;
    pub(crate) mod transformer;

    pub use embedded::EmbeddedModel;
    pub use native::vector_instructions;
    pub use source::{ModelSource, Readiness};
}

pub use endpoint::{Api, Endpoint, EndpointSettings};
#[cfg(feature = "embedded")]
pub use in_process::*;

pub const DEFAULT_MODEL: &str = "HuggingFaceTB/SmolLM3-3B";

/// Must come before any HTTPS client is built.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but its successor is a far heavier build")]
fn choose_tls_provider() {
    // It fails only if a provider is installed already.
    drop(rustls::crypto::ring::default_provider().install_default());
}
