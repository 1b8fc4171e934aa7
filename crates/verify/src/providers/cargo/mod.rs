//! What the cargo providers share: finding the project, running cargo and builds that are never stale.

mod config;
mod freshness;
mod messages;
mod metadata;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use intentc_process::{Ending, Finished, Program};

pub(super) use config::{Config, words};
pub(super) use messages::{Artifact, Build};
pub(super) use metadata::{Metadata, Package};

use super::output::{ending, excerpt, reason};
use super::site::name_from;
use super::{CargoOptions, Evidence, Finding, Outcome, Stopped, error};

const OUTPUT_LIMIT: usize = 256 << 20;

pub(super) struct Cargo {
    root: PathBuf,
    /// The manifest's folder. Tools run here, so that its configuration and toolchain file apply.
    pub folder: PathBuf,
    pub selection: Vec<String>,
    pub timeout: Duration,
    pub config: Result<Config, String>,
    toolchain: OnceLock<Result<String, String>>,
    metadata: OnceLock<Result<Metadata, Stopped>>,
    settled: Once,
    /// Cargo would lock the target folder anyway. Waiting here keeps the wait out of the timeout.
    building: Mutex<()>,
}

impl Cargo {
    pub fn find(root: &Path, options: &CargoOptions, timeout: Duration) -> Result<Cargo, String> {
        let real =
            |path: &Path| path.canonicalize().map_err(|cause| format!("cannot open {}: {cause}", path.display()));
        let root = real(root)?;
        let folder = match &options.manifest {
            Some(name) => {
                let manifest = root.join(name);
                if !manifest.is_file() || !manifest.ends_with("Cargo.toml") {
                    return Err(format!("there is no Cargo.toml at `{name}`, which `[verify.cargo] manifest` names"));
                }
                real(manifest.parent().unwrap_or(&root))?
            }
            None => (root.ancestors().find(|folder| folder.join("Cargo.toml").is_file()))
                .ok_or("there is no Cargo.toml in the workspace's root or above it")?
                .to_owned(),
        };
        let mut selection = vec!["--workspace".to_owned()];
        selection.extend(options.features.iter().map(|feature| format!("--features={feature}")));
        selection.extend(options.all_features.then(|| "--all-features".to_owned()));
        selection.extend(options.no_default_features.then(|| "--no-default-features".to_owned()));
        Ok(Cargo {
            config: Config::read(&folder),
            root,
            folder,
            selection,
            timeout,
            toolchain: OnceLock::new(),
            metadata: OnceLock::new(),
            settled: Once::new(),
            building: Mutex::new(()),
        })
    }

    fn program(&self, tool: &Path, args: &[&str]) -> Program {
        let program = super::untrusted_program(tool).args(args).folder(&self.folder).env("CARGO_TERM_COLOR", "never");
        program.timeout(self.timeout).output_limit(OUTPUT_LIMIT)
    }

    /// What a tool prints in answer to a question.
    pub fn ask(&self, tool: impl AsRef<Path>, args: &[&str]) -> Result<String, String> {
        let finished = self.program(tool.as_ref(), args).run().map_err(|cause| cause.to_string())?;
        if !finished.succeeded() {
            let (tool, ending) = (tool.as_ref().display(), ending(finished.ending, self.timeout));
            return Err(format!("`{tool} {}` {ending}{}", args.join(" "), reason(&finished.stderr)));
        }
        Ok(String::from_utf8_lossy(&finished.stdout).trim().to_owned())
    }

    pub fn ask_rustc(&self, args: &[&str]) -> Result<String, String> {
        self.ask(self.config.as_ref().map_or_else(|_| "rustc".into(), Config::rustc), args)
    }

