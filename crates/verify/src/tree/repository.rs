//! The repository around a workspace, and the trees in its history.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use intentc_base::Diagnostic;
use intentc_process::Ending;
use intentc_spec::governance::Base;

use super::entry::{self, Entries, Mode, name};
use super::git::{Git, failure, records, text, unreadable};
use super::{Files, differences, left_out};

/// The git repository that a workspace is in, at its top or below it.
#[derive(Debug)]
pub struct Repository {
    pub(super) root: PathBuf,
    pub(super) top: PathBuf,
    head: Option<String>,
    /// By a base's commit and tree. Many contracts share one.
    bases: Mutex<HashMap<[Option<String>; 2], Option<Files>>>,
}

impl Repository {
    /// `None` if there is no repository, or no git, or if the repository ignores the workspace and tracks none of it.
    pub fn find(root: &Path) -> Result<Option<Repository>, Diagnostic> {
        let root = root.canonicalize().map_err(|cause| unreadable(root, &cause))?;
        let args = ["--is-inside-work-tree", "--show-cdup", "--verify", "--quiet", "HEAD"];
        let Some(finished) = Git::new(&root, "rev-parse", &args).attempt()? else { return Ok(None) };
        if !matches!(finished.ending, Ending::Exited(0 | 1)) {
            // A repository that git refuses to read is not the same as none.
            let absent = text(&finished.stderr).contains("not a git repository (or any");
            return if absent { Ok(None) } else { Err(failure("rev-parse", &finished)) };
        }
        let output = text(&finished.stdout);
        let mut lines = output.lines();
        if lines.next() != Some("true") {
            return Ok(None);
        }
        let depth = lines.next().unwrap_or_default().matches("../").count();
        let top = root.ancestors().nth(depth).unwrap_or(&root).to_owned();
        let repository = Repository { head: lines.next().map(str::to_owned), root, top, bases: Mutex::default() };
        let disowned = depth > 0 && repository.ignores_workspace()? && repository.tracked()?.is_empty();
        Ok((!disowned).then_some(repository))
    }

    /// The same repository, seen from its top.
    pub fn whole(&self) -> Repository {
        Repository { root: self.top.clone(), top: self.top.clone(), head: self.head.clone(), bases: Mutex::default() }
    }

