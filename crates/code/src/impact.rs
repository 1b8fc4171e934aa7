//! What a change may bear on: the symbols that changed, and all that use them. It errs towards too many.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::layout::{outwards, split};
use crate::syntax::Language;
use crate::{Change, EdgeKind, Graph, How, Kind, Node};

pub struct Impact<'g> {
    pub graph: &'g Graph,
    /// Each affected symbol, with the one through which the change reaches it; nearest first.
    pub reached: Vec<(Node, Option<Node>)>,
    known: FxHashSet<Node>,
    /// The symbols that changed, or hold one that did.
    altered: FxHashSet<Node>,
    holding: FxHashSet<Node>,
}

/// Files that no build or test is likely to read.
fn is_prose(path: &str) -> bool {
    let name = split(path).1;
    [".md", ".rst", ".adoc", ".scip"].iter().any(|ending| name.ends_with(ending))
        || name.starts_with(".git")
        || name.starts_with("LICENSE")
        || path.starts_with(".github/")
}

impl<'g> Change<'g> {
    pub fn impact(&self) -> Impact<'g> {
        let (now, before) = (self.now, &self.before);
        let by_id: FxHashMap<&str, Node> = now.nodes().map(|node| (now[node].id.as_str(), node)).collect();
        let still = |old: Node| by_id.get(before[old].id.as_str()).copied();
        let (mut seeds, mut altered) = (self.diverted.clone(), Vec::new());
        for change in &self.symbols {
            let node = change.node;
            match change.how {
                How::Removed => {
                    seeds.extend(before.arriving(node).iter().filter_map(|edge| still(edge.from)));
                    seeds.extend(before.type_of(node).filter(|_| before[node].is_used_unseen).and_then(still));
                    altered.extend(before.holders(node).filter_map(still));
                    continue;
                }
                How::Imports => {}
                // What stands between a module's definitions may bear on each of them.
                How::Changed if matches!(now[node].kind, Kind::Module | Kind::Impl) => {
                    seeds.extend(now.inside(node));
                }
                _ => seeds.push(node),
            }
            altered.extend(now.holders(node));
        }
        let packages: FxHashSet<&str> = now.packages.iter().map(|package| package.folder.as_str()).collect();
        let (mut files, mut folders) = (FxHashSet::default(), FxHashSet::default());
        let with_symbols: FxHashSet<&str> =
            now.files.iter().chain(&before.files).map(|file| file.path.as_str()).collect();
        for path in self.opaque.iter().map(String::as_str).filter(|path| !is_prose(path)) {
            match with_symbols.contains(path) {
                true => files.insert(path),
                false => folders.insert(outwards(split(path).0).find(|folder| packages.contains(folder)).unwrap_or("")),
            };
        }
        for (at, file) in now.files.iter().enumerate() {
            let is_changed = files.contains(file.path.as_str());
            if is_changed || outwards(split(&file.path).0).any(|folder| folders.contains(folder)) {
                seeds.extend(now.nodes_in(at));
                altered.extend(now.nodes_in(at).filter(|_| is_changed));
            }
        }
        Impact::spread(now, seeds, altered)
    }
}

impl Graph {
    /// What a change to these symbols would bear on.
    pub fn impact_of(&self, nodes: &[Node]) -> Impact<'_> {
        let chosen: FxHashSet<&Node> = nodes.iter().collect();
        let seeds: Vec<Node> =
            self.nodes().filter(|node| self.holders(*node).any(|one| chosen.contains(&one))).collect();
        Impact::spread(self, seeds.clone(), seeds.iter().flat_map(|node| self.holders(*node)).collect())
    }
}

