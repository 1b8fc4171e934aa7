//! The workspace's vocabulary: every file in `vocabulary/`, admitted together.

use std::collections::BTreeSet;
use std::path::Path;

use intentc_base::{Diagnostic, Diagnostics, Source, did_you_mean};
use intentc_import::overlay;
use intentc_ir::{Extension, Vocabulary};
use intentc_run::StepStatus;

use crate::workspace::once;
use crate::{Result, Workspace, files};

pub(crate) const FOLDER: &str = "vocabulary";
pub(crate) const IMPORTED: &str = ".imported.json";
const OVERLAY: &str = ".overlay.toml";
const RUNS_OBSERVED: usize = 200;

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

pub(crate) fn files_in(root: &Path) -> Result<BTreeSet<String>> {
    let names: std::io::Result<Vec<String>> = match std::fs::read_dir(root.join(FOLDER)) {
        Err(fault) if fault.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
        listed => listed
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()),
    };
    let names = names.map_err(|fault| Diagnostic::error("unreadable", format!("cannot read {FOLDER}/: {fault}")))?;
    Ok(names.iter().filter(|name| is_vocabulary_file(name)).map(|name| format!("{FOLDER}/{name}")).collect())
}

impl Workspace {
    pub fn vocabulary(&self) -> Result<&Vocabulary> {
        once(&self.vocabulary, || self.load_vocabulary(None))
    }

    /// `unwritten` stands in for the file of its name.
    pub(crate) fn load_vocabulary(&self, unwritten: Option<&Source>) -> Result<Vocabulary> {
        let mut files = files_in(&self.root)?;
        files.extend(unwritten.map(|source| source.name().to_owned()));
        let read = |file: &str| {
            unwritten
                .filter(|source| source.name() == file)
                .map_or_else(|| self.read(file), |source| Ok(source.clone()))
        };
        let extension = |file: &String| -> Result<Option<Extension>> {
            if let Some(imported) = file.strip_suffix(OVERLAY).map(|stem| format!("{stem}{IMPORTED}")) {
                let alone =
                    Diagnostic::error("bad-overlay", format!("{file} applies to nothing: there is no {imported}"));
                return if files.contains(&imported) {
                    Ok(None)
                } else {
                    Err(alone.help("name it after the import").into())
                };
            }
            let extension = Extension::read(&read(file)?)?;
            match file
                .strip_suffix(IMPORTED)
                .map(|stem| format!("{stem}{OVERLAY}"))
                .filter(|overlay| files.contains(overlay))
            {
                Some(file) => Ok(Some(overlay::apply(extension, &read(&file)?)?)),
                None => Ok(Some(extension)),
            }
        };
        let (mut faults, mut extensions) = (Diagnostics::default(), Vec::new());
        for loaded in files.iter().map(extension) {
            match loaded {
                Ok(extension) => extensions.extend(extension),
                Err(error) => faults.extend(error.diagnostics),
            }
        }
        for source in &self.own_vocabulary {
            extensions.push(Extension::read(source)?);
        }
        let vocabulary = Vocabulary::default().extended(&faults.or(extensions)?)?;
        Ok(self.config.policy.check(&vocabulary).or(vocabulary)?)
    }

    /// Operations that cannot run, of one backend or of all.
    pub fn backend_warnings(&self, only: Option<&str>) -> Result<Diagnostics> {
        let mut by_backend: indexmap::IndexMap<Option<&str>, Vec<&str>> = Default::default();
        for (name, operation) in
            self.vocabulary()?.operations().iter().filter(|(_, operation)| self.backends.identity(operation).is_none())
        {
            by_backend.entry(operation.backend.as_deref()).or_default().push(name);
        }
        let warning = |(backend, names): (Option<&str>, Vec<&str>)| {
            let message = format!("{} can be parsed and checked, but not run", intentc_base::quoted_list(names));
            Diagnostic::warning("no-backend", message).help(self.backend_help(backend))
        };
        Ok(by_backend.into_iter().filter(|(backend, _)| only.is_none() || *backend == only).map(warning).collect())
    }

    /// Overlay entries that the names, the formats and the results of recent runs suggest.
    pub fn overlay_suggestions(&self) -> Result<Diagnostics> {
        let (store, mut observed) = (self.store()?, Vec::new());
        for run in store.runs(RUNS_OBSERVED)? {
            // A fan-out has no operands of its own, and its result is a list of the operation's.
            let steps = store.report(&run.id)?.into_iter().flat_map(|report| report.steps);
            observed.extend(
                steps
                    .filter(|step| step.status == StepStatus::Succeeded && step.args.is_some())
                    .map(|step| (step.op, step.result)),
            );
        }
        Ok(overlay::suggestions(self.vocabulary()?, &observed))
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
        let suffix = if source.is_json() { "json" } else { "toml" };
        let candidates = (1..).map(|n| {
            if n == 1 { format!("{FOLDER}/{stem}.{suffix}") } else { format!("{FOLDER}/{stem}-{n}.{suffix}") }
        });
        let file = candidates.into_iter().find(|file| !self.root.join(file).exists()).unwrap_or_default();
        files::write(&self.root.join(&file), source.text())?;
        self.vocabulary = after.into();
        Ok(Added { file: Some(file), types, operations })
    }
}
