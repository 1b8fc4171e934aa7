//! `dependency-cycle`, `child-cycle` (errors): requirements depend on, or contain, each other.
//!
//! None of them could be done first, so all are blocked. A dependency on a superseded requirement counts as one on its
//! replacement. Remove a link, or move what they share to a requirement of its own.

use intentc_base::{Diagnostic, quoted_list};

use crate::Corpus;
use crate::requirement::relations::Relations;

pub(super) fn check(corpus: &Corpus, relations: &Relations) -> Vec<Diagnostic> {
    let requirements = &corpus.knowledge.requirements;
    let mut found = Vec::new();
    for (kind, cycles) in [("dependency", &relations.dependency_cycles), ("child", &relations.child_cycles)] {
        for members in cycles {
            let first = &requirements[members[0]];
            let is_member = |at: Option<usize>| at.is_some_and(|at| members.binary_search(&at).is_ok());
            let link = match kind {
                "child" => first.children.iter().find(|link| is_member(requirements.get_index_of(&link.id))),
                _ => relations.dependencies[members[0]].iter().find(|it| is_member(it.target)).map(|it| it.link),
            };
            let names = quoted_list(members.iter().map(|&at| &requirements[at].id));
            let fault = Diagnostic::error(&format!("{kind}-cycle"), format!("there is a {kind} cycle through {names}"));
            let span = link.map_or(first.id_span, |link| link.span);
            found.push(fault.at(span).in_source(&first.source).help("remove one of the links between them"));
        }
    }
    found
}
