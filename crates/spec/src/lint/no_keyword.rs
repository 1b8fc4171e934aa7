//! `no-keyword` (warning): a clause does not say how binding it is.
//!
//! "The door latches" may be a demand or a remark. Write MUST, MUST NOT, SHOULD, SHOULD NOT or MAY in upper case, or
//! 必须, 不得, 应该, 不应 or 可以.

use intentc_base::Diagnostic;

use crate::requirement::Requirement;

pub(super) fn check(requirement: &Requirement) -> Vec<Diagnostic> {
    let warning = Diagnostic::warning("no-keyword", "this clause does not say how binding it is")
        .help("use MUST, MUST NOT, SHOULD, SHOULD NOT or MAY, in upper case");
    requirement
        .clauses
        .iter()
        .filter(|clause| clause.strength.is_none())
        .map(|clause| warning.clone().at(clause.span))
        .collect()
}
