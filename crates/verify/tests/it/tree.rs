//! Snapshots and bases, against real git.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use intentc_spec::governance::Base;
use intentc_verify::tree::{Files, Repository, differences, snapshot};

const TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";
const NONE: [&str; 0] = [];

/// The code under test reads the process's environment, so each test runs again in a process with an empty home.
fn isolated_with(variables: &[(&str, &str)], test: impl FnOnce(Folder)) {
    if let Some(home) = std::env::var_os("INTENTC_TREE_TEST_HOME") {
        return test(Folder(home.into()));
    }
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join(".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n").unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .envs([("HOME", home.path()), ("INTENTC_TREE_TEST_HOME", home.path())])
        .env("GIT_CEILING_DIRECTORIES", home.path().parent().unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
}

fn isolated(test: impl FnOnce(Folder)) {
    isolated_with(&[], test);
}

struct Folder(PathBuf);

impl Folder {
    fn at(&self, path: &str) -> Folder {
        fs::create_dir_all(self.0.join(path)).unwrap();
        Folder(self.0.join(path))
    }

    /// A repository with `src/lib.rs` committed on `main`.
    fn project(&self, path: &str) -> Folder {
        let project = self.at(path);
        project.git("init -b main");
        project.write("src/lib.rs", "2000\n").commit();
        project
    }

    fn cloned(&self, options: &str, from: &Folder, name: &str) -> Folder {
        self.git(&format!("clone {options} file://{} {name}", from.0.display()));
        self.at(name)
    }

    fn git(&self, line: &str) -> String {
        let mut git = Command::new("git");
        git.args(line.split_whitespace()).current_dir(&self.0).env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
        let output = git.output().unwrap();
        assert!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn write(&self, path: impl AsRef<Path>, text: &str) -> &Folder {
        let file = self.0.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
        self
    }

    fn remove(&self, path: &str) -> &Folder {
        fs::remove_file(self.0.join(path)).unwrap();
        self
    }

    fn chmod(&self, path: &str, mode: u32) {
        fs::set_permissions(self.0.join(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    fn commit(&self) -> String {
        self.git("add -A");
        self.git("commit --allow-empty -m work");
        self.git("rev-parse HEAD")
    }

    fn files(&self) -> Files {
        snapshot(&self.0).unwrap()
    }

    fn paths(&self) -> Vec<String> {
        self.files().into_keys().collect()
    }

    fn repository(&self) -> Repository {
        Repository::find(&self.0).unwrap().unwrap()
    }

    fn base(&self) -> Base {
        self.repository().base_of(&self.files(), &|_| true).unwrap()
    }

    fn files_at(&self, base: &Base) -> Option<Files> {
        self.repository().files_at(base).unwrap()
    }

    /// How the snapshot differs from HEAD.
    fn changes(&self) -> Vec<String> {
        self.base().files.into_keys().collect()
    }
}

#[test]
fn ids_are_gits_own_with_the_mode() {
    isolated(|home| {
        let project = home.project("p");
        project.write("run.sh", "").chmod("run.sh", 0o755);
        symlink("nowhere", project.0.join("link")).unwrap();
        let files = project.files();
        project.commit();
        assert_eq!(files["run.sh"], "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391+x");
        assert_eq!(files["link"], project.git("rev-parse HEAD:link") + "+link");
        assert_eq!(files["src/lib.rs"], project.git("rev-parse HEAD:src/lib.rs"));
        assert_eq!(project.changes(), NONE);
        project.chmod("run.sh", 0o644);
        project.remove("link").write("link", "nowhere");
        assert_eq!(project.changes(), ["link", "run.sh"]);
        project.git("config core.fileMode false");
        assert_eq!(project.changes(), ["link"]);
    });
}

#[test]
fn line_ends_are_filtered_as_git_add_would() {
    isolated(|home| {
        let project = home.project("p");
        project.write("sub/old.txt", "committed with\r\n").write("sub/new.txt", "a\n").commit();
        project.git("config core.autocrlf true");
        project.git("config core.safecrlf true");
        project.write("sub/new.txt", "a\r\n");
        assert_eq!(project.at("sub").changes(), NONE);
        project.git("config core.autocrlf false");
        assert_eq!(project.changes(), ["sub/new.txt"]);
        project.write(".gitattributes", "new.txt text eol=crlf\n");
        assert_eq!(project.changes(), [".gitattributes"]);
    });
}

#[test]
fn neither_the_index_nor_file_times_hide_an_edit() {
    isolated(|home| {
        let project = home.project("p");
        project.write("assumed", "1").write("skipped", "1").write("gone", "1").write("dropped.log", "1").commit();
        project.write(".gitignore", "*.log\n").commit();
        let touch = || fs::File::open(project.0.join("src/lib.rs")).unwrap().set_modified(std::time::UNIX_EPOCH);
        touch().unwrap();
        for line in [
            "config core.trustctime false",
            "config core.checkStat minimal",
            "update-index --refresh",
            "update-index --assume-unchanged assumed",
            "update-index --skip-worktree skipped gone",
            "rm --cached dropped.log",
        ] {
            project.git(line);
        }
        assert_eq!(project.changes(), NONE);
        project.write("assumed", "2").write("skipped", "2").write("dropped.log", "2").remove("gone");
        project.write("src/lib.rs", "9000\n");
        touch().unwrap();
        assert_eq!(project.changes(), ["assumed", "dropped.log", "gone", "skipped", "src/lib.rs"]);
    });
}

#[test]
fn only_rules_that_a_reviewer_can_see_and_the_users_own_hide_a_file() {
    isolated(|home| {
        let project = home.project("p");
        project.write("logs/.gitignore", "*\n").git("add -f logs/.gitignore");
        project.commit();
        home.write(".config/git/ignore", "*.swp\n");
        project.write(".git/info/exclude", "excluded\n").write(".git/more", "configured\n");
        project.git("config core.excludesFile .git/more");
        project.write("new/.gitignore", "*\n").write(".ignore", "*\n");
        for path in ["excluded", "configured", "new/ship.sh", "logs/today", "a.swp"] {
            project.write(path, "");
        }
        assert_eq!(project.changes(), [".ignore", "configured", "excluded", "new/.gitignore", "new/ship.sh"]);
        home.write("mine", "new/\n.ignore\n").git("config --global core.excludesFile ~/mine");
        assert_eq!(project.changes(), ["a.swp", "configured", "excluded"]);
    });
}

#[test]
fn ignore_patterns_mean_what_they_mean_to_git() {
    isolated(|home| {
        let project = home.project("p");
        project.write(".gitignore", "\u{FEFF}*.log\r\n!keep.log\n/top\nout/\n!out/a\n*.{c,h}\n[[:digit:]]*\nd/**/e \n");
        project.write("d/.gitignore", "!b.log\n/x\n");
        let paths = "a.log keep.log top d/top out/a d/out a.c 1a d/e d/f/e d/b.log d/x d/f/x";
        for path in paths.split(' ') {
            project.write(path, "");
        }
        assert_eq!(project.changes().join("\n"), project.git("ls-files --others --exclude-standard"));
    });
}

#[test]
fn real_caches_are_left_out_and_lookalikes_are_not() {
    isolated(|home| {
        let project = home.project("p");
        project.write("Cargo.toml", "").write("target/tracked", "1").write(".agent-spec/runs/old.json", "").commit();
        project.write("target/CACHEDIR.TAG", TAG).write(".pytest_cache/CACHEDIR.TAG", TAG);
        project.write("src/target/CACHEDIR.TAG", TAG).write("target/tracked", "2");
        let hidden = ".intentc/store .agent-spec/graph/a .agent-spec/a.json target/debug/a .pytest_cache/v/a \
                      env/pyvenv.cfg env/bin/python __pycache__/a.pyc";
        let shown = ".agent-spec/archive/a.json __pycache__/a.py node_modules/a src/.intentc/a tools/pyvenv.cfg";
        for path in hidden.split(' ').chain(shown.split(' ')) {
            project.write(path, "");
        }
        let mut expected: Vec<_> = shown.split(' ').chain(["src/target/CACHEDIR.TAG", "target/tracked"]).collect();
        expected.sort_unstable();
        assert_eq!(project.changes(), expected);
    });
}

#[test]
fn nothing_is_written() {
    fn contents(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
        let paths = fs::read_dir(folder).unwrap().map(|child| child.unwrap().path());
        paths
            .flat_map(
                |path| if path.is_dir() { contents(&path) } else { vec![(path.clone(), fs::read(path).unwrap())] },
            )
            .collect()
    }
    isolated(|home| {
        let project = home.project("p");
        project.git("config core.splitIndex true");
        project.write(".git/hooks/post-index-change", "#!/bin/sh\ntouch ran\n").write("new", "text");
        project.chmod(".git/hooks/post-index-change", 0o755);
        let before = contents(&project.0);
        assert_eq!(project.changes(), ["new"]);
        assert!(contents(&project.0) == before);
    });
}

#[test]
fn a_workspace_may_be_below_the_top_or_in_a_linked_worktree() {
    isolated(|home| {
        let project = home.project("p");
        let workspace = project.at("a b/[w]");
        let unborn = workspace.write("one", "1").base();
        project.write(".gitignore", "*.log\n").commit();
        project.write("outside", "");
        workspace.write("two", "2").write("a.log", "");
        assert_eq!(workspace.paths(), ["one", "two"]);
        assert_eq!(workspace.changes(), ["two"]);
        assert_eq!(workspace.files_at(&unborn).unwrap().into_keys().collect::<Vec<_>>(), ["one"]);
        project.git("worktree add ../linked");
        assert_eq!(home.at("linked").write("three", "").changes(), ["three"]);
    });
}

#[test]
fn a_hooks_variables_are_disregarded() {
    isolated_with(&[("GIT_DIR", ".git"), ("GIT_INDEX_FILE", ".git/next-index.lock")], |home| {
        let project = home.project("p");
        assert_eq!(project.at("src").write("new.rs", "").changes(), ["new.rs"]);
        assert!(!project.0.join(".git/next-index.lock").exists());
    });
}

fn works_without_a_repository(folder: &Folder) {
    folder.write(".gitignore", "*.log\n").write("a.log", "").write("a", "1").write("b", "1");
    assert!(Repository::find(&folder.0).unwrap().is_none());
    let before = folder.files();
    assert_eq!(before.keys().collect::<Vec<_>>(), [".gitignore", "a", "b"]);
    assert_eq!(differences(&before, &folder.write("a", "2").files()), ["a"]);
}

#[test]
fn a_folder_outside_a_repository_or_ignored_by_it_has_a_snapshot() {
    isolated(|home| {
        works_without_a_repository(&home.at("plain"));
        let project = home.project("p");
        project.write(".gitignore", "scratch/\nloose/*\nsrc/\n");
        works_without_a_repository(&project.at("scratch/deep"));
        works_without_a_repository(&project.at("loose"));
        assert_eq!(project.at("src").write("lib.rs", "").changes(), ["lib.rs"]);
    });
}

#[test]
fn git_need_not_be_installed() {
    isolated_with(&[("PATH", "/nonexistent")], |home| works_without_a_repository(&home.at("p")));
}

#[test]
fn a_broken_repository_is_an_error() {
    isolated(|home| {
        let project = home.project("p");
        project.write(".git/config", "[broken");
        assert_eq!(snapshot(&project.0).unwrap_err().code, "git-failed");
    });
}

#[test]
fn edits_inside_submodules_and_nested_repositories_show() {
    isolated(|home| {
        let (project, _) = (home.project("p"), home.project("library"));
        project.git("-c protocol.file.allow=always submodule add ../library sub");
        project.commit();
        assert_eq!(project.changes(), NONE);
        let clone = home.cloned("", &project, "clone");
        assert_eq!(clone.files(), project.files());
        assert_eq!(clone.write("sub/stray", "").changes(), ["sub/stray"]);

        project.write("sub/new", "").remove("sub/src/lib.rs");
        assert_eq!(project.changes(), ["sub/new", "sub/src/lib.rs"]);
        let repository = Repository::find(&project.0).unwrap().unwrap();
        let (commit, _) = repository.commit_all(repository.head().unwrap(), "work").unwrap();
        assert!(repository.files_in(&commit).unwrap()["sub"].ends_with("+submodule"));
        project.at("sub").commit();
        assert_eq!(project.changes(), ["sub"]);

        let nested = project.project("nested");
        project.at("src").git("init");
        let before = project.files();
        nested.write("src/lib.rs", "9000\n");
        project.write("src/new.rs", "");
        assert_eq!(differences(&before, &project.files()), ["nested/src/lib.rs", "src/new.rs"]);
    });
}

#[test]
fn what_a_sparse_checkout_omits_is_not_deleted() {
    isolated(|home| {
        let project = home.project("p");
        project.write("w/in/a", "1").write("w/out/b", "1").commit();
        project.git("sparse-checkout set --sparse-index w/in");
        assert!(!project.0.join("w/out").exists());
        assert_eq!(project.changes(), NONE);
        project.write("w/out/b", "2").git("update-index --skip-worktree w/in/a");
        assert_eq!(project.remove("w/in/a").at("w").changes(), ["in/a", "out/b"]);
    });
}

#[test]
fn odd_names_stay_distinct() {
    isolated(|home| {
        let project = home.project("p");
        let mut names = ["a b", "a\nb", "a\tb", "重量", "-x", "\"q\"", ":(top)*", "git~1", "\u{FFFD}FF"]
            .map(str::as_bytes)
            .to_vec();
        if cfg!(target_os = "linux") {
            names.extend([&b"\xFF"[..], b"\xFE"]);
        }
        for name in &names {
            project.write(OsStr::from_bytes(name), "");
        }
        assert_eq!(project.changes().len(), names.len());
        assert!(project.files().contains_key("a\nb") && project.files().contains_key("重量"));
        project.git("config core.protectNTFS false");
        project.commit();
        assert_eq!(project.changes(), NONE);
        if cfg!(target_os = "linux") {
            assert!(snapshot(&project.write(".GIT/a", "").0).unwrap_err().message.contains(".GIT/a"));
        }
    });
}

#[test]
fn a_fifo_is_never_opened_and_an_unreadable_file_is_named() {
    isolated(|home| {
        let project = home.project("p");
        project.remove("src/lib.rs");
        assert!(
            Command::new("mkfifo").args(["pipe", "src/lib.rs"]).current_dir(&project.0).status().unwrap().success()
        );
        assert_eq!(project.changes(), ["src/lib.rs"]);
        project.write("locked", "text").chmod("locked", 0);
        if fs::read(project.0.join("locked")).is_ok() {
            return println!("skipped: this user can read every file");
        }
        let error = snapshot(&project.0).unwrap_err();
        assert!(error.code == "git-failed" && error.message.contains("locked"), "{error:?}");
    });
}

#[test]
fn a_base_round_trips_in_a_fresh_clone() {
    isolated(|home| {
        for format in ["sha1", "sha256"] {
            let project = home.at(format);
            project.git(&format!("init --object-format={format}"));
            project.write("file", "1").write("folder/a", "1").write("gone", "1").write("same", "1");
            assert_eq!(project.repository().head(), None);
            let (first, first_files) = (project.base(), project.files());
            project.commit();
            project.remove("file").write("file/a", "").remove("gone").write("free", "");
            fs::remove_dir_all(project.0.join("folder")).unwrap();
            let mut files = project.write("folder", "").files();
            let base = project.repository().base_of(&files, &|path| path != "free").unwrap();
            assert_eq!(base.files.keys().collect::<Vec<_>>(), ["file", "file/a", "folder", "folder/a", "gone"]);
            project.commit();
            let clone = home.cloned("", &project, &format!("{format}-clone"));
            assert_eq!(clone.files(), files);
            files.remove("free");
            assert_eq!(clone.files_at(&base), Some(files));
            assert_eq!(clone.files_at(&first), Some(first_files));
        }
    });
}

#[test]
fn a_base_survives_a_rewording_but_not_a_squash_or_a_shallow_clone() {
    isolated(|home| {
        let project = home.project("p");
        let workspace = project.at("src");
        let (base, inner, files) = (project.base(), workspace.base(), project.files());
        project.git("commit --amend -m reworded");
        project.write("src/lib.rs", "later").commit();
        assert_eq!(project.files_at(&base), Some(files));
        assert_eq!(home.cloned("--depth 1", &project, "shallow").files_at(&base), None);

        project.git("checkout --orphan squashed");
        project.write("src/lib.rs", "2000\n").write("outside", "").commit();
        assert_eq!(project.files_at(&base), None);
        assert_eq!(workspace.files_at(&inner), Some(workspace.files()));
    });
}

#[test]
fn replacements_and_grafts_do_not_rewrite_history() {
    isolated(|home| {
        let project = home.project("p");
        let (base, files) = (project.base(), project.files());
        let head = project.write("secret", "").commit();
        project.git(&format!("replace {} {head}", base.commit.as_ref().unwrap()));
        project.write(".git/info/grafts", &format!("{head}\n"));
        assert_eq!(project.files_at(&base), Some(files));
    });
}

#[test]
fn a_bases_text_is_never_a_ref_or_an_option() {
    isolated(|home| {
        let project = home.project("p");
        for text in ["HEAD", "main", "--output=written", "", "a\0b", &"0".repeat(40)] {
            let base = Base { commit: Some(text.into()), tree: Some(text.into()), files: Files::new() };
            assert_eq!(project.files_at(&base), None, "{text}");
        }
        assert_eq!(project.changes(), NONE);
    });
}

#[test]
fn a_named_base_is_where_head_forked() {
    isolated(|home| {
        let project = home.project("p");
        let fork = project.base();
        project.git("branch work");
        project.write("on-main", "").commit();
        project.git("checkout work");
        project.write("on-work", "").commit();
        assert_eq!(project.repository().base_named("main").unwrap(), fork);

        let refused = |folder: &Folder, reference: &str, cause: &str| {
            let error = folder.repository().base_named(reference).unwrap_err();
            assert!(error.code == "bad-base" && error.message.contains(cause) && error.help.is_some(), "{error:?}");
        };
        refused(&project, "mian", "names no commit");
        refused(&project, "main..work", "names no commit");
        refused(&project, "--all", "not the name");
        refused(
            &home.cloned("--depth 1 --no-single-branch", &project, "shallow"),
            "origin/main",
            "no history in common",
        );
        project.git("tag main");
        refused(&project, "main", "ambiguous");
    });
}

#[test]
fn history_remembers_files_of_merged_branches_and_old_names() {
    isolated(|home| {
        let project = home.project("p");
        let workspace = project.at("w");
        workspace.write("records/old", "text").write("records-too/other", "").commit();
        project.git("checkout -b side");
        workspace.write("records/brief", "").commit();
        workspace.remove("records/brief").commit();
        project.git("checkout -b unmerged");
        workspace.write("records/unmerged", "").commit();
        project.git("checkout main");
        workspace.git("mv records/old records/new");
        project.commit();
        project.git("merge --no-commit side");
        workspace.write("records/merged", "").commit();
        let expected = ["records/brief", "records/merged", "records/new", "records/old"];
        assert_eq!(workspace.repository().ever_committed("records").unwrap().into_keys().collect::<Vec<_>>(), expected);
        assert_eq!(workspace.repository().ever_committed("").unwrap().len(), 5);
        assert_eq!(workspace.repository().ever_committed("absent/").unwrap().into_keys().collect::<Vec<_>>(), NONE);
    });
}

#[test]
fn the_person_is_as_much_as_is_set() {
    isolated(|home| {
        let project = home.project("p");
        assert_eq!(project.repository().person().as_deref(), Some("Test <test@example.com>"));
        home.git("config --global --unset user.email");
        assert_eq!(project.repository().person().as_deref(), Some("Test"));
        home.remove(".gitconfig");
        assert_eq!(project.repository().person(), None);
    });
}
