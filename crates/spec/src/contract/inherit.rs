//! All the files together: which one owns an id, and whose rules come down to whom.

use std::collections::{BTreeMap, HashSet};

use intentc_base::{Diagnostic, Diagnostics, Source, nearest, quoted_list};

use super::written::Written;
use super::{Contracts, Shelf};
use crate::ContractId;

/// The path of each contract, whether or not it could be read.
type Paths = BTreeMap<ContractId, String>;

pub fn read_all(mut sources: Vec<Source>) -> Contracts {
    let mut diagnostics = Diagnostics::default();
    sources.sort_by(|a, b| a.name().cmp(b.name()));
    let mut by_id: BTreeMap<ContractId, Vec<Source>> = BTreeMap::new();
    for source in sources {
        match ContractId::of_path(source.name()) {
            Some(id) => by_id.entry(id).or_default().push(source),
            None => diagnostics.push(
                Diagnostic::error("not-a-contract", "a contract's name ends in `.spec.md` or `.spec`")
                    .in_source(&source),
            ),
        }
    }
    let (mut paths, mut waiting) = (Paths::new(), BTreeMap::new());
    for (id, copies) in by_id {
        let owners = owners(&id, copies, &mut diagnostics);
        paths.insert(id.clone(), owners[0].name().to_owned());
        if let [source] = &owners[..] {
            waiting.extend(Written::read(&id, source, &mut diagnostics).map(|written| (id, written)));
        }
    }
    let mut done = BTreeMap::new();
    while let Some((_, written)) = waiting.pop_first() {
        settle(written, &paths, &mut waiting, &mut done, &mut diagnostics);
    }
    let faulty = paths.into_iter().filter(|(id, _)| !done.contains_key(id)).collect();
    Contracts { contracts: done.into_iter().map(|(id, written)| (id, written.contract)).collect(), faulty, diagnostics }
}

/// The files that claim an id, after those on the roadmap have given way. More than one is an error.
fn owners(id: &ContractId, copies: Vec<Source>, diagnostics: &mut Diagnostics) -> Vec<Source> {
    let (mut planned, mut owners): (Vec<_>, Vec<_>) =
        copies.into_iter().partition(|source| Shelf::of(source.name()) == Shelf::Roadmap);
    if owners.is_empty() {
        owners.append(&mut planned);
    }
    let first = owners[0].name();
    for source in &planned {
        let warning =
            Diagnostic::warning("duplicate-contract", format!("this copy of `{id}` is not read: {first} has its id"));
        diagnostics.push(warning.in_source(source).help("delete or rename it"));
    }
    for source in &owners[1..] {
        let fault = Diagnostic::error("duplicate-contract", format!("{first} has the id `{id}` too"));
        diagnostics.push(fault.in_source(source).help("a contract's id is its file's name; rename one"));
    }
    owners
}

/// Climbs from `first` to a contract that is settled or has no parent, then hands the rules down.
fn settle(
    first: Written,
    paths: &Paths,
    waiting: &mut BTreeMap<ContractId, Written>,
    done: &mut BTreeMap<ContractId, Written>,
    diagnostics: &mut Diagnostics,
) {
    let mut on_chain = HashSet::from([first.contract.id.clone()]);
    let mut chain: Vec<(Written, Option<ContractId>)> = Vec::new();
    let mut next = Some(first);
    while let Some(written) = next.take() {
        let parent = written
            .inherits
            .as_ref()
            .and_then(|link| parent(&link.id, written.contract.source.name(), |id| paths.get(id).map(String::as_str)));
        next = parent.as_ref().and_then(|id| waiting.remove(id));
        on_chain.extend(next.as_ref().map(|next| next.contract.id.clone()));
        chain.push((written, parent));
    }
    let mut in_loop =
        chain.last().and_then(|(_, parent)| parent.clone()).filter(|id| on_chain.contains(id)).map(|start| {
            let ids = chain.iter().map(|(written, _)| &written.contract.id);
            quoted_list(ids.skip_while(|id| **id != start))
        });
    for (mut written, parent) in chain.into_iter().rev() {
        if let Some(link) = written.inherits.clone() {
            let fault = match (parent.as_ref().map(|id| (id, done.get(id))), in_loop.take()) {
                (Some((_, Some(parent))), _) => {
                    diagnostics.extend(written.inherit(parent));
                    None
                }
                (_, Some(ids)) => {
                    Some(Diagnostic::error("inheritance-loop", format!("`inherits` goes round in a loop: {ids}")))
                }
                (Some((id, None)), _) => Some(
                    Diagnostic::error("faulty-parent", format!("the parent `{id}` is at fault"))
                        .help(format!("mend {}", paths[id])),
                ),
                (None, _) => Some(unknown_parent(&link.id, paths)),
            };
            if let Some(fault) = fault {
                diagnostics.push(fault.at(link.span).in_source(&written.contract.source));
                continue;
            }
        }
        done.insert(written.contract.id.clone(), written);
    }
}

/// The contract that `inherits: name` means in the file at `child`.
pub fn parent<'p>(name: &str, child: &str, path_of: impl Fn(&ContractId) -> Option<&'p str>) -> Option<ContractId> {
    let nearness = |id: &ContractId| {
        let path = path_of(id)?;
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        // Archiving moves a contract away from its parent.
        if child.starts_with(folder) { Some(folder.len()) } else { (Shelf::of(child) == Shelf::Archive).then_some(0) }
    };
    // Of two that are as near, the last wins.
    let candidates = [ContractId::new(&format!("{name}-spec")), ContractId::new(name)];
    candidates
        .into_iter()
        .filter_map(|id| Some((nearness(&id)?, id)))
        .max_by_key(|(nearness, _)| *nearness)
        .map(|(_, id)| id)
}

fn unknown_parent(name: &str, paths: &Paths) -> Diagnostic {
    let fault = Diagnostic::error("unknown-parent", format!("no contract `{name}` is in this folder or one above it"));
    // Bounded, so that renaming the parent of thousands does not take quadratic time.
    match (paths.get(&ContractId::new(name)), nearest(name, paths.keys().take(200).map(ContractId::as_str))) {
        (Some(path), _) => fault.help(format!("move {path} to `specs/`")),
        (None, Some(id)) => fault.help(format!("did you mean `{id}`?")),
        (None, None) => fault,
    }
}
