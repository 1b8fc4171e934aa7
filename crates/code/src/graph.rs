//! The Code Graph IR. It is derived from the files' content alone, and knows no provider's way of working.

use std::fmt;
use std::ops::Index;
use std::path::PathBuf;
use std::sync::OnceLock;

use intentc_base::{Diagnostics, Hash, Source, decode};
use intentc_spec::contract::PathSet;
use serde::{Deserialize, Serialize};

use crate::layout::Layout;
use crate::sources::{Sources, bytes_at};
use crate::syntax::Definition;

pub(crate) const VERSION: u32 = 1;

pub struct Graph {
    pub fingerprint: Hash,
    pub providers: Vec<Provider>,
    pub packages: Vec<Package>,
    pub files: Vec<File>,
    /// A file's symbols stand together, its module first.
    pub symbols: Vec<Symbol>,
    /// In the order of the symbols that they leave.
    pub edges: Vec<Edge>,
    /// Files that could not be read or parsed, stale indexes and providers that failed.
    pub warnings: Diagnostics,
    /// How many files were not in the cache as they are now.
    pub parsed: usize,
    pub(crate) root: PathBuf,
    pub(crate) excluded: PathSet,
    /// What the built-in providers read, with the same numbers as the first of `files`.
    pub(crate) sources: Sources,
    pub(crate) layout: Layout,
    pub(crate) arriving: OnceLock<Vec<Edge>>,
}

/// A symbol's place in one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);

impl Node {
    pub(crate) fn at(place: usize) -> Node {
        Node(place as u32)
    }

    pub(crate) fn place(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Provider {
    pub name: String,
    pub capabilities: Vec<Capability>,
    /// Why it gave nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Capability {
    Symbols,
    Tests,
    Imports,
    Calls,
    References,
    Implementations,
    /// Without this, none of its edges is `resolved`.
    Resolution,
}

#[derive(Clone, Debug, Serialize)]
pub struct Package {
    pub name: String,
    /// From the workspace's root; empty, or ending with `/`.
    pub folder: String,
}

#[derive(Debug)]
pub struct File {
    pub path: String,
    pub hash: Hash,
    pub provider: usize,
    pub package: Option<usize>,
    pub module: Node,
    /// False if it could not be read, or has a syntax error.
    pub is_sound: bool,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    /// Its path and, only if that is not enough, what tells it from its namesakes.
    pub id: String,
    pub(crate) path_length: usize,
    pub name: String,
    pub kind: Kind,
    pub file: usize,
    pub lines: Lines,
    /// The line of its name.
    pub line: u32,
    /// What it is written inside.
    pub parent: Option<Node>,
    /// The type that it belongs to from outside, as an `impl` or a Go method does.
    pub subject: Option<Node>,
    /// The first definition of the same thing: under another `cfg`, as an overload's signature, or itself.
    pub(crate) original: Node,
    pub summary: String,
    pub is_public: bool,
    pub is_test_code: bool,
    /// A syntax error may have changed how it was read.
    pub(crate) is_in_doubt: bool,
    /// It has too many namesakes for calls of it to be guessed, or is called without being named.
    pub(crate) is_used_unseen: bool,
}

impl Symbol {
    pub fn path(&self) -> &str {
        &self.id[..self.path_length]
    }
}

/// Counted from one, and both ends are inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lines {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Module,
    Struct,
    Class,
    Enum,
    Trait,
    Interface,
    Type,
    Impl,
    Function,
    Method,
    Macro,
    Constant,
    Variable,
    Field,
    Variant,
    Test,
    Suite,
}

impl Kind {
    pub fn is_type(self) -> bool {
        matches!(self, Kind::Struct | Kind::Class | Kind::Enum | Kind::Trait | Kind::Interface | Kind::Type)
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Kind::Function | Kind::Method | Kind::Macro | Kind::Test)
    }
}

/// Containment is not an edge: it is each symbol's `parent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    pub kind: EdgeKind,
    pub provenance: Provenance,
    pub line: u32,
    pub provider: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    Imports,
    Calls,
    References,
    Implements,
}

