//! The files as they are now.

use super::*;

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
