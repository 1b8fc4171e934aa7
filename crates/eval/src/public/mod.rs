//! Public suites, read from the files that their makers publish.

mod bfcl;
mod nestful;
pub(crate) mod reference;
mod retail;

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

use intentc_base::{Diagnostic, Source};
use intentc_engine::{Error, Result};
use intentc_ir::Vocabulary;

use crate::Suite;

const BAD_SUITE: &str = "bad-suite";

/// None if `path` is no folder or file of a suite that is known here.
pub fn read(path: &Path) -> Result<Option<Suite>> {
    [bfcl::read, nestful::read, retail::read].into_iter().find_map(|read| read(path).transpose()).transpose()
}

fn bad_suite(place: impl Display, cause: impl Display) -> Error {
    Diagnostic::error(BAD_SUITE, format!("{place}: {cause}")).into()
}

/// What `vocab import` gives for the tools in `source`.
fn imported(source: &Source, name: &str) -> Result<Vocabulary> {
    let mut extension = intentc_import::import(source, name).map_err(|faults| faults.in_source(source))?.extension;
    extension.backend = Some(name.to_owned());
    Ok(Vocabulary::default().extended(&[extension])?)
}

/// Those directly in `folder`, in the order of their names.
fn json_files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = entries.filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect();
    files.sort();
    files
}

/// Enough of a file's plain ASCII to tell what kind it is, whatever its encoding. Empty if it cannot be read.
fn beginning(path: &Path) -> String {
    let mut bytes = Vec::new();
    if !path.is_file() || std::fs::File::open(path).and_then(|file| file.take(8192).read_to_end(&mut bytes)).is_err() {
        return String::new();
    }
    bytes.into_iter().filter(|byte| byte.is_ascii() && *byte != 0).map(char::from).collect()
}