/// How a fact is known, from the surest to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    /// A tool that knows the types says so.
    Resolved,
    /// It is written there.
    Syntax,
    /// A name was followed through scopes and imports.
    Inferred,
    /// Only the name is the same.
    Guessed,
}

macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
display_as_serialized!(Capability, Kind, EdgeKind, Provenance);

/// A symbol as bindings and evidence name it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub node_id: String,
    pub provider: String,
    pub kind: Kind,
    pub file: String,
    pub line: u32,
    pub provenance: Provenance,
    pub graph_fingerprint: Hash,
}

impl Index<Node> for Graph {
    type Output = Symbol;

    fn index(&self, node: Node) -> &Symbol {
        &self.symbols[node.place()]
    }
}

impl Graph {
    pub fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        (0..self.symbols.len()).map(Node::at)
    }

    pub fn nodes_in(&self, file: usize) -> impl Iterator<Item = Node> + use<> {
        let end = self.files.get(file + 1).map_or(self.symbols.len(), |next| next.module.place());
        (self.files[file].module.place()..end).map(Node::at)
    }

    pub(crate) fn node_in(&self, file: usize, definition: u32) -> Node {
        Node(self.files[file].module.0 + definition)
    }

    /// `None` for a symbol of an outside provider.
    pub(crate) fn definition(&self, node: Node) -> Option<&Definition> {
        self.sources.files.get(self[node].file)?.facts.definitions.get(node.place() - self.file_of(node).module.place())
    }

    /// The symbol and those that are written inside it, in its own file.
    pub(crate) fn inside(&self, holder: Node) -> impl Iterator<Item = Node> {
        let following = (holder.place()..self.symbols.len()).map(Node::at);
        following.take_while(move |node| {
            self[*node].file == self[holder].file && self.holders(*node).any(|one| one == holder)
        })
    }

    pub fn file_of(&self, node: Node) -> &File {
        &self.files[self[node].file]
    }

    pub fn provider_of(&self, node: Node) -> &str {
        &self.providers[self.file_of(node).provider].name
    }

    pub fn package_of(&self, node: Node) -> Option<&Package> {
        self.file_of(node).package.map(|package| &self.packages[package])
    }

    /// A file that a built-in provider reads.
    pub fn file_at(&self, path: &str) -> Option<usize> {
        self.sources.position(path)
    }

    /// `None` if the file is no longer as the graph has it.
    pub(crate) fn text_of(&self, file: usize) -> Option<Source> {
        let File { path, hash, .. } = &self.files[file];
        decode(path, &bytes_at(&self.root, path).ok().filter(|bytes| Hash::of_bytes(bytes) == *hash)?).ok()
    }

    /// The symbol, all that it is written inside, and the types that any of those belong to.
    pub fn holders(&self, node: Node) -> impl Iterator<Item = Node> {
        let outwards = std::iter::successors(Some(node), |node| self[*node].parent);
        outwards.flat_map(|node| [Some(node), self[node].subject]).flatten()
    }

    /// The type that a method, a field or a variant is of.
    pub fn type_of(&self, node: Node) -> Option<Node> {
        let holder = self[node].subject.or(self[node].parent)?;
        Some(self[holder].subject.unwrap_or(holder)).filter(|holder| self[*holder].kind.is_type())
    }

    pub fn leaving(&self, node: Node) -> &[Edge] {
        let start = self.edges.partition_point(|edge| edge.from < node);
        &self.edges[start..self.edges.partition_point(|edge| edge.from <= node)]
    }

    pub fn arriving(&self, node: Node) -> &[Edge] {
        let edges = self.arriving.get_or_init(|| {
            let mut edges = self.edges.clone();
            edges.sort_unstable_by_key(|edge| (edge.to, *edge));
            edges
        });
        &edges[edges.partition_point(|edge| edge.to < node)..edges.partition_point(|edge| edge.to <= node)]
    }

    pub fn target(&self, node: Node) -> Target {
        Target {
            node_id: self[node].id.clone(),
            provider: self.provider_of(node).to_owned(),
            kind: self[node].kind,
            file: self.file_of(node).path.clone(),
            line: self[node].line,
            provenance: Provenance::Syntax,
            graph_fingerprint: self.fingerprint,
        }
    }
}
