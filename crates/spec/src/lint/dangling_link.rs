//! `dangling-dependency`, `dangling-child`, `dangling-supersedes` (errors): a link names no requirement.
//!
//! Work cannot wait for, or be part of, something that does not exist. Correct the id or write the requirement. A
//! decision that led to a requirement belongs under `## Source Trace`.

use intentc_base::{Diagnostic, nearest};

use crate::{Corpus, RequirementId};

/// Each suggestion looks at every id, so only the first few links get one.
const SUGGESTIONS: usize = 8;

pub(super) fn check(corpus: &Corpus) -> Vec<Diagnostic> {
    let knowledge = &corpus.knowledge;
    let mut found = Vec::new();
    for (id, requirement) in &knowledge.requirements {
        for (code, verb, links) in [
            ("dangling-dependency", "depends on", &requirement.dependencies[..]),
            ("dangling-child", "has the child", &requirement.children[..]),
            ("dangling-supersedes", "supersedes", requirement.supersedes.as_slice()),
        ] {
            for link in links.iter().filter(|link| !knowledge.requirements.contains_key(&link.id)) {
                let is_other = knowledge.other_ids.contains(&link.id);
                let cause = if is_other { "is not a requirement" } else { "does not exist" };
                let ids = knowledge.requirements.keys().filter(|other| *other != id).map(RequirementId::as_str);
                let meant = (!is_other && found.len() < SUGGESTIONS).then(|| nearest(link.id.as_str(), ids)).flatten();
                let help = meant
                    .map_or("name a requirement, or remove the link".to_owned(), |id| format!("did you mean `{id}`?"));
                let fault = Diagnostic::error(code, format!("{id} {verb} {}, which {cause}", link.id));
                found.push(fault.at(link.span).in_source(&requirement.source).help(help));
            }
        }
    }
    found
}
