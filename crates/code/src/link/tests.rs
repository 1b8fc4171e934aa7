//! Finds the tests that a scenario's selector names.

use intentc_spec::contract::Selector;

use super::Binder;
use super::bind::{ends_path, words};
use crate::syntax::Language;
use crate::{Graph, Kind, Node, Package};

fn same_name(one: &str, other: &str) -> bool {
    one.replace('-', "_") == other.replace('-', "_")
}

impl Binder<'_> {
    /// Several, if the selector is ambiguous or the test is defined more than once.
    pub fn tests(&self, selector: &Selector) -> Vec<Node> {
        let (graph, wanted) = (self.graph, selector.title());
        let is_meant = |node: &Node| {
            let (path, package) = (graph[*node].path(), graph.package_of(*node).map_or("", |package| &package.name));
            let is_led = |(first, rest)| {
                (same_name(first, package) || words(path).next() == Some(first)) && ends_path(path, rest)
            };
            selector.may_be_in(&graph.file_of(*node).path)
                && selector.package.as_ref().is_none_or(|name| {
                    same_name(name, package) || Package::holds(&graph.packages, &graph.file_of(*node).path, name)
                })
                && match graph.file_of(*node).provider == Language::Rust as usize {
                    true => ends_path(path, wanted) || wanted.split_once("::").is_some_and(is_led),
                    false => selector.names_definition(&nested_names(graph, *node)),
                }
        };
        let templates = self.test_templates.iter().copied();
        let mut found: Vec<Node> = self.near(wanted).into_iter().chain(templates).collect();
        found.retain(|node| graph[*node].kind == Kind::Test && is_meant(node));
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// The module's path, and then each class or suite down to the test.
fn nested_names(graph: &Graph, test: Node) -> Vec<String> {
    let module = graph.file_of(test).module;
    let outwards = std::iter::successors(Some(test), |node| graph[*node].parent).take_while(|node| *node != module);
    let mut names: Vec<String> =
        outwards.map(|node| graph[node].name.replace("\\'", "'").replace("\\\"", "\"")).collect();
    names.extend(graph[module].path().rsplit(['.', '/']).map(str::to_owned));
    names.reverse();
    names
}

impl Package {
    /// Whether the file is in the one of `packages` that has this name, or under a folder of that name.
    pub fn holds(packages: &[Package], path: &str, name: &str) -> bool {
        let owners = || packages.iter().filter(|package| path.starts_with(&package.folder));
        let nearest = owners().map(|package| package.folder.len()).max();
        owners().any(|package| Some(package.folder.len()) == nearest && same_name(&package.name, name))
            || format!("/{path}").contains(&format!("/{}/", name.trim_start_matches("./").trim_end_matches('/')))
    }
}
