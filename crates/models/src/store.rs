//! The quantised models that are kept once per user, each in a folder of its own.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::embedded::Network;
use crate::explain::Explain;
use crate::failure::{Result, fail};
use crate::gguf::Gguf;
use crate::progress::note;

pub(crate) fn default_root() -> Option<PathBuf> {
    let chosen = std::env::var_os("INTENTC_MODELS").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(dirs::cache_dir()?.join("intentc").join("models")))
}

/// The place of one model.
pub(crate) struct Slot {
    folder: PathBuf,
    pub(crate) file: PathBuf,
}

/// A model whose file matched its checksum.
pub(crate) struct Stored {
    pub(crate) network: Network,
    pub(crate) checksum: u32,
}

impl Slot {
    pub(crate) fn new(folder: PathBuf, version: &str) -> Self {
        Self { file: folder.join(format!("{version}.gguf")), folder }
    }

    /// Checking the whole file costs little, because the first pass would have to bring it into memory anyway.
    pub(crate) fn open(&self) -> Result<Stored> {
        let file = Gguf::map(&self.file)?;
        let (checksum, network) = rayon::join(|| sealed_checksum(&file), || Network::read(file.clone()));
        let Some(checksum) = checksum else { fail!("{} is damaged or cut short", self.file.display()) };
        Ok(Stored { network: network.cannot("use", &self.file)?, checksum })
    }

    /// Opens the model, after having `make` write it if it is absent or damaged. `make` is given a folder for
    /// downloads, which outlasts a failure, and the file to write.
    pub(crate) fn open_or_make(&self, make: impl FnOnce(&Path, &Path) -> Result<()>) -> Result<Stored> {
        if let Ok(stored) = self.open() {
            return Ok(stored);
        }
        let _lock = self.lock()?;
        if self.file.exists() {
            match self.open() {
                Ok(stored) => return Ok(stored),
                Err(cause) => note(format_args!("{cause}; making it again")),
            }
        }
        let (downloads, unfinished) = (self.folder.join("download"), self.folder.join("unfinished"));
        if let Err(error) = make(&downloads, &unfinished) {
            let _ = fs::remove_file(&unfinished);
            return Err(error);
        }
        fs::rename(&unfinished, &self.file).cannot("write", &self.file)?;
        let stored = self.open()?;

        // What cannot be removed only wastes room.
        let _ = fs::remove_dir_all(&downloads);
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if entry.path() != self.file && entry.path().extension() == self.file.extension() {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(stored)
    }

    /// The system releases the lock when the process ends, however it ends.
    fn lock(&self) -> Result<File> {
        fs::create_dir_all(&self.folder).cannot("create", &self.folder)?;
        let path = self.folder.join("lock");
        let lock = File::create(&path).cannot("create", &path)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                note(format_args!("Waiting for another process that is preparing {}...", self.folder.display()));
                lock.lock().cannot("lock", &path)?;
            }
            other => other.cannot("lock", &path)?,
        }
        Ok(lock)
    }
}

/// The CRC-32 that ends the file, if it is that of the bytes before it.
fn sealed_checksum(file: &[u8]) -> Option<u32> {
    let (body, seal) = file.split_last_chunk()?;
    let hash = |part| {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(part);
        hasher
    };
    let whole = body.par_chunks(1 << 24).map(hash).reduce(crc32fast::Hasher::new, |mut first, second| {
        first.combine(&second);
        first
    });
    Some(whole.finalize()).filter(|&checksum| checksum == u32::from_le_bytes(*seal))
}
