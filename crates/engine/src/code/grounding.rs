//! What the code suggests for the draft of a contract.

use indexmap::IndexSet;
use intentc_code::link::{Binder, Suggester};
use intentc_code::{Graph, Kind, Node};
use intentc_spec::contract::{Grounding, Selector, Symbol, symbol_providers as providers};
use intentc_spec::requirement::Requirement;

const SYMBOLS: usize = 3;
const TESTS: usize = 2;
/// A suggestion with less than this share of the best one's score is not put in a draft.
const LEAST_SHARE: f64 = 0.6;

pub(crate) struct Grounder<'g> {
    binder: Binder<'g>,
    suggester: Suggester<'g>,
}

impl<'g> Grounder<'g> {
    pub fn new(graph: &'g Graph) -> Grounder<'g> {
        Grounder { binder: Binder::new(graph), suggester: Suggester::new(graph) }
    }

    pub fn ground(&mut self, requirement: &Requirement) -> Grounding {
        let graph = self.binder.graph;
        let tests: Vec<Vec<Node>> = requirement.scenarios.iter().map(|one| self.suggester.tests(one, TESTS)).collect();
        let likeliest: Vec<Node> = tests.iter().filter_map(|tests| tests.first().copied()).collect();
        let ranked = self.suggester.symbols(requirement, &[], 2 * SYMBOLS);
        let strong = ranked.iter().filter(|one| one.score >= LEAST_SHARE * ranked[0].score).map(|one| one.node);
        let strong: Vec<Node> = strong.collect();
        let declared = |node: &Node| Symbol {
            provider: graph.provider_of(*node).to_owned(),
            path: graph[*node].id.clone(),
            span: Default::default(),
        };
        // A crate's root is in every change, and a module says less than what is in it.
        let is_tested = |node: Node| graph.arriving(node).iter().any(|edge| likeliest.contains(&edge.from));
        let is_telling = |node: &&Node| {
            graph[**node].kind != Kind::Module && (is_tested(**node) || self.suggester.speaks_of(requirement, **node))
        };
        let symbols = strong.iter().filter(is_telling).map(declared).filter(|symbol| self.binder.bind(symbol).is_ok());
        let placed: Vec<Node> = strong.iter().chain(&likeliest).copied().collect();
        Grounding {
            allowed: allowed(graph, &placed),
            symbols: symbols.filter(|symbol| !symbol.path.contains('`')).take(SYMBOLS).collect(),
            tests: tests.iter().map(|tests| tests.iter().map(|test| self.selector(*test)).collect()).collect(),
        }
    }

    /// Its name if no other test has that, and else its id.
    fn selector(&self, test: Node) -> String {
        let symbol = &self.binder.graph[test];
        let is_alone = self.binder.tests(&Selector { test: symbol.name.clone(), package: None }).len() == 1;
        if is_alone { symbol.name.clone() } else { symbol.path().to_owned() }
    }
}

/// The top folders, in their packages, of the `placed` symbols, and those packages' tests. New work needs new files, so
/// single files would be too narrow. With nothing placed, those of all the code.
fn allowed(graph: &Graph, placed: &[Node]) -> Vec<String> {
    let modules: Vec<Node> = graph.files.iter().map(|file| file.module).collect();
    let folder_of = |node: Node| graph.package_of(node).map_or("", |package| package.folder.as_str());
    let top = |node: Node| {
        let (path, package) = (&graph.file_of(node).path, folder_of(node));
        path[package.len()..].split_once('/').map_or(path.clone(), |(top, _)| format!("{package}{top}/**"))
    };
    let placed = if placed.is_empty() { &modules } else { placed };
    let packages: IndexSet<&str> = placed.iter().map(|node| folder_of(*node)).collect();
    let is_its_test = |module: &&Node| graph[**module].is_test_code && packages.contains(folder_of(**module));
    let tests =
        modules.iter().filter(is_its_test).map(|module| top(*module)).filter(|top| top.to_lowercase().contains("test"));
    let has_tests_folder = |node: &&Node| [providers::RUST, providers::PYTHON].contains(&graph.provider_of(**node));
    let usual = placed.iter().filter(has_tests_folder).map(|node| format!("{}tests/**", folder_of(*node)));
    let all: IndexSet<String> = placed.iter().map(|node| top(*node)).chain(tests).chain(usual).collect();
    match all.is_empty() {
        true => vec!["src/**".to_owned(), "tests/**".to_owned()],
        false => all.into_iter().filter(|pattern| !pattern.contains('`')).collect(),
    }
}
