//! The generated part of each page: one for each file's module, one for each requirement, and an index.

use std::collections::{BTreeMap, BTreeSet};

use intentc_spec::requirement::Requirement;

use super::FOLDER;
use super::markdown::{code, diagram, link, text};
use crate::{Graph, Kind, Node, Provenance};

/// A requirement, and where its contracts put it in the code.
pub struct Subject<'a> {
    pub requirement: &'a Requirement,
    /// Their files.
    pub contracts: Vec<&'a str>,
    pub symbols: Vec<Node>,
    pub tests: Vec<Node>,
}

struct Wiki<'a> {
    graph: &'a Graph,
    subjects: &'a [Subject<'a>],
    /// For each file, the files that it uses and that use it. Guesses are left out.
    uses: Vec<BTreeSet<usize>>,
    users: Vec<BTreeSet<usize>>,
    /// For each file, the subjects that have a symbol or a test in it.
    subjects_in: Vec<BTreeSet<usize>>,
}

/// By their paths from the workspace's root.
pub fn pages(graph: &Graph, subjects: &[Subject]) -> BTreeMap<String, String> {
    let none = || vec![BTreeSet::new(); graph.files.len()];
    let mut wiki = Wiki { graph, subjects, uses: none(), users: none(), subjects_in: none() };
    for edge in graph.edges.iter().filter(|edge| edge.provenance != Provenance::Guessed) {
        let (from, to) = (graph[edge.from].file, graph[edge.to].file);
        if from != to {
            wiki.uses[from].insert(to);
            wiki.users[to].insert(from);
        }
    }
    for (at, subject) in subjects.iter().enumerate() {
        subject
            .symbols
            .iter()
            .chain(&subject.tests)
            .for_each(|node| _ = wiki.subjects_in[graph[*node].file].insert(at));
    }
    let modules = (0..graph.files.len()).map(|file| (wiki.module_path(file), wiki.module(file)));
    let requirements = subjects.iter().map(|subject| (requirement_path(subject), wiki.requirement(subject)));
    let all = modules.chain(requirements).chain([(index_path(), wiki.index())]);
    all.map(|(path, blocks)| (path, blocks.join("\n\n") + "\n")).collect()
}

fn index_path() -> String {
    format!("{FOLDER}/README.md")
}

fn requirement_path(subject: &Subject) -> String {
    format!("{FOLDER}/requirements/{}.md", subject.requirement.id)
}

fn requirement_link(subject: &Subject, from: &str) -> String {
    let Requirement { id, title, .. } = subject.requirement;
    format!("{} {}", link(id.as_str(), from, &requirement_path(subject), None), text(title))
}

/// Nothing, if there are no items.
fn section(heading: &str, items: impl IntoIterator<Item = String>) -> Vec<String> {
    let lines: Vec<String> = items.into_iter().map(|item| format!("- {item}")).collect();
    if lines.is_empty() { Vec::new() } else { vec![format!("## {heading}"), lines.join("\n")] }
}

