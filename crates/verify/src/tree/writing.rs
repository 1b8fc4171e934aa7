//! What intentc adds to a repository: commits, refs and worktrees. It never touches the user's index or HEAD.

use std::path::Path;

use intentc_base::Diagnostic;

use super::git::{Git, failed, text};
use super::{Files, Mode, Repository};

impl Repository {
    /// A child of `parent` in which `paths` are as they are on the disk; or `parent`, if there are none.
    pub fn commit(&self, parent: &str, paths: &[&str], message: &str) -> Result<String, Diagnostic> {
        if paths.is_empty() {
            return Ok(parent.to_owned());
        }
        let folder = tempfile::tempdir().map_err(|cause| failed(format!("cannot make a temporary folder: {cause}")))?;
        let index = folder.path().join("index");
        let git = |command, args: &[&str]| self.git(command, args).index(&index);
        git("read-tree", &[parent]).output()?;
        // A file inside a submodule would take the submodule's place.
        let known = self.files_in(parent)?;
        let is_in_submodule = |path: &str| {
            path.match_indices('/').any(|(end, _)| Mode::of(&known, &path[..end]) == Some(Mode::Submodule))
        };
        let paths: Vec<&str> = paths.iter().copied().filter(|path| !is_in_submodule(path)).collect();
        git("update-index", &["--add", "--remove", "--replace", "-z", "--stdin"]).input(listed(&paths)).output()?;
        let tree = text(&git("write-tree", &[]).output()?);
        let commit = git("commit-tree", &["--no-gpg-sign", "-p", parent, &tree]).by_intentc();
        Ok(text(&commit.input(format!("{message}\n").into_bytes()).output()?))
    }

    /// A commit of the files as they are on the disk, and the paths in which it differs from `parent`.
    pub fn commit_all(&self, parent: &str, message: &str) -> Result<(String, Vec<String>), Diagnostic> {
        let (before, now) = (self.files_in(parent)?, self.snapshot()?);
        let changed = super::differences(&before, &now);
        Ok((self.commit(parent, &changed, message)?, changed.into_iter().map(str::to_owned).collect()))
    }

    pub fn set_ref(&self, name: &str, commit: &str) -> Result<(), Diagnostic> {
        self.git("update-ref", &["--no-deref", name, commit]).by_intentc().output().map(drop)
    }

    /// False if there is one of that name already, unless it is at `replacing` and is not checked out.
    pub fn make_branch(&self, name: &str, commit: &str, replacing: Option<&str>) -> Result<bool, Diagnostic> {
        let at = self
            .git("rev-parse", &["--verify", "--quiet", &format!("refs/heads/{name}")])
            .answer()?
            .map(|id| text(&id));
        match at.as_deref() {
            Some(at) if at == commit => Ok(true),
            Some(at) if Some(at) != replacing => Ok(false),
            Some(_) => Ok(self.git("branch", &["--force", name, commit]).by_intentc().finish()?.succeeded()),
            None => self.git("branch", &[name, commit]).by_intentc().output().map(|_| true),
        }
    }

    /// Gives the text of its `.git` file.
    pub fn add_worktree(&self, folder: &Path, commit: &str) -> Result<String, Diagnostic> {
        self.git("worktree", &["add", "--quiet", "--force", "--detach"])
            .path(folder)
            .path(Path::new(commit))
            .by_intentc()
            .output()?;
        std::fs::read_to_string(folder.join(".git")).map_err(|cause| super::git::unreadable(folder, &cause))
    }

    pub fn remove_worktree(&self, folder: &Path) -> Result<(), Diagnostic> {
        self.git("worktree", &["remove", "--force", "--force"]).path(folder).output().map(drop)
    }

    /// Only for a checkout of intentc's own: HEAD and the index become `commit`, and the files stay.
    pub fn stand_at(&self, commit: &str) -> Result<(), Diagnostic> {
        self.git("read-tree", &[commit]).output().and_then(|_| self.set_ref("HEAD", commit))
    }

    /// Only for a checkout of intentc's own: `paths` become as they are in `commit`, whose files are `then`.
    pub fn put_back(&self, commit: &str, then: &Files, paths: &[&str]) -> Result<(), Diagnostic> {
        let (kept, added): (Vec<&str>, Vec<&str>) = paths.iter().partition(|path| then.contains_key(**path));
        for file in added.into_iter().map(|path| self.root.join(path)).filter(|file| file.symlink_metadata().is_ok()) {
            std::fs::remove_file(&file)
                .map_err(|cause| failed(format!("cannot remove {}: {cause}", file.display())))?;
        }
        if !kept.is_empty() {
            let folder =
                tempfile::tempdir().map_err(|cause| failed(format!("cannot make a temporary folder: {cause}")))?;
            let index = folder.path().join("index");
            self.git("read-tree", &[commit]).index(&index).output()?;
            self.git("checkout-index", &["--force", "-z", "--stdin"]).index(&index).input(listed(&kept)).output()?;
        }
        Ok(())
    }
}

fn listed(paths: &[&str]) -> Vec<u8> {
    paths.iter().flat_map(|path| path.bytes().chain([0])).collect()
}

/// A commit's files in a temporary repository of their own. It borrows objects, and none of the other's settings or hooks.
pub struct Checkout {
    _folder: tempfile::TempDir,
    /// The workspace's root in it.
    pub root: std::path::PathBuf,
}

impl Checkout {
    pub fn of(source: &Repository, commit: &str) -> Result<Checkout, Diagnostic> {
        let unwritable = |cause: std::io::Error| failed(format!("cannot make a temporary checkout: {cause}"));
        let folder = tempfile::Builder::new().prefix("intentc-").tempdir().map_err(unwritable)?;
        let top = folder.path().canonicalize().map_err(unwritable)?.join("checkout");
        let facts = text(
            &source
                .git("rev-parse", &["--show-object-format", "--path-format=absolute", "--git-common-dir"])
                .output()?,
        );
        let (format, common) =
            facts.split_once('\n').map(|(format, common)| (format, Path::new(common))).unwrap_or(("sha1", &source.top));
        Git::new(folder.path(), "init", &["--quiet", "--template=", &format!("--object-format={format}")])
            .path(&top)
            .output()?;
        std::fs::write(top.join(".git/objects/info/alternates"), format!("{}\n", common.join("objects").display()))
            .map_err(unwritable)?;
        if common.join("shallow").exists() {
            std::fs::copy(common.join("shallow"), top.join(".git/shallow")).map_err(unwritable)?;
        }
        Git::new(&top, "checkout", &["--quiet", "--detach", commit]).by_intentc().output()?;
        Ok(Checkout { root: top.join(source.prefix()), _folder: folder })
    }
}
