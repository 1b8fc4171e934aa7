//! Turns descriptions of tools into vocabularies, and lays hand-written overlays over them. Pure.

mod document;
pub mod openapi;
pub mod overlay;
mod schema;
mod tools;

use intentc_base::{Diagnostics, Source};
use intentc_ir::Extension;

pub use tools::{McpCall, import_tools};

#[derive(Debug)]
pub struct Import {
    pub dialect: Dialect,
    /// Its operations name no backend.
    pub extension: Extension,
    /// What the document says of reaching its service.
    pub service: Option<openapi::Service>,
    pub warnings: Diagnostics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Mcp,
    OpenApi,
    Functions,
}

/// Tells the dialect from the content. `name` is a word that the names of the imported types begin with.
pub fn import(source: &Source, name: &str) -> Result<Import, Diagnostics> {
    let document = document::read(source)?;
    let imported = match document.get("openapi").or_else(|| document.get("swagger")) {
        Some(_) => openapi::import(&document, name),
        None => tools::import(&document, name),
    };
    match imported {
        Ok(import) => Ok(Import { warnings: document::locate(import.warnings, source), ..import }),
        Err(faults) => Err(document::locate(faults, source)),
    }
}
