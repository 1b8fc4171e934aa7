//! Finds on the disk the files that are tracked or would be.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use intentc_base::Diagnostic;

use super::entry::{Entries, Mode};
use super::git::unreadable;
use super::ignore::Rules;
use super::left_out;

/// Paths from the workspace's root.
#[derive(Default)]
pub(super) struct Found {
    /// Regular files and links. Git cannot track a FIFO, a socket or a device, and reading one may never end.
    pub files: Vec<Vec<u8>>,
    /// Submodules, checked out or not, and untracked folders with a `.git` of their own.
    pub repositories: Vec<Vec<u8>>,
}

pub(super) fn walk(root: &Path, tracked: &Entries, rules: Rules) -> Result<Found, Diagnostic> {
    let mut walk = Walk { tracked, rules, found: Found::default() };
    walk.folder(root, b"", false)?;
    // Git adds to its index fastest in this order.
    walk.found.files.sort_unstable();
    Ok(walk.found)
}

struct Walk<'a> {
    tracked: &'a Entries,
    rules: Rules,
    found: Found,
}

impl Walk<'_> {
    /// `prefix` is empty or ends with `/`. In an `ignored` folder, only what is tracked counts.
    fn folder(&mut self, folder: &Path, prefix: &[u8], ignored: bool) -> Result<(), Diagnostic> {
        let children = fs::read_dir(folder).map_err(|cause| unreadable(folder, &cause))?;
        self.rules.enter(folder, self.tracked.contains_key(&[prefix, b".gitignore"].concat()))?;
        for child in children {
            let child = child.map_err(|cause| unreadable(folder, &cause))?;
            let (name, place) = (child.file_name(), child.path());
            let path = [prefix, name.as_bytes()].concat();
            if name == ".git" || left_out::is_derived(&path) {
                continue;
            }
            let kind = child.file_type().map_err(|cause| unreadable(&place, &cause))?;
            if kind.is_dir() {
                self.subfolder(&place, path, ignored)?;
            } else if (kind.is_file() || kind.is_symlink())
                && (self.tracked.contains_key(&path)
                    || !(ignored || self.rules.ignore(&place, false) || left_out::is_cache_file(&place)))
            {
                self.found.files.push(path);
            }
        }
        self.rules.leave();
        Ok(())
    }

    fn subfolder(&mut self, folder: &Path, path: Vec<u8>, ignored: bool) -> Result<(), Diagnostic> {
        let prefix = [&path[..], b"/"].concat();
        let ignored = ignored || self.rules.ignore(folder, true) || left_out::is_cache_folder(folder);
        if self.tracked.range(prefix.clone()..).next().is_some_and(|(first, _)| first.starts_with(&prefix)) {
            return self.folder(folder, &prefix, ignored);
        }
        let is_submodule = self.tracked.get(&path).is_some_and(|entry| entry.mode == Mode::Submodule);
        if !is_submodule && (ignored || left_out::is_virtual_environment(folder)) {
            Ok(())
        } else if is_submodule || folder.join(".git").exists() {
            self.found.repositories.push(path);
            Ok(())
        } else {
            self.folder(folder, &prefix, false)
        }
    }
}