    pub fn snapshot(&self) -> Result<Files, Diagnostic> {
        super::snapshot::take(&self.root, Some(self))
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Option<&str> {
        self.head.as_deref()
    }

    /// `user.name <user.email>`, as far as they are set.
    pub fn person(&self) -> Option<String> {
        let setting = |key| {
            let value = self.git("config", &["--get", key]).answer().ok()??;
            Some(text(&value)).filter(|value| !value.is_empty())
        };
        match (setting("user.name"), setting("user.email").map(|email| format!("<{email}>"))) {
            (Some(name), Some(email)) => Some(format!("{name} {email}")),
            (name, email) => name.or(email),
        }
    }

    /// The base that stands for `now`: HEAD, and how the paths for which `counts` holds differ from it.
    pub fn base_of(&self, now: &Files, counts: &dyn Fn(&str) -> bool) -> Result<Base, Diagnostic> {
        let (mut base, committed) = match self.head() {
            Some(head) => (self.base_at(head)?, self.files_in(head)?),
            None => (Base::default(), Files::new()),
        };
        for path in differences(&committed, now).into_iter().filter(|path| counts(path)) {
            base.files.insert(path.to_owned(), now.get(path).cloned().unwrap_or_default());
        }
        Ok(base)
    }

    /// Before the first commit, it has no files.
    pub fn base_at_head(&self) -> Result<Base, Diagnostic> {
        self.head().map_or(Ok(Base::default()), |head| self.base_at(head))
    }

    /// The base that `--base REF` names: where HEAD forked from it.
    pub fn base_named(&self, reference: &str) -> Result<Base, Diagnostic> {
        let commit = self.commit_named(reference)?;
        match self.git("merge-base", &[&commit, "HEAD"]).answer()? {
            Some(fork) => self.base_at(&text(&fork)),
            None => Err(Diagnostic::error(
                "bad-base",
                format!("the base `{reference}` has no history in common with HEAD"),
            )
            .help("if this is a shallow clone, run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`)")),
        }
    }

    pub fn commit_named(&self, reference: &str) -> Result<String, Diagnostic> {
        let bad = |fault: &str| Diagnostic::error("bad-base", format!("the base `{reference}` {fault}"));
        if reference.is_empty() || reference.starts_with(['-', '^']) || reference.contains(char::is_control) {
            return Err(
                bad("is not the name of a commit").help("name a branch, a tag or a commit, such as `origin/main`")
            );
        }
        if self.head.is_none() {
            return Err(bad("cannot be used before the first commit").help("commit first, or leave out `--base`"));
        }
        let named = self.git("rev-parse", &["--verify", &format!("{reference}^{{commit}}")]).finish()?;
        let commit = text(&named.stdout);
        if !matches!(named.ending, Ending::Exited(_)) {
            return Err(failure("rev-parse", &named));
        } else if text(&named.stderr).contains("is ambiguous") {
            // Git would take a tag before the branch of the same name, and so judge another change.
            return Err(
                bad("is ambiguous").help("give its full name, such as `refs/heads/main`, or the commit's full id")
            );
        } else if !named.succeeded() || !self.is_object_id(&commit) {
            return Err(bad("names no commit in this repository")
                .help("check the spelling, or fetch it first: a clone may know a branch only as `origin/NAME`"));
        }
        Ok(commit)
    }

    /// `None` if a squash, a rebase or a shallow clone has lost the base.
    pub fn files_at(&self, base: &Base) -> Result<Option<Files>, Diagnostic> {
        let mut files = Files::new();
        if base.commit.is_some() || base.tree.is_some() {
            let mut known = self.bases.lock().unwrap_or_else(PoisonError::into_inner);
            let key = [base.commit.clone(), base.tree.clone()];
            if !known.contains_key(&key) {
                known.insert(key.clone(), self.commit_for(base)?.map(|commit| self.files_in(&commit)).transpose()?);
            }
            let Some(committed) = known[&key].clone() else { return Ok(None) };
            files = committed;
        }
        files.extend(base.files.clone());
        files.retain(|_, id| !id.is_empty());
        Ok(Some(files))
    }

    /// Every version of every file under `folder` that is in any commit of HEAD's history.
    pub fn ever_committed(&self, folder: &str) -> Result<BTreeMap<String, Vec<Vec<u8>>>, Diagnostic> {
        let Some(head) = self.head() else { return Ok(BTreeMap::new()) };
        let folder = format!(":(literal){}", if folder.is_empty() { "." } else { folder });
        let commits = self.git("rev-list", &["--full-history", head, "--", &folder]).output()?;
        if commits.is_empty() {
            return Ok(BTreeMap::new());
        }
        // Unlike `git log`, these obey none of the user's preferences.
        let args = [
            "--stdin",
            "--root",
            "-r",
            "-m",
            "-z",
            "--no-renames",
            "--no-commit-id",
            "--diff-filter=d",
            "--relative",
            "--",
            &folder,
        ];
        let changes = self.git("diff-tree", &args).input(commits).output()?;
        // Each change is `:MODE MODE OLD NEW STATUS`, then its path.
        let fields: Vec<&[u8]> = records(&changes).collect();
        let version = |change: &[&[u8]]| Some((name(change[1]), text(change[0]).split(' ').nth(3)?.to_owned()));
        let versions: BTreeSet<(String, String)> = fields.chunks_exact(2).filter_map(version).collect();
        let mut found = BTreeMap::<String, Vec<Vec<u8>>>::new();
        for ((path, _), content) in versions.iter().zip(self.blobs(versions.iter().map(|(_, id)| id.as_str()))?) {
            found.entry(path.clone()).or_default().extend(content);
        }
        Ok(found)
    }

    /// What `paths` held among `files`: `None` where there was no regular file. One that git never stored is left out.
    pub fn contents<'p>(
        &self,
        files: &Files,
        paths: impl Iterator<Item = &'p str>,
    ) -> Result<BTreeMap<String, Option<Vec<u8>>>, Diagnostic> {
        let mut contents = self.stored(files, paths)?;
        contents
            .iter_mut()
            .filter(|(path, _)| Mode::of(files, path) == Some(Mode::Link))
            .for_each(|(_, it)| *it = None);
        Ok(contents)
    }

