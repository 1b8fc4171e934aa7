//! A folder of code, written as one text in which each file starts at a line `==> path`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use intentc_code::{Graph, Project, Settings};
use intentc_spec::contract::Symbol;

pub const PARCEL: &str = "==> Cargo.toml\n[package]\nname = \"parcel\"\nedition = \"2021\"\n";

pub fn files(text: &str) -> BTreeMap<String, String> {
    let parts = text.split("==> ").skip(1).map(|part| part.split_once('\n').unwrap());
    parts.map(|(path, content)| (path.to_owned(), content.to_owned())).collect()
}

pub struct Folder {
    root: tempfile::TempDir,
    pub settings: Settings,
}

impl Folder {
    pub fn new(text: &str) -> Folder {
        let folder = Folder { root: tempfile::tempdir().unwrap(), settings: Settings::default() };
        files(text).iter().for_each(|(path, content)| folder.write(path, content));
        folder
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.root.path().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), content).unwrap();
    }

    pub fn graph(&self) -> Graph {
        let root = self.root.path();
        let found = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().flatten();
        let found = found.filter(|entry| !entry.file_type().is_dir());
        let paths: Vec<String> =
            found.map(|entry| entry.path().strip_prefix(root).unwrap().to_str().unwrap().to_owned()).collect();
        Project { root, paths: &paths, settings: &self.settings, cache: Some(&self.path("cache")) }.graph().unwrap()
    }
}

pub fn declared(text: &str) -> Symbol {
    let (provider, path) = text.split_once(": ").unwrap();
    Symbol { provider: provider.to_owned(), path: path.to_owned(), span: Default::default() }
}

/// Each symbol as `kind id`, and each edge as `from kind to (provenance)`.
pub fn facts(graph: &Graph) -> Vec<String> {
    let symbols = graph.symbols.iter().map(|symbol| format!("{} {}", symbol.kind, symbol.id));
    let edge = |edge: &intentc_code::Edge| {
        format!("{} {} {} ({})", graph[edge.from].id, edge.kind, graph[edge.to].id, edge.provenance)
    };
    symbols.chain(graph.edges.iter().map(edge)).collect()
}

/// Each line of `expected` is a fact; or, after `not `, a part of none.
#[track_caller]
pub fn check(graph: &Graph, expected: &str) {
    let facts = facts(graph);
    let is_wrong = |line: &&str| match line.strip_prefix("not ") {
        Some(part) => facts.iter().any(|fact| fact.contains(part)),
        None => !facts.iter().any(|fact| fact == line),
    };
    let wrong: Vec<&str> = expected.lines().map(str::trim).filter(|line| !line.is_empty()).filter(is_wrong).collect();
    assert!(wrong.is_empty(), "wrong: {wrong:#?}\nfacts: {facts:#?}\n{}", graph.warnings);
}
