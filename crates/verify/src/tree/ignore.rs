//! The ignore rules that count: `.gitignore` files and the user's global file. `.git/info/exclude` and a repository's
//! own `core.excludesFile` do not, because no reviewer would see a change to them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use gix_ignore::glob::{Pattern, pattern::Case, wildmatch};
use intentc_base::Diagnostic;

use super::git::{Git, records, unreadable};

/// The files of rules that hold in one folder, weakest first.
pub(super) struct Rules {
    files: Vec<(PathBuf, Vec<Pattern>)>,
}

impl Rules {
    /// What holds in `root` before its own `.gitignore` is read. `top` is the repository's top, or `root` itself.
    pub fn above(root: &Path, top: &Path) -> Result<Rules, Diagnostic> {
        let mut rules = Rules { files: Vec::new() };
        if let Some(file) = global_file(root)?.filter(|file| file.is_file()) {
            rules.files.push((top.to_owned(), read(&file)?));
        }
        let parents: Vec<&Path> = root.ancestors().skip(1).take_while(|folder| folder.starts_with(top)).collect();
        for folder in parents.into_iter().rev() {
            rules.enter(folder, true)?;
        }
        Ok(rules)
    }

    /// Adds the folder's `.gitignore`, unless that is untracked and ignored: it would hide files and leave no trace.
    pub fn enter(&mut self, folder: &Path, tracked: bool) -> Result<(), Diagnostic> {
        let file = folder.join(".gitignore");
        // Like git, this does not follow a link.
        let present = file.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        self.files.push((folder.to_owned(), if present { read(&file)? } else { Vec::new() }));
        if present && !tracked && self.ignore(&file, false) {
            self.leave();
            self.files.push((folder.to_owned(), Vec::new()));
        }
        Ok(())
    }

    pub fn leave(&mut self) {
        self.files.pop();
    }

    /// `path` is in the folder that was entered last.
    pub fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        let last_match =
            self.files.iter().rev().filter(|(_, patterns)| !patterns.is_empty()).find_map(|(folder, patterns)| {
                let path = path.strip_prefix(folder).ok()?.as_os_str().as_bytes();
                let name_start = path.iter().rposition(|byte| *byte == b'/').map(|slash| slash + 1);
                let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
                patterns.iter().rev().find(|pattern| {
                    pattern.matches_repo_relative_path(path.into(), name_start, Some(is_folder), Case::Sensitive, mode)
                })
            });
        last_match.is_some_and(|pattern| !pattern.is_negative())
    }
}

fn read(file: &Path) -> Result<Vec<Pattern>, Diagnostic> {
    let bytes = fs::read(file).map_err(|cause| unreadable(file, &cause))?;
    Ok(gix_ignore::parse(&bytes, false).map(|(pattern, ..)| pattern).collect())
}

fn global_file(root: &Path) -> Result<Option<PathBuf>, Diagnostic> {
    let args = ["-z", "--show-scope", "--type=path", "--get-all", "core.excludesFile"];
    let output = Git::new(root, "config", &args).attempt()?.map(|finished| finished.stdout).unwrap_or_default();
    let fields: Vec<&[u8]> = records(&output).collect();
    if let Some(setting) = fields.chunks_exact(2).rfind(|setting| matches!(setting[0], b"global" | b"system")) {
        return Ok(Some(root.join(OsStr::from_bytes(setting[1]))));
    }
    let folder = |variable| env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
    let configuration = folder("XDG_CONFIG_HOME").or_else(|| Some(folder("HOME")?.join(".config")));
    Ok(configuration.map(|folder| folder.join("git/ignore")))
}
