//! One process at a time has a run. The system frees the lock when that process dies, which is how others can tell.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::Duration;

use crate::{RunId, Store, Stored};

pub struct RunLock {
    pub(crate) run: RunId,
    path: PathBuf,
    _held: File,
}

impl RunLock {
    pub fn run(&self) -> &RunId {
        &self.run
    }

    /// Removes the lock's file. Only for a run that is over, which a process that then gets in has no reason to touch.
    pub fn retire(self) {
        drop(std::fs::remove_file(&self.path));
    }
}

fn acquired(attempt: Result<(), TryLockError>) -> std::io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(fault)) => Err(fault),
    }
}

impl Store {
    pub(crate) fn lock_path(&self, run: &RunId) -> PathBuf {
        self.folder.join("locks").join(run.as_str())
    }

    /// `None` if another process has the run.
    pub fn lock(&self, run: &RunId) -> Stored<Option<RunLock>> {
        let path = self.lock_path(run);
        let file = File::create(&path)?;
        // A process that only asks whether the run is alive holds the lock for an instant.
        for _ in 0..10 {
            if acquired(file.try_lock())? {
                return Ok(Some(RunLock { run: run.clone(), path, _held: file }));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(None)
    }

    pub fn is_alive(&self, run: &RunId) -> Stored<bool> {
        match File::open(self.lock_path(run)) {
            Ok(file) => Ok(!acquired(file.try_lock_shared())?),
            Err(fault) if fault.kind() == std::io::ErrorKind::NotFound => Ok(false),
            Err(fault) => Err(fault.into()),
        }
    }
}
