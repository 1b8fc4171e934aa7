//! Attention state on disk. A file holds a count of tokens, the tokens, each head's memory, and a CRC-32 of all that.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use intentc_parse::Token;
use sha2::{Digest, Sha256};

use crate::explain::Explain;
use crate::failure::Result;
use crate::native::vector_instructions;
use crate::transformer::Sequence;

/// Raise this when the layout or any arithmetic of the forward pass changes.
const VERSION: u32 = 1;
const MOST_BYTES: u64 = 2_000_000_000;
const SUFFIX: &str = ".state";
const UNFINISHED_SUFFIX: &str = ".state-part";
/// About how many tokens can be read from disk in the time that one is computed.
const READ_ADVANTAGE: usize = 100;

pub(crate) struct KeptStates {
    folder: PathBuf,
    /// Starts the name of each file that this model, on this kind of processor, can use.
    owner: String,
    most_bytes: u64,
}

struct Found {
    path: PathBuf,
    length: usize,
    shared: usize,
}

pub(crate) fn shared_length(a: &[Token], b: &[Token]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl KeptStates {
    pub(crate) fn new(folder: &Path, weights: &str) -> Self {
        let owner = Sha256::digest(format!("{VERSION} {} {weights}", vector_instructions()));
        Self { folder: folder.to_owned(), owner: format!("{owner:.24x}"), most_bytes: MOST_BYTES }
    }

    /// Lengthens `sequence`, which is a start of `prefix`, as far along `prefix` as a kept state goes.
    pub(crate) fn restore(&self, prefix: &[Token], sequence: &mut Sequence) {
        while sequence.tokens.len() < prefix.len()
            && let Some(found) = self.closest(prefix, sequence.capacity)
            && found.shared > sequence.tokens.len() + found.length / READ_ADVANTAGE
        {
            if read(&found.path, sequence).is_ok() {
                sequence.tokens.truncate(shared_length(&sequence.tokens, prefix));
                // The time of last use only orders eviction.
                let _ = File::options()
                    .append(true)
                    .open(&found.path)
                    .and_then(|file| file.set_modified(SystemTime::now()));
                return;
            }
            sequence.tokens.clear();
            if fs::remove_file(&found.path).is_err() {
                return;
            }
        }
    }

    /// Keeps `sequence`, whose tokens are `prefix`, unless it is kept already.
    pub(crate) fn save(&self, prefix: &[Token], sequence: &mut Sequence) -> Result<()> {
        let name = format!("{}-{:.24x}{SUFFIX}", self.owner, Sha256::digest(bytemuck::cast_slice::<_, u8>(prefix)));
        let path = self.folder.join(name);
        let is_kept = |found: Found| found.shared == prefix.len();
        if prefix.is_empty() || self.closest(prefix, sequence.capacity).is_some_and(is_kept) {
            return Ok(());
        }
        fs::create_dir_all(&self.folder).cannot("create", &self.folder)?;
        let file = tempfile::Builder::new().suffix(UNFINISHED_SUFFIX).tempfile_in(&self.folder);
        let file = file.cannot("write in", &self.folder)?;
        write(file.as_file(), sequence).cannot("write", &path)?;
        file.persist(&path).cannot("write", &path)?;
        self.evict(&path);
        Ok(())
    }

    fn files(&self, suffix: &'static str) -> impl Iterator<Item = fs::DirEntry> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries.filter(move |entry| entry.file_name().to_string_lossy().ends_with(suffix))
    }

    fn closest(&self, prefix: &[Token], capacity: usize) -> Option<Found> {
        let own = self.files(SUFFIX).filter(|entry| entry.file_name().to_string_lossy().starts_with(&self.owner));
        let found = own.filter_map(|entry| {
            let tokens = read_tokens(&mut File::open(entry.path()).ok()?, capacity).ok()?;
            Some(Found { path: entry.path(), length: tokens.len(), shared: shared_length(&tokens, prefix) })
        });
        found.max_by_key(|found| (found.shared, std::cmp::Reverse(found.length)))
    }

    /// Removes the least recently used states, and what killed processes left. Another process may be doing the same.
    fn evict(&self, newest: &Path) {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut states: Vec<_> = self.files(SUFFIX).filter_map(describe).collect();
        states.sort();
        let mut total: u64 = states.iter().map(|(_, size, _)| size).sum();
        for (_, size, path) in states {
            if total > self.most_bytes && path != newest {
                let _ = fs::remove_file(path);
                total -= size;
            }
        }
        for (written, _, path) in self.files(UNFINISHED_SUFFIX).filter_map(describe) {
            if written.elapsed().is_ok_and(|age| age > Duration::from_secs(3600)) {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn read_word(file: &mut impl Read) -> io::Result<u32> {
    let mut word = [0; 4];
    file.read_exact(&mut word)?;
    Ok(u32::from_le_bytes(word))
}

fn read_tokens(file: &mut impl Read, capacity: usize) -> io::Result<Vec<Token>> {
    let length = read_word(file)? as usize;
    if length > capacity {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut tokens = vec![0; length];
    file.read_exact(bytemuck::cast_slice_mut(&mut tokens))?;
    Ok(tokens)
}

fn read(path: &Path, sequence: &mut Sequence) -> io::Result<()> {
    let mut file = BufReader::new(File::open(path)?);
    let mut checksum = crc32fast::Hasher::new();
    sequence.tokens = read_tokens(&mut file, sequence.capacity)?;
    checksum.update(bytemuck::cast_slice(&sequence.tokens));
    for memory in sequence.heads.iter_mut().flat_map(|head| head.memory(sequence.tokens.len())) {
        file.read_exact(memory)?;
        checksum.update(memory);
    }
    if read_word(&mut file)? == checksum.finalize() { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

fn write(file: &File, sequence: &mut Sequence) -> io::Result<()> {
    let mut file = BufWriter::new(file);
    let mut checksum = crc32fast::Hasher::new();
    let length = sequence.tokens.len();
    file.write_all(&(length as u32).to_le_bytes())?;
    let tokens = bytemuck::cast_slice_mut(&mut sequence.tokens);
    for part in std::iter::once(tokens).chain(sequence.heads.iter_mut().flat_map(|head| head.memory(length))) {
        file.write_all(part)?;
        checksum.update(part);
    }
    file.write_all(&checksum.finalize().to_le_bytes())?;
    file.flush()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::attention::Head;

    fn sequence(tokens: &[Token]) -> Sequence {
        Sequence { tokens: tokens.to_vec(), heads: vec![Head::new(16, 32)], capacity: 32 }
    }

    fn restored(states: &KeptStates, prefix: &[Token]) -> usize {
        let mut sequence = sequence(&[]);
        states.restore(prefix, &mut sequence);
        sequence.tokens.len()
    }

    #[test]
    fn the_longest_shared_start_of_the_same_model_is_restored() {
        let folder = tempfile::tempdir().unwrap();
        let states = KeptStates::new(folder.path(), "one");
        for prefix in [[1, 2, 3, 4], [1, 2, 9, 9]] {
            states.save(&prefix, &mut sequence(&prefix)).unwrap();
        }
        assert_eq!(restored(&states, &[1, 2, 3, 4, 5]), 4);
        assert_eq!(restored(&states, &[1, 2, 9, 5]), 3);
        assert_eq!(restored(&KeptStates::new(folder.path(), "another"), &[1, 2, 3, 4]), 0);
    }

    #[test]
    fn the_least_recently_used_state_makes_room() {
        let folder = tempfile::tempdir().unwrap();
        let states = KeptStates { most_bytes: 1200, ..KeptStates::new(folder.path(), "one") };
        fs::write(folder.path().join("notes.txt"), [0; 2000]).unwrap();
        for token in [1, 2] {
            states.save(&[token], &mut sequence(&[token])).unwrap();
        }
        assert_eq!(restored(&states, &[1]), 1);
        states.save(&[3], &mut sequence(&[3])).unwrap();
        assert_eq!([1, 2, 3].map(|token| restored(&states, &[token])), [1, 0, 1]);
        assert!(folder.path().join("notes.txt").exists());
    }
}
