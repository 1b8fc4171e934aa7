//! In a build without the embedded model, only a hosted one can parse.

use std::path::Path;

use intentc_base::Diagnostic;
use intentc_parse::Model;

use crate::{Error, Health, Result};

fn absent<T>() -> Result<T> {
    let fault = Diagnostic::error("model-unavailable", "this program was built without the embedded model");
    Err(Error::environment(fault.help("name a hosted model under [model], or turn the feature `embedded` on")))
}

pub fn vector_instructions() -> &'static str {
    "no embedded model"
}

pub fn identity(_name: &str, _root: &Path) -> Result<String> {
    absent()
}

pub fn load(_name: &str, _root: &Path, _state_cache: &Path) -> Result<Box<dyn Model + Send>> {
    absent()
}

pub fn health(_name: &str, _root: &Path) -> Result<(Health, String)> {
    absent()
}
