//! The workspace's vocabulary: every file in `vocabulary/`, admitted together.

use std::path::Path;

use intentc_base::{Diagnostic, Diagnostics, did_you_mean};
use intentc_ir::{Extension, Vocabulary};

use crate::workspace::once;
use crate::{Result, Workspace, files};

pub(crate) const FOLDER: &str = "vocabulary";

/// What `vocab add` did.
pub struct Added {
    /// Where the extension is now, unless it added nothing.
    pub file: Option<String>,
    pub types: Vec<String>,
    pub operations: Vec<String>,
}

fn is_vocabulary_file(name: &str) -> bool {
    let name = name.to_lowercase();
    !name.starts_with('.') && (name.ends_with(".toml") || name.ends_with(".json"))
}

impl Workspace {
    pub fn vocabulary(&self) -> Result<&Vocabulary> {
        once(&self.vocabulary, || Ok(Vocabulary::default().extended(&self.extensions()?)?))
    }

    fn extensions(&self) -> Result<Vec<Extension>> {
        let listed = match std::fs::read_dir(self.root.join(FOLDER)) {
            Err(fault) if fault.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
            listed => listed.and_then(|entries| {
                entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
            }),
        };
        let mut names: Vec<String> =
            listed.map_err(|fault| Diagnostic::error("unreadable", format!("cannot read {FOLDER}/: {fault}")))?;
        names.sort();
        let mut faults = Diagnostics::default();
        let mut extensions = Vec::new();
        for name in names.iter().filter(|name| is_vocabulary_file(name)) {
            match self.read(&format!("{FOLDER}/{name}")).and_then(|source| Ok(Extension::read(&source)?)) {
                Ok(extension) => extensions.push(extension),
                Err(error) => faults.extend(error.diagnostics),
            }
        }
        Ok(faults.or(extensions)?)
    }

    /// What is allowed in the vocabulary, but will stop a run.
    pub fn vocabulary_warnings(&self) -> Result<Diagnostics> {
        let unbound =
            self.vocabulary()?.operations().iter().filter(|(_, operation)| self.backends.identity(operation).is_none());
        let mut by_backend: indexmap::IndexMap<Option<&str>, Vec<&str>> = Default::default();
        unbound.for_each(|(name, operation)| by_backend.entry(operation.backend.as_deref()).or_default().push(name));
        let warning = |(backend, names): (Option<&str>, Vec<&str>)| {
            let message = format!("{} can be parsed and checked, but not run", intentc_base::quoted_list(names));
            Diagnostic::warning("no-backend", message).help(self.backend_help(backend))
        };
        Ok(by_backend.into_iter().map(warning).collect())
    }

    pub(crate) fn backend_help(&self, named: Option<&str>) -> String {
        match named {
            None => "name a backend of intentc.toml with `backend = \"NAME\"` in the vocabulary".to_owned(),
            Some(name) if self.config.backends.is_empty() => format!("add [backends.{name}] to intentc.toml"),
            Some(name) => {
                format!(
                    "intentc.toml has no [backends.{name}]; {}",
                    did_you_mean(name, self.config.backends.keys().map(String::as_str))
                )
            }
        }
    }

    /// Copies an extension into the workspace, if it fits what is there.
    pub fn add_vocabulary(&mut self, path: &Path) -> Result<Added> {
        let source = files::read(path)?;
        let extension = Extension::read(&source)?;
        if extension.types.is_empty() && extension.operations.is_empty() {
            return Err(Diagnostic::error("bad-vocabulary", "this file defines no type and no operation")
                .in_source(&source)
                .into());
        }
        let before = self.vocabulary()?;
        let after = before.extended(&[extension])?;
        let types: Vec<String> = after.types().keys().skip(before.types().len()).cloned().collect();
        let operations: Vec<String> = after.operations().keys().skip(before.operations().len()).cloned().collect();
        if types.is_empty() && operations.is_empty() {
            return Ok(Added { file: None, types, operations });
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let stem = Some(stem.trim_start_matches(['.', '-'])).filter(|stem| !stem.is_empty()).unwrap_or("added");
        let suffix = if source.text().trim_start().starts_with('{') { "json" } else { "toml" };
        let candidates = (1..).map(|n| {
            if n == 1 { format!("{FOLDER}/{stem}.{suffix}") } else { format!("{FOLDER}/{stem}-{n}.{suffix}") }
        });
        let file = candidates.into_iter().find(|file| !self.root.join(file).exists()).unwrap_or_default();
        files::write(&self.root.join(&file), source.text())?;
        self.vocabulary = after.into();
        Ok(Added { file: Some(file), types, operations })
    }
}
