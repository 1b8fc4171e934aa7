//! A program as a provider. It is given a list of files as JSON, and answers with their symbols and edges.

use std::path::Path;
use std::time::Duration;

use intentc_base::{Diagnostic, Hash, decode, from_json, shorten};
use intentc_process::{Ending, Program};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::sources::bytes_at;
use crate::{
    Capability, Edge, EdgeKind, File, Graph, Kind, Lines, Node, OutsideProvider, Provenance, Provider, Symbol,
};

const PROTOCOL: u32 = 1;
const LONGEST_ANSWER: usize = 256 << 20;

/// Read first, since a newer answer may have any shape.
#[derive(Deserialize)]
struct Head {
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    version: u32,
    capabilities: Vec<Capability>,
    symbols: Vec<GivenSymbol>,
    #[serde(default)]
    edges: Vec<GivenEdge>,
    /// The files that it could not parse.
    #[serde(default)]
    broken: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct GivenSymbol {
    id: String,
    name: String,
    kind: Kind,
    file: String,
    lines: Lines,
    parent: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct GivenEdge {
    from: String,
    kind: EdgeKind,
    to: String,
    provenance: Provenance,
    line: Option<u32>,
}

/// Gives the hash of what was added. The program runs each time, since nothing says when it has changed itself.
pub(crate) fn add(graph: &mut Graph, root: &Path, name: &str, provider: &OutsideProvider, paths: &[&str]) -> Hash {
    let hashes =
        || paths.iter().map(|path| Hash::of_bytes(&bytes_at(root, path).unwrap_or_default())).collect::<Vec<_>>();
    let before = hashes();
    let added = ask(root, provider, paths).and_then(|answer| {
        if hashes() != before {
            return Err("its files changed while it ran".to_owned());
        }
        merge(graph, name, &answer, paths, &before)?;
        Ok(answer)
    });
    if let Err(why) = &added {
        graph
            .warnings
            .push(Diagnostic::warning("provider-failed", format!("the provider `{name}` gave nothing: {why}")));
    }
    let capabilities = added.as_ref().map(|answer| answer.capabilities.clone()).unwrap_or_default();
    graph.providers.push(Provider { name: name.to_owned(), capabilities, fault: added.as_ref().err().cloned() });
    Hash::of("provider's answer", PROTOCOL, &(name, paths, before, added.ok()))
}

fn ask(root: &Path, provider: &OutsideProvider, paths: &[&str]) -> Result<Answer, String> {
    let [executable, arguments @ ..] = &provider.command[..] else { return Err("it has no command".to_owned()) };
    let program = if executable.contains('/') { Program::new(root.join(executable)) } else { Program::new(executable) };
    let finished = program
        .args(arguments)
        .folder(root)
        .input(json!({ "version": PROTOCOL, "files": paths }).to_string().into_bytes())
        .timeout(Duration::from_secs(provider.timeout))
        .output_limit(LONGEST_ANSWER)
        .run()
        .map_err(|fault| fault.to_string())?;
    let said = String::from_utf8_lossy(&finished.stderr);
    let said = shorten(said.trim().lines().last().unwrap_or("it said nothing"), 300);
    match finished.ending {
        Ending::Exited(0) => {}
        Ending::Exited(status) => return Err(format!("it exited with {status}: {said}")),
        Ending::Signalled(signal) => return Err(format!("signal {signal} ended it")),
        Ending::TimedOut => return Err(format!("it did not finish in {} seconds", provider.timeout)),
        Ending::OutputLimit => return Err(format!("it wrote more than {} MB", LONGEST_ANSWER >> 20)),
    }
    let unreadable = |fault: Diagnostic| {
        let start = String::from_utf8_lossy(&finished.stdout[..finished.stdout.len().min(60)]);
        format!("its answer, which begins {start:?}, cannot be read: {}", fault.message)
    };
    let source = decode("its answer", &finished.stdout).map_err(unreadable)?;
    match serde_json::from_str(source.text()) {
        Ok(Head { version }) if version != PROTOCOL => Err(format!("it speaks version {version}, and not {PROTOCOL}")),
        _ => from_json(&source, "bad-answer").map_err(unreadable),
    }
}

/// Adds all of the answer, or nothing.
fn merge(graph: &mut Graph, name: &str, answer: &Answer, paths: &[&str], hashes: &[Hash]) -> Result<(), String> {
    let mut by_file: FxHashMap<&str, Vec<&GivenSymbol>> = paths.iter().map(|path| (*path, Vec::new())).collect();
    for given in &answer.symbols {
        let unasked = || format!("`{}` is in {}, which it was not given", given.id, given.file);
        by_file.get_mut(given.file.as_str()).ok_or_else(unasked)?.push(given);
    }
    if let Some(path) = answer.broken.iter().find(|path| !by_file.contains_key(path.as_str())) {
        return Err(format!("`broken` has {path}, which it was not given"));
    }
    let mut nodes: FxHashMap<&str, Node> = graph.nodes().map(|node| (graph[node].id.as_str(), node)).collect();
    let (mut files, mut symbols, provider) = (Vec::new(), Vec::new(), graph.providers.len());
    for (path, hash) in paths.iter().zip(hashes) {
        let (file, module) = (graph.files.len() + files.len(), Node::at(graph.symbols.len() + symbols.len()));
        let is_sound = !answer.broken.iter().any(|broken| broken == path);
        let owners = graph.packages.iter().enumerate().filter(|(_, package)| path.starts_with(&package.folder));
        let package = owners.max_by_key(|(_, package)| package.folder.len()).map(|(at, _)| at);
        files.push(File { path: (*path).to_owned(), hash: *hash, provider, package, module, is_sound });
        let lines = Lines { start: 1, end: by_file[path].iter().map(|given| given.lines.end).max().unwrap_or(1) };
        let id = format!("{path}#{name}");
        symbols.push(symbol(&id, crate::layout::split(path).1, Kind::Module, (file, lines), module, None, is_sound));
        for given in &by_file[path] {
            let node = Node::at(graph.symbols.len() + symbols.len());
            let parent = given.parent.as_ref().map(|parent| {
                let known = nodes.get(parent.as_str()).copied().filter(|known| *known > module);
                known.ok_or_else(|| format!("the parent of `{}` does not come before it in its file", given.id))
            });
            let parent = parent.transpose()?.or(Some(module));
            if given.lines.start == 0 || given.lines.end < given.lines.start {
                return Err(format!("the lines of `{}` are not a range that is counted from 1", given.id));
            } else if given.id.is_empty() || nodes.insert(&given.id, node).is_some() {
                return Err(format!("the id `{}` is empty, or is used twice", given.id));
            }
            symbols.push(symbol(&given.id, &given.name, given.kind, (file, given.lines), node, parent, is_sound));
        }
    }
    let edge = |given: &GivenEdge| {
        let node = |id: &str| nodes.get(id).copied().ok_or_else(|| format!("an edge names `{id}`, which is no symbol"));
        if given.provenance == Provenance::Resolved && !answer.capabilities.contains(&Capability::Resolution) {
            return Err("an edge is `resolved`, and `resolution` is not among its capabilities".to_owned());
        }
        let (from, to, line) = (node(&given.from)?, node(&given.to)?, given.line.unwrap_or(0));
        Ok(Edge { from, to, kind: given.kind, provenance: given.provenance, line, provider: provider as u16 })
    };
    let edges = answer.edges.iter().map(edge).collect::<Result<Vec<_>, _>>()?;
    let warning = |file: &File| Diagnostic::warning("does-not-parse", format!("`{name}` cannot parse {}", file.path));
    graph.warnings.extend(files.iter().filter(|file| !file.is_sound).map(warning));
    graph.files.extend(files);
    graph.symbols.extend(symbols);
    graph.edges.extend(edges);
    Ok(())
}

fn symbol(
    id: &str,
    name: &str,
    kind: Kind,
    (file, lines): (usize, Lines),
    node: Node,
    parent: Option<Node>,
    is_sound: bool,
) -> Symbol {
    Symbol {
        id: id.to_owned(),
        path_length: id.len(),
        name: name.to_owned(),
        kind,
        file,
        lines,
        line: lines.start,
        parent,
        subject: None,
        original: node,
        summary: String::new(),
        is_public: true,
        is_test_code: matches!(kind, Kind::Test | Kind::Suite),
        is_in_doubt: !is_sound,
        is_used_unseen: false,
    }
}
