//! The test programs of a cargo workspace, each with its own list of tests.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use toml::Value;

use super::launch::{Launch, Platform};
use crate::providers::cargo::{Artifact, Cargo, Config, both};
use crate::providers::output::{ending, reason};
use crate::providers::{Stopped, error};

pub struct Suite {
    pub packages: Vec<String>,
    pub binaries: Vec<Binary>,
}

pub struct Binary {
    pub package: String,
    pub target: String,
    kind: &'static str,
    /// Without libtest's harness a program may do anything when asked for its list, so it is never asked.
    pub has_harness: bool,
    pub tests: Vec<String>,
    pub benchmarks: Vec<String>,
    pub launch: Launch,
    executable: PathBuf,
    built: Option<SystemTime>,
}

impl Suite {
    pub fn build(cargo: &Cargo) -> Result<Suite, Stopped> {
        let (platform, build) = both(|| Platform::find(cargo), || cargo.build_tests());
        let build = build?;
        let (platform, metadata) = (platform.map_err(error)?, cargo.metadata()?);
        let mut binaries = Vec::new();
        for package in &metadata.packages {
            let manifest = Value::Table(Config::table(&package.manifest_path).map_err(error)?);
            for artifact in build.artifacts.iter().filter(|built| built.profile.test && built.package_id == package.id)
            {
                let Some(executable) = &artifact.executable else { continue };
                binaries.push(Binary {
                    package: package.name.clone(),
                    target: artifact.target.name.clone(),
                    kind: artifact.target.kind(),
                    has_harness: has_harness(&manifest, artifact),
                    tests: Vec::new(),
                    benchmarks: Vec::new(),
                    launch: platform.launch(metadata, &build, package, artifact, executable).map_err(error)?,
                    executable: executable.clone(),
                    built: modified(executable),
                });
            }
        }
        binaries.sort_by_key(|binary| (binary.package.clone(), binary.kind, binary.target.clone()));
        let share = binaries.len().div_ceil(super::cores()).max(1);
        std::thread::scope(|scope| {
            let list = |binaries: &mut [Binary]| binaries.iter_mut().try_for_each(|binary| binary.list(cargo));
            let threads: Vec<_> = binaries.chunks_mut(share).map(|some| scope.spawn(move || list(some))).collect();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        Ok(Suite { packages: metadata.packages.iter().map(|package| package.name.clone()).collect(), binaries })
    }

    pub fn tests(&self) -> impl Iterator<Item = (&Binary, &str)> {
        self.binaries.iter().flat_map(|binary| binary.tests.iter().map(move |name| (binary, name.as_str())))
    }
}

impl Binary {
    /// One list that cannot be read stops everything, because no selector could be shown to name just one test.
    fn list(&mut self, cargo: &Cargo) -> Result<(), Stopped> {
        if !self.has_harness {
            return Ok(());
        }
        let unlisted = |cause: String| error(format!("cannot list the tests of {}: {cause}", self.place()));
        let finished = self.launch.program().args(["--list"]).run().map_err(|cause| unlisted(cause.to_string()))?;
        if !finished.succeeded() {
            return Err(unlisted(format!("it {}{}", ending(finished.ending, cargo.timeout), reason(&finished.stderr))));
        }
        let list = String::from_utf8_lossy(&finished.stdout);
        if !list.lines().any(|line| line.contains(" test") && line.contains(" benchmark")) {
            return Err(unlisted("it, or the runner that cargo's configuration gives it, printed no list".to_owned()));
        }
        let of_kind = |kind| list.lines().filter_map(|line| line.strip_suffix(kind)).map(str::to_owned).collect();
        (self.tests, self.benchmarks) = (of_kind(": test"), of_kind(": benchmark"));
        Ok(())
    }

    pub fn place(&self) -> String {
        format!("package {}, {} {}", self.package, self.kind, self.target)
    }

    pub fn describe(&self, test: &str) -> String {
        format!("{test} ({})", self.place())
    }

    pub fn was_replaced(&self) -> bool {
        modified(&self.executable) != self.built
    }
}

/// Only the manifest says so; cargo's messages and metadata do not.
fn has_harness(manifest: &Value, artifact: &Artifact) -> bool {
    let is_named = |entry: &&Value| entry.get("name").and_then(Value::as_str) == Some(&artifact.target.name);
    let entry = match manifest.get(artifact.target.kind()) {
        Some(Value::Array(entries)) => entries.iter().find(is_named),
        library => library,
    };
    entry.and_then(|entry| entry.get("harness")?.as_bool()).unwrap_or(true)
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
