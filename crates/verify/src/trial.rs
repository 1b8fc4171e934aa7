//! A checkout in which files are exchanged for earlier ones, to see what tests then say.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{PermissionsExt, symlink};

use intentc_base::Diagnostic;
use intentc_code::Change;

use crate::Scope;
use crate::providers::Site;
use crate::tree::{Files, Mode, Repository};

/// Each file's content or link's target, or `None` if it is to be absent.
pub(crate) type Contents = BTreeMap<String, Option<Vec<u8>>>;

/// A checkout that is about to be thrown away, with its change from the files as they were `before`.
pub struct Trial<'a> {
    pub scope: &'a Scope<'a>,
    pub site: &'a Site,
    pub repository: &'a Repository,
    pub before: &'a Files,
    pub now: &'a Files,
    pub change: &'a Change<'a>,
}

impl Trial<'_> {
    /// The `paths` as they are on the disk, to be laid again.
    pub(crate) fn lift<'p>(&self, paths: impl Iterator<Item = &'p String>) -> Contents {
        let content = |path: &String| {
            let file = self.site.root.join(path);
            fs::read_link(&file).map(|target| target.into_os_string().into_vec()).or_else(|_| fs::read(&file)).ok()
        };
        paths.map(|path| (path.clone(), content(path))).collect()
    }

    /// Each is of the kind that it has among `kinds`, so that no test fails for a lost link or permission.
    pub(crate) fn lay(&self, contents: &Contents, kinds: &Files) -> Result<(), Diagnostic> {
        contents.iter().try_for_each(|(path, content)| {
            let file = self.site.root.join(path);
            // Writing through a link would change another file.
            let cleared = if file.symlink_metadata().is_ok() { fs::remove_file(&file) } else { Ok(()) };
            let write = |bytes: &Vec<u8>| {
                fs::create_dir_all(file.parent().unwrap_or(&file))?;
                match Mode::of(kinds, path) {
                    Some(Mode::Link) => symlink(OsStr::from_bytes(bytes), &file),
                    Some(Mode::Executable) => fs::write(&file, bytes)
                        .and_then(|()| fs::set_permissions(&file, PermissionsExt::from_mode(0o755))),
                    _ => fs::write(&file, bytes),
                }
            };
            let laid = cleared.and_then(|()| content.as_ref().map_or(Ok(()), write));
            laid.map_err(|cause| Diagnostic::error("unwritable", format!("cannot write {}: {cause}", file.display())))
        })
    }
}
