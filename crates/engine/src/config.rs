//! `intentc.toml`. A key that is not known is an error, since it may be a misspelt rule.

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Source, check_version, from_toml};
use intentc_ir::{Limits, TypedValue};
use intentc_tools::BackendConfig;
use serde::Deserialize;

pub(crate) const FILE: &str = intentc_verify::CONFIG_FILE;
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub model: ModelConfig,
    pub parse: intentc_parse::Options,
    pub limits: Limits,
    pub policy: crate::request::RunPolicy,
    /// Values that every request's context starts with.
    pub context: IndexMap<String, TypedValue>,
    pub backends: IndexMap<String, BackendConfig>,
    pub verify: intentc_verify::Policy,
    pub code: intentc_code::Settings,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ModelConfig {
    /// A Hugging Face repository, a folder of safetensors or a GGUF file; with `api`, the provider's name for a model.
    pub name: String,
    pub api: Option<intentc_models::Api>,
    pub url: Option<String>,
    pub key_from: Option<String>,
    pub timeout: Option<f64>,
    pub context: Option<usize>,
    pub max_tokens: Option<usize>,
}

impl Default for ModelConfig {
    fn default() -> ModelConfig {
        let name = intentc_models::DEFAULT_MODEL.to_owned();
        ModelConfig { name, api: None, url: None, key_from: None, timeout: None, context: None, max_tokens: None }
    }
}

impl Config {
    pub fn read(source: &Source) -> Result<Config, Diagnostic> {
        check_version(source, "file", "bad-config", VERSION)?;
        let refuse = |message: String| Diagnostic::error("bad-config", message).in_source(source);
        let mut config: Config = from_toml(source, "bad-config")?;
        config.code.check().map_err(|fault| fault.in_source(source))?;
        config.verify.code = config.code.clone();
        match config.parse.threshold {
            0.0..=1.0 => Ok(config),
            other => Err(refuse(format!("`parse.threshold` is {other}, but it is a probability, from 0 to 1"))),
        }
    }
}