    /// The tools' versions and the settings that bear on what they build.
    pub fn toolchain(&self) -> Result<String, String> {
        let describe = || {
            let (cargo, rustc) = both(|| self.ask("cargo", &["--version"]), || self.ask_rustc(&["-vV"]));
            let settings = self.config.as_ref().map_or_else(String::clone, Config::describe);
            Ok([cargo?, rustc?, self.selection.join(" "), settings].join("\n").trim_end().to_owned())
        };
        self.toolchain.get_or_init(describe).clone()
    }

    pub fn settle(&self) {
        // `tree` resolves as a build does, and so writes the same lock file, but compiles nothing.
        let lock = || self.ask("cargo", &["tree", "--workspace", "--depth=0"]);
        self.settled.call_once(|| drop(both(lock, || self.metadata().is_ok())));
    }

    pub fn metadata(&self) -> Result<&Metadata, Stopped> {
        let read = || {
            let finished = self.run(&["metadata", "--no-deps", "--format-version=1"])?;
            if !finished.succeeded() {
                return Err(self.failure("cargo cannot read the project", &finished));
            }
            serde_json::from_slice(&finished.stdout)
                .map_err(|cause| error(format!("cannot read what `cargo metadata` printed: {cause}")))
        };
        self.metadata.get_or_init(read).as_ref().map_err(Stopped::clone)
    }

    pub fn run(&self, args: &[&str]) -> Result<Finished, Stopped> {
        let finished = self.program("cargo".as_ref(), args).run();
        let finished = finished.map_err(|cause| Evidence::new(Outcome::Unavailable, cause.to_string()))?;
        match finished.ending {
            Ending::Exited(_) => Ok(finished),
            other => Err(error(format!("`cargo {}` {}", args[0], ending(other, self.timeout)))),
        }
    }

    /// Cargo's own complaint, or that a toolchain is missing if that is the cause.
    pub fn failure(&self, what: &str, finished: &Finished) -> Stopped {
        Box::new(match self.toolchain() {
            Err(cause) => Evidence::new(Outcome::Unavailable, cause),
            Ok(_) => Evidence::new(Outcome::Error, format!("{what}{}", reason(&finished.stderr)))
                .with_findings(excerpt(&String::from_utf8_lossy(&finished.stderr))),
        })
    }

    /// Runs a command that compiles, and again if cargo reused anything that may be stale. `settings` names files
    /// that bear on a package when they lie in its folder or above it.
    pub fn build(&self, command: &[&str], settings: &[&str]) -> Result<Build, Stopped> {
        let (own, passed_on) = command.split_at(command.iter().position(|word| *word == "--").unwrap_or(command.len()));
        let added = self.selection.iter().map(String::as_str).chain(["--message-format=json"]);
        let args = [own, &added.filter(|word| !own.contains(word)).collect::<Vec<_>>(), passed_on].concat();
        let metadata = self.metadata()?;
        let _alone = self.building.lock().unwrap_or_else(PoisonError::into_inner);
        let mut audit = freshness::Audit::new(metadata, settings);
        loop {
            let started = SystemTime::now();
            let build = Build::read(self.run(&args)?);
            if audit.accepts(&build, started).map_err(error)? {
                return Ok(build);
            }
        }
    }

    pub fn build_tests(&self) -> Result<Build, Stopped> {
        let build = self.build(&["test", "--no-run"], &[])?;
        let (summary, errors) = ("the tests do not build", build.findings("error", self));
        match (build.succeeded(), errors.is_empty()) {
            (true, _) => Ok(build),
            (false, true) => Err(self.failure(summary, &build.finished)),
            (false, false) => Err(Evidence::new(Outcome::Error, summary).with_findings(errors).into()),
        }
    }

    /// A finding at a place that the compiler names, which is from the root of cargo's workspace.
    pub fn finding(&self, message: String, file: &str, line: usize, column: usize) -> Finding {
        let file =
            name_from(&self.root, self.metadata().map_or(&self.folder, |metadata| &metadata.workspace_root), file);
        Finding { message, file: Some(file), line: Some(line), column: Some(column) }
    }
}

/// Does two things at once.
pub(super) fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}
