//! `shared-clause-id` (warning): two current requirements have a clause with the same id.
//!
//! A mention of that id could mean either. Begin a clause's id with its document's: `[REQ-DOOR-LATCH]` in `REQ-DOOR`.
//! Two documents with one id (`duplicate-id`), or two such clauses in one document (`duplicate-clause`), are errors
//! that reading finds, so that no command can miss them.

use std::collections::HashMap;

use intentc_base::Diagnostic;

use crate::Corpus;

pub(super) fn check(corpus: &Corpus) -> Vec<Diagnostic> {
    let (mut found, mut owners) = (Vec::new(), HashMap::new());
    for requirement in corpus.knowledge.requirements.values().filter(|it| super::is_current(corpus, it)) {
        for (id, span) in requirement.clauses.iter().filter_map(|clause| Some((clause.id.as_ref()?, clause.span))) {
            let owner = *owners.entry(id).or_insert(&requirement.id);
            if *owner != requirement.id {
                let warning = Diagnostic::warning("shared-clause-id", format!("{owner} also has a clause `{id}`"));
                found.push(
                    warning
                        .at(span)
                        .in_source(&requirement.source)
                        .help(format!("begin its id with `{}-`", requirement.id)),
                );
            }
        }
    }
    found
}
