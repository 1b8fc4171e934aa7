//! A file of requests, each with the intent that it should give.

use std::path::{Path, PathBuf};

use intentc_base::Source;
use intentc_ir::{Context, Extension, Vocabulary};
use serde::Deserialize;

use crate::Result;

pub struct Suite {
    pub vocabulary: Vocabulary,
    pub cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub request: String,
    #[serde(default)]
    pub context: Context,
    /// In the intent language. None if the request cannot be served as it stands.
    pub expected: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    /// Relative to the suite.
    vocabulary: PathBuf,
    cases: Vec<Case>,
}

impl Suite {
    pub fn read(path: &Path) -> Result<Suite> {
        let file: File = intentc_base::from_toml(&read(path)?, "bad-suite").map_err(|fault| fault.render(false))?;
        let source = read(&path.with_file_name(&file.vocabulary))?;
        let extension = Extension::read(&source).map_err(|fault| fault.render(false))?;
        Ok(Suite { vocabulary: Vocabulary::default().extended(&[extension])?, cases: file.cases })
    }
}

fn read(path: &Path) -> Result<Source> {
    let name = path.display().to_string();
    let bytes = std::fs::read(path).map_err(|cause| format!("cannot read {name}: {cause}"))?;
    Ok(intentc_base::decode(&name, &bytes).map_err(|fault| fault.render(false))?)
}
