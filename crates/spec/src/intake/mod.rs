//! From a PRD's marked blocks or the YAML dialect to candidate requirements.
//!
//! A dialect turns a source into [`Candidate`]s and knows nothing else. `draft` writes each as a document and proves that
//! it reads back; `merge` holds that against the workspace.

mod candidate;
mod draft;
mod fingerprint;
mod marked;
mod merge;
mod writer;
mod yaml;

use std::collections::{HashMap, HashSet};

use intentc_base::{Diagnostic, Diagnostics, Source};
use serde::Serialize;

use self::candidate::Candidate;
use self::draft::Draft;
use self::merge::Merge;
use crate::RequirementId;
use crate::requirement::Knowledge;

/// What importing does to one requirement.
#[derive(Clone, Debug, Serialize)]
pub struct Imported {
    pub id: RequirementId,
    pub title: String,
    /// From the workspace's root.
    pub file: String,
    pub change: Change,
    /// What to write there, if anything.
    #[serde(skip)]
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Added,
    Updated,
    Unchanged,
    /// The source is as it was, and the document has been edited since.
    EditKept,
}

/// All or nothing. `taken` says whether a path from the workspace's root exists. Warnings come with the result.
pub fn import(
    sources: &[Source],
    knowledge: &Knowledge,
    taken: &dyn Fn(&str) -> bool,
) -> Result<(Vec<Imported>, Diagnostics), Diagnostics> {
    let mut found = Diagnostics::default();
    let mut seen = HashSet::new();
    let distinct = sources.iter().filter(|source| seen.insert((source.name(), source.text())));
    let candidates: Vec<Candidate> = distinct.flat_map(|source| candidates_of(source, &mut found)).collect();
    // What a source at fault holds is unknown, so nothing can be said to be missing from it.
    let all_read = !found.has_errors();

    let mut given: HashMap<&RequirementId, &Candidate> = HashMap::new();
    let mut drafts = Vec::new();
    for candidate in &candidates {
        let first = *given.entry(&candidate.id).or_insert(candidate);
        if !std::ptr::eq(first, candidate) {
            found.push(duplicate(first, candidate));
        }
        drafts.extend(Draft::of(candidate, &mut found).filter(|_| std::ptr::eq(first, candidate)));
    }

    let mut merge = Merge::new(sources, knowledge, taken);
    let imported = drafts.iter().filter_map(|draft| merge.one(draft).map_err(|fault| found.push(fault)).ok()).collect();
    if all_read {
        let is_known = |id: &RequirementId| {
            given.contains_key(id)
                || knowledge.requirements.contains_key(id)
                || knowledge.other_ids.contains(id)
                || knowledge.faulty.contains(id)
        };
        found.extend(drafts.iter().flat_map(|draft| draft.dangling_links(&is_known)));
        found.extend(merge.gone(&|id| given.contains_key(id)));
    }
    if found.has_errors() { Err(found) } else { Ok((imported, found)) }
}

fn candidates_of(source: &Source, found: &mut Diagnostics) -> Vec<Candidate> {
    let read = if yaml::recognises(source) { yaml::read } else { marked::read };
    let mut faults = Diagnostics::default();
    let candidates = read(source, &mut faults);
    faults.sort_by_key(|fault| fault.span);
    found.extend(faults.in_source(source));
    candidates
}

fn duplicate(first: &Candidate, second: &Candidate) -> Diagnostic {
    let line = first.source.line_and_column(first.span.start).0;
    Diagnostic::error("import-duplicate-id", format!("{} is given twice", second.id))
        .at(second.span)
        .in_source(&second.source)
        .help(format!("it is also at line {line} of {}; give one of them another id", first.source.name()))
}
