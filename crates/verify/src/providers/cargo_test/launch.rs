//! Starts a test program as `cargo test` would: in its folder, with its environment and through its runner.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use intentc_process::Program;

use crate::providers::cargo::{Artifact, Build, Cargo, Config, Metadata, Package, words};

const OUTPUT_LIMIT: usize = 64 << 20;
const LIBRARY_PATH: &str = if cfg!(target_os = "macos") { "DYLD_FALLBACK_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };

pub struct Launch {
    /// The runner, if any, and then the test program.
    command: Vec<OsString>,
    folder: PathBuf,
    variables: BTreeMap<String, OsString>,
    timeout: Duration,
}

impl Launch {
    pub fn program(&self) -> Program {
        let program =
            crate::providers::untrusted_program(&self.command[0]).args(&self.command[1..]).folder(&self.folder);
        let program = self.variables.iter().fold(program, |program, (name, value)| program.env(name, value));
        // Uncaptured, a failure's text would not be in libtest's report.
        program.without_env("RUST_TEST_NOCAPTURE").timeout(self.timeout).output_limit(OUTPUT_LIMIT)
    }
}

/// What is the same for every test program.
pub struct Platform {
    runner: Vec<OsString>,
    sysroot: PathBuf,
    standard_library: PathBuf,
    configured: BTreeMap<String, OsString>,
    timeout: Duration,
}

impl Platform {
    pub fn find(cargo: &Cargo) -> Result<Platform, String> {
        let config = cargo.config.as_ref()?;
        let targets = config.get(&["build", "target"]).map(|(targets, _)| words(&targets)).unwrap_or_default();
        if targets.len() > 1 {
            return Err("cargo's `build.target` names several targets, so a selector cannot name one test".to_owned());
        }
        let target = targets.first().filter(|target| *target != "host-tuple");
        let flag = target.map(|target| format!("--target={target}"));
        let print = |requests: &[&str]| cargo.ask_rustc(&[requests, flag.as_deref().as_slice()].concat());
        let answer = print(&["--print=sysroot", "--print=target-libdir"])?;
        let (sysroot, standard_library) = answer.split_once('\n').ok_or("rustc did not say where its libraries are")?;
        // The folder is `lib/rustlib/TARGET/lib`.
        let target = standard_library.rsplit('/').nth(1).unwrap_or_default();
        Ok(Platform {
            runner: runner(config, target, print)?,
            sysroot: sysroot.into(),
            standard_library: standard_library.into(),
            configured: config.variables(),
            timeout: cargo.timeout,
        })
    }

    pub fn launch(
        &self,
        metadata: &Metadata,
        build: &Build,
        package: &Package,
        artifact: &Artifact,
        executable: &Path,
    ) -> Result<Launch, String> {
        let mut variables = self.configured.clone();
        let mut set = |name: &str, value: OsString| drop(variables.insert(name.to_owned(), value));
        let profile = executable.ancestors().nth(2).unwrap_or(executable);
        set(LIBRARY_PATH, self.library_path(metadata, build, profile)?);
        let cargo = self.sysroot.join("bin/cargo");
        set("CARGO", if cargo.is_file() { cargo.into() } else { "cargo".into() });
        let scripts = build.scripts.iter().filter(|script| script.package_id == package.id);
        // A package that a build script also uses has a run for the host as well.
        if let Some(script) = scripts.max_by_key(|script| script.out_dir.starts_with(profile)) {
            set("OUT_DIR", script.out_dir.clone().into());
            script.env.iter().for_each(|(name, value)| set(name, value.into()));
        }
        if matches!(artifact.target.kind(), "test" | "bench") {
            for other in build.artifacts.iter().filter(|other| other.package_id == package.id && !other.profile.test) {
                if let ("bin", Some(program)) = (other.target.kind(), &other.executable) {
                    set(&format!("CARGO_BIN_EXE_{}", other.target.name), program.into());
                }
            }
        }
        set("CARGO_MANIFEST_DIR", package.folder().into());
        set("CARGO_MANIFEST_PATH", package.manifest_path.clone().into());
        package_fields(package).iter().for_each(|(field, value)| set(&format!("CARGO_PKG_{field}"), value.into()));
        let command = self.runner.iter().cloned().chain([executable.into()]).collect();
        Ok(Launch { command, folder: package.folder().to_owned(), variables, timeout: self.timeout })
    }

    fn library_path(&self, metadata: &Metadata, build: &Build, profile: &Path) -> Result<OsString, String> {
        let output = metadata.target_directory.join(profile.strip_prefix(metadata.build_folder()).unwrap_or(profile));
        let linked = build.scripts.iter().flat_map(|script| &script.linked_paths).map(|path| {
            let kinds = ["native=", "crate=", "dependency=", "framework=", "all="];
            PathBuf::from(kinds.iter().find_map(|kind| path.strip_prefix(kind)).unwrap_or(path))
        });
        let own: BTreeSet<_> = linked.filter(|path| path.starts_with(profile) || path.starts_with(&output)).collect();
        let mut folders = Vec::from_iter(own);
        folders.extend([output, profile.join("deps"), self.standard_library.clone(), self.sysroot.join("lib")]);
        match env::var_os(LIBRARY_PATH).filter(|inherited| !inherited.is_empty()) {
            Some(inherited) => folders.extend(env::split_paths(&inherited)),
            // Setting the variable turns off these defaults.
            None if cfg!(target_os = "macos") => {
                folders.extend(env::home_dir().map(|home| home.join("lib")));
                folders.extend(["/usr/local/lib".into(), "/usr/lib".into()]);
            }
            None => {}
        }
        env::join_paths(folders).map_err(|cause| format!("cannot set {LIBRARY_PATH}: {cause}"))
    }
}

fn package_fields(package: &Package) -> Vec<(String, String)> {
    let release = package.version.split('+').next().unwrap_or_default();
    let (numbers, pre) = release.split_once('-').unwrap_or((release, ""));
    let authors = package.authors.join(":");
    let mut fields = vec![("name", &*package.name), ("version", &package.version), ("authors", &authors)];
    fields.extend(["version_major", "version_minor", "version_patch"].into_iter().zip(numbers.split('.')));
    fields.push(("version_pre", pre));
    for field in ["description", "homepage", "license", "license_file", "readme", "repository", "rust_version"] {
        fields.push((field, package.other.get(field).and_then(|value| value.as_str()).unwrap_or_default()));
    }
    fields.into_iter().map(|(field, value)| (field.to_uppercase(), value.to_owned())).collect()
}

/// The runner for the target by name or, failing that, the one whose `cfg(…)` holds.
fn runner(
    config: &Config,
    target: &str,
    print: impl Fn(&[&str]) -> Result<String, String>,
) -> Result<Vec<OsString>, String> {
    if let Some(runner) = config.command(&["target", target, "runner"]) {
        return Ok(runner);
    }
    let entries =
        config.entries("target").filter(|(key, entry, _)| key.starts_with("cfg(") && entry.get("runner").is_some());
    let mut keys: BTreeSet<_> = entries.map(|(key, ..)| key.as_str()).collect();
    if !keys.is_empty() {
        let flags = rustflags(config, target);
        let facts = print(&flags.iter().map(String::as_str).chain(["--print=cfg"]).collect::<Vec<_>>())?;
        let facts: Vec<_> = facts.lines().filter_map(|fact| fact.parse().ok()).collect();
        keys.retain(|key| cargo_platform::CfgExpr::matches_key(key, &facts));
    }
    if keys.len() > 1 {
        return Err(format!(
            "cargo's configuration gives {target} several runners: {}",
            intentc_base::quoted_list(keys)
        ));
    }
    Ok(keys.first().and_then(|key| config.command(&["target", key, "runner"])).unwrap_or_default())
}

/// These can add to the facts that `cfg(…)` is tested against.
fn rustflags(config: &Config, target: &str) -> Vec<String> {
    if let Ok(flags) = env::var("CARGO_ENCODED_RUSTFLAGS") {
        return flags.split_terminator('\x1f').map(str::to_owned).collect();
    }
    let configured = || config.get(&["target", target, "rustflags"]).or_else(|| config.get(&["build", "rustflags"]));
    let flags = env::var("RUSTFLAGS").ok().map(toml::Value::String).or_else(|| Some(configured()?.0));
    flags.as_ref().map(words).unwrap_or_default()
}
