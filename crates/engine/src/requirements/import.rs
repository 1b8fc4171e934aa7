//! Intake: sources in, proposed requirements out.

use std::path::PathBuf;

use intentc_base::{Diagnostics, Source};
use intentc_spec::intake::{Imported, import};

use crate::{Result, Workspace, files};

impl Workspace {
    /// Writes nothing unless every source can be imported. Warnings come with the result.
    pub fn import_requirements(&self, paths: &[PathBuf]) -> Result<(Vec<Imported>, Diagnostics)> {
        let sources: Vec<Source> =
            paths.iter().map(|path| files::read_as(path, &self.name_of_typed(path))).collect::<Result<_>>()?;
        let (imported, warnings) = import(&sources, &self.corpus().knowledge, &|path| self.root.join(path).exists())?;
        for requirement in &imported {
            requirement.text.iter().try_for_each(|text| files::write(&self.root.join(&requirement.file), text))?;
        }
        Ok((imported, warnings))
    }
}
