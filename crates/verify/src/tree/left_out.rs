//! What is no part of a tree even when no `.gitignore` says so. Running the tests writes these files, and must not
//! void its own evidence. A name alone never makes a folder a cache, or any code could be kept there unseen.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The workspace's own derived data, which is left out of snapshots and commits alike.
pub(super) fn is_derived(path: &[u8]) -> bool {
    let mut parts = path.split(|byte| *byte == b'/');
    match (parts.next(), parts.next(), parts.next()) {
        (Some(b".intentc"), ..) | (Some(b".agent-spec"), Some(b"graph" | b"runs" | b"trace"), _) => true,
        (Some(b".agent-spec"), Some(name), None) => name.ends_with(b".json"),
        _ => false,
    }
}

pub(super) fn is_cache_folder(folder: &Path) -> bool {
    let beside = |name| folder.with_file_name(name).is_file();
    let holds = |name| folder.join(name).exists();
    match name(folder) {
        b"target" => beside("Cargo.toml") && is_tagged(folder),
        b".pytest_cache" | b".mypy_cache" | b".ruff_cache" | b".tox" | b".nox" => is_tagged(folder),
        b".hypothesis" => ["constants", "examples", "unicode_data"].into_iter().any(holds),
        b"node_modules" => {
            let installers = [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"];
            beside("package.json") && installers.into_iter().any(holds)
        }
        b".intentc" => beside("intentc.toml"),
        _ => false,
    }
}

pub(super) fn is_virtual_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file() && folder.join("bin/python").symlink_metadata().is_ok()
}

pub(super) fn is_cache_file(file: &Path) -> bool {
    let parent = file.parent().map(name).unwrap_or_default();
    match name(file) {
        b".coverage" => starts_with(file, b"SQLite format 3\0"),
        name => parent == b"__pycache__" && name.ends_with(b".pyc"),
    }
}

/// See <https://bford.info/cachedir/>.
fn is_tagged(folder: &Path) -> bool {
    starts_with(&folder.join("CACHEDIR.TAG"), b"Signature: 8a477f597d28d172789f06886806bc55")
}

fn starts_with(file: &Path, signature: &[u8]) -> bool {
    file.is_file() && fs::read(file).is_ok_and(|bytes| bytes.starts_with(signature))
}

fn name(path: &Path) -> &[u8] {
    path.file_name().unwrap_or_default().as_bytes()
}
