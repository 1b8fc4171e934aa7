//! Adds the references of SCIP indexes.

mod fitting;

use fitting::{Fitter, Found};
use intentc_base::{Diagnostic, Hash, quoted_list};
use protobuf::Message;
use rustc_hash::{FxHashMap, FxHashSet};
use scip::types::{Document, Index};

use crate::layout::{join, split};
use crate::{Capability, Edge, EdgeKind, Graph, Kind, Node, Provenance, Provider};

pub(crate) const PROVIDER: &str = "scip";
const USUAL_NAME: &str = "index.scip";

/// Gives a hash of what each index added. An index's own bytes hold the place of the checkout.
pub(crate) fn add(graph: &mut Graph, named: Option<&[String]>) -> Vec<Hash> {
    let folders = graph.packages.iter().map(|package| package.folder.as_str()).chain([""]);
    let usual = folders.map(|folder| format!("{folder}{USUAL_NAME}")).filter(|path| graph.root.join(path).is_file());
    let mut paths: Vec<String> = named.map_or_else(|| usual.collect(), <[String]>::to_vec);
    paths.sort();
    paths.dedup();
    if !paths.is_empty() {
        use Capability::*;
        let capabilities = vec![Imports, Calls, References, Implementations, Resolution];
        graph.providers.push(Provider { name: PROVIDER.to_owned(), capabilities, fault: None });
    }
    let (mut hashes, mut answered, mut edges) = (Vec::new(), FxHashSet::default(), Vec::new());
    for path in paths {
        let bytes = std::fs::read(graph.root.join(&path)).map_err(|cause| cause.to_string());
        let read =
            bytes.and_then(|bytes| Index::parse_from_bytes(&bytes).map_err(|_| "it is not a SCIP index".to_owned()));
        match read.and_then(|index| Reading::of(graph, &index, split(&path).0)) {
            Ok(mut reading) => {
                let said = reading.edges.iter().map(|edge| {
                    format!("{} {} {} {}\0", graph[edge.from].id, edge.kind, graph[edge.to].id, edge.provenance)
                });
                hashes.push(Hash::of_bytes(said.collect::<String>().as_bytes()));
                graph.warnings.extend(reading.warning(&path));
                answered.extend(reading.answered);
                edges.append(&mut reading.edges);
            }
            Err(why) => graph.warnings.push(Diagnostic::warning("bad-index", format!("{path} is not used: {why}"))),
        }
    }
    let symbols = &graph.symbols;
    graph.edges.retain(|edge| {
        let place = || (symbols[edge.from.place()].file, edge.line, symbols[edge.to.place()].name.clone());
        edge.provenance != Provenance::Guessed || !answered.contains(&place())
    });
    graph.edges.append(&mut edges);
    hashes
}

#[derive(Default)]
struct Reading {
    edges: Vec<Edge>,
    /// The file, line and name of each reference, for which no guess is needed any more.
    answered: Vec<(usize, u32, String)>,
    stale: Vec<String>,
}

impl Reading {
    fn of(graph: &Graph, index: &Index, folder: &str) -> Result<Reading, String> {
        let mut fitter = Fitter::new(graph);
        let (mut reading, mut fresh) = (Reading::default(), Vec::new());
        for document in &index.documents {
            let places = [folder, ""].map(|folder| join(folder, &document.relative_path));
            let file = places.iter().flatten().find_map(|path| graph.file_at(path));
            match file.map(|file| (file, fitter.fit(graph, file, document))) {
                Some((file, Some(found))) => fresh.push((file, document, found)),
                Some((file, None)) => reading.stale.push(graph.files[file].path.clone()),
                None if places.iter().flatten().any(|path| graph.root.join(path).exists()) => {}
                None => reading.stale.extend(places[0].clone()),
            }
        }
        if fresh.is_empty() && reading.stale.is_empty() {
            return Err("it describes no file that is in the graph".to_owned());
        }
        reading.connect(graph, &fresh);
        Ok(reading)
    }

    fn connect(&mut self, graph: &Graph, fresh: &[(usize, &Document, Vec<Found>)]) {
        // A change in one file can alter what a name means in another, which has not changed.
        let provenance = if self.stale.is_empty() { Provenance::Resolved } else { Provenance::Inferred };
        let provider = (graph.providers.len() - 1) as u16;
        let mut nodes: FxHashMap<&str, Vec<Node>> = FxHashMap::default();
        for (file, _, found) in fresh {
            let own = graph.nodes_in(*file).filter(|node| graph[*node].kind != Kind::Impl);
            let own: FxHashMap<_, _> = own.map(|node| ((graph[node].line, graph[node].name.as_str()), node)).collect();
            for one in found.iter().filter(|one| one.is_definition) {
                nodes.entry(one.symbol).or_default().extend(own.get(&(one.line, one.name.as_str())));
            }
        }
        // An indexer may give one name to the symbols of two targets; those in the same crate or file are meant.
        let meant = |symbol: &str, from: Node| {
            let (all, unit) = (nodes.get(symbol).map_or(&[][..], Vec::as_slice), |node: Node| {
                graph.layout.places[graph[node].file].unit
            });
            let near: Vec<Node> = all.iter().copied().filter(|node| unit(*node) == unit(from)).collect();
            if near.is_empty() { all.to_vec() } else { near }
        };
        for (file, document, found) in fresh {
            let holder = holder_in(graph, *file);
            for one in found.iter().filter(|one| !one.is_definition) {
                let from = holder(one.byte);
                for to in meant(one.symbol, from) {
                    let is_imported =
                        graph.leaving(from).iter().any(|edge| edge.to == to && edge.kind == EdgeKind::Imports);
                    let kind = match one.is_called && graph[to].kind.is_callable() {
                        true => EdgeKind::Calls,
                        false if is_imported => EdgeKind::Imports,
                        false => EdgeKind::References,
                    };
                    self.edges.push(Edge { from, to, kind, provenance, line: one.line, provider });
                }
                self.answered.extend(self.stale.is_empty().then(|| (*file, one.line, one.name.clone())));
            }
            for information in &document.symbols {
                for from in meant(&information.symbol, graph.files[*file].module) {
                    let implemented = information.relationships.iter().filter(|other| other.is_implementation);
                    let (kind, line) = (EdgeKind::Implements, graph[from].line);
                    let edge = |to| Edge { from, to, kind, provenance, line, provider };
                    self.edges.extend(implemented.flat_map(|other| meant(&other.symbol, from)).map(edge));
                }
            }
        }
        self.edges.sort_unstable();
    }

    fn warning(&self, path: &str) -> Option<Diagnostic> {
        let message =
            format!("{path} does not fit {}, so nothing from it counts as resolved", quoted_list(&self.stale));
        (!self.stale.is_empty()).then(|| Diagnostic::warning("stale-index", message).help("run its indexer again"))
    }
}

/// Finds the innermost symbol at a byte of the file.
fn holder_in(graph: &Graph, file: usize) -> impl Fn(usize) -> Node {
    let definitions = &graph.sources.files[file].facts.definitions;
    let mut order: Vec<usize> = (1..definitions.len()).filter(|at| !definitions[*at].bytes.is_empty()).collect();
    order.sort_by_key(|at| definitions[*at].bytes.start);
    move |byte| {
        let before = &order[..order.partition_point(|at| definitions[*at].bytes.start as usize <= byte)];
        let mut at = before.last().copied().unwrap_or(0);
        while at != 0 && definitions[at].bytes.end as usize <= byte {
            at = definitions[at].parent as usize;
        }
        graph.node_in(file, at as u32)
    }
}
