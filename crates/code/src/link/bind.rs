//! Finds the symbol that a contract declares. It binds to one thing, or says why it does not.

use std::sync::OnceLock;

use intentc_base::Diagnostic;
use intentc_spec::contract::Symbol as Declared;
use rustc_hash::FxHashMap;

use crate::scopes::Scopes;
use crate::syntax::{Language, qualifier};
use crate::{Graph, Kind, Node};

pub struct Binder<'g> {
    pub graph: &'g Graph,
    /// By the last word of their paths.
    by_word: FxHashMap<&'g str, Vec<Node>>,
    /// Tests whose titles are filled in when they run, and so are not found by a word.
    pub(super) test_templates: Vec<Node>,
    scopes: OnceLock<Scopes<'g>>,
}

#[derive(Debug, PartialEq)]
pub enum Unbound {
    Missing,
    Ambiguous(Vec<Node>),
    /// The graph may not be true of the code there, and why.
    Unsure(String),
}

pub(super) fn words(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

pub(super) fn ends_path(path: &str, end: &str) -> bool {
    path.strip_suffix(end)
        .is_some_and(|start| start.is_empty() || start.ends_with([':', '.', '/']) || start.ends_with(" > "))
}

/// As it is; and with Go's `(*T)` as `T`, and `f(a, b)` as `f#a+b` and as `f`.
fn spellings(name: &str) -> Vec<String> {
    let plain = if name.contains("(*") { name.replacen("(*", "", 1).replacen(')', "", 1) } else { name.to_owned() };
    let call = plain.strip_suffix(')').and_then(|call| call.split_once('('));
    let called = call.map(|(function, types)| [format!("{function}#{}", qualifier(types)), function.to_owned()]);
    let mut all = vec![name.to_owned(), plain.clone()];
    all.dedup();
    all.extend(called.into_iter().flatten().map(|name| if name.ends_with('#') { name + "void" } else { name }));
    all
}

impl<'g> Binder<'g> {
    pub fn new(graph: &'g Graph) -> Binder<'g> {
        let mut by_word: FxHashMap<&str, Vec<Node>> = FxHashMap::default();
        for node in graph.nodes() {
            by_word.entry(words(graph[node].path()).next_back().unwrap_or_default()).or_default().push(node);
        }
        let is_template = |node: &Node| graph[*node].kind == Kind::Test && graph[*node].name.contains(['%', '$']);
        Binder { graph, by_word, test_templates: graph.nodes().filter(is_template).collect(), scopes: OnceLock::new() }
    }

    pub(super) fn near(&self, name: &str) -> Vec<Node> {
        let mut nodes: Vec<Node> = words(name).filter_map(|word| self.by_word.get(word)).flatten().copied().collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    /// Every symbol that `name` is the id of, or the path, or the end of either; then those that it reaches through
    /// re-exports.
    pub fn find(&self, name: &str) -> Vec<Node> {
        let is_meant = |node: &Node| {
            let symbol = &self.graph[*node];
            ends_path(&symbol.id, name)
                || symbol.kind != Kind::Impl && (ends_path(symbol.path(), name) || symbol.name == name)
        };
        let found: Vec<Node> = self.near(name).into_iter().filter(is_meant).collect();
        if found.is_empty() { self.reached_by(name) } else { found }
    }

    /// What `find` gives, and true; or else the symbols that have `name` in theirs.
    pub fn search(&self, name: &str) -> (Vec<Node>, bool) {
        let (found, part) = (self.find(name), name.to_lowercase());
        let has_part =
            |node: &Node| self.graph[*node].kind != Kind::Impl && self.graph[*node].name.to_lowercase().contains(&part);
        if found.is_empty() { (self.graph.nodes().filter(has_part).collect(), false) } else { (found, true) }
    }

    /// All that the declaration may mean, by the first of these that gives any: its id, its path, a path through
    /// re-exports, the end of a path.
    pub(super) fn candidates(&self, declared: &Declared) -> Vec<Node> {
        let found = spellings(&declared.path).into_iter().map(|name| self.meanings(&declared.provider, &name));
        found.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn meanings(&self, provider: &str, name: &str) -> Vec<Node> {
        let graph = self.graph;
        // A helper of the tests must not stand in for code that is gone.
        let is_of_tests = |word: &str| word.starts_with("test") || word.contains("Test") || word == "conftest";
        let says_test = name.split(|c: char| !c.is_alphanumeric()).any(is_of_tests);
        let is_of_provider = |node: &Node| {
            let symbol = &graph[*node];
            graph.provider_of(*node) == provider
                && (says_test || !symbol.is_test_code || matches!(symbol.kind, Kind::Test | Kind::Suite))
        };
        let near: Vec<Node> = self.near(name).into_iter().filter(is_of_provider).collect();
        let those =
            |is_meant: &dyn Fn(Node) -> bool| near.iter().copied().filter(|node| is_meant(*node)).collect::<Vec<_>>();
        let has_path = |node: Node| graph[node].kind != Kind::Impl;
        let readings: [&dyn Fn() -> Vec<Node>; 4] = [
            &|| those(&|node| graph[graph[node].original].id == name || graph[node].id == name),
            &|| those(&|node| has_path(node) && graph[node].path() == name),
            &|| self.reached_by(name).into_iter().filter(is_of_provider).collect(),
            &|| {
                those(&|node| {
                    !self.is_detached(node)
                        && (ends_path(&graph[node].id, name) || has_path(node) && ends_path(graph[node].path(), name))
                })
            },
        ];
        readings.iter().map(|reading| reading()).find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn is_detached(&self, node: Node) -> bool {
        self.graph.layout.places.get(self.graph[node].file).is_some_and(|place| place.is_detached)
    }

    /// Starts at a module, a file or `crate`, and goes on as the language would.
    fn reached_by(&self, name: &str) -> Vec<Node> {
        let graph = self.graph;
        let starts = |start: &str| -> Vec<Node> {
            let is_root = |file: &usize| {
                let place = &graph.layout.places[*file];
                graph.sources.files[*file].language == Language::Rust
                    && place.unit == *file
                    && !place.is_test_code
                    && !place.is_detached
            };
            if start == "crate" {
                return (0..graph.sources.files.len()).filter(is_root).map(|file| graph.files[file].module).collect();
            }
            let is_module = |node: &Node| graph[*node].kind == Kind::Module && graph[*node].path() == start;
            let modules = self.near(start).into_iter().filter(|node| graph[*node].file < graph.sources.files.len());
            modules.filter(is_module).chain(graph.file_at(start).map(|file| graph.files[file].module)).collect()
        };
        let cuts = name.match_indices([':', '.']).map(|(at, _)| at).chain([name.len()]).rev();
        let Some((start, rest)) =
            cuts.map(|at| (starts(&name[..at]), &name[at..])).find(|(start, _)| !start.is_empty())
        else {
            return Vec::new();
        };
        let scopes = self.scopes.get_or_init(|| Scopes::new(&graph.sources, &graph.layout));
        let names = rest.split([':', '.']).filter(|name| !name.is_empty());
        let mut found = names.fold(start, |nodes, name| scopes.members_of_any(&nodes, name));
        let is_after_dot = rest.trim_end_matches(|c| !matches!(c, ':' | '.')).ends_with('.');
        found.retain(|node| {
            scopes.language(*node) != Language::Rust || (graph[*node].kind == Kind::Field) == is_after_dot
        });
        found.dedup();
        found
    }

    /// One symbol; or several definitions of it, as under `cfg`; or the files of one Go or Java package.
    pub fn bind(&self, declared: &Declared) -> Result<Vec<Node>, Unbound> {
        let graph = self.graph;
        let provider = graph.providers.iter().position(|provider| provider.name == declared.provider);
        if let Some(fault) = provider.map_or(Some("it is not configured"), |at| graph.providers[at].fault.as_deref()) {
            return Err(Unbound::Unsure(format!("the provider `{}` gave nothing: {fault}", declared.provider)));
        }
        let found = self.candidates(declared);
        match found.iter().find_map(|node| self.doubt_about(*node)) {
            _ if !self.are_one(&found) => Err(Unbound::Ambiguous(found)),
            Some(doubt) => Err(Unbound::Unsure(doubt)),
            None if found.is_empty() => Err(self.hiding_place(declared).map_or(Unbound::Missing, Unbound::Unsure)),
            None => Ok(found),
        }
    }

    /// For a name that a person typed, with no provider.
    pub fn one(&self, name: &str) -> Result<Vec<Node>, Diagnostic> {
        let declared = |provider: &str| Declared {
            provider: provider.to_owned(),
            path: name.to_owned(),
            span: Default::default(),
        };
        let providers = self.graph.providers.iter();
        let mut found: Vec<Node> = providers.flat_map(|provider| self.candidates(&declared(&provider.name))).collect();
        if found.is_empty() {
            found = self.find(name);
        }
        let provider = self.graph.files.first().map_or("", |file| self.graph.provider_of(file.module));
        match self.are_one(&found) {
            _ if found.is_empty() => {
                let failed = self.graph.providers.iter().find(|provider| provider.fault.is_some());
                let unbound =
                    failed.and_then(|failed| self.bind(&declared(&failed.name)).err()).unwrap_or(Unbound::Missing);
                Err(self.explain(&declared(provider), &unbound, None))
            }
            true => Ok(found),
            false => Err(self.explain(&declared(provider), &Unbound::Ambiguous(found), None).help("name one of those")),
        }
    }

    fn are_one(&self, nodes: &[Node]) -> bool {
        let graph = self.graph;
        let identity = |node: &Node| match graph.layout.places.get(graph[*node].file) {
            Some(place) if graph.file_of(*node).module == *node && !place.qualifier.is_empty() => {
                graph.files[place.unit].module
            }
            _ => graph[*node].original,
        };
        nodes.iter().all(|node| identity(node) == identity(&nodes[0]))
    }

    fn doubt_about(&self, node: Node) -> Option<String> {
        let (graph, path) = (self.graph, &self.graph.file_of(node).path);
        let is_rust = graph.file_of(node).provider == Language::Rust as usize;
        match graph.layout.unsettled.iter().find(|folder| is_rust && path.starts_with(*folder)) {
            Some(folder) => Some(format!("{folder}Cargo.toml cannot be read")),
            None if self.is_detached(node) => Some(format!("no crate's `mod` declarations lead to {path}")),
            None => graph[node].is_in_doubt.then(|| format!("{path} does not parse")),
        }
    }

    /// Why a symbol that was not found may be there all the same.
    fn hiding_place(&self, declared: &Declared) -> Option<String> {
        let graph = self.graph;
        let unsettled = graph.layout.unsettled.first().filter(|_| declared.provider == Language::Rust.provider());
        let may_hold = |file: &&crate::File| {
            let (module, is_built_in) = (&graph[file.module], graph.file_at(&file.path).is_some());
            let is_near = !is_built_in
                || words(&declared.path).count() == 1
                || words(&declared.path).any(|word| words(&module.name).next() == Some(word));
            !file.is_sound && graph.provider_of(file.module) == declared.provider && is_near
        };
        let broken = graph.files.iter().find(may_hold).map(|file| format!("{} does not parse", file.path));
        broken.or(unsettled.map(|folder| format!("{folder}Cargo.toml cannot be read")))
    }
}
