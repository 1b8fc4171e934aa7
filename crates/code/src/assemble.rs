//! Builds the graph of a workspace as it is now.

use std::path::Path;
use std::sync::OnceLock;

use intentc_base::{Diagnostic, Hash};
use intentc_spec::contract::PathSet;
use rayon::prelude::*;

use crate::cache::Cache;
use crate::graph::VERSION;
use crate::layout::Layout;
use crate::scopes::Scopes;
use crate::sources::{SourceFile, Sources};
use crate::syntax::Language;
use crate::{Capability, File, Graph, Provider, Settings, edges, naming, outside, scip, settings};

pub struct Project<'a> {
    pub root: &'a Path,
    /// Every file of the workspace, by its path from the root with `/`.
    pub paths: &'a [String],
    pub settings: &'a Settings,
    /// The file in which facts are kept between builds.
    pub cache: Option<&'a Path>,
}

impl Project<'_> {
    /// Only bad settings are an error. Whatever else goes wrong is a warning, and leaves the rest of the graph whole.
    pub fn graph(&self) -> Result<Graph, Diagnostic> {
        self.settings.check()?;
        let excluded = settings::paths(&self.settings.exclude)?;
        let paths: Vec<&str> = self.paths.iter().map(String::as_str).filter(|path| is_read(&excluded, path)).collect();
        let cache = self.cache.map(Cache::open).unwrap_or_default();
        let sources = Sources::read(self.root, &paths, &cache);
        let save = || self.cache.map_or(sources.files.len(), |file| cache.save(file, &sources));
        let (parsed, mut graph) = rayon::join(save, || Graph::of(sources.clone()));
        (graph.parsed, graph.root, graph.excluded) = (parsed, self.root.to_owned(), excluded);
        let mut added = scip::add(&mut graph, self.settings.scip.as_deref());
        for (name, provider) in &self.settings.providers {
            let files = settings::paths(&provider.files)?;
            let files: Vec<&str> = paths.iter().copied().filter(|path| files.covering(path).is_some()).collect();
            added.push(outside::add(&mut graph, self.root, name, provider, &files));
        }
        if !added.is_empty() {
            graph.fingerprint = Hash::of("code graph", VERSION, &(graph.fingerprint, added));
            graph.settle_edges();
        }
        Ok(graph)
    }
}

/// Installed dependencies are left out even where nothing ignores them.
pub(crate) fn is_read(excluded: &PathSet, path: &str) -> bool {
    excluded.covering(path).is_none() && !path.split('/').any(|part| matches!(part, "node_modules" | "site-packages"))
}

impl Graph {
    /// What the built-in providers make of `sources`.
    pub(crate) fn of(sources: Sources) -> Graph {
        let layout = Layout::of(&sources);
        let scopes = Scopes::new(&sources, &layout);
        let mut symbols = naming::symbols(&scopes);
        let edges = edges::from_syntax(&scopes, &mut symbols);
        let file = |(at, source): (usize, &SourceFile)| File {
            path: source.path.clone(),
            hash: source.hash,
            provider: source.language as usize,
            package: layout.places[at].package,
            module: scopes.modules[at],
            is_sound: source.fault.is_none() && source.facts.broken_at.is_none(),
        };
        let files = sources.files.iter().enumerate().map(file).collect();
        let provider = |language: Language| {
            use Capability::*;
            let capabilities = vec![Symbols, Tests, Imports, Calls, References, Implementations];
            Provider { name: language.provider().to_owned(), capabilities, fault: None }
        };
        let mut graph = Graph {
            fingerprint: fingerprint(&sources),
            providers: Language::ALL.map(provider).into(),
            packages: layout.packages.clone(),
            warnings: layout
                .warnings
                .iter()
                .cloned()
                .chain(sources.files.iter().filter_map(SourceFile::warning))
                .collect(),
            parsed: 0,
            root: Default::default(),
            excluded: Default::default(),
            arriving: OnceLock::new(),
            files,
            symbols,
            edges,
            sources,
            layout,
        };
        graph.settle_edges();
        graph
    }

    /// Of edges that say the same, the surest stays.
    fn settle_edges(&mut self) {
        self.edges.retain(|edge| edge.from != edge.to);
        self.edges.par_sort_unstable();
        self.edges.dedup_by_key(|edge| (edge.from, edge.to, edge.kind));
    }
}

fn fingerprint(sources: &Sources) -> Hash {
    let files = sources.files.iter().map(|file| (&file.path, file.hash));
    let manifests = sources
        .manifests
        .iter()
        .map(|(path, source)| (path, Hash::of_bytes(source.as_ref().map_or("", |source| source.text()).as_bytes())));
    let listing: String = files.chain(manifests).map(|(path, hash)| format!("{hash} {path}\0")).collect();
    Hash::of("code graph", VERSION, &Hash::of_bytes(listing.as_bytes()))
}
