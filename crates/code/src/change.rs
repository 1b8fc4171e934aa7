//! What a change to files is as a change to symbols. Layout and comments are no change.

use std::collections::BTreeMap;

use intentc_base::decode;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::sources::Sources;
use crate::syntax::{OwnText, own_texts};
use crate::{Graph, Node};

pub struct Change<'g> {
    pub now: &'g Graph,
    /// It has only what the built-in providers give.
    pub before: Graph,
    pub symbols: Vec<SymbolChange>,
    /// The changed files that cannot be compared symbol by symbol: they are not source code, or one of their
    /// versions does not parse or is lost.
    pub opaque: Vec<String>,
    texts_now: Texts,
    texts_before: Texts,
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
}

type Texts = FxHashMap<Node, OwnText>;

fn texts<'a>(graph: &Graph, paths: &[&'a str], text_of: impl Fn(usize, &'a str) -> Option<String> + Sync) -> Texts {
    let of_file = |path: &&'a str| {
        let file = graph.file_at(path)?;
        Some(graph.nodes_in(file).zip(own_texts(graph.sources.files[file].language, path, &text_of(file, path)?)))
    };
    paths.par_iter().filter_map(of_file).flatten_iter().collect()
}

impl Graph {
    /// Whether [`Graph::change`] needs the earlier content of the file.
    pub fn reads(&self, path: &str) -> bool {
        Sources::wants(path) && self.excluded.covering(path).is_none()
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
        let mut symbols = Vec::new();
        for node in self.nodes().take_while(|node| self[*node].file < self.sources.files.len()) {
            let old = unmatched.remove(self[node].id.as_str());
            let how = match old.map(|old| (texts_now.get(&node), texts_before.get(&old))) {
                None => How::Added,
                Some((now, before)) if now == before => continue,
                Some((Some(now), Some(before))) if now.code == before.code => How::Imports,
                Some(_) => How::Changed,
            };
            symbols.push(SymbolChange { how, node });
        }
        let mut removed: Vec<Node> = unmatched.into_values().collect();
        removed.sort_unstable();
        symbols.extend(removed.into_iter().map(|node| SymbolChange { how: How::Removed, node }));
        Change { now: self, before, symbols, opaque, texts_now, texts_before }
    }
}

impl Change<'_> {
    /// The graph that the symbol is in.
    pub fn graph_of(&self, change: SymbolChange) -> &Graph {
        if change.how == How::Removed { &self.before } else { self.now }
    }

    /// The tokens of a symbol and of what is written inside it. There are none if its file did not change.
    pub(crate) fn tokens(&self, change: SymbolChange) -> Vec<&str> {
        let (graph, node) = (self.graph_of(change), change.node);
        let texts = if change.how == How::Removed { &self.texts_before } else { &self.texts_now };
        let following = (node.place()..graph.symbols.len()).map(Node::at);
        let inside = following.take_while(|other| {
            graph[*other].file == graph[node].file && graph.holders(*other).any(|holder| holder == node)
        });
        inside.filter_map(|node| texts.get(&node)).flat_map(OwnText::tokens).collect()
    }
}

impl std::fmt::Display for How {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
