//! What a change to files is as a change to symbols. Layout and comments are no change.

use std::collections::BTreeMap;

use intentc_base::decode;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::assemble::is_read;
use crate::rebinding::{leads_elsewhere, with_other_imports};
use crate::sources::Sources;
use crate::syntax::{Definition, OwnText, own_texts};
use crate::{Graph, Kind, Node};

pub struct Change<'g> {
    pub now: &'g Graph,
    /// It has only what the built-in providers give.
    pub before: Graph,
    pub symbols: Vec<SymbolChange>,
    /// The changed files that cannot be compared symbol by symbol: they are not source code, or one of their
    /// versions does not parse or is lost.
    pub opaque: Vec<String>,
    /// Symbols that have not changed, and whose names lead elsewhere because of a change in another file.
    pub(crate) diverted: Vec<Node>,
    pub(crate) texts_now: Texts,
    pub(crate) texts_before: Texts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolChange {
    pub how: How,
    /// In the earlier graph if it was removed.
    pub node: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    Added,
    Changed,
    Removed,
    /// Nothing changed in it but what it imports.
    Imports,
    /// Its text is the same, but its file's imports give a name in it another meaning.
    Rebound,
}

type Texts = FxHashMap<Node, OwnText>;

fn texts<'a>(graph: &Graph, paths: &[&'a str], text_of: impl Fn(usize, &'a str) -> Option<String> + Sync) -> Texts {
    let of_file = |path: &&'a str| {
        let file = graph.file_at(path)?;
        Some(graph.nodes_in(file).zip(own_texts(graph.sources.files[file].language, path, &text_of(file, path)?)))
    };
    paths.par_iter().filter_map(of_file).flatten_iter().collect()
}

/// What decides a symbol's meaning from outside its text: its own setting, and those of all that it is written inside.
pub(crate) fn settings(graph: &Graph, node: Node) -> impl Iterator<Item = &str> {
    let own = |node: Node| {
        let place = graph.layout.places.get(graph[node].file).filter(|_| graph.file_of(node).module == node);
        let declared = place.map(|place| &place.setting);
        graph.definition(node).map(|definition| &definition.setting).into_iter().chain(declared)
    };
    std::iter::successors(Some(node), |node| graph[*node].parent)
        .flat_map(own)
        .map(String::as_str)
        .filter(|setting| !setting.is_empty())
}

impl Graph {
    /// Whether [`Graph::change`] needs the earlier content of the file.
    pub fn reads(&self, path: &str) -> bool {
        Sources::wants(path) && is_read(&self.excluded, path)
    }

    /// `earlier` has the content that each changed file had, or `None` if it is new. One whose content is lost is left out.
    pub fn change(&self, changed: &[&str], earlier: &BTreeMap<String, Option<Vec<u8>>>) -> Change<'_> {
        let before = Graph::of(self.sources.with(earlier));
        let comparable: Vec<&str> = changed.iter().copied().filter(|path| earlier.contains_key(*path)).collect();
        let texts_now = texts(self, &comparable, |file, _| Some(self.text_of(file)?.text().to_owned()));
        let texts_before =
            texts(&before, &comparable, |_, path| Some(decode(path, earlier[path].as_ref()?).ok()?.text().to_owned()));
        let is_opaque = |path: &&str| {
            let versions = [(self, &texts_now), (&before, &texts_before)].map(|(graph, texts)| {
                let module = graph.files[graph.file_at(path)?].module;
                Some(!graph[module].is_in_doubt && texts.contains_key(&module))
            });
            versions.contains(&Some(false)) || versions == [None, None]
        };
        let opaque = changed.iter().copied().filter(is_opaque).map(str::to_owned).collect();

        let mut unmatched: FxHashMap<&str, Node> =
            before.nodes().map(|node| (before[node].id.as_str(), node)).collect();
        let from_syntax = (self.providers.len() > before.providers.len()).then(|| Graph::of(self.sources.clone()));
        let plain = from_syntax.as_ref().unwrap_or(self);
        let rebound: FxHashSet<Node> =
            comparable.iter().flat_map(|path| with_other_imports(&before, self, path)).collect();
        let (mut symbols, mut diverted) = (Vec::new(), Vec::new());
        for node in plain.nodes() {
            let Some(old) = unmatched.remove(self[node].id.as_str()) else {
                symbols.push(SymbolChange { how: How::Added, node });
                continue;
            };
            let (is_diverted, path) = (leads_elsewhere((&before, old), (plain, node)), &self.file_of(node).path);
            let how = match (texts_now.get(&node), texts_before.get(&old)) {
                _ if !settings(self, node).eq(settings(&before, old)) => How::Changed,
                (Some(now), Some(before)) if now.code != before.code => How::Changed,
                (Some(_), None) | (None, Some(_)) => How::Changed,
                (None, None) if *path != before.file_of(old).path => How::Changed,
                _ if rebound.contains(&node) => How::Rebound,
                (now, before) => {
                    diverted.extend(is_diverted.then_some(node));
                    if now == before {
                        continue;
                    }
                    How::Imports
                }
            };
            symbols.push(SymbolChange { how, node });
        }
        let mut removed: Vec<Node> = unmatched.into_values().collect();
        removed.sort_unstable();
        symbols.extend(removed.into_iter().map(|node| SymbolChange { how: How::Removed, node }));
        Change { now: self, before, symbols, opaque, diverted, texts_now, texts_before }
    }
}

impl Change<'_> {
    /// The graph that the symbol is in.
    pub fn graph_of(&self, change: SymbolChange) -> &Graph {
        if change.how == How::Removed { &self.before } else { self.now }
    }

    /// Whether it only comes with other changes, which say all that there is to say: an import, a plain `impl` around a
    /// new method, a field that a Python method assigns.
    pub fn is_incidental(&self, change: SymbolChange) -> bool {
        let is_incidental = |own: &Definition| match own.kind {
            Kind::Impl => change.how != How::Changed && own.qualifier.is_empty(),
            kind => kind == Kind::Field && own.bytes.is_empty(),
        };
        change.how == How::Imports || self.graph_of(change).definition(change.node).is_some_and(is_incidental)
    }

    /// The tokens of a symbol and of what is written inside it. There are none if its file did not change.
    pub(crate) fn tokens(&self, change: SymbolChange) -> Vec<&str> {
        let (graph, node) = (self.graph_of(change), change.node);
        let texts = if change.how == How::Removed { &self.texts_before } else { &self.texts_now };
        graph.inside(node).filter_map(|node| texts.get(&node)).flat_map(OwnText::tokens).collect()
    }
}

impl std::fmt::Display for How {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
