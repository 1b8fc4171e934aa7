//! `no-replacement` (error), `replacement-proposed` (warning): nothing in force stands in for a superseded requirement.
//!
//! Otherwise `superseded` would be a way to drop a requirement unnoticed. The replacement is the one in the governance
//! record, or a document with `supersedes: ID`. One that is rejected is not valid, and nor is a circle of replacements.
//! Use `intentc requirements supersede ID --by ID`.

use intentc_base::Diagnostic;

use crate::Corpus;
use crate::requirement::Status;
use crate::requirement::relations::Relations;

pub(super) fn check(corpus: &Corpus, relations: &Relations) -> Vec<Diagnostic> {
    let requirements = &corpus.knowledge.requirements;
    let mut found = Vec::new();
    for (requirement, replacement) in requirements.values().zip(&relations.replacements) {
        let id = &requirement.id;
        let finding = match replacement.map(|replacement| &requirements[replacement].id) {
            None if [Some(corpus.standing(id).governance), requirement.status].contains(&Some(Status::Superseded)) => {
                let new = requirement.replacement_note.as_ref().map_or("ID", |note| note.id.as_str());
                Diagnostic::error("no-replacement", format!("{id} is superseded, but has no valid replacement")).help(format!(
                    "name one that is not rejected and does not lead back here: `intentc requirements supersede {id} --by {new}`"
                ))
            }
            Some(new) if corpus.standing(new).governance == Status::Proposed => Diagnostic::warning(
                "replacement-proposed",
                format!("{id} is replaced by {new}, which is still proposed"),
            )
            .help(format!("neither is in force until `intentc requirements transition {new} --to accepted`")),
            _ => continue,
        };
        found.push(finding.at(requirement.status_span).in_source(&requirement.source));
    }
    found
}