impl Wiki<'_> {
    fn module_path(&self, file: usize) -> String {
        format!("{FOLDER}/modules/{}.md", self.graph.files[file].path)
    }

    fn name(&self, file: usize) -> &str {
        &self.graph[self.graph.files[file].module].id
    }

    fn module_link(&self, file: usize, from: &str) -> String {
        link(&code(self.name(file)), from, &self.module_path(file), None)
    }

    fn source_link(&self, node: Node, from: &str) -> String {
        link(&code(&self.graph[node].id), from, &self.graph.file_of(node).path, Some(self.graph[node].line))
    }

    fn module(&self, at: usize) -> Vec<String> {
        let (graph, file, here) = (self.graph, &self.graph.files[at], self.module_path(at));
        let package = graph.package_of(file.module).map(|package| format!(", in the package {}", code(&package.name)));
        let origin = format!(
            "From {} as of `{}`{}. {}",
            link(&code(&file.path), &here, &file.path, None),
            file.hash.short(),
            package.unwrap_or_default(),
            link("Index", &here, &index_path(), None)
        );
        let mut blocks = vec![format!("# {}", code(self.name(at))), origin];
        blocks.extend(Some(text(&graph[file.module].summary)).filter(|summary| !summary.is_empty()));
        let arrows = self.uses[at].iter().map(|to| (at, *to)).chain(self.users[at].iter().map(|from| (*from, at)));
        blocks.extend(diagram(&arrows.map(|(from, to)| (self.name(from), self.name(to))).collect()));
        let subjects = self.subjects_in[at].iter().map(|subject| requirement_link(&self.subjects[*subject], &here));
        blocks.extend(section("Requirements", subjects));
        let is_listed = |node: &Node| {
            let is_local = graph[*node].parent.is_some_and(|parent| graph[parent].kind.is_callable());
            !is_local
                && !graph[*node].is_test_code
                && !matches!(graph[*node].kind, Kind::Impl | Kind::Field | Kind::Variant)
        };
        let row = |node: Node| {
            let summary = if graph[node].summary.is_empty() {
                String::new()
            } else {
                format!(": {}", text(&graph[node].summary))
            };
            format!("{} ({}){summary}", self.source_link(node, &here), graph[node].kind)
        };
        blocks.extend(section("Symbols", graph.nodes_in(at).skip(1).filter(is_listed).map(row)));
        let tests = graph.nodes_in(at).filter(|node| graph[*node].kind == Kind::Test);
        blocks.extend(section("Tests", tests.map(|test| self.source_link(test, &here))));
        for (heading, files) in [("Uses", &self.uses[at]), ("Used by", &self.users[at])] {
            blocks.extend(section(heading, files.iter().map(|file| self.module_link(*file, &here))));
        }
        blocks
    }

    fn requirement(&self, subject: &Subject) -> Vec<String> {
        let (graph, requirement, here) = (self.graph, subject.requirement, requirement_path(subject));
        let file_link = |path: &str| link(&code(path), &here, path, None);
        let origin =
            format!("From {}. {}", file_link(requirement.source.name()), link("Index", &here, &index_path(), None));
        let mut blocks = vec![format!("# {}: {}", requirement.id, text(&requirement.title)), origin];
        let bound = subject.symbols.iter().map(|node| (requirement.id.as_str(), graph[*node].id.as_str()));
        let proving = subject.tests.iter().map(|node| (graph[*node].id.as_str(), requirement.id.as_str()));
        blocks.extend(diagram(&bound.chain(proving).collect()));
        blocks.extend(section("Clauses", requirement.clauses.iter().map(|clause| text(&clause.text))));
        blocks.extend(section("Contracts", subject.contracts.iter().map(|path| file_link(path))));
        let placed = |node: &Node| {
            format!("{} in {}", self.source_link(*node, &here), self.module_link(graph[*node].file, &here))
        };
        blocks.extend(section("Symbols", subject.symbols.iter().map(placed)));
        blocks.extend(section("Tests", subject.tests.iter().map(placed)));
        blocks
    }

    fn index(&self) -> Vec<String> {
        let (graph, here) = (self.graph, index_path());
        let package = |file: usize| graph.package_of(graph.files[file].module).map(|package| package.name.as_str());
        let mut groups: BTreeMap<Option<&str>, Vec<usize>> = BTreeMap::new();
        (0..graph.files.len()).for_each(|file| groups.entry(package(file)).or_default().push(file));
        // With one package, it is the modules that are worth drawing.
        let label = |file: usize| if groups.len() > 1 { package(file) } else { Some(self.name(file)) };
        let product = (0..graph.files.len()).filter(|file| !graph[graph.files[*file].module].is_test_code);
        let arrows = product.flat_map(|from| self.uses[from].iter().filter_map(move |to| label(from).zip(label(*to))));
        let mut blocks = vec!["# Wiki".to_owned()];
        blocks.extend(diagram(&arrows.filter(|(from, to)| from != to).collect()));
        blocks.extend(section("Requirements", self.subjects.iter().map(|subject| requirement_link(subject, &here))));
        for (package, files) in &groups {
            let heading = package.map_or("Modules".to_owned(), |name| format!("Modules of {}", code(name)));
            blocks.extend(section(&heading, files.iter().map(|file| self.module_link(*file, &here))));
        }
        blocks
    }
}
