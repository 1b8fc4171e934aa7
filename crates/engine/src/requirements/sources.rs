//! The sources that the workspace remembers.

use std::collections::HashSet;

use intentc_base::{Diagnostic, Diagnostics, did_you_mean, quoted_list};
use intentc_intake::{Dialect, Record, drift};
use intentc_spec::requirement::Requirement;
use intentc_spec::{Corpus, SOURCE_RECORDS, is_source_record};

use crate::{Result, Workspace, files};

impl Workspace {
    pub(super) fn source_records(&self) -> Result<Vec<Record>> {
        let (records, faults) = self.readable_source_records();
        Ok(faults.or(records)?)
    }

    fn readable_source_records(&self) -> (Vec<Record>, Diagnostics) {
        let (sources, unread) = self.sources(&[SOURCE_RECORDS], is_source_record);
        let mut faults: Diagnostics = unread.into_iter().map(|(_, fault)| fault).collect();
        let records =
            sources.iter().filter_map(|one| Record::read(one).map_err(|fault| faults.push(fault)).ok()).collect();
        (records, faults)
    }

    /// What is wrong with the records, and which tracked sources have changed in meaning.
    pub(super) fn source_faults(&self) -> Diagnostics {
        let (records, mut faults) = self.readable_source_records();
        for record in records.iter().filter(|record| record.tracked) {
            let path = self.root.join(&record.file);
            match path.is_file().then(|| files::bytes(&path, &record.file)).transpose() {
                Ok(bytes) => faults.extend(drift(record, bytes.as_deref())),
                Err(error) => faults.extend(error.diagnostics),
            }
        }
        faults.extend(records.iter().filter_map(unmapped));
        faults
    }

    /// A record is outside every hash, so a file that code or a build could read is no source on its word alone.
    pub(super) fn tracked_documents(&self) -> HashSet<String> {
        let is_document =
            |record: &Record| match record.file.rsplit('.').next().unwrap_or_default().to_lowercase().as_str() {
                "md" | "markdown" => true,
                "feature" | "csv" | "tsv" | "xlsx" | "yaml" | "yml" => {
                    record.options.dialect.is_none()
                        && record.options.columns.is_empty()
                        && record.dialect != Dialect::Text
                }
                _ => false,
            };
        self.readable_source_records()
            .0
            .into_iter()
            .filter(|one| one.tracked && is_document(one))
            .map(|one| one.file)
            .collect()
    }

    /// A source may hold what an export does not.
    pub fn refuse_to_overwrite_source(&self, path: &std::path::Path) -> Result<()> {
        let name = self.name_of_typed(path);
        match path.exists() && self.source_records()?.iter().any(|record| record.file == name) {
            true => Err(Diagnostic::error("is-a-source", format!("requirements were imported from {name}"))
                .help("name another file")
                .into()),
            false => Ok(()),
        }
    }

    /// `name` is a source's file, its folder or the prefix of its ids.
    pub(super) fn source_named(&self, name: &str) -> Result<Record> {
        let (records, file) = (self.source_records()?, self.name_of_typed(std::path::Path::new(name)));
        let mut meant: Vec<&Record> = records.iter().filter(|record| record.file == file).collect();
        if meant.is_empty() {
            meant = records.iter().filter(|record| record.answers_to(name) || record.answers_to(&file)).collect();
        }
        match meant[..] {
            [one] => Ok(one.clone()),
            [] => Err(Diagnostic::error("unknown-source", format!("nothing was imported from `{name}`"))
                .help(did_you_mean(name, records.iter().map(|record| record.file.as_str())))
                .into()),
            _ => {
                let files = quoted_list(meant.iter().map(|record| &record.file));
                Err(Diagnostic::error("ambiguous-id", format!("`{name}` may be any of {files}"))
                    .help("name the file")
                    .into())
            }
        }
    }
}

pub(super) fn requirements_of<'c>(record: &Record, corpus: &'c Corpus) -> Vec<&'c Requirement> {
    record.requirements.keys().filter_map(|id| corpus.knowledge.requirements.get(id)).collect()
}

fn unmapped(record: &Record) -> Option<Diagnostic> {
    let waiting: Vec<_> = record.scenarios.iter().filter(|one| !one.accepted).map(|one| &one.number).collect();
    let message = format!("nobody has said what the scenarios {} of {} prove", quoted_list(&waiting), record.file);
    let warning = Diagnostic::warning("scenario-unmapped", message);
    (!waiting.is_empty()).then(|| warning.help(format!("`intentc requirements map {}`", record.name())))
}
