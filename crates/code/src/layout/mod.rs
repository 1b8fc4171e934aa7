//! Which package and module each file is, and which file an import means. This is all that depends on other files'
//! names and on manifests.

mod cargo;
mod packaged;
mod python;
mod rust;
mod script;
mod tsconfig;

use std::collections::BTreeMap;

use intentc_base::{Diagnostic, Diagnostics, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Package;
use crate::sources::{Sources, as_warning};
use crate::syntax::{Import, Language};

const MANIFESTS: [(&str, Language); 9] = [
    ("Cargo.toml", Language::Rust),
    ("pyproject.toml", Language::Python),
    ("setup.py", Language::Python),
    ("setup.cfg", Language::Python),
    ("package.json", Language::Script),
    ("go.mod", Language::Go),
    ("pom.xml", Language::Java),
    ("build.gradle", Language::Java),
    ("build.gradle.kts", Language::Java),
];

pub(crate) fn is_manifest(path: &str) -> bool {
    MANIFESTS.iter().any(|(name, _)| *name == split(path).1) || tsconfig::is_config(split(path).1)
}

#[derive(Clone, Default)]
pub(crate) struct Place {
    /// The path of the file's module.
    pub module: String,
    pub name: String,
    /// Tells apart the files of a Go or Java package.
    pub qualifier: String,
    /// The file, and the definition in it, that holds this module.
    pub parent: Option<(usize, u32)>,
    /// The file that stands for all that shares one space of paths with this: its crate's root, or its package's first.
    pub unit: usize,
    pub package: Option<usize>,
    /// It gives way when another has the same path, as a binary does to its library.
    pub is_secondary: bool,
    /// A Rust file that no crate holds.
    pub is_detached: bool,
    /// That of its `mod` declaration.
    pub setting: String,
    pub is_private: bool,
    pub is_test_code: bool,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub places: Vec<Place>,
    pub packages: Vec<Package>,
    /// For each package, the file that it gives to those that import it by name.
    entries: Vec<Option<usize>>,
    /// For each Rust package, the libraries of the workspace that it can name.
    pub crates: FxHashMap<usize, BTreeMap<String, usize>>,
    /// A `mod name;` in a file's definition, and a file that it means.
    pub submodules: Vec<(usize, u32, String, usize)>,
    /// Each language's packages, by folder.
    folders: FxHashMap<(Language, String), usize>,
    /// Each language's files by their module's path. For scripts, the packages by their names.
    modules: FxHashMap<(Language, String), Vec<usize>>,
    /// By the folder of their `tsconfig.json`.
    aliases: FxHashMap<String, Vec<tsconfig::Alias>>,
    pub warnings: Diagnostics,
    /// The folders whose Cargo manifest cannot be read, so that the paths in them are in doubt.
    pub unsettled: Vec<String>,
}

/// A path's folder, with its `/`, and its name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// `folder`, and each above it as far as the root.
pub(crate) fn outwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| Some(split(folder.strip_suffix('/')?).0))
}

/// `relative` from `folder`, with `.` and `..` worked out. `None` if it leaves the workspace.
pub(crate) fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    (!relative.starts_with('/')).then(|| parts.join("/"))
}

fn has_test_folder(path: &str) -> bool {
    split(path).0.split('/').any(|folder| matches!(folder, "test" | "tests" | "__tests__" | "testdata"))
}

impl Layout {
    pub fn of(sources: &Sources) -> Layout {
        let alone = |unit| Place { unit, ..Place::default() };
        let mut layout = Layout { places: (0..sources.files.len()).map(alone).collect(), ..Layout::default() };
        let targets = cargo::read(sources, &mut layout);
        for (path, manifest) in &sources.manifests {
            layout.add_manifest(sources, path, manifest);
        }
        for (at, file) in sources.files.iter().enumerate() {
            layout.places[at].package = layout.package_for(file.language, &file.path);
            match file.language {
                Language::Rust => {}
                Language::Python => python::place(sources, at, &mut layout),
                Language::Script => script::place(&file.path, &mut layout.places[at]),
                Language::Go | Language::Java => packaged::place(file, at, &mut layout),
            }
        }
        python::nest(sources, &mut layout);
        rust::place_all(sources, targets, &mut layout);
        layout
    }

