//! A folder with real git, for the tests of snapshots and bases.

mod bases;
mod snapshots;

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
