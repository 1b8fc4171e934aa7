//! Gives each file an id by reading it. The index says what is tracked, never what a file holds.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use intentc_base::Diagnostic;
use sha2::{Digest, Sha256};

use super::entry::{self, Entries, Entry, Mode, name};
use super::git::{Git, failed, records, terminated, text, unreadable};
use super::ignore::Rules;
use super::walk::{Found, walk};
use super::{Files, Repository, differences, left_out};

/// The id of a file that a submodule's commit has and its checkout lacks.
const DELETED: &str = "deleted";

/// The files that version control tracks or would track, by their content alone. It works outside a repository too.
///
/// A submodule stands as its commit and the files that differ from that; any other nested repository, as its files.
pub fn snapshot(root: &Path) -> Result<Files, Diagnostic> {
    take(root, Repository::find(root)?.as_ref())
}

/// The paths of those files in order, and of all the files of nested repositories. None is read.
pub fn list(root: &Path, repository: Option<&Repository>) -> Result<Vec<String>, Diagnostic> {
    let (_, found) = find(root, repository)?;
    let mut paths: Vec<String> = found.files.iter().map(|path| name(path)).collect();
    for path in &found.repositories {
        let folder = place(root, path);
        let inside = list(&folder, nested(&folder)?.as_ref())?;
        paths.extend(inside.iter().map(|inner| format!("{}/{inner}", name(path))));
    }
    paths.sort_unstable();
    Ok(paths)
}

fn find(root: &Path, repository: Option<&Repository>) -> Result<(Entries, Found), Diagnostic> {
    let root = &root.canonicalize().map_err(|cause| unreadable(root, &cause))?;
    let tracked = repository.map(Repository::tracked).transpose()?.unwrap_or_default();
    let rules = Rules::above(root, repository.map_or(root, |repository| &repository.top))?;
    let found = walk(root, &tracked, rules)?;
    Ok((tracked, found))
}

fn nested(folder: &Path) -> Result<Option<Repository>, Diagnostic> {
    Ok(Repository::find(folder)?.filter(|repository| repository.top == repository.root))
}

pub(super) fn take(root: &Path, repository: Option<&Repository>) -> Result<Files, Diagnostic> {
    let (tracked, found) = find(root, repository)?;

    let mut files = Files::new();
    if let Some(repository) = repository {
        let hashed = hash_with_git(repository, &found.files, &tracked)?;
        let omitted = outside_sparse_checkout(repository, &tracked)?;
        files.extend(hashed.iter().chain(omitted).map(|(path, entry)| (name(path), entry.id())));
    } else {
        for path in &found.files {
            files.insert(name(path), hash(&place(root, path))?.id());
        }
    }
    for path in &found.repositories {
        let recorded = tracked.get(path).filter(|entry| entry.mode == Mode::Submodule);
        add_nested(&mut files, &name(path), &place(root, path), recorded)?;
    }
    Ok(files)
}

fn place(root: &Path, path: &[u8]) -> PathBuf {
    root.join(OsStr::from_bytes(path))
}

