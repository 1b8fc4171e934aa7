//! One compilation or one run of a build script, and where cargo keeps its records of it.
//!
//! The layout is cargo's own affair. Where it is not as expected, a unit gets no stamp and cannot be discarded, so the
//! audit ends in an error rather than in trust.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use crate::providers::cargo::{Artifact, Build, Metadata};

pub struct Unit<'a> {
    /// A file that is rewritten whenever the unit is built.
    pub product: PathBuf,
    /// The package's folder.
    pub package: PathBuf,
    /// `None` for a build script's run.
    artifact: Option<&'a Artifact>,
    package_name: &'a str,
    /// Such as `target/debug`.
    profile: PathBuf,
    /// Cargo's hash of the unit. Programs and dynamic libraries are reported under names without it.
    hash: Option<String>,
}

impl<'a> Unit<'a> {
    /// The units of packages that are read from a folder; those from registries and git never change.
    pub fn local(build: &'a Build, metadata: &Metadata) -> Vec<Unit<'a>> {
        let local = || build.artifacts.iter().filter(|artifact| artifact.package_id.starts_with("path+"));
        let compiled = local().filter_map(|artifact| {
            Unit::new(artifact.filenames.first()?.clone(), artifact, artifact.target.kind() == "custom-build", metadata)
        });
        let runs = build.scripts.iter().filter_map(|script| {
            let owner = local().find(|artifact| artifact.package_id == script.package_id)?;
            Some(Unit { artifact: None, ..Unit::new(script.out_dir.with_file_name("output"), owner, true, metadata)? })
        });
        compiled.chain(runs).collect()
    }

    fn new(product: PathBuf, artifact: &'a Artifact, is_script: bool, metadata: &Metadata) -> Option<Unit<'a>> {
        let folder = product.parent()?;
        let (profile, hash) = if is_script {
            (folder.parent()?.parent()?, hash_in(folder.file_name()?.to_str()?))
        } else if folder.ends_with("deps") || folder.ends_with("examples") {
            (folder.parent()?, hash_in(product.file_stem()?.to_str()?))
        } else {
            (folder, None)
        };
        let profile = match profile.strip_prefix(&metadata.target_directory) {
            Ok(rest) if !profile.join(".fingerprint").exists() => metadata.build_folder().join(rest),
            _ => profile.to_owned(),
        };
        let package = artifact.manifest_path.parent()?.to_owned();
        // An id ends `#name@version`, or `#version` if the folder has the package's name.
        let package_name = match artifact.package_id.rsplit_once('#')?.1.split_once('@') {
            Some((name, _)) => name,
            None => artifact.manifest_path.parent()?.file_name()?.to_str()?,
        };
        Some(Unit { product, package, artifact: Some(artifact), package_name, profile, hash })
    }

    pub fn was_built(&self, started: SystemTime, discarded: bool) -> bool {
        match self.artifact {
            Some(artifact) => !artifact.fresh,
            // Cargo reports a script's output alike whether it ran the script or remembered it.
            None if discarded => self.product.exists(),
            None => modified(&self.product).is_some_and(|time| (started..=SystemTime::now()).contains(&time)),
        }
    }

    pub fn built(&self) -> Vec<Option<SystemTime>> {
        vec![modified(&self.product), self.compilation_start()]
    }

    pub fn compilation_start(&self) -> Option<SystemTime> {
        self.artifact?;
        modified(&self.fingerprint(self.hash.as_ref()?).join("invoked.timestamp"))
    }

    /// Makes cargo build it again, and all that depends on it.
    pub fn discard(&self) -> io::Result<()> {
        let mut removals: Vec<_> =
            self.hashes().iter().map(|hash| fs::remove_dir_all(self.fingerprint(hash))).collect();
        // While a script's output is there, cargo reruns the script but keeps what was compiled with the old output.
        removals.extend(self.artifact.is_none().then(|| fs::remove_file(&self.product)));
        removals
            .into_iter()
            .filter_map(Result::err)
            .find(|cause| cause.kind() != io::ErrorKind::NotFound)
            .map_or(Ok(()), Err)
    }

    fn fingerprint(&self, hash: &str) -> PathBuf {
        self.profile.join(".fingerprint").join(format!("{}-{hash}", self.package_name))
    }

    /// Its hash or, if that is unknown, those of every build of its target.
    fn hashes(&self) -> Vec<String> {
        let (None, Some(artifact)) = (&self.hash, self.artifact) else { return self.hash.iter().cloned().collect() };
        let flavour = if artifact.profile.test { "test-" } else { "" };
        let record = format!("{flavour}{}-{}", artifact.target.kind(), artifact.target.name);
        let folders = fs::read_dir(self.profile.join(".fingerprint")).into_iter().flatten().flatten();
        let hashes =
            folders.filter_map(|folder| hash_in(folder.file_name().to_str()?.strip_prefix(self.package_name)?));
        hashes.filter(|hash| self.fingerprint(hash).join(&record).exists()).collect()
    }

    /// The files and folders that it was built from.
    pub fn sources(&self, workspace: &Path) -> Option<Vec<PathBuf>> {
        let Some(artifact) = self.artifact else { return self.watched_by_script() };
        let folder = match artifact.target.kind() {
            "custom-build" => self.product.parent()?.to_owned(),
            "example" => self.profile.join("examples"),
            _ => self.profile.join("deps"),
        };
        let name = artifact.target.name.replace('-', "_");
        let mut lists: Vec<_> = self.hashes().iter().map(|hash| format!("{name}-{hash}.d")).collect();
        lists.extend(self.hash.is_none().then(|| format!("{name}.d")));
        let mut sources = Vec::new();
        for text in lists.iter().filter_map(|list| fs::read_to_string(folder.join(list)).ok()) {
            // The compiler's dep-info gives each source an empty rule of its own.
            let rules = text.lines().filter(|line| !line.starts_with("# ")).filter_map(|line| line.strip_suffix(':'));
            sources.extend(rules.map(|path| workspace.join(path.replace("\\ ", " "))));
        }
        // A path that leads nowhere was misread, unless it is from another build of the target.
        let all_found = self.hash.is_none() || sources.iter().all(|path| path.exists());
        (all_found && !sources.is_empty()).then_some(sources)
    }

    fn watched_by_script(&self) -> Option<Vec<PathBuf>> {
        let output = fs::read(&self.product).ok()?;
        let output = String::from_utf8_lossy(&output);
        let instructions = output.lines().filter_map(|line| line.trim().strip_prefix("cargo:"));
        let conditions: Vec<_> =
            instructions.filter_map(|line| line.trim_start_matches(':').strip_prefix("rerun-if-")).collect();
        if conditions.is_empty() {
            return Some(vec![self.package.clone()]);
        }
        Some(conditions.iter().filter_map(|line| Some(self.package.join(line.strip_prefix("changed=")?))).collect())
    }
}

fn hash_in(name: &str) -> Option<String> {
    let (_, hash) = name.rsplit_once('-')?;
    (hash.len() == 16 && hash.bytes().all(|digit| digit.is_ascii_hexdigit())).then(|| hash.to_owned())
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}
