//! What a test says, in a form that no formatter changes, and the test code that it leans on.

use intentc_base::Hash;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::change::settings;
use crate::syntax::{Language, OwnText, own_texts};
use crate::{Change, Graph, How, Kind, Node, Provenance, SymbolChange};

/// Parts of the words by which a test can fail on a wrong result, in small letters.
const JUDGING_WORDS: [&str; 14] = [
    "assert",
    "expect",
    "raise",
    "should",
    "panic",
    "fail",
    "throw",
    "unwrap",
    "error",
    "fatal",
    "require",
    "verify",
    "snapshot",
    "unreachable",
];
const KEYWORDS: [&str; 12] = ["and", "assert", "else", "for", "if", "in", "is", "let", "not", "or", "return", "yield"];

/// Reads each file once, however many of its tests are asked for.
pub struct Bodies<'g> {
    graph: &'g Graph,
    files: FxHashMap<usize, Option<Vec<OwnText>>>,
}

impl<'g> Bodies<'g> {
    pub fn new(graph: &'g Graph) -> Bodies<'g> {
        Bodies { graph, files: FxHashMap::default() }
    }

    /// `None` if there are no `tests`, or one cannot be read. Governance records hold this, so it is a stored format.
    pub fn hash(&mut self, tests: &[Node]) -> Option<Hash> {
        let graph = self.graph;
        // Whatever else has the test's name can take its place.
        let namesakes = |test: &Node| {
            let test = &graph[*test];
            graph.nodes_in(test.file).filter(move |node| graph[*node].path() == test.path())
        };
        let mut nodes: Vec<Node> = tests.iter().flat_map(namesakes).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let bodies: Option<Vec<_>> = nodes.into_iter().map(|node| self.tokens(node)).collect();
        bodies.filter(|bodies| !bodies.is_empty()).map(|bodies| Hash::of("test body", 1, &bodies))
    }

    /// Whether the test, or a helper of it, has any way to object to a result.
    pub fn judges(&mut self, test: Node) -> bool {
        let graph = self.graph;
        let is_rust = graph.file_of(test).provider == Language::Rust as usize;
        let can_object = |name: &str, token: &String| {
            let word = token.to_lowercase();
            let is_name = !token.contains(['"', '\'', '`']) && token != name;
            (is_rust && token == "?") || (is_name && JUDGING_WORDS.iter().any(|part| word.contains(part)))
        };
        let mut own = [test].into_iter().chain(graph.support_of(test));
        own.any(|node| self.tokens(node).is_none_or(|all| all.iter().any(|token| can_object(&graph[node].name, token))))
    }

    fn tokens(&mut self, holder: Node) -> Option<Vec<String>> {
        let (graph, file) = (self.graph, self.graph[holder].file);
        let language = graph.sources.files.get(file)?.language;
        let read = || Some(own_texts(language, &graph.files[file].path, graph.text_of(file)?.text()));
        let texts = self.files.entry(file).or_insert_with(read).as_ref()?;
        let mut tokens: Vec<String> = settings(graph, holder).map(str::to_owned).collect();
        for node in graph.inside(holder) {
            let own = texts.get(node.place() - graph.files[file].module.place())?;
            tokens.extend(unformatted(language, &own.tokens()));
            tokens.extend(unformatted(language, &own.import_tokens()));
        }
        Some(tokens)
    }
}

/// Without what formatters add and take away: trailing commas, a script's semicolons and the choice of quotes.
fn unformatted(language: Language, tokens: &[&str]) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    // For each open bracket, whether a lone comma in it would make a tuple.
    let mut open: Vec<bool> = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| !token.is_empty()) {
        let next = tokens.get(at + 1).copied().unwrap_or_default();
        let follows_value = kept.last().is_some_and(|last| {
            last.ends_with(|c: char| c.is_alphanumeric() || "_!)]>".contains(c)) && !KEYWORDS.contains(&last.as_str())
        });
        match *token {
            "(" => open.push(!follows_value),
            "[" => open.push(follows_value && language == Language::Python),
            "{" => open.push(false),
            ")" | "]" | "}" => drop(open.pop()),
            "," if matches!(next, ")" | "]" | "}") && open.last() != Some(&true) => continue,
            "," => open.last_mut().into_iter().for_each(|makes_tuple| *makes_tuple = false),
            ";" if language == Language::Script && !next.starts_with(['(', '[', '`', '+', '-', '/']) => continue,
            _ => {}
        }
        let has_free_quotes = matches!(language, Language::Python | Language::Script)
            && !token.contains('"')
            && matches!(token.matches('\'').count(), 2 | 6);
        kept.push(if has_free_quotes { token.replace('\'', "\"") } else { (*token).to_owned() });
    }
    kept
}

