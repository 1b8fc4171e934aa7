//! Reads source files and manifests. Every file is read and hashed each time; only parsing is spared.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use intentc_base::{Diagnostic, Hash, Severity, Source, decode};
use rayon::prelude::*;

use crate::cache::Cache;
use crate::layout::is_manifest;
use crate::syntax::{self, Facts, Language};

/// A larger file was not written by hand, and its syntax tree would take hundreds of megabytes.
const LARGEST: u64 = 8 << 20;

#[derive(Clone, Default)]
pub(crate) struct Sources {
    /// In the order of their paths.
    pub files: Vec<SourceFile>,
    pub manifests: BTreeMap<String, Result<Source, Diagnostic>>,
}

#[derive(Clone)]
pub(crate) struct SourceFile {
    pub path: String,
    pub language: Language,
    pub hash: Hash,
    pub facts: Arc<Facts>,
    /// Why it could not be read.
    pub fault: Option<Diagnostic>,
}

impl SourceFile {
    fn new(path: &str, language: Language, bytes: Result<&[u8], Diagnostic>, cache: &Cache) -> SourceFile {
        let hash = Hash::of_bytes(bytes.as_deref().unwrap_or_default());
        let read = || Ok(syntax::read(language, path, decode(path, bytes.clone()?)?.text()));
        let (facts, fault) = match bytes.clone().and_then(|_| cache.get_or(path, hash, read)) {
            Ok(facts) => (facts, None),
            Err(fault) => (syntax::read(language, path, ""), Some(fault)),
        };
        SourceFile { path: path.to_owned(), language, hash, facts: Arc::new(facts), fault }
    }

    pub fn warning(&self) -> Option<Diagnostic> {
        let broken = |line| {
            Diagnostic::warning(
                "does-not-parse",
                format!("{}:{line} does not parse, so symbols may be missing", self.path),
            )
            .help("if it compiles, intentc's grammar lacks that syntax")
        };
        self.fault.clone().map(as_warning).or(self.facts.broken_at.map(broken))
    }
}

pub(crate) fn as_warning(mut fault: Diagnostic) -> Diagnostic {
    fault.severity = Severity::Warning;
    fault
}

pub(crate) fn bytes_at(root: &Path, path: &str) -> Result<Vec<u8>, Diagnostic> {
    let place = root.join(path);
    let read = place.metadata().and_then(|metadata| match metadata.len() {
        // A manifest may be a link to a device or a pipe, which has no length and need have no end.
        _ if !metadata.is_file() => Err(io::Error::other("it is not a plain file")),
        ..=LARGEST => std::fs::read(&place),
        _ => Err(io::Error::other(format!("it is larger than {} MB", LARGEST >> 20))),
    });
    read.map_err(|cause| Diagnostic::error("unreadable", format!("cannot read {path}: {cause}")))
}

pub(crate) fn text_at(root: &Path, path: &str) -> Result<Source, Diagnostic> {
    decode(path, &bytes_at(root, path)?)
}

impl Sources {
    pub fn wants(path: &str) -> bool {
        Language::of(path).is_some() || is_manifest(path)
    }

    /// What a link leads to is either read under its own name, or is no part of the workspace.
    pub fn read(root: &Path, paths: &[&str], cache: &Cache) -> Sources {
        let sized = |path: &&str| {
            let language = Language::of(path)?;
            let metadata = root.join(path).symlink_metadata().ok().filter(|metadata| metadata.is_file())?;
            Some((Reverse(metadata.len()), (*path).to_owned(), language))
        };
        let mut wanted: Vec<_> = paths.iter().filter_map(sized).collect();
        // The largest go first, so that no thread is left alone with one at the end.
        wanted.sort_unstable_by_key(|(size, ..)| *size);
        let read = |(_, path, language): &(_, String, Language)| {
            SourceFile::new(path, *language, bytes_at(root, path).as_deref().map_err(Clone::clone), cache)
        };
        let mut files: Vec<SourceFile> = wanted.iter().par_bridge().map(read).collect();
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let manifests = paths.iter().filter(|path| is_manifest(path));
        Sources { files, manifests: manifests.map(|path| ((*path).to_owned(), text_at(root, path))).collect() }
    }

    /// As they would be with these files' contents; `None` takes a file away.
    pub fn with(&self, contents: &BTreeMap<String, Option<Vec<u8>>>) -> Sources {
        let (mut sources, cache) = (self.clone(), Cache::default());
        sources.files.retain(|file| !contents.contains_key(&file.path));
        sources.manifests.retain(|path, _| !contents.contains_key(path));
        let present: Vec<(&String, &Vec<u8>)> =
            contents.iter().filter_map(|(path, bytes)| Some((path, bytes.as_ref()?))).collect();
        let read =
            |(path, bytes): &(&String, &Vec<u8>)| Some(SourceFile::new(path, Language::of(path)?, Ok(bytes), &cache));
        sources.files.par_extend(present.par_iter().filter_map(read));
        sources.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let manifests = present.iter().filter(|(path, _)| is_manifest(path));
        sources.manifests.extend(manifests.map(|(path, bytes)| ((*path).clone(), decode(path, bytes))));
        sources
    }

    pub fn position(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    /// The files under a folder, which is empty or ends with `/`.
    pub fn under(&self, folder: &str) -> impl Iterator<Item = &SourceFile> {
        let first = self.files.partition_point(|file| file.path.as_str() < folder);
        self.files[first..].iter().take_while(move |file| file.path.starts_with(folder))
    }
}
