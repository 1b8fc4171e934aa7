//! Ranks the symbols that a requirement may be about. A suggestion binds nothing until a person declares it.

use std::collections::BTreeMap;

use intentc_spec::Scenario;
use intentc_spec::requirement::Requirement;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{EdgeKind, Graph, Kind, Node, Provenance};
use intentc_spec::search::{Lexicon, Term, TextIndex};

/// How many times a symbol's name, and a requirement's title, count beside the rest of the text.
const NAME_WEIGHT: usize = 3;
const FILE_WEIGHT: f64 = 1.0;
const TEST_WEIGHT: f64 = 0.75;
const NEIGHBOUR_WEIGHT: f64 = 0.25;
/// Each suggestion from a file makes the next from it count for less.
const REPEAT_WEIGHT: f64 = 0.7;
/// How many of the best matches pass their score on.
const LEADS: usize = 20;

pub struct Suggestion {
    pub node: Node,
    /// It says only how one suggestion compares with another for the same requirement.
    pub score: f64,
    pub reasons: Vec<String>,
}

pub struct Suggester<'g> {
    graph: &'g Graph,
    lexicon: Lexicon,
    symbols: TextIndex,
    tests: TextIndex,
    files: TextIndex,
}

/// The symbol that is suggested in place of this one, which may be a field or a local function.
fn unit_of(graph: &Graph, node: Node) -> Node {
    let is_part = |node: &Node| {
        let holder = graph[*node].parent.map(|parent| graph[parent].kind);
        matches!(graph[*node].kind, Kind::Field | Kind::Variant | Kind::Impl) || holder.is_some_and(Kind::is_callable)
    };
    std::iter::successors(Some(node), |node| graph[*node].parent).find(|node| !is_part(node)).unwrap_or(node)
}

fn best(scores: &FxHashMap<usize, f64>, count: usize) -> Vec<(Node, f64)> {
    let mut ranked: Vec<(Node, f64)> = scores.iter().map(|(place, score)| (Node::at(*place), *score)).collect();
    ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    ranked.truncate(count);
    ranked
}

fn scenario_text(scenario: &Scenario) -> String {
    scenario.steps.iter().fold(scenario.name.clone(), |text, step| text + "\n" + &step.text)
}

