//! `retired-requirement` (warning): a contract satisfies a requirement that is rejected or superseded.
//!
//! Nobody wants that work any more. Point the contract at the replacement, or withdraw it.

use intentc_base::Diagnostic;

use crate::contract::Contract;
use crate::requirement::Status;
use crate::{Corpus, Link, RequirementId};

pub fn check(contract: &Contract, corpus: &Corpus) -> Vec<Diagnostic> {
    let warning = |Link { id, span }: &Link<RequirementId>| {
        let standing = corpus.knowledge.requirements.contains_key(id).then(|| corpus.standing(id))?;
        let status =
            Some(standing.governance).filter(|status| matches!(status, Status::Rejected | Status::Superseded))?;
        let help = match &standing.replaced_by {
            Some(new) => format!("name its replacement, {new}, or withdraw the contract"),
            None => "name another requirement, or withdraw the contract".to_owned(),
        };
        Some(Diagnostic::warning("retired-requirement", format!("{id} is {status}")).at(*span).help(help))
    };
    contract.satisfies.iter().filter_map(warning).collect()
}
