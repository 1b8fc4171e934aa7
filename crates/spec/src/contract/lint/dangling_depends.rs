//! `dangling-depends` (error): `depends` names no contract.
//!
//! The plan could not order the work. `depends` holds contract ids, which are file names without the suffix, and never
//! requirement ids. A draft may name the draft of a dependency that is not written yet: draft that too.

use intentc_base::Diagnostic;

use crate::contract::Contract;
use crate::{ContractId, Corpus, Link, RequirementId};

pub fn check(contract: &Contract, corpus: &Corpus) -> Vec<Diagnostic> {
    let requirement = |id: &RequirementId| corpus.knowledge.requirements.get(id);
    let fault = |Link { id, span }: &Link<ContractId>| {
        let mut needs =
            contract.satisfies.iter().filter_map(|link| requirement(&link.id)).flat_map(|own| &own.dependencies);
        let undrafted =
            needs.find(|need| id.as_str().starts_with(&format!("task-{}-", need.id.as_str().to_lowercase())));
        let help = match (RequirementId::parse(id.as_str()).and_then(|id| requirement(&id)), undrafted) {
            (Some(named), _) => format!("{} is a requirement; name its contract", named.id),
            (_, Some(need)) => format!("write it with `intentc contract draft {}`", need.id),
            _ => "a contract's id is its file's name without `.spec.md`".to_owned(),
        };
        Diagnostic::error("dangling-depends", format!("there is no contract `{id}`")).at(*span).help(help)
    };
    let is_known =
        |id: &ContractId| corpus.contracts.contracts.contains_key(id) || corpus.contracts.faulty.contains_key(id);
    contract.depends.iter().filter(|link| !is_known(&link.id)).map(fault).collect()
}
