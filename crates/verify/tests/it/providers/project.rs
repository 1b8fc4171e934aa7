//! Tiny cargo projects in temporary folders.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use intentc_process::Program;
use intentc_spec::contract::Selector;
use intentc_verify::providers::{CargoOptions, Evidence, Outcome, Provider, Site, Task};
use intentc_verify::{Policy, providers};
use tempfile::TempDir;

pub const MANIFEST: &str = "[package]\nname = 'parcel'\nversion = '0.1.0'\nedition = '2021'\n";

/// Runs the calling test again in a process that has `variables` and none of the outer cargo's.
pub fn isolated(variables: &[(&str, &str)], test: impl FnOnce()) {
    if env::var_os("INTENTC_ISOLATED").is_some() {
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut program = Program::new(env::current_exe().unwrap()).args([&name, "--exact"]).env("INTENTC_ISOLATED", "1");
    for (name, _) in env::vars() {
        let outer =
            ["CARGO", "RUST", "CLIPPY", "OUT_DIR", "LD_LIBRARY_PATH"].iter().any(|start| name.starts_with(start));
        if outer && name != "CARGO_HOME" && !name.starts_with("RUSTUP") {
            program = program.without_env(name);
        }
    }
    let finished = variables.iter().fold(program, |program, (name, value)| program.env(name, value)).run().unwrap();
    let report = String::from_utf8_lossy(&finished.stdout);
    assert!(
        finished.succeeded() && report.contains("ok. 1 passed"),
        "{report}{}",
        String::from_utf8_lossy(&finished.stderr)
    );
}

pub struct Project(TempDir);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::Builder::new().prefix("a project ").tempdir().unwrap());
        project.write("Cargo.toml", MANIFEST);
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Writes a file as `cp -p` of an old one would.
    pub fn restore(&self, name: &str, text: &str) {
        self.write(name, text);
        let long_ago = std::time::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        fs::File::open(self.path(name)).unwrap().set_modified(long_ago).unwrap();
    }

    pub fn bare_cargo(&self, args: &[&str]) -> bool {
        Program::new("cargo").args(args).folder(self.0.path()).run().unwrap().succeeded()
    }

    pub fn providers(&self) -> Providers {
        self.providers_with(&CargoOptions::default(), 120)
    }

    pub fn providers_with(&self, options: &CargoOptions, seconds: u64) -> Providers {
        let site = Site::new(self.0.path(), self.0.path(), Duration::from_secs(seconds));
        let policy = Policy { cargo: options.clone(), ..Policy::default() };
        let [clippy, tests] = &providers::Providers::at(&site, &policy).0[..] else { panic!() };
        Providers { tests: tests.clone(), clippy: clippy.clone() }
    }
}

pub struct Providers {
    pub tests: Arc<dyn Provider>,
    pub clippy: Arc<dyn Provider>,
}

impl Providers {
    /// `test`, or `package/test`.
    pub fn test(&self, selector: &str) -> Evidence {
        let (package, test) = match selector.split_once('/') {
            Some((package, test)) if !selector.contains(' ') => (Some(package.to_owned()), test),
            _ => (None, selector),
        };
        self.tests.run(&Task::Test(&Selector { test: test.to_owned(), package }))
    }

    pub fn lint(&self) -> Evidence {
        self.clippy.run(&Task::Whole)
    }
}

/// Checks the outcome, and that a reader would see `words`.
#[track_caller]
pub fn check(evidence: Evidence, outcome: Outcome, words: &str) {
    let mut shown = format!("{}\n{}", evidence.summary, evidence.test.unwrap_or_default());
    for found in evidence.findings {
        let (file, line, column) = (found.file.unwrap_or_default(), found.line.unwrap_or(0), found.column.unwrap_or(0));
        shown += &format!("\n{file}:{line}:{column}: {}$", found.message);
    }
    shown += &evidence.help.unwrap_or_default();
    assert!(
        evidence.outcome == outcome && shown.contains(words),
        "no {outcome:?} with {words:?}: {:?} {shown}",
        evidence.outcome
    );
}
