//! Follows names through scopes and imports, as far as that goes without knowing any value's type.

use rustc_hash::FxHashMap;

use crate::layout::{Layout, outwards, split};
use crate::sources::Sources;
use crate::syntax::{Binds, Definition, Form, Import, Language};
use crate::{Kind, Node};

/// How many re-exports in a row are followed, at the least.
const IMPORT_ROUNDS: usize = 16;
/// How many scopes are searched for one name through `*` imports and supertypes.
const WIDEST_SEARCH: usize = 512;

type Names<'s> = FxHashMap<(Node, &'s str), Vec<Node>>;

pub(crate) struct Scopes<'s> {
    pub sources: &'s Sources,
    pub layout: &'s Layout,
    /// Each file's module.
    pub modules: Vec<Node>,
    files: Vec<u32>,
    defined: Names<'s>,
    /// An empty list is something from outside the workspace.
    imported: Names<'s>,
    /// The scopes whose names a scope takes in: by `*`, or as its supertypes.
    included: FxHashMap<Node, Vec<Node>>,
    /// The type that an `impl` or a method outside its type is of.
    pub subjects: FxHashMap<Node, Node>,
    /// The scope that imports, what it imports, and the line.
    pub imports: Vec<(Node, Node, u32)>,
    /// A type or an `impl`, what it extends or implements, and the line.
    pub supertypes: Vec<(Node, Node, u32)>,
}

