mod endpoint;
mod llama_server;
mod local;
mod passes;
mod tokens;

use std::path::Path;

use intentc_models::{EmbeddedModel, ModelSource};

const SMALL_MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

fn small_source() -> ModelSource {
    ModelSource::new(SMALL_MODEL, Path::new("."))
}

fn small_model(states: &Path) -> EmbeddedModel {
    small_source().load(states).unwrap()
}
