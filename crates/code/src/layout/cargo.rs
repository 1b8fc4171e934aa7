//! Cargo's packages, targets and dependencies, from the manifests alone: neither cargo nor the network is needed.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;

use cargo_toml::{AbstractFilesystem, Manifest, OptionalFile};
use intentc_base::{Diagnostic, from_toml};

use super::{Layout, join, outwards, split};
use crate::sources::{Sources, as_warning};
use crate::syntax::Language;

pub(super) struct Target {
    pub root: usize,
    pub name: String,
    pub kind: TargetKind,
}

/// A file that several targets hold belongs to the first of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TargetKind {
    Library,
    Program,
    /// Tests, benchmarks and examples.
    Test,
}

struct Folder<'a>(&'a Sources, &'a str);

impl AbstractFilesystem for Folder<'_> {
    fn file_names_in(&self, relative: &str) -> io::Result<HashSet<Box<str>>> {
        let folder = join(self.1, relative).filter(|path| !path.is_empty()).map_or(String::new(), |path| path + "/");
        let names = self.0.under(&folder).filter_map(|file| file.path[folder.len()..].split('/').next());
        Ok(names.map(Box::from).collect())
    }
}

pub(super) fn read(sources: &Sources, layout: &mut Layout) -> Vec<Target> {
    let mut manifests: BTreeMap<&str, Manifest> = BTreeMap::new();
    for (path, source) in sources.manifests.iter().filter(|(path, _)| split(path).1 == "Cargo.toml") {
        match source.clone().and_then(|source| from_toml(&source, "bad-manifest")) {
            Ok(manifest) => _ = manifests.insert(split(path).0, manifest),
            Err(fault) => unsettle(layout, split(path).0, fault),
        }
    }
    let (mut targets, mut libraries, mut wanted) = (Vec::new(), BTreeMap::new(), Vec::new());
    for (&folder, manifest) in manifests.iter().filter(|(_, manifest)| manifest.package.is_some()) {
        let above = |folder| manifests.get(folder).filter(|manifest: &&Manifest| manifest.workspace.is_some());
        let workspace = outwards(folder).find_map(above).map(|workspace| (workspace, Path::new("")));
        let mut manifest = manifest.clone();
        let completed = manifest.complete_from_abstract_filesystem(Folder(sources, folder), workspace);
        let name = manifest.package().name.clone();
        let package = layout.add_package(Language::Rust, &name, folder);
        // The workspace that it inherits from may be outside ours. Cargo's usual places then stand in for its targets.
        if completed.is_err() {
            continue;
        }
        let own = targets_of(&manifest, folder, sources);
        let library = own.iter().find(|target| target.kind == TargetKind::Library);
        libraries.extend(library.map(|library| (name.clone(), (library.name.clone(), library.root))));
        let platforms = manifest.target.values().flat_map(|one| [&one.dependencies, &one.dev_dependencies]);
        let lists = [&manifest.dependencies, &manifest.dev_dependencies, &manifest.build_dependencies];
        let dependencies = lists.into_iter().chain(platforms).flatten().map(|(key, dependency)| {
            dependency
                .package()
                .map_or((package, key.clone(), None), |real| (package, real.to_owned(), Some(key.clone())))
        });
        wanted.extend(dependencies.chain([(package, name, None)]));
        targets.extend(own);
    }
    for (package, dependency, renamed) in wanted {
        if let Some((name, root)) = libraries.get(&dependency) {
            layout.crates.entry(package).or_default().insert(renamed.as_ref().unwrap_or(name).replace('-', "_"), *root);
        }
    }
    targets
}

fn unsettle(layout: &mut Layout, folder: &str, fault: Diagnostic) {
    layout.warnings.push(as_warning(fault));
    layout.unsettled.push(folder.to_owned());
}

fn targets_of(manifest: &Manifest, folder: &str, sources: &Sources) -> Vec<Target> {
    let target = |path: &str, name: &str, kind| {
        Some(Target { root: sources.position(&join(folder, path)?)?, name: name.replace('-', "_"), kind })
    };
    let products = (manifest.lib.iter().map(|product| (product, TargetKind::Library)))
        .chain(manifest.bin.iter().map(|product| (product, TargetKind::Program)))
        .chain(
            [&manifest.test, &manifest.bench, &manifest.example].into_iter().flatten().map(|p| (p, TargetKind::Test)),
        );
    let script = match &manifest.package().build {
        Some(OptionalFile::Path(path)) => target(&path.to_string_lossy(), "build_script_build", TargetKind::Program),
        _ => None,
    };
    let declared = products.filter_map(|(product, kind)| target(product.path.as_ref()?, product.name.as_ref()?, kind));
    declared.chain(script).collect()
}