impl<'g> Suggester<'g> {
    pub fn new(graph: &'g Graph) -> Suggester<'g> {
        let (symbols, tests, files) = Default::default();
        let mut suggester = Suggester { graph, lexicon: Lexicon::new(), symbols, tests, files };
        (0..graph.files.len()).for_each(|file| suggester.read(file));
        suggester
    }

    fn read(&mut self, file: usize) {
        let graph = self.graph;
        let is_detached = graph.layout.places.get(file).is_some_and(|place| place.is_detached);
        let Some(source) = graph.text_of(file).filter(|_| !is_detached) else { return };
        let mut owners = vec![graph.files[file].module; source.text().lines().count()];
        for node in graph.nodes_in(file).filter(|node| unit_of(graph, *node) == *node) {
            let lines = graph[node].lines;
            owners.iter_mut().take(lines.end as usize).skip(lines.start as usize - 1).for_each(|owner| *owner = node);
        }
        let mut texts: BTreeMap<Node, Vec<Term>> = BTreeMap::new();
        for (line, owner) in source.text().lines().zip(owners) {
            texts.entry(owner).or_default().extend(self.lexicon.terms(line));
        }
        let mut whole = self.lexicon.terms(&graph.files[file].path).repeat(NAME_WEIGHT);
        for (node, mut terms) in texts {
            whole.extend(&terms);
            terms.extend(self.lexicon.terms(&graph[node].name).repeat(NAME_WEIGHT));
            terms.extend(self.lexicon.terms(graph[node].path()));
            match graph[node].kind {
                Kind::Test => self.tests.add(node.place(), terms),
                _ if graph[node].is_test_code => {}
                _ => self.symbols.add(node.place(), terms),
            }
        }
        self.files.add(file, whole);
    }

    fn query(&mut self, requirement: &Requirement) -> Vec<Term> {
        let mut query = self.lexicon.terms(&requirement.title).repeat(NAME_WEIGHT);
        let clauses = requirement.clauses.iter().map(|clause| clause.text.clone());
        for text in clauses.chain(requirement.scenarios.iter().map(scenario_text)).chain([requirement.problem.clone()])
        {
            query.extend(self.lexicon.terms(&text));
        }
        query
    }

    /// Whether the requirement has a word of the symbol's path. Its package's name, which all in it share, is none.
    pub fn speaks_of(&mut self, requirement: &Requirement, symbol: Node) -> bool {
        let package = self.lexicon.terms(self.graph.package_of(symbol).map_or("", |package| &package.name));
        let own = [self.lexicon.terms(self.graph[symbol].path()), self.lexicon.terms(&self.graph[symbol].name)];
        let query = self.query(requirement);
        own[0].iter().filter(|term| !package.contains(term)).chain(&own[1]).any(|term| query.contains(term))
    }

    /// `bound` are the tests that the requirement's contracts name.
    pub fn symbols(&mut self, requirement: &Requirement, bound: &[Node], count: usize) -> Vec<Suggestion> {
        let (graph, query) = (self.graph, self.query(requirement));
        let (by_text, by_file) = (self.symbols.scores(&query), self.files.scores(&query));
        let witnesses = match bound {
            [] => {
                best(&self.tests.scores(&query), LEADS).into_iter().map(|(test, score)| (test, score * score)).collect()
            }
            bound => bound.iter().map(|test| (*test, 1.0)).collect::<Vec<_>>(),
        };
        let by_tests = self.exercised(&witnesses);
        let mut scores = by_text.clone();
        let test_weight = if bound.is_empty() { TEST_WEIGHT } else { 2.0 * TEST_WEIGHT };
        for (node, (score, _)) in &by_tests {
            *scores.entry(node.place()).or_default() += test_weight * score;
        }
        let mut neighbours: FxHashMap<Node, Node> = FxHashMap::default();
        for (lead, score) in best(&by_text, LEADS) {
            let edges = graph.leaving(lead).iter().chain(graph.arriving(lead));
            for edge in edges.filter(|edge| edge.kind == EdgeKind::Calls && edge.provenance != Provenance::Guessed) {
                let other = if edge.from == lead { edge.to } else { edge.from };
                if let Some(own) = scores.get_mut(&other.place()).filter(|_| !neighbours.contains_key(&other)) {
                    *own += NEIGHBOUR_WEIGHT * score;
                    neighbours.insert(other, lead);
                }
            }
        }
        for (place, score) in &mut scores {
            *score += FILE_WEIGHT * by_file.get(&graph[Node::at(*place)].file).unwrap_or(&0.0);
        }
        let mut taken: FxHashMap<usize, f64> = FxHashMap::default();
        for (node, score) in best(&scores, usize::MAX) {
            let weight = taken.entry(graph[node].file).and_modify(|weight| *weight *= REPEAT_WEIGHT).or_insert(1.0);
            scores.insert(node.place(), score * *weight);
        }
        let suggestion = |(node, score): (Node, f64)| {
            let reasons = [
                by_text.get(&node.place()).map(|_| "it has the requirement's words".to_owned()),
                by_tests.get(&node).map(|(_, test)| format!("the test `{}` uses it", graph[*test].name)),
                neighbours.get(&node).map(|lead| format!("it is one call from `{}`", graph[*lead].name)),
            ];
            Suggestion { node, score, reasons: reasons.into_iter().flatten().collect() }
        };
        best(&scores, count).into_iter().map(suggestion).collect()
    }

    /// What the tests use, directly or through their helpers, with the test that says most for each. The best has 1.
    fn exercised(&self, tests: &[(Node, f64)]) -> FxHashMap<Node, (f64, Node)> {
        let graph = self.graph;
        let mut found: FxHashMap<Node, (f64, Node)> = FxHashMap::default();
        for &(test, weight) in tests {
            let (mut waiting, mut seen) = (vec![test], FxHashSet::default());
            while let Some(from) = waiting.pop() {
                for edge in graph.leaving(from).iter().filter(|edge| seen.insert(unit_of(graph, edge.to))) {
                    let used = unit_of(graph, edge.to);
                    if graph[used].is_test_code {
                        waiting.extend((edge.provenance != Provenance::Guessed).then_some(used));
                        continue;
                    }
                    // What everything uses says little of this requirement.
                    let commonness = (2.0 + graph.arriving(used).len() as f64).ln();
                    let is_sure_call = edge.kind == EdgeKind::Calls && edge.provenance != Provenance::Guessed;
                    found.entry(used).or_insert((0.0, test)).0 +=
                        weight / commonness / if is_sure_call { 1.0 } else { 3.0 };
                }
            }
        }
        let most = found.values().map(|(score, _)| *score).fold(f64::MIN_POSITIVE, f64::max);
        found.values_mut().for_each(|(score, _)| *score /= most);
        found
    }

    /// The tests whose names have at least half of the words of the scenario's, and two if it has two. Best first.
    pub fn tests(&mut self, scenario: &Scenario, count: usize) -> Vec<Node> {
        let name = self.lexicon.terms(&scenario.name);
        let query = [name.repeat(NAME_WEIGHT), self.lexicon.terms(&scenario_text(scenario))].concat();
        let mut is_alike = |test: &Node| {
            let own = self.lexicon.terms(&self.graph[*test].name);
            let shared = name.iter().filter(|term| own.contains(term)).count();
            shared >= name.len().div_ceil(2).max(name.len().clamp(1, 2))
        };
        best(&self.tests.scores(&query), LEADS)
            .into_iter()
            .map(|(test, _)| test)
            .filter(&mut is_alike)
            .take(count)
            .collect()
    }
}
