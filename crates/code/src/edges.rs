//! The edges that syntax gives. None is `resolved`: each was inferred from scopes, or guessed from a name.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::scopes::{Scopes, is_own_type};
use crate::syntax::{Form, Language, Mention};
use crate::{Edge, EdgeKind, Kind, Node, Provenance, Symbol};

/// A name that more symbols have than this is no ground for a guess.
const MOST_NAMESAKES: usize = 6;

struct Linker<'a, 's> {
    scopes: &'a Scopes<'s>,
    symbols: &'a [Symbol],
    /// Methods and macros, which are named without a path. Each list is in the order of the files.
    namesakes: FxHashMap<(Language, &'s str), Vec<Node>>,
    /// For each Rust package, itself and all that it depends on, however indirectly.
    dependencies: Vec<FxHashSet<usize>>,
}

/// It also marks the symbols whose uses no edge may show.
pub(crate) fn from_syntax(scopes: &Scopes, symbols: &mut [Symbol]) -> Vec<Edge> {
    let mut namesakes: FxHashMap<_, Vec<Node>> = FxHashMap::default();
    for node in scopes.nodes().filter(|node| matches!(scopes.kind(*node), Kind::Method | Kind::Macro)) {
        namesakes.entry((scopes.language(node), scopes.definition(node).name.as_str())).or_default().push(node);
    }
    for node in namesakes.values().filter(|nodes| nodes.len() > MOST_NAMESAKES).flatten() {
        symbols[node.place()].is_used_unseen = true;
    }
    let dependencies = (0..scopes.layout.packages.len()).map(|package| scopes.layout.crates_below(package)).collect();
    let linker = Linker { scopes, symbols, namesakes, dependencies };
    let of_file = |file: usize| {
        let mentions = scopes.sources.files[file].facts.mentions.iter().filter(|mention| mention.form != Form::Extends);
        let mut edges = Vec::new();
        mentions.for_each(|mention| linker.follow(scopes.node(file, mention.owner), mention, &mut edges));
        edges
    };
    let mut edges: Vec<Edge> = (0..scopes.modules.len()).into_par_iter().flat_map_iter(of_file).collect();
    let import =
        |&(from, to, line): &(Node, Node, u32)| linker.edge(from, EdgeKind::Imports, to, Provenance::Inferred, line);
    edges.extend(scopes.imports.iter().map(import));
    edges.extend(linker.implementations());
    edges
}

impl Linker<'_, '_> {
    fn edge(&self, from: Node, kind: EdgeKind, to: Node, provenance: Provenance, line: u32) -> Edge {
        Edge { from, to, kind, provenance, line, provider: self.scopes.language(from) as u16 }
    }

    fn follow(&self, from: Node, mention: &Mention, edges: &mut Vec<Edge>) {
        let (scopes, language) = (self.scopes, self.scopes.language(from));
        let mut add = |targets: &[Node], is_last: bool, provenance| {
            let is_call = is_last && mention.form != Form::Use;
            let fits = |node: &Node| match scopes.kind(*node) {
                Kind::Module => false,
                Kind::Macro => mention.form == Form::MacroCall,
                kind => mention.form != Form::MacroCall && kind.is_callable() == is_call,
            };
            // `x.len()` is the method, and `x.len` the field.
            let any_fits = targets.iter().any(fits);
            let is_possible = |node: &Node| {
                mention.form != Form::MacroCall && !matches!(scopes.kind(*node), Kind::Module | Kind::Macro)
            };
            for to in targets.iter().filter(|to| if any_fits { fits(to) } else { is_possible(to) }) {
                let kind =
                    if is_call && scopes.kind(*to).is_callable() { EdgeKind::Calls } else { EdgeKind::References };
                edges.push(self.edge(from, kind, *to, provenance, mention.line));
            }
        };
        let path = mention.path.as_str();
        let mut names = path.split([':', '.']);
        let first = names.next().unwrap_or_default();
        let found = Some(first).filter(|first| !first.is_empty()).and_then(|first| scopes.lookup(from, first));
        if found.as_ref().is_some_and(Vec::is_empty) {
            return;
        }
        let (mut found, mut is_written) = (found.unwrap_or_default(), !is_own_type(first));
        for name in names {
            if is_written {
                add(&found, false, Provenance::Inferred);
            }
            let is_module = !found.is_empty() && found.iter().all(|node| scopes.kind(*node) == Kind::Module);
            (found, is_written) = (scopes.members_of_any(&found, name), true);
            if is_module && found.is_empty() && language != Language::Rust {
                return;
            }
        }
        if !found.is_empty() {
            return add(&found, true, Provenance::Inferred);
        }
        let name = &path[path.rfind([':', '.']).map_or(0, |mark| mark + 1)..];
        let is_member = path[..path.len() - name.len()].ends_with('.');
        let may_be_property = matches!(language, Language::Python | Language::Script);
        if (mention.form == Form::MacroCall && name == path)
            || (is_member && (mention.form == Form::Call || may_be_property))
        {
            add(&self.guesses(from, name), true, Provenance::Guessed);
        }
    }

