//! `two-parents` (error): two requirements list the same child.
//!
//! Children form a tree, so that each piece of work is counted once. Keep the child under one parent, and make it a
//! dependency of the other. A parent that is rejected or superseded gives its children up.

use std::collections::HashMap;

use intentc_base::Diagnostic;

use crate::Corpus;
use crate::requirement::Status;

pub(super) fn check(corpus: &Corpus) -> Vec<Diagnostic> {
    let (mut found, mut parents) = (Vec::new(), HashMap::new());
    let counts = |id| !matches!(corpus.standing(id).governance, Status::Rejected | Status::Superseded);
    for (id, requirement) in corpus.knowledge.requirements.iter().filter(|(id, _)| counts(id)) {
        for child in &requirement.children {
            let first = *parents.entry(&child.id).or_insert(id);
            if first != id {
                let fault =
                    Diagnostic::error("two-parents", format!("{} is a child of both {first} and {id}", child.id));
                found.push(
                    fault.at(child.span).in_source(&requirement.source).help("make it a dependency of one of them"),
                );
            }
        }
    }
    found
}
