//! `no-allowed-paths` (warning): a task neither lists nor inherits allowed paths.
//!
//! Its work may then change any file that is not forbidden. List paths under `### Allowed Changes`, or `**` if that is
//! what you mean.

use intentc_base::Diagnostic;

use crate::Corpus;
use crate::contract::{Contract, Level};

pub fn check(contract: &Contract, _: &Corpus) -> Vec<Diagnostic> {
    if contract.level != Level::Task || contract.limits_changes() {
        return Vec::new();
    }
    let warning =
        Diagnostic::warning("no-allowed-paths", format!("`{}` sets no limit on what may change", contract.id));
    vec![warning.at(contract.span).help("list paths under `## Boundaries`, `### Allowed Changes`")]
}