    fn add_manifest(&mut self, sources: &Sources, path: &str, manifest: &Result<Source, Diagnostic>) {
        let (folder, file) = split(path);
        if tsconfig::is_config(file) {
            match manifest.clone().and_then(|source| tsconfig::aliases(&source)) {
                Ok(aliases) => self.aliases.entry(folder.to_owned()).or_default().extend(aliases),
                Err(fault) => self.warnings.push(as_warning(fault)),
            }
        }
        let Some(&(_, language)) = MANIFESTS.iter().find(|(name, _)| *name == file) else { return };
        if language == Language::Rust || self.folders.contains_key(&(language, folder.to_owned())) {
            return;
        }
        let read = manifest.clone().and_then(|source| match file {
            "pyproject.toml" => Ok((python::package_name(&source)?, None)),
            "package.json" => script::package(&source, folder, sources),
            "go.mod" => Ok((packaged::go_module(source.text()), None)),
            _ => Ok((None, None)),
        });
        let (name, entry) = read.unwrap_or_else(|fault| {
            self.warnings.push(as_warning(fault));
            (None, None)
        });
        // The root's own name is not content, so it names nothing.
        let by_folder = folder.strip_suffix('/').map_or(".", |folder| split(folder).1);
        let package = self.add_package(language, name.as_deref().unwrap_or(by_folder), folder);
        self.entries[package] = entry;
        if let Some((name, Language::Script)) = name.map(|name| (name, language)) {
            self.modules.entry((language, name)).or_default().push(package);
        }
    }

    fn add_package(&mut self, language: Language, name: &str, folder: &str) -> usize {
        self.folders.insert((language, folder.to_owned()), self.packages.len());
        self.packages.push(Package { name: name.to_owned(), folder: folder.to_owned() });
        self.entries.push(None);
        self.packages.len() - 1
    }

    fn package_for(&self, language: Language, path: &str) -> Option<usize> {
        outwards(split(path).0).find_map(|folder| self.folders.get(&(language, folder.to_owned())).copied())
    }

    /// The Rust package, and those of the workspace that it depends on, however indirectly.
    pub fn crates_below(&self, package: usize) -> FxHashSet<usize> {
        let (mut found, mut waiting) = (FxHashSet::default(), vec![package]);
        while let Some(package) = waiting.pop() {
            let roots =
                self.crates.get(&package).filter(|_| !found.contains(&package)).into_iter().flat_map(BTreeMap::values);
            waiting.extend(roots.filter_map(|root| self.places[*root].package));
            found.insert(package);
        }
        found
    }

    /// Of the files with that module path, one in the same package as `from` if there is one.
    fn module_near(&self, language: Language, module: &str, from: usize) -> Option<usize> {
        let files = self.modules.get(&(language, module.to_owned()))?;
        let is_near = |file: &&usize| self.places[**file].package == self.places[from].package;
        files.iter().find(is_near).or(files.first()).copied()
    }

    /// The file that an import starts from, and how many names of its path that takes.
    pub fn imported(&self, sources: &Sources, from: usize, import: &Import) -> Option<(usize, usize)> {
        let module = import.module.as_deref()?;
        match sources.files[from].language {
            Language::Rust => None,
            Language::Python => python::imported(sources, self, from, module, import.path.first()),
            Language::Script => Some((script::imported(sources, self, from, module)?, 0)),
            Language::Go => Some((self.module_near(Language::Go, module, from)?, 0)),
            Language::Java => (1..=import.path.len()).rev().find_map(|taken| {
                Some((self.module_near(Language::Java, &import.path[..taken].join("."), from)?, taken))
            }),
        }
    }
}