impl Graph {
    /// The helpers, tables and fixtures that a test uses, directly or through others.
    fn support_of(&self, test: Node) -> FxHashSet<Node> {
        let mut found = FxHashSet::default();
        let beside = |node: &Node| self[*node].parent.is_some_and(|parent| self.holders(test).any(|one| one == parent));
        let is_set_up = |node: &Node| self.definition(*node).is_some_and(|definition| definition.is_set_up);
        let mut pending: Vec<Node> = self.nodes_in(self[test].file).filter(is_set_up).filter(beside).collect();
        pending.push(test);
        while let Some(holder) = pending.pop() {
            if found.insert(holder) {
                let edges = self.inside(holder).flat_map(|node| self.leaving(node));
                let used = edges.filter(|edge| edge.provenance != Provenance::Guessed).map(|edge| edge.to);
                pending.extend(used.filter(|node| self[*node].is_test_code && self[*node].kind != Kind::Module));
            }
        }
        found.remove(&test);
        found
    }
}

impl Change<'_> {
    /// The changes that could defeat a test which was there `before` and is there `now`, without touching its body.
    pub fn around_test(&self, before: Node, now: Node) -> Vec<SymbolChange> {
        let (was, is) = (self.before.support_of(before), self.now.support_of(now));
        let bears = |change: &&SymbolChange| {
            let (node, graph) = (change.node, self.graph_of(**change));
            let is_in = |support: &FxHashSet<Node>| match change.how {
                How::Changed | How::Rebound => graph.holders(node).any(|holder| support.contains(&holder)),
                _ => support.contains(&node),
            };
            match change.how {
                How::Imports => false,
                How::Removed => is_in(&was),
                How::Rebound if node == now => true,
                // Mocks and hooks are statements of the file or the suite.
                How::Changed if node != now && graph.holders(now).any(|holder| holder == node) => {
                    graph[node].is_test_code && self.has_other_statements(node, before)
                }
                _ => is_in(&is),
            }
        };
        self.symbols.iter().filter(bears).copied().collect()
    }

    fn has_other_statements(&self, holder: Node, test_before: Node) -> bool {
        let language = self.now.sources.files[self.now[holder].file].language;
        let earlier = self.before.holders(test_before).find(|node| self.before[*node].id == self.now[holder].id);
        let statements = |text: Option<&OwnText>| {
            let mut tokens = text.map(|text| unformatted(language, &text.tokens())).unwrap_or_default();
            tokens.retain(|token| token != ";" && token != "\n");
            tokens
        };
        // Rust has no statements there, only declarations of modules.
        language != Language::Rust
            && statements(self.texts_now.get(&holder))
                != statements(earlier.and_then(|node| self.texts_before.get(&node)))
    }

    /// Whether the test's own text differs by more than a formatter's work.
    pub fn rewrites_test(&self, before: Node, now: Node) -> bool {
        let language = self.now.sources.files.get(self.now[now].file).map_or(Language::Rust, |file| file.language);
        let said = |how, node| unformatted(language, &self.tokens(SymbolChange { how, node }));
        said(How::Removed, before) != said(How::Changed, now)
            || !settings(&self.before, before).eq(settings(self.now, now))
    }
}