    /// The few that have the name: in the workspace, or else in the package, or else in the file.
    fn guesses(&self, from: Node, name: &str) -> Vec<Node> {
        let (scopes, file) = (self.scopes, self.scopes.file(from));
        let all = self.namesakes.get(&(scopes.language(from), name)).map_or(&[][..], Vec::as_slice);
        let path_of = |node: &Node| scopes.sources.files[scopes.file(*node)].path.as_str();
        let under = |start: &str| {
            let rest = &all[all.partition_point(|node| path_of(node) < start)..];
            &rest[..rest.partition_point(|node| path_of(node).starts_with(start))]
        };
        let package = scopes.layout.places[file].package.map_or("", |package| &scopes.layout.packages[package].folder);
        let mut circles = ["", package, &scopes.sources.files[file].path].into_iter().map(under);
        let few = circles.find(|nodes| nodes.len() <= MOST_NAMESAKES).unwrap_or_default();
        let is_test_code = |node: Node| self.symbols[node.place()].is_test_code;
        let package_of = |node: Node| scopes.layout.places[scopes.file(node)].package;
        let is_in_reach = |to: Node| match (package_of(from).zip(package_of(to)), scopes.language(from)) {
            // A private method is seen only in its module and below.
            (_, Language::Rust) if !self.symbols[to.place()].is_public && scopes.kind(to) == Kind::Method => {
                scopes.outwards(from).any(|holder| holder == scopes.module_of(to))
            }
            (Some((from, to)), Language::Rust) => self.dependencies[from].contains(&to),
            _ => true,
        };
        few.iter().copied().filter(|to| (is_test_code(from) || !is_test_code(*to)) && is_in_reach(*to)).collect()
    }

    fn implementations(&self) -> Vec<Edge> {
        let scopes = self.scopes;
        let mut supertypes: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
        let mut edges = Vec::new();
        for &(node, supertype, line) in &scopes.supertypes {
            supertypes.entry(node).or_default().push(supertype);
            let from = *scopes.subjects.get(&node).unwrap_or(&node);
            edges.push(self.edge(from, EdgeKind::Implements, supertype, Provenance::Inferred, line));
        }
        let mut interfaces: BTreeMap<Node, Vec<Node>> = BTreeMap::new();
        for method in scopes.nodes().filter(|node| scopes.kind(*node) == Kind::Method) {
            let (definition, Some(parent)) = (scopes.definition(method), scopes.parent(method)) else { continue };
            let overridden =
                scopes.members_of_any(supertypes.get(&parent).map_or(&[], Vec::as_slice), &definition.name);
            let edge = |to| self.edge(method, EdgeKind::Implements, to, Provenance::Inferred, definition.line);
            edges.extend(overridden.into_iter().map(edge));
            if scopes.language(method) == Language::Go && scopes.kind(parent) == Kind::Interface {
                interfaces.entry(parent).or_default().push(method);
            }
        }
        edges.extend(interfaces.iter().flat_map(|(interface, methods)| self.satisfying(*interface, methods)));
        edges
    }

    /// A Go type implements an interface by having its methods. Only their names are compared.
    fn satisfying(&self, interface: Node, methods: &[Node]) -> Vec<Edge> {
        let scopes = self.scopes;
        let name = |method: &Node| scopes.definition(*method).name.as_str();
        let candidates = self.guesses(interface, name(&methods[0]));
        let mut edges = Vec::new();
        for &subject in candidates.iter().filter_map(|method| scopes.subjects.get(method)) {
            let own = |wanted: &Node| Some((*scopes.members(subject, name(wanted)).first()?, *wanted));
            let pairs = methods.iter().map(own).chain([Some((subject, interface))]).collect::<Option<Vec<_>>>();
            let edge = |(from, to)| {
                self.edge(from, EdgeKind::Implements, to, Provenance::Guessed, scopes.definition(from).line)
            };
            edges.extend(pairs.into_iter().flatten().map(edge));
        }
        edges
    }
}
