//! `contract-question` (warning): an entry under `## Questions` is not settled.
//!
//! Whoever does the work would have to guess. Answer it, then remove it or tick it: `- [x] …`.

use intentc_base::{Diagnostic, Span};

use crate::Corpus;
use crate::contract::Contract;

pub fn check(contract: &Contract, _: &Corpus) -> Vec<Diagnostic> {
    let warning = |span: &Span| {
        Diagnostic::warning("contract-question", format!("`{}` has an open question", contract.id))
            .at(*span)
            .help("answer it, then remove it or tick it with `[x]`")
    };
    contract.open_questions.iter().map(warning).collect()
}
