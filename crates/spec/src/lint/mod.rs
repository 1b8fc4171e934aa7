//! Runs the rules for requirements, one to a file.

mod cycle;
mod dangling_link;
mod duplicate_id;
mod no_keyword;
mod no_scenario;
mod no_source_trace;
mod no_then;
mod replacement;
mod status;
mod structure;
mod two_parents;
mod vague_wording;

use intentc_base::{Diagnostic, Diagnostics};

pub use self::vague_wording::vague_phrase;
use crate::Corpus;
use crate::requirement::relations::Relations;
use crate::requirement::{Requirement, Status};

/// Rules about how well one document is written. They leave alone what is history.
const WORDING: [fn(&Requirement) -> Vec<Diagnostic>; 5] =
    [no_keyword::check, no_scenario::check, no_source_trace::check, no_then::check, vague_wording::check];

/// What the rules find, by file and place. `Knowledge::diagnostics` are not repeated.
pub fn lint(corpus: &Corpus) -> Diagnostics {
    let relations = Relations::of(corpus);
    let mut found = status::check(corpus);
    found.extend(duplicate_id::check(corpus));
    found.extend(dangling_link::check(corpus));
    found.extend(two_parents::check(corpus));
    found.extend(cycle::check(corpus, &relations));
    found.extend(replacement::check(corpus, &relations));
    // What a faulty document seems to lack may only be what could not be read.
    for requirement in corpus.knowledge.requirements.values().filter(|it| !corpus.knowledge.faulty.contains(&it.id)) {
        let wording = WORDING.iter().filter(|_| is_current(corpus, requirement)).flat_map(|rule| rule(requirement));
        let all = structure::check(requirement).into_iter().chain(wording);
        found.extend(all.map(|diagnostic| diagnostic.in_source(&requirement.source)));
    }
    found.sort_by(|a, b| {
        (a.source.as_ref().map(|it| it.name()), a.span).cmp(&(b.source.as_ref().map(|it| it.name()), b.span))
    });
    found.into_iter().collect()
}

fn is_current(corpus: &Corpus, requirement: &Requirement) -> bool {
    matches!(corpus.standing(&requirement.id).governance, Status::Proposed | Status::Accepted)
}
