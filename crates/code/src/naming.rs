//! Gives each definition its path and its id. Neither holds a position, so an edit elsewhere changes no id.

use rustc_hash::FxHashMap;

use crate::scopes::Scopes;
use crate::syntax::Language;
use crate::{Kind, Node, Symbol};

const CALLED_BY_LIBRARIES: [&str; 10] = [
    "String",
    "Error",
    "MarshalJSON",
    "UnmarshalJSON",
    "ServeHTTP",
    "toString",
    "toJSON",
    "equals",
    "hashCode",
    "compareTo",
];

pub(crate) fn symbols(scopes: &Scopes) -> Vec<Symbol> {
    // A method goes under its type's own path, wherever its `impl` is; and that must be known first.
    let paths = paths(scopes, Some(&paths(scopes, None)));
    let mut symbols: Vec<Symbol> = scopes.nodes().zip(paths).map(|(node, path)| symbol(scopes, node, path)).collect();
    let mut firsts: FxHashMap<&str, Node> = FxHashMap::with_capacity_and_hasher(symbols.len(), Default::default());
    let mut clashes: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
    for (node, symbol) in scopes.nodes().zip(&symbols) {
        let first = *firsts.entry(&symbol.id).or_insert(node);
        if first != node {
            clashes.entry(first).or_insert_with(|| vec![first]).push(node);
        }
    }
    clashes.values().for_each(|nodes| tell_apart(scopes, nodes, &mut symbols));
    symbols
}

fn paths(scopes: &Scopes, as_written: Option<&[String]>) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for node in scopes.nodes() {
        let definition = scopes.definition(node);
        let Some(parent) = scopes.parent(node).filter(|_| !scopes.is_file(node)) else {
            paths.push(scopes.layout.places[scopes.file(node)].module.clone());
            continue;
        };
        let subject = scopes.subjects.get(&node).zip(as_written).map(|(subject, paths)| &paths[subject.place()]);
        let holder = subject.unwrap_or(&paths[parent.place()]);
        let joint = match scopes.language(node) {
            _ if holder.is_empty() => "",
            Language::Rust if definition.kind != Kind::Field => "::",
            Language::Script if scopes.is_file(parent) && subject.is_none() => "::",
            Language::Script if matches!(definition.kind, Kind::Test | Kind::Suite) => " > ",
            _ => ".",
        };
        paths.push(match subject {
            Some(subject) if definition.kind == Kind::Impl => subject.clone(),
            None if definition.kind != Kind::Impl && !definition.subject.is_empty() => {
                [holder, joint, &definition.subject, ".", &definition.name].concat()
            }
            _ => [holder, joint, &definition.name].concat(),
        });
    }
    paths
}

fn symbol(scopes: &Scopes, node: Node, path: String) -> Symbol {
    let (file, definition, is_file) = (scopes.file(node), scopes.definition(node), scopes.is_file(node));
    let (place, parent) = (&scopes.layout.places[file], scopes.parent(node));
    let (name, qualifier) =
        if is_file { (&place.name, &place.qualifier) } else { (&definition.name, &definition.qualifier) };
    let is_constructor = parent.is_some_and(|parent| scopes.definition(parent).name == *name) || name == "constructor";
    let is_of_trait = scopes.language(node) == Language::Rust && !qualifier.is_empty();
    Symbol {
        path_length: path.len(),
        id: match (definition.kind, qualifier.is_empty()) {
            (Kind::Impl, true) => format!("{path}#impl"),
            (Kind::Impl, false) => format!("{path}#impl-{qualifier}"),
            (_, true) => path,
            (_, false) => format!("{path}#{qualifier}"),
        },
        name: name.clone(),
        kind: definition.kind,
        file,
        lines: definition.lines,
        line: definition.line,
        parent,
        subject: scopes.subjects.get(&node).copied(),
        original: node,
        summary: definition.summary.clone(),
        is_public: if is_file { !place.is_private } else { definition.is_public },
        is_test_code: definition.is_test_code || place.is_test_code,
        is_in_doubt: definition.is_in_doubt || scopes.sources.files[file].fault.is_some(),
        is_used_unseen: definition.kind != Kind::Method
            || is_of_trait
            || is_constructor
            || name.ends_with("__")
            || CALLED_BY_LIBRARIES.contains(&name.as_str()),
    }
}

/// By their crate or file, then by their kind. What is still alike is one thing that is defined several times.
fn tell_apart(scopes: &Scopes, nodes: &[Node], symbols: &mut [Symbol]) {
    let unit_of = |node: &Node| scopes.layout.places[scopes.file(*node)].unit;
    let mut nodes = nodes.to_vec();
    nodes.sort_by_key(|node| (unit_of(node), scopes.kind(*node)));
    let units: Vec<&[Node]> = nodes.chunk_by(|a, b| unit_of(a) == unit_of(b)).collect();
    let is_primary = |unit: &[Node]| !scopes.layout.places[unit_of(&unit[0])].is_secondary;
    let primaries = units.iter().filter(|unit| is_primary(unit)).count();
    for unit in &units {
        let keeps_id = units.len() == 1 || (primaries == 1 && is_primary(unit));
        let kinds: Vec<&[Node]> = unit.chunk_by(|a, b| scopes.kind(*a) == scopes.kind(*b)).collect();
        for twins in &kinds {
            for (count, node) in (1..).zip(*twins) {
                let symbol = &mut symbols[node.place()];
                symbol.original = twins[0];
                if kinds.len() > 1 {
                    symbol.id += &format!("#{}", symbol.kind);
                }
                if !keeps_id {
                    symbol.id += &format!("@{}", scopes.sources.files[unit_of(node)].path);
                }
                if count > 1 {
                    symbol.id += &format!("#{count}");
                }
            }
        }
    }
}
