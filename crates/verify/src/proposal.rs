//! A policy for a project that has none, from the files that show which tools it uses.

use std::collections::BTreeSet;
use std::path::Path;

use crate::providers::{Adapter, CARGO_CLIPPY, CARGO_TEST};
use crate::watched::Watched;

/// By lock file, the command that installs what it names.
const INSTALLERS: [(&str, &[&str]); 3] = [
    ("package-lock.json", &["npm", "ci"]),
    ("pnpm-lock.yaml", &["pnpm", "install", "--frozen-lockfile"]),
    ("yarn.lock", &["yarn", "install", "--frozen-lockfile"]),
];
/// Projects under these are samples, and no part of the product.
const SAMPLES: [&str; 8] =
    ["examples", "fixtures", "testdata", "tests", "test", "vendor", "third_party", "node_modules"];

struct Project<'a> {
    root: &'a Path,
    paths: &'a [String],
}

/// The text of `[verify]`, or `None` if the default serves. `paths` are the project's files, in order.
pub fn propose_policy(root: &Path, paths: &[String]) -> Option<String> {
    let project = Project { root, paths };
    let is_rust = project.has("Cargo.toml");
    let mut required: Vec<String> =
        [CARGO_TEST, CARGO_CLIPPY].into_iter().filter(|_| is_rust).map(str::to_owned).collect();
    let (usual, mut tables) = (required.len(), String::new());
    for name in Adapter::shipped_names() {
        let adapter = Adapter::resolve(name, None).ok()?;
        let has_runner = name == "pytest" && is_rust && !project.has("pyproject.toml") && !project.has("pytest.ini");
        if (adapter.is_of_cargo() && !is_rust) || has_runner {
            continue;
        }
        for folder in project.users_of(&adapter) {
            let words = folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            let plain = [name].into_iter().chain(words).collect::<Vec<_>>().join("-").to_lowercase();
            let mut id = plain.clone();
            for number in 2.. {
                if !required.contains(&id) {
                    break;
                }
                id = format!("{plain}-{number}");
            }
            if !folder.is_empty() {
                let folder = toml::Value::from(folder.trim_end_matches('/'));
                tables += &format!("\n[verify.providers.{id}]\nuses = \"{name}\"\nfolder = {folder}\n");
            }
            required.push(id);
        }
    }
    if required.len() == usual {
        return None;
    }
    if required.iter().any(|name| name == "cargo-nextest") {
        required.retain(|name| name != CARGO_TEST);
    }
    let installer = INSTALLERS.iter().find(|(lock, _)| project.has(lock)).map(|(_, command)| *command);
    let installer = installer.or(project.has("package.json").then_some(&["npm", "install", "--no-package-lock"]));
    let setup =
        installer.map(|command| format!("setup = [{}]\n", toml::Value::from(command.to_vec()))).unwrap_or_default();
    Some(format!("[verify]\nrequired = {}\n{setup}{tables}", toml::Value::from(required)))
}

impl Project<'_> {
    fn has(&self, path: &str) -> bool {
        self.paths.iter().any(|own| own == path)
    }

    /// The folders to run it in, each empty or ending with `/`: its packages that use it, or else the root.
    fn users_of(&self, adapter: &Adapter) -> BTreeSet<&str> {
        let Ok(markers) = Watched::new(&adapter.markers) else { return BTreeSet::new() };
        let uses = |folder: &&str| {
            let from_here = &self.paths[self.paths.partition_point(|path| path.as_str() < *folder)..];
            let mut inside =
                from_here.iter().map_while(|path| path.strip_prefix(*folder)).filter(|path| markers.covers(path));
            let has_key = |path: &str| {
                std::fs::read(self.root.join(folder).join(path))
                    .is_ok_and(|bytes| !markers.values(path, &bytes).is_empty())
            };
            inside.any(|path| markers.covers_whole(path) || has_key(path))
        };
        let folder_of = |path: &'_ str| {
            path.rsplit_once('/')
                .filter(|(_, name)| adapter.manifests.iter().any(|one| one == name))
                .map(|(folder, _)| folder.len())
        };
        let packages = self.paths.iter().filter_map(|path| Some(&path[..=folder_of(path)?]));
        let packages = packages.filter(|folder| !folder.split('/').any(|part| SAMPLES.contains(&part)));
        let users: BTreeSet<&str> = packages.filter(uses).collect();
        if users.is_empty() { [""].into_iter().filter(uses).collect() } else { users }
    }
}

#[test]
fn folders_whose_names_differ_only_in_signs_get_a_provider_each() {
    let paths = ["a-b/go.mod", "a/b/go.mod", "a_b/go.mod"].map(str::to_owned);
    let policy: toml::Table = propose_policy(Path::new("."), &paths).unwrap().parse().unwrap();
    assert_eq!(policy["verify"]["providers"].as_table().unwrap().len(), 3);
}