impl<'g> Impact<'g> {
    fn spread(graph: &'g Graph, seeds: Vec<Node>, altered: Vec<Node>) -> Impact<'g> {
        let (reached, known, holding) = Default::default();
        let mut impact = Impact { graph, reached, known, holding, altered: altered.into_iter().collect() };
        let mut waiting: VecDeque<(Node, Option<Node>)> = seeds.into_iter().map(|seed| (seed, None)).collect();
        while let Some((node, through)) = waiting.pop_front() {
            if impact.known.insert(node) {
                impact.reached.push((node, through));
                impact.holding.extend(graph.holders(node).filter(|_| !graph[node].is_test_code));
                waiting.extend(dependents(graph, node).into_iter().map(|next| (next, Some(node))));
            }
        }
        impact
    }

    pub fn reaches(&self, node: Node) -> bool {
        self.known.contains(&node)
    }

    /// Whether it is affected, or something inside it is that is not a test.
    pub fn reaches_into(&self, node: Node) -> bool {
        self.reaches(node) || self.holding.contains(&node)
    }

    /// Whether the symbol itself changed, or something inside it.
    pub fn alters(&self, node: Node) -> bool {
        self.altered.contains(&node)
    }

    pub fn tests(&self) -> impl Iterator<Item = Node> {
        self.reached.iter().map(|(node, _)| *node).filter(|node| self.graph[*node].kind == Kind::Test)
    }
}

fn dependents(graph: &Graph, node: Node) -> Vec<Node> {
    let symbol = &graph[node];
    let users = graph.arriving(node).iter().filter(|edge| edge.kind != EdgeKind::Imports);
    let mut found: Vec<Node> = users.map(|edge| edge.from).collect();
    // A call of a trait's method may end in any of its implementations.
    if symbol.kind == Kind::Method {
        let implemented = graph.leaving(node).iter().filter(|edge| edge.kind == EdgeKind::Implements);
        let callers =
            implemented.flat_map(|edge| graph.arriving(edge.to)).filter(|edge| edge.kind != EdgeKind::Implements);
        found.extend(callers.map(|edge| edge.from));
    }
    // Whoever has the type may reach such a member, as may a framework one that nobody calls.
    let is_member = !matches!(symbol.kind, Kind::Test | Kind::Impl) && !symbol.kind.is_type();
    let is_rust = graph.file_of(node).provider == Language::Rust as usize;
    if is_member && (symbol.is_used_unseen || found.is_empty() && !is_rust) {
        found.extend(graph.type_of(node));
    }
    // What is written inside a function is part of it.
    found.extend(
        symbol.parent.filter(|parent| graph[*parent].kind.is_callable() || graph[*parent].kind == Kind::Variable),
    );
    if symbol.is_test_code && matches!(symbol.kind, Kind::Module | Kind::Suite | Kind::Class) {
        found.extend(graph.inside(node).filter(|test| graph[*test].kind == Kind::Test));
    }
    let (file, is_set_up) = (graph.file_of(node), graph.definition(node).is_some_and(|own| own.is_set_up));
    // Code that runs by itself may set the variables that it names.
    if is_set_up || symbol.kind == Kind::Module {
        let named = graph.leaving(node).iter().filter(|edge| edge.kind == EdgeKind::References).map(|edge| edge.to);
        found.extend(named.filter(|named| graph[*named].kind == Kind::Variable));
    }
    if is_set_up {
        let (folder, name) = split(&file.path);
        let reach = if name == "conftest.py" || name.ends_with(".go") { folder } else { &file.path };
        let files = graph.sources.under(reach).filter_map(|file| graph.file_at(&file.path));
        found.extend(files.flat_map(|file| graph.nodes_in(file)).filter(|test| graph[*test].kind == Kind::Test));
    }
    // What loads a module as it runs may use anything in it.
    if !is_rust && symbol.parent == Some(file.module) {
        found.extend(
            graph.arriving(file.module).iter().map(|edge| edge.from).filter(|from| graph[*from].kind != Kind::Module),
        );
    }
    // A package's integration tests may run its program.
    if is_rust && symbol.name == "main" && !symbol.is_test_code {
        let places = graph.layout.places.iter().enumerate();
        let is_integration = |unit: usize| graph.layout.places[unit].is_test_code;
        let files =
            places.filter(|(_, place)| place.package == graph.file_of(node).package && is_integration(place.unit));
        found.extend(files.flat_map(|(file, _)| graph.nodes_in(file)).filter(|test| graph[*test].kind == Kind::Test));
    }
    found
}
