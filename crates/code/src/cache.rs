//! Keeps each file's facts by its path and the hash of its content. A cache that is damaged, or was written by another
//! build of intentc, counts as empty, and one that cannot be written is done without.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use intentc_base::{Diagnostic, Hash};
use rustc_hash::FxHashMap;

use crate::sources::Sources;
use crate::syntax::Facts;

#[derive(Default)]
pub(crate) struct Cache {
    bytes: Vec<u8>,
    /// Where each file's facts are in `bytes`.
    kept: FxHashMap<String, (Hash, Range<usize>)>,
    fresh: Mutex<FxHashMap<String, Vec<u8>>>,
}

type Entries<'a> = Vec<(&'a str, Hash, &'a [u8])>;

/// Another build may read a file in another way.
fn build_stamp() -> String {
    let executable = std::env::current_exe().and_then(std::fs::metadata).ok();
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), executable.map(|file| (file.len(), file.modified().ok())))
}

impl Cache {
    pub fn open(file: &Path) -> Cache {
        let bytes = std::fs::read(file).unwrap_or_default();
        let entries = || {
            let (body, checksum) = bytes.split_last_chunk()?;
            let is_whole = crc32fast::hash(body).to_le_bytes() == *checksum;
            let (stamp, entries): (&str, Entries) = postcard::from_bytes(body).ok().filter(|_| is_whole)?;
            (stamp == build_stamp()).then_some(entries)
        };
        let placed = |(path, hash, facts): (&str, Hash, &[u8])| {
            let start = facts.as_ptr().addr() - bytes.as_ptr().addr();
            (path.to_owned(), (hash, start..start + facts.len()))
        };
        let kept = entries().into_iter().flatten().map(placed).collect();
        Cache { bytes, kept, fresh: Mutex::default() }
    }

    fn kept(&self, path: &str, hash: Hash) -> Option<&[u8]> {
        self.kept.get(path).filter(|(known, _)| *known == hash).map(|(_, place)| &self.bytes[place.clone()])
    }

    pub fn get_or(
        &self,
        path: &str,
        hash: Hash,
        read: impl FnOnce() -> Result<Facts, Diagnostic>,
    ) -> Result<Facts, Diagnostic> {
        if let Some(facts) = self.kept(path, hash).and_then(|bytes| postcard::from_bytes(bytes).ok()) {
            return Ok(facts);
        }
        let facts = read()?;
        let bytes = postcard::to_stdvec(&facts).expect("facts are plain data");
        self.fresh.lock().expect("nothing panics while it holds the lock").insert(path.to_owned(), bytes);
        Ok(facts)
    }

    /// Keeps the facts of `sources` and no others, and says how many were new.
    pub fn save(mut self, file: &Path, sources: &Sources) -> usize {
        let fresh = std::mem::take(&mut self.fresh).into_inner().unwrap_or_default();
        let entry = |source: &'_ crate::sources::SourceFile| {
            fresh.get(&source.path).map(Vec::as_slice).or_else(|| self.kept(&source.path, source.hash))
        };
        let entries: Vec<_> = sources
            .files
            .iter()
            .filter_map(|source| Some((&source.path, source.hash, Bytes(entry(source)?))))
            .collect();
        if !fresh.is_empty() || entries.len() != self.kept.len() {
            let body = postcard::to_stdvec(&(build_stamp(), entries)).expect("entries are plain data");
            drop(write(file, &body));
        }
        fresh.len()
    }
}

/// Written in one piece, where a slice would be written byte by byte.
struct Bytes<'a>(&'a [u8]);

impl serde::Serialize for Bytes<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

fn write(file: &Path, body: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    std::fs::create_dir_all(folder)?;
    let mut written = tempfile::NamedTempFile::new_in(folder)?;
    written.write_all(body)?;
    written.write_all(&crc32fast::hash(body).to_le_bytes())?;
    written.persist(file).map(drop).map_err(|fault| fault.error)
}
