//! Where tools run, and how they are found there.

use std::collections::BTreeSet;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use intentc_base::Diagnostic;
use intentc_process::Program;

use super::output::{ending, excerpt, reason};
use super::{Evidence, Outcome};
use crate::signing::KEY_VARIABLE;
use crate::tree::{self, REDIRECTIONS, Repository};

pub(super) const OUTPUT_LIMIT: usize = 64 << 20;
const VIRTUAL_ENVIRONMENTS: [&str; 2] = [".venv/bin", "venv/bin"];

#[derive(Clone, Debug)]
pub struct Site {
    pub root: PathBuf,
    /// The workspace that `root` is a checkout of, or `root` itself. It lends its virtual environments.
    pub home: PathBuf,
    /// For each process.
    pub timeout: Duration,
}

impl Site {
    pub fn new(root: &Path, home: &Path, timeout: Duration) -> Site {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Site { root: real(root), home: real(home), timeout }
    }

    /// The project's own installs come before `PATH`.
    fn search_path(&self, folder: &Path) -> OsString {
        let inside = folder.strip_prefix(&self.root).unwrap_or(Path::new(""));
        let own = inside.ancestors().flat_map(|above| {
            VIRTUAL_ENVIRONMENTS.iter().chain(&["node_modules/.bin"]).map(move |bin| self.root.join(above).join(bin))
        });
        let lent = inside.ancestors().flat_map(|above| VIRTUAL_ENVIRONMENTS.map(|bin| self.home.join(above).join(bin)));
        before("PATH", own.chain(lent))
    }

    pub(super) fn has_program(&self, folder: &Path, name: &str) -> bool {
        match name.contains('/') {
            true => folder.join(name).is_file(),
            false => env::split_paths(&self.search_path(folder)).any(|bin| bin.join(name).is_file()),
        }
    }

    /// `command` must not be empty.
    pub(super) fn program(&self, folder: &Path, command: &[OsString]) -> Program {
        let executable = Path::new(&command[0]);
        let executable = if executable.components().count() > 1 { &folder.join(executable) } else { executable };
        let program = untrusted_program(executable).args(&command[1..]).folder(folder).leaving_nothing();
        let program = program.env("PATH", self.search_path(folder)).env("NO_COLOR", "1").without_env("FORCE_COLOR");
        program.timeout(self.timeout).output_limit(OUTPUT_LIMIT)
    }

    /// Makes a fresh checkout ready, by the policy's `setup`.
    pub fn set_up(&self, commands: &[Vec<String>]) -> Result<(), Box<Evidence>> {
        for command in commands {
            let failed =
                |why: String| Evidence::new(Outcome::Unavailable, format!("the setup `{}` {why}", command.join(" ")));
            let program = self.program(&self.root, &command.iter().map(OsString::from).collect::<Vec<_>>());
            let finished = program
                .env("INTENTC_WORKSPACE", &self.home)
                .run()
                .map_err(|cause| failed(format!("failed: {cause}")))?;
            if !finished.succeeded() {
                let why = format!("{}{}", ending(finished.ending, self.timeout), reason(&finished.stderr));
                return Err(failed(why).with_findings(excerpt(&String::from_utf8_lossy(&finished.stderr))).into());
            }
        }
        Ok(())
    }

    /// Removes the files that are no part of the tree from each folder with one of the `names` beside a file that is.
    pub(super) fn empty_caches(&self, names: &[String]) -> Result<(), Diagnostic> {
        if names.is_empty() {
            return Ok(());
        }
        let listed = tree::list(&self.root, Repository::find(&self.root)?.as_ref())?;
        let files: BTreeSet<PathBuf> = listed.iter().map(|path| self.root.join(path)).collect();
        let folders: BTreeSet<&Path> = files.iter().filter_map(|file| file.parent()).collect();
        let caches = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        for cache in caches {
            if cache.is_symlink() {
                let message = format!("{} is a link, so what it holds cannot be cleared", cache.display());
                return Err(Diagnostic::error("unwritable", message));
            }
            let held = std::fs::read_dir(&cache).into_iter().flatten().flatten().map(|entry| entry.path());
            for file in held.filter(|file| !file.is_dir() && !files.contains(file)) {
                if let Some(cause) = std::fs::remove_file(&file).err().filter(|_| file.exists()) {
                    return Err(Diagnostic::error("unwritable", format!("cannot remove {}: {cause}", file.display())));
                }
            }
        }
        Ok(())
    }

    /// A path that a tool gave from `folder`, as it is from the root if it is inside that.
    pub(crate) fn name_of(&self, folder: &Path, file: &str) -> String {
        name_from(&self.root, folder, file)
    }
}

/// For a program that runs the code under judgement. It gets no key to sign with, and its git is not pointed at the
/// repository of a hook that called intentc.
pub fn untrusted_program(executable: impl AsRef<OsStr>) -> Program {
    REDIRECTIONS.iter().chain(&[KEY_VARIABLE]).fold(Program::new(executable), Program::without_env)
}

pub(super) fn name_from(root: &Path, folder: &Path, file: &str) -> String {
    let mut path = folder.to_owned();
    for component in Path::new(file).components() {
        match component {
            Component::ParentDir => drop(path.pop()),
            Component::CurDir => {}
            other => path.push(other),
        }
    }
    path.strip_prefix(root).unwrap_or(&path).display().to_string()
}

/// The value of a variable that lists folders, with those of `folders` that exist put first.
pub(super) fn before(variable: &str, folders: impl Iterator<Item = PathBuf>) -> OsString {
    let inherited = env::var_os(variable).unwrap_or_default();
    let rest = env::split_paths(&inherited).filter(|_| !inherited.is_empty());
    env::join_paths(folders.filter(|folder| folder.is_dir()).chain(rest)).unwrap_or_else(|_| inherited.clone())
}