/// Has git add the files to a temporary index, without storing them, so that its filters apply as in `git add`.
fn hash_with_git(repository: &Repository, paths: &[Vec<u8>], tracked: &Entries) -> Result<Entries, Diagnostic> {
    let root = &repository.root;
    let folder = tempfile::tempdir().map_err(|cause| failed(format!("cannot make a temporary folder: {cause}")))?;
    let index = std::path::absolute(folder.path().join("index")).map_err(|cause| unreadable(folder.path(), &cause))?;

    // Git consults the old entry: it keeps CRLF in a file that was committed with it, and the mode where the disk has
    // none. These entries carry no times or sizes, so every file is read all the same.
    let mut seed = Vec::new();
    for (path, entry) in paths.iter().filter_map(|path| tracked.get_key_value(path)) {
        if entry.mode != Mode::Submodule {
            seed.extend(format!("{:o} {}\t", entry.mode as u32, entry.object).bytes());
            seed.extend(place(repository.prefix(), path).as_os_str().as_bytes());
            seed.push(0);
        }
    }
    if !seed.is_empty() {
        Git::new(root, "update-index", &["-z", "--index-info"]).index(&index).input(seed).output()?;
    }
    let add = Git::new(root, "update-index", &["--add", "--remove", "--info-only", "-z", "--stdin"]);
    add.index(&index).input(terminated(paths.iter())).output()?;
    let hashed = entry::parse(&Git::new(root, "ls-files", &["-t", "--stage", "-z"]).index(&index).output()?)?;

    // Git passes over a name that it reserves, such as `.GIT`, and still succeeds.
    match paths.iter().find(|path| !hashed.contains_key(*path) && place(root, path).symlink_metadata().is_ok()) {
        Some(path) => Err(failed(format!("git cannot track a file named `{}`", name(path)))
            .help("rename it, or name it in .gitignore if it is no part of the project")),
        None => Ok(hashed),
    }
}

fn hash(file: &Path) -> Result<Entry, Diagnostic> {
    let read = || -> io::Result<Entry> {
        let (metadata, mut digest) = (file.symlink_metadata()?, Sha256::new());
        let mode = if metadata.is_symlink() {
            digest.update(fs::read_link(file)?.as_os_str().as_bytes());
            Mode::Link
        } else {
            io::copy(&mut fs::File::open(file)?, &mut digest)?;
            if metadata.permissions().mode() & 0o100 == 0 { Mode::File } else { Mode::Executable }
        };
        Ok(Entry { mode, object: format!("{:x}", digest.finalize()), skips_worktree: false })
    };
    read().map_err(|cause| unreadable(file, &cause))
}

/// Files that are absent because a sparse checkout's rules omit them. The `skip-worktree` bit alone proves nothing.
fn outside_sparse_checkout<'a>(
    repository: &Repository,
    tracked: &'a Entries,
) -> Result<Vec<(&'a Vec<u8>, &'a Entry)>, Diagnostic> {
    let (root, prefix) = (&repository.root, repository.prefix());
    let mut absent: Vec<_> = tracked
        .iter()
        .filter(|(path, entry)| entry.skips_worktree && !left_out::is_derived(path))
        .filter(|(path, _)| place(root, path).symlink_metadata().is_err())
        .collect();
    let is_sparse = || -> Result<bool, Diagnostic> {
        let setting = Git::new(root, "config", &["--type=bool", "--get", "core.sparseCheckout"]).answer()?;
        Ok(setting.is_some_and(|value| text(&value) == "true"))
    };
    if absent.is_empty() || !is_sparse()? {
        return Ok(Vec::new());
    }
    let from_top: Vec<_> =
        absent.iter().map(|(path, _)| place(prefix, path).into_os_string().into_encoded_bytes()).collect();
    let check =
        Git::new(root, "sparse-checkout", &["check-rules", "-z"]).input(terminated(from_top.iter())).finish()?;
    // Before 2.41 git cannot check the rules, and prints nothing here.
    let wanted: BTreeSet<&[u8]> = records(&check.stdout).collect();
    absent.retain(|(path, _)| !wanted.contains(place(prefix, path).as_os_str().as_bytes()));
    Ok(absent)
}

fn add_nested(files: &mut Files, path: &str, folder: &Path, recorded: Option<&Entry>) -> Result<(), Diagnostic> {
    let repository = nested(folder)?;
    let now = take(folder, repository.as_ref())?;
    let mut committed = Files::new();
    if let Some(mut submodule) = recorded.cloned() {
        if let Some(repository) = &repository
            && let Some(head) = repository.head()
        {
            committed = repository.files_in(head)?;
            submodule.object = head.to_owned();
        }
        files.insert(path.to_owned(), submodule.id());
    }
    for inner in differences(&committed, &now) {
        files.insert(format!("{path}/{inner}"), now.get(inner).map_or(DELETED, String::as_str).to_owned());
    }
    Ok(())
}
