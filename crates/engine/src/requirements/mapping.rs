//! Accepting which requirements a source's scenarios prove.

use intentc_base::{Diagnostic, did_you_mean};
use intentc_intake::Record;
use intentc_intake::mapping::{self, Revision};
use intentc_spec::RequirementId;

use super::sources::requirements_of;
use crate::{Result, Workspace, files};

/// A mapping that is ready, and has written nothing yet.
pub struct Mapping {
    /// As it will be.
    pub record: Record,
    /// The requirements that get a scenario which restates them.
    pub restated: Vec<RequirementId>,
    pub revisions: Vec<Revision>,
    pub changes_anything: bool,
}

impl Workspace {
    /// Each correction is a scenario's number, and the ids that it proves, as the source or the workspace has them.
    pub fn prepare_mapping(&self, source: &str, corrections: &[(String, Vec<String>)]) -> Result<Mapping> {
        let (corpus, before) = (self.corpus(), self.source_named(source)?);
        let (mut record, own) = (before.clone(), requirements_of(&before, &corpus));
        let id = |name: &String| {
            let is_it = |other: &str| other.to_lowercase() == name.to_lowercase();
            let found = own.iter().find(|one| is_it(one.id.as_str()) || one.source_id.as_deref().is_some_and(is_it));
            found.map(|one| one.id.clone()).ok_or_else(|| {
                let help = did_you_mean(name, own.iter().filter_map(|one| one.source_id.as_deref()));
                Diagnostic::error("unknown-requirement", format!("{} has no requirement `{name}`", before.file))
                    .help(help)
            })
        };
        for (number, names) in corrections {
            let scenario = record.scenarios.iter_mut().find(|one| one.number == *number).ok_or_else(|| {
                let help = did_you_mean(number, before.scenarios.iter().map(|one| one.number.as_str()));
                Diagnostic::error("unknown-scenario", format!("{} has no scenario `{number}`", before.file)).help(help)
            })?;
            scenario.proves = names.iter().map(id).collect::<std::result::Result<_, _>>()?;
        }
        let (revisions, restated) = mapping::accept(&before, &mut record, &corpus.knowledge)?;
        Ok(Mapping { changes_anything: record != before || !revisions.is_empty(), record, restated, revisions })
    }

    pub fn accept_mapping(&self, mapping: &Mapping) -> Result<()> {
        let (documents, record) = (mapping.revisions.iter(), mapping.record.text());
        let documents = documents.map(|one| (one.file.as_str(), Some(one.text.as_str())));
        files::write_all(&self.root, documents.chain([(mapping.record.path.as_str(), Some(record.as_str()))]))
    }
}
