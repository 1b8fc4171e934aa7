//! The one place where people's files are read and written.

use std::io::{self, Read, Write};
use std::path::Path;

use intentc_base::{Diagnostic, Source, decode};

use crate::{Error, Result, Workspace};

pub(crate) const MAX_BYTES: u64 = 64 << 20;

/// Reads a file that a person wrote, or standard input for `-`. Diagnostics call it by the path as given.
pub fn read(path: &Path) -> Result<Source> {
    read_as(path, &path.to_string_lossy())
}

pub(crate) fn read_as(path: &Path, name: &str) -> Result<Source> {
    Ok(decode(name, &bytes(path, name)?)?)
}

pub(crate) fn bytes(path: &Path, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = match path.as_os_str() == "-" {
        true => io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes),
        false => std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)),
    };
    if read.map_err(|fault| Diagnostic::error("unreadable", format!("cannot read {name}: {fault}")))? as u64 > MAX_BYTES
    {
        return Err(Diagnostic::error("limit-exceeded", format!("{name} is larger than {} MB", MAX_BYTES >> 20)).into());
    }
    Ok(bytes)
}

/// Writes all of `text` or leaves the file as it was.
pub fn write(path: &Path, text: &str) -> Result<()> {
    write_bytes(path, text.as_bytes())
}

/// The same, for a file that a person named as a command's output. A slip must not cost a database or a contract.
pub fn write_output(path: &Path, text: &str) -> Result<()> {
    let mut start = Vec::new();
    if path.is_file() {
        drop(std::fs::File::open(path).and_then(|file| file.take(1000).read_to_end(&mut start)));
    }
    let is_guarded = || {
        let real = path.canonicalize().ok()?;
        Some(intentc_verify::is_guarded(real.strip_prefix(Workspace::root_of(&real)?).ok()?.to_str()?))
    };
    let (why, help) = match () {
        _ if path.as_os_str() == "-" => ("is no file's name", "/dev/stdout is standard output"),
        _ if start.contains(&0) => ("is not a text file, and would be overwritten", "name another file"),
        _ if is_guarded() == Some(true) => ("is one of the workspace's own files", "name another file"),
        _ => return write(path, text),
    };
    Err(Diagnostic::error("bad-output", format!("`{}` {why}", path.display())).help(help).into())
}

/// Writes every file, and deletes those with no text, or puts them all back as they were.
pub(crate) fn write_all<'t>(root: &Path, files: impl IntoIterator<Item = (&'t str, Option<&'t str>)>) -> Result<()> {
    let put = |path: &Path, bytes: Option<&[u8]>| match bytes {
        Some(bytes) => write_bytes(path, bytes),
        None => std::fs::remove_file(path).map_err(|fault| unwritable(path, &fault)),
    };
    let mut done: Vec<(_, Option<Vec<u8>>)> = Vec::new();
    for (path, text) in files.into_iter().map(|(path, text)| (root.join(path), text)) {
        // One that cannot be read could not be put back.
        let before = match std::fs::read(&path) {
            Err(fault) if fault.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(|fault| unwritable(&path, &fault)),
        };
        match before.and_then(|before| put(&path, text.map(str::as_bytes)).map(|()| before)) {
            Ok(before) => done.push((path, before)),
            Err(fault) => {
                done.iter()
                    .rev()
                    .for_each(|(path, before): &(std::path::PathBuf, _)| drop(put(path, before.as_deref())));
                return Err(fault);
            }
        }
    }
    Ok(())
}

fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || {
        // A pipe or a device, such as /dev/stdout, cannot be replaced.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return std::fs::write(path, bytes);
        }
        // A link stays a link, and a private file private.
        let path = &std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        // `make_in` gives the file the usual permissions, where `tempfile_in` would make it private.
        let mut file =
            tempfile::Builder::new().prefix(".intentc-").make_in(folder, |path| std::fs::File::create_new(path))?;
        if let Ok(old) = std::fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|fault| fault.error)
    };
    attempt().map_err(|fault| unwritable(path, &fault))
}

pub(crate) fn unwritable(path: &Path, fault: &dyn std::fmt::Display) -> Error {
    Error::environment(Diagnostic::error("unwritable", format!("cannot write {}: {fault}", path.display())))
}
