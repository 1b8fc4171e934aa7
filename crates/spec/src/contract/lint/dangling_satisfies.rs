//! `dangling-satisfies` (error): `satisfies` names something that is not a requirement.
//!
//! The contract's tests would count for nothing. Name the requirement's own id: `REQ-DOOR`, not its clause
//! `REQ-DOOR-LATCH`, and not a decision.

use intentc_base::Diagnostic;

use crate::contract::Contract;
use crate::requirement::Requirement;
use crate::{Corpus, Link, RequirementId};

pub fn check(contract: &Contract, corpus: &Corpus) -> Vec<Diagnostic> {
    let knowledge = &corpus.knowledge;
    let fault = |Link { id, span }: &Link<RequirementId>| {
        let (message, help) = match owner_of_clause(id, corpus) {
            Some(owner) => (format!("{id} is a clause, not a requirement"), format!("name {}", owner.id)),
            None if knowledge.other_ids.contains(id) => {
                (format!("{id} is a document, but not a requirement"), "mention it under `## Decisions`".to_owned())
            }
            None => (format!("there is no requirement {id}"), "`intentc requirements list` shows them".to_owned()),
        };
        Diagnostic::error("dangling-satisfies", message).at(*span).help(help)
    };
    let is_known = |id| knowledge.requirements.contains_key(id) || knowledge.faulty.contains(id);
    contract.satisfies.iter().filter(|link| !is_known(&link.id)).map(fault).collect()
}

/// By custom, a clause's id extends its requirement's.
fn owner_of_clause<'c>(id: &RequirementId, corpus: &'c Corpus) -> Option<&'c Requirement> {
    let id = id.as_str();
    let prefixes = id.rmatch_indices('-').filter_map(|(at, _)| RequirementId::parse(&id[..at]));
    let mut owners = prefixes.filter_map(|prefix| corpus.knowledge.requirements.get(&prefix));
    owners.find(|owner| owner.clauses.iter().any(|clause| clause.id.as_deref() == Some(id)))
}
