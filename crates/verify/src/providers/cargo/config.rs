//! Cargo's configuration files and environment variables, which stable cargo has no command to print.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use intentc_base::{Hash, decode};
use toml::{Table, Value};

/// The sections that change what is built or how it runs. The others concern the network and the terminal.
const SECTIONS: [&str; 9] = ["build", "env", "host", "patch", "paths", "profile", "source", "target", "unstable"];

/// How the names of such variables begin.
const VARIABLES: [&str; 12] = [
    "CARGO_BUILD_",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_HOST_",
    "CARGO_PROFILE_",
    "CARGO_TARGET_",
    "CARGO_UNSTABLE_",
    "CLIPPY_",
    "RUSTC",
    "RUSTFLAGS",
    "RUST_MIN_STACK",
    "CFLAGS",
    "CXXFLAGS",
];

/// Variables among those that only say where to build, or how fast.
const HARMLESS: [&str; 4] = ["CARGO_BUILD_BUILD_DIR", "CARGO_BUILD_JOBS", "CARGO_BUILD_TARGET_DIR", "CARGO_TARGET_DIR"];

pub struct Config {
    folder: PathBuf,
    /// The one that wins comes first.
    files: Vec<File>,
}

struct File {
    /// What its relative paths start from: the folder above its own.
    base: PathBuf,
    table: Table,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Config, String> {
        let home = env::var_os("CARGO_HOME").map(|home| folder.join(home));
        let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
        let mut places: Vec<_> = folder.ancestors().map(|ancestor| ancestor.join(".cargo")).collect();
        places.extend(home.filter(|home| !places.contains(home)));
        let mut config = Config { folder: folder.to_owned(), files: Vec::new() };
        for place in places {
            if let Some(path) =
                ["config", "config.toml"].iter().map(|name| place.join(name)).find(|path| path.is_file())
            {
                config.add(&path, 0)?;
            }
        }
        Ok(config)
    }

    fn add(&mut self, path: &Path, depth: usize) -> Result<(), String> {
        if depth > 32 {
            return Err(format!("{} includes itself", path.display()));
        }
        let table = Config::table(path)?;
        let folder = path.parent().unwrap_or(path);
        let includes = table.get("include").and_then(Value::as_array).cloned().unwrap_or_default();
        self.files.push(File { base: folder.parent().unwrap_or(folder).to_owned(), table });
        for include in includes.iter().rev() {
            let path = folder.join(include.get("path").unwrap_or(include).as_str().unwrap_or_default());
            if path.exists() || include.get("optional").and_then(Value::as_bool) != Some(true) {
                self.add(&path, depth + 1)?;
            }
        }
        Ok(())
    }

    /// Reads one of cargo's TOML files.
    pub fn table(path: &Path) -> Result<Table, String> {
        let unreadable = |cause: &str| format!("cannot read {}: {cause}", path.display());
        let bytes = std::fs::read(path).map_err(|cause| unreadable(&cause.to_string()))?;
        let source = decode("", &bytes).map_err(|_| unreadable("it is not UTF-8"))?;
        source.text().parse().map_err(|cause: toml::de::Error| unreadable(cause.message()))
    }

    /// A setting, and the folder that a path in it starts from.
    pub fn get(&self, keys: &[&str]) -> Option<(Value, &Path)> {
        let variable = format!("CARGO_{}", keys.join("_")).to_uppercase().replace(['-', '.'], "_");
        if let Ok(text) = env::var(variable) {
            return Some((Value::String(text), &self.folder));
        }
        self.files.iter().find_map(|file| {
            let value = keys[1..].iter().try_fold(file.table.get(keys[0])?, |value, key| value.get(key))?;
            Some((value.clone(), file.base.as_path()))
        })
    }

    /// A setting that is a program and its arguments.
    pub fn command(&self, keys: &[&str]) -> Option<Vec<OsString>> {
        let (value, base) = self.get(keys)?;
        let mut words = words(&value).into_iter();
        let program = program(&words.next()?, base);
        Some([program.into()].into_iter().chain(words.map(OsString::from)).collect())
    }

    pub fn rustc(&self) -> PathBuf {
        let configured = || self.get(&["build", "rustc"]).and_then(|(name, base)| Some(program(name.as_str()?, base)));
        env::var_os("RUSTC").map(PathBuf::from).or_else(configured).unwrap_or_else(|| "rustc".into())
    }

    /// The entries of a section in every file, the winning file's first.
    pub fn entries(&self, section: &str) -> impl Iterator<Item = (&String, &Value, &Path)> {
        self.files.iter().flat_map(move |file| {
            let entries = file.table.get(section).and_then(Value::as_table).into_iter().flatten();
            entries.map(|(key, value)| (key, value, file.base.as_path()))
        })
    }

    /// What `[env]` adds to this process's environment.
    pub fn variables(&self) -> BTreeMap<String, OsString> {
        let mut variables = BTreeMap::new();
        for (name, ..) in self.entries("env") {
            // Files are merged field by field.
            let entries = || self.entries("env").filter(|(other, ..)| *other == name);
            let is = |flag| entries().find_map(|(_, entry, _)| entry.get(flag)?.as_bool()) == Some(true);
            let value =
                entries().find_map(|(_, entry, base)| Some((entry.get("value").unwrap_or(entry).as_str()?, base)));
            if let Some((text, base)) = value.filter(|_| is("force") || env::var_os(name).is_none()) {
                variables.insert(name.clone(), if is("relative") { base.join(text).into() } else { text.into() });
            }
        }
        variables
    }

    /// A line for each setting that bears on results. Values are hashed, because they may be secret.
    pub fn describe(&self) -> String {
        let mut lines = Vec::new();
        for (name, value) in env::vars_os() {
            let name = name.to_string_lossy();
            let bears = VARIABLES.iter().any(|start| name.starts_with(start)) && !HARMLESS.contains(&&*name);
            if bears || self.entries("env").any(|(configured, ..)| *configured == name) {
                lines.push(format!("{name} {}", Hash::of_bytes(value.as_encoded_bytes()).short()));
            }
        }
        lines.sort();
        for file in &self.files {
            for (section, value) in SECTIONS.iter().filter_map(|name| Some((name, file.table.get(*name)?))) {
                lines.push(format!("[{section}] {}", Hash::of_bytes(value.to_string().as_bytes()).short()));
            }
        }
        lines.join("\n")
    }
}

/// A setting that may be a list or one string with spaces.
pub fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        other => other.as_str().unwrap_or_default().split_whitespace().map(str::to_owned).collect(),
    }
}

fn program(name: &str, base: &Path) -> PathBuf {
    if name.contains('/') { base.join(name) } else { name.into() }
}
