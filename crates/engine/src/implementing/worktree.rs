//! The agent's worktree. It is in the user's cache folder, where no tool finds the user's own tree above it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use intentc_base::Diagnostic;
use intentc_verify::tree::Repository;

use crate::{Error, Result, Workspace, files};

pub(super) struct Worktree {
    pub folder: PathBuf,
    /// The workspace's root in it.
    pub root: PathBuf,
}

impl Workspace {
    pub(super) fn place_for(&self, attempt: &str) -> Result<PathBuf> {
        let folder = dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("intentc/worktrees");
        let made = std::fs::create_dir_all(&folder).and_then(|()| folder.canonicalize());
        Ok(made.map_err(|fault| files::unwritable(&folder, &fault))?.join(attempt))
    }

    /// Git reads every worktree when it adds or removes one, and fails on one that is half made.
    fn alone<T>(&self, act: impl FnOnce(&Repository) -> std::result::Result<T, Diagnostic>) -> Result<T> {
        loop {
            if let Some(_lock) = self.store()?.lock_unit("worktrees")? {
                return Ok(act(self.history("`implement`")?.0)?);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Gives the text of its `.git` file.
    pub(super) fn add_worktree(&self, folder: &Path, commit: &str) -> Result<String> {
        if folder.exists() {
            self.remove_worktree(folder)?;
        }
        self.alone(|repository| repository.add_worktree(folder, commit))
    }

    pub(super) fn remove_worktree(&self, folder: &Path) -> Result<()> {
        self.alone(|repository| repository.remove_worktree(folder))
    }
}

impl Worktree {
    /// Whatever the agent made of `.git`, it is the `link` again.
    pub fn repository(&self, link: &str) -> Result<Repository> {
        let file = self.folder.join(".git");
        let cleared = match file.symlink_metadata() {
            Ok(found) if found.is_dir() => std::fs::remove_dir_all(&file),
            Ok(_) => std::fs::remove_file(&file),
            Err(_) => Ok(()),
        };
        cleared.and_then(|()| std::fs::write(&file, link)).map_err(|fault| files::unwritable(&file, &fault))?;
        let lost = || Diagnostic::error("git-failed", format!("{} is no longer a worktree", self.folder.display()));
        Repository::find(&self.folder)?
            .ok_or_else(|| Error::environment(lost().help("begin again, with the agent's command")))
    }
}
