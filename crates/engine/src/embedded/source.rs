//! Where the embedded model comes from.

use std::path::Path;

use intentc_base::Diagnostic;
pub use intentc_models::vector_instructions;
use intentc_models::{ModelSource, Readiness};
use intentc_parse::Model;

use crate::{Error, Health, Result};

pub fn identity(name: &str, root: &Path) -> Result<String> {
    Ok(ModelSource::new(name, root).identity()?)
}

pub fn load(name: &str, root: &Path, state_cache: &Path) -> Result<Box<dyn Model + Send>> {
    Ok(Box::new(ModelSource::new(name, root).load(state_cache)?))
}

pub fn health(name: &str, root: &Path) -> Result<(Health, String)> {
    match ModelSource::new(name, root).readiness() {
        Readiness::Ready { path } => Ok((Health::Ok, format!("{name}, in {}", path.display()))),
        Readiness::NotFetched => {
            Ok((Health::Absent, format!("{name} is fetched by the first `intentc do` or `intentc parse`")))
        }
        Readiness::Broken { reason } => Err(Error::environment(Diagnostic::error("model-unavailable", reason))),
    }
}