impl<'s> Scopes<'s> {
    pub fn new(sources: &'s Sources, layout: &'s Layout) -> Scopes<'s> {
        let (mut modules, mut files) = (Vec::new(), Vec::new());
        for (at, file) in sources.files.iter().enumerate() {
            modules.push(Node::at(files.len()));
            files.extend(file.facts.definitions.iter().map(|_| at as u32));
        }
        let defined = Names::with_capacity_and_hasher(files.len(), Default::default());
        let (imported, included, subjects) = Default::default();
        let (imports, supertypes) = Default::default();
        let mut scopes =
            Scopes { sources, layout, modules, files, defined, imported, included, subjects, imports, supertypes };
        scopes.define();
        scopes.import();
        scopes.attach();
        scopes.inherit();
        scopes
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        (0..self.files.len()).map(Node::at)
    }

    pub fn node(&self, file: usize, definition: u32) -> Node {
        Node::at(self.modules[file].place() + definition as usize)
    }

    pub fn file(&self, node: Node) -> usize {
        self.files[node.place()] as usize
    }

    pub fn language(&self, node: Node) -> Language {
        self.sources.files[self.file(node)].language
    }

    pub fn definition(&self, node: Node) -> &'s Definition {
        let file = self.file(node);
        &self.sources.files[file].facts.definitions[node.place() - self.modules[file].place()]
    }

    pub fn kind(&self, node: Node) -> Kind {
        self.definition(node).kind
    }

    pub fn is_file(&self, node: Node) -> bool {
        self.modules[self.file(node)] == node
    }

    pub fn parent(&self, node: Node) -> Option<Node> {
        let file = self.file(node);
        match self.is_file(node) {
            true => self.layout.places[file].parent.map(|(file, definition)| self.node(file, definition)),
            false => Some(self.node(file, self.definition(node).parent)),
        }
    }

    pub fn outwards(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(node), |node| self.parent(*node))
    }

    fn root(&self, node: Node) -> Node {
        self.modules[self.layout.places[self.file(node)].unit]
    }

    fn shares_package(&self, node: Node) -> bool {
        matches!(self.language(node), Language::Go | Language::Java) && self.is_file(node)
    }

    /// Where a scope's definitions are listed.
    fn home(&self, scope: Node) -> Node {
        if self.shares_package(scope) { self.root(scope) } else { scope }
    }

    fn define(&mut self) {
        for node in self.nodes() {
            let definition = self.definition(node);
            let has_name_here = definition.kind != Kind::Impl && definition.subject.is_empty() && !self.is_file(node);
            if let Some(parent) = self.parent(node).filter(|_| has_name_here) {
                // `#[macro_export]` puts a macro at its crate's root.
                let root = Some(self.root(node))
                    .filter(|root| definition.kind == Kind::Macro && definition.is_public && *root != parent);
                for scope in [self.home(parent)].into_iter().chain(root) {
                    self.defined.entry((scope, &definition.name)).or_default().push(node);
                }
            }
        }
        for (file, scope, name, child) in &self.layout.submodules {
            self.defined.entry((self.node(*file, *scope), name)).or_default().push(self.modules[*child]);
        }
        for (at, file) in self.sources.files.iter().enumerate() {
            if file.language == Language::Python && self.layout.places[at].is_test_code {
                let fixtures =
                    outwards(split(&file.path).0).filter_map(|up| self.sources.position(&format!("{up}conftest.py")));
                let fixtures = fixtures.map(|file| self.modules[file]).collect();
                self.included.insert(self.modules[at], fixtures);
            }
        }
    }

    /// An import may rest on another, so they are tried until no more succeed.
    fn import(&mut self) {
        let (sources, layout) = (self.sources, self.layout);
        let all =
            sources.files.iter().enumerate().flat_map(|(at, file)| file.facts.imports.iter().map(move |one| (at, one)));
        let rooted = |(file, import): (usize, &'s Import)| {
            (self.node(file, import.scope), import, layout.imported(sources, file, import))
        };
        let mut waiting: Vec<_> = all.map(rooted).collect();
        for _ in 0..IMPORT_ROUNDS {
            let before = waiting.len();
            waiting.retain(|(scope, import, root)| !self.try_import(*scope, import, *root));
            if waiting.len() == before {
                break;
            }
        }
        for (scope, import, root) in waiting {
            // The module is ours even if the name in it is not known.
            self.imports.extend(root.map(|(file, _)| (scope, self.modules[file], import.line)));
            if let Binds::Name(name) = &import.binds {
                self.imported.entry((scope, name)).or_default();
            }
        }
    }

    fn try_import(&mut self, scope: Node, import: &'s Import, root: Option<(usize, usize)>) -> bool {
        let (start, taken) = match (root, &import.module, import.path.first()) {
            (Some((file, taken)), ..) => (vec![self.modules[file]], taken),
            // Before Rust's 2018 edition, a `use` started at the crate's root.
            (None, None, Some(first)) => {
                (self.lookup(scope, first).unwrap_or_else(|| self.members(self.root(scope), first)), 1)
            }
            _ => return false,
        };
        let found = import.path[taken..].iter().fold(start, |scopes, name| self.members_of_any(&scopes, name));
        self.imports.extend(found.iter().map(|target| (scope, *target, import.line)));
        match &import.binds {
            _ if found.is_empty() => return false,
            Binds::Name(name) => self.imported.entry((scope, name)).or_default().extend(found),
            Binds::Everything => self.included.entry(scope).or_default().extend(found),
            Binds::Nothing => {}
        }
        true
    }

    fn attach(&mut self) {
        for node in self.nodes() {
            let (definition, Some(parent)) = (self.definition(node), self.parent(node)) else { continue };
            if !definition.subject.is_empty()
                && let Some(subject) = self.type_named(parent, &definition.subject, node)
            {
                self.subjects.insert(node, subject);
            }
            let of_impl = self.subjects.get(&parent).filter(|_| self.kind(parent) == Kind::Impl);
            if let Some(subject) = self.subjects.get(&node).or(of_impl).filter(|_| definition.kind != Kind::Impl) {
                self.defined.entry((*subject, &definition.name)).or_default().push(node);
            }
        }
    }

    fn inherit(&mut self) {
        for (at, file) in self.sources.files.iter().enumerate() {
            for mention in file.facts.mentions.iter().filter(|mention| mention.form == Form::Extends) {
                let node = self.node(at, mention.owner);
                let scope = self.parent(node).unwrap_or(node);
                if let Some(supertype) = self.type_named(scope, &mention.path, node) {
                    self.supertypes.push((node, supertype, mention.line));
                    self.included.entry(*self.subjects.get(&node).unwrap_or(&node)).or_default().push(supertype);
                }
            }
        }
    }

    /// Of several, as under `cfg`, the last before `near` or else the first.
    fn type_named(&self, scope: Node, path: &str, near: Node) -> Option<Node> {
        let mut names = path.split([':', '.']);
        let first = self.lookup(scope, names.next()?)?;
        let mut found = names.fold(first, |scopes, name| self.members_of_any(&scopes, name));
        let is_constructor = |node: Node| self.language(node) == Language::Script && self.kind(node) == Kind::Function;
        found.retain(|node| *node != near && (self.kind(*node).is_type() || is_constructor(*node)));
        found.iter().copied().filter(|node| *node < near).max().or(found.first().copied())
    }

    pub fn members_of_any(&self, scopes: &[Node], name: &str) -> Vec<Node> {
        let open = scopes.iter().filter(|scope| !self.kind(**scope).is_callable());
        let mut found: Vec<Node> = open.flat_map(|scope| self.members(*scope, name)).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// What `scope::name` or `scope.name` is.
    pub fn members(&self, scope: Node, name: &str) -> Vec<Node> {
        match name {
            "super" if self.kind(scope) == Kind::Module => {
                Vec::from_iter(self.parent(scope).map(|up| self.module_of(up)))
            }
            _ if self.shares_package(scope) => self.defined.get(&(self.home(scope), name)).cloned().unwrap_or_default(),
            _ => self.within(scope, name).unwrap_or_default(),
        }
    }

    fn within(&self, scope: Node, name: &str) -> Option<Vec<Node>> {
        let own = |scope: Node, is_inside: bool| {
            let imported = self.imported.get(&(scope, name)).filter(|_| is_inside || !self.shares_package(scope));
            match (self.defined.get(&(self.home(scope), name)), imported) {
                (None, None) => None,
                (defined, imported) => Some(defined.into_iter().chain(imported).flatten().copied().collect()),
            }
        };
        own(scope, true).or_else(|| {
            let (mut searched, mut next) = (self.included.get(&scope)?.clone(), 0);
            while let Some(&other) = searched.get(next).filter(|_| next < WIDEST_SEARCH) {
                if let Some(found) = own(other, false) {
                    return Some(found);
                }
                for further in self.included.get(&other).into_iter().flatten().filter(|_| !self.shares_package(other)) {
                    if !searched.contains(further) {
                        searched.push(*further);
                    }
                }
                next += 1;
            }
            None
        })
    }

    pub fn module_of(&self, node: Node) -> Node {
        self.outwards(node).find(|node| self.kind(*node) == Kind::Module).unwrap_or(node)
    }

    /// What a bare name is, seen from inside `from`. An empty list is something from outside the workspace.
    pub fn lookup(&self, from: Node, name: &str) -> Option<Vec<Node>> {
        let language = self.language(from);
        let is_rust = language == Language::Rust;
        match name {
            "crate" if is_rust => return Some(vec![self.root(from)]),
            "super" if is_rust => return Some(self.members(self.module_of(from), name)),
            _ if is_own_type(name) => return self.own_type(from).map(|own| vec![own]),
            _ => {}
        }
        for scope in self.outwards(from) {
            let kind = self.kind(scope);
            let is_seen =
                !(kind.is_type() || kind == Kind::Impl) || language == Language::Java || scope == from && !is_rust;
            if let Some(found) = is_seen.then(|| self.within(scope, name)).flatten() {
                return Some(found);
            }
            if self.is_file(scope) || is_rust && kind == Kind::Module {
                break;
            }
        }
        let package = self.layout.places[self.file(from)].package.filter(|_| is_rust)?;
        Some(vec![self.modules[*self.layout.crates.get(&package)?.get(name)?]])
    }

    /// In Rust, `self` outside a type is the module.
    fn own_type(&self, from: Node) -> Option<Node> {
        self.outwards(from).find_map(|node| {
            let kind = self.kind(node);
            let is_module = kind == Kind::Module && self.language(node) == Language::Rust;
            self.subjects.get(&node).copied().or((kind.is_type() || kind == Kind::Impl || is_module).then_some(node))
        })
    }
}

pub(crate) fn is_own_type(name: &str) -> bool {
    matches!(name, "self" | "Self" | "this" | "cls")
}