    /// The same, but a link has its target for content.
    pub(crate) fn stored<'p>(
        &self,
        files: &Files,
        paths: impl Iterator<Item = &'p str>,
    ) -> Result<BTreeMap<String, Option<Vec<u8>>>, Diagnostic> {
        let id =
            |path: &str| files.get(path).filter(|_| Mode::of(files, path) != Some(Mode::Submodule))?.split('+').next();
        let (present, absent): (Vec<&str>, Vec<&str>) = paths.partition(|path| id(path).is_some());
        let stored: Vec<&str> =
            present.into_iter().filter(|path| id(path).is_some_and(|id| self.is_object_id(id))).collect();
        let read = stored.iter().zip(self.blobs(stored.iter().filter_map(|path| id(path)))?);
        let read = read.filter(|(_, content)| content.is_some()).map(|(path, content)| ((*path).to_owned(), content));
        Ok(read.chain(absent.into_iter().map(|path| (path.to_owned(), None))).collect())
    }

    /// `None` for one that is missing.
    fn blobs<'i>(&self, ids: impl Iterator<Item = &'i str>) -> Result<Vec<Option<Vec<u8>>>, Diagnostic> {
        let ids: String = ids.flat_map(|id| [id, "\n"]).collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let output = self.git("cat-file", &["--batch=%(objectsize)"]).input(ids.into_bytes()).output()?;
        let (mut blobs, mut rest) = (Vec::new(), &output[..]);
        while let Some(end) = rest.iter().position(|byte| *byte == b'\n') {
            let (size, after) = rest.split_at(end + 1);
            let content = text(size).parse().ok().and_then(|size: usize| after.split_at_checked(size + 1));
            rest = content.map_or(after, |(_, rest)| rest);
            blobs.push(content.map(|(content, _)| content[..content.len() - 1].to_vec()));
        }
        Ok(blobs)
    }

    /// The files of the repository that lie outside the workspace, which its code may depend on by path.
    pub fn surroundings(&self) -> Result<super::Files, Diagnostic> {
        if self.root == self.top {
            return Ok(super::Files::new());
        }
        let mut files = super::snapshot(&self.top)?;
        files.retain(|path, _| !Path::new(path).starts_with(self.prefix()));
        Ok(files)
    }

    /// The workspace's path from the top.
    pub fn prefix(&self) -> &Path {
        self.root.strip_prefix(&self.top).unwrap_or(Path::new(""))
    }

    /// What is in the index or in HEAD, so that dropping a file from the index does not hide it.
    pub(super) fn tracked(&self) -> Result<Entries, Diagnostic> {
        let mut entries = self.head().map(|head| self.entries_in(head)).transpose()?.unwrap_or_default();
        entries.extend(entry::parse(&self.git("ls-files", &["-t", "--stage", "-z"]).output()?)?);
        Ok(entries)
    }

    pub fn files_in(&self, commit: &str) -> Result<Files, Diagnostic> {
        let entries = self.entries_in(commit)?.into_iter().filter(|(path, _)| !left_out::is_derived(path));
        Ok(entries.map(|(path, entry)| (name(&path), entry.id())).collect())
    }

    fn entries_in(&self, commit: &str) -> Result<Entries, Diagnostic> {
        let mut entries = entry::parse(&self.git("ls-tree", &["-r", "-z", commit]).output()?)?;
        // This is the workspace's own folder, in a commit where it was a submodule.
        entries.remove(&b"./"[..]);
        Ok(entries)
    }

    pub fn base_at(&self, commit: &str) -> Result<Base, Diagnostic> {
        Ok(Base { commit: Some(commit.to_owned()), tree: self.trees(&[commit])?.pop(), files: Files::new() })
    }

    /// The base's commit if it is in HEAD's history, or else one there with the same tree.
    fn commit_for(&self, base: &Base) -> Result<Option<String>, Diagnostic> {
        let Some(head) = self.head() else { return Ok(None) };
        if let Some(commit) = base.commit.as_deref().filter(|commit| self.is_object_id(commit))
            && (commit == head || self.git("merge-base", &["--is-ancestor", commit, head]).finish()?.succeeded())
        {
            return Ok(Some(commit.to_owned()));
        }
        let history = text(&self.git("rev-list", &[head, "--"]).output()?);
        let commits: Vec<&str> = history.lines().collect();
        let same = self.trees(&commits)?.iter().position(|tree| Some(tree) == base.tree.as_ref());
        Ok(same.and_then(|position| commits.get(position)).map(|commit| (*commit).to_owned()))
    }

    /// The tree of the workspace's folder in each commit: the empty tree where there is no such folder.
    fn trees(&self, commits: &[&str]) -> Result<Vec<String>, Diagnostic> {
        let names: String = commits.iter().map(|commit| format!("{commit}:./\n")).collect();
        let found = text(&self.git("cat-file", &["--batch-check=%(objectname)"]).input(names.into()).output()?);
        let mut empty = String::new();
        if !found.lines().all(|line| self.is_object_id(line)) {
            empty = text(&self.git("hash-object", &["-t", "tree", "--stdin"]).output()?);
        }
        Ok(found.lines().map(|line| if self.is_object_id(line) { line } else { &empty }.to_owned()).collect())
    }

    /// Whether a rule from outside the workspace ignores whatever is put in it, as `work/` and `work/*` both do.
    fn ignores_workspace(&self) -> Result<bool, Diagnostic> {
        let check = self.git("check-ignore", &["--no-index", "--verbose", "-z", "--stdin"]);
        let Some(output) = check.input(b"any-file-at-all\0".into()).answer()? else { return Ok(false) };
        let [source, _line, pattern, _path] = records(&output).collect::<Vec<_>>()[..] else { return Ok(false) };
        Ok(!pattern.starts_with(b"!") && !Path::new(OsStr::from_bytes(source)).starts_with(self.prefix()))
    }

    /// A full id in this repository's format, which git cannot take for an option or a ref.
    fn is_object_id(&self, text: &str) -> bool {
        self.head().is_some_and(|head| head.len() == text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    pub(super) fn git(&self, command: &'static str, args: &[&str]) -> Git {
        Git::new(&self.root, command, args)
    }
}
