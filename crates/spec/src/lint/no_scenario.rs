//! `no-scenario` (warning): a requirement has neither a scenario nor a child.
//!
//! Tests are bound to scenarios, so nothing can prove it, and its work unit is blocked. Add one under `## Scenarios`.

use intentc_base::Diagnostic;

use crate::requirement::Requirement;

pub(super) fn check(requirement: &Requirement) -> Vec<Diagnostic> {
    if !requirement.scenarios.is_empty() || !requirement.children.is_empty() {
        return Vec::new();
    }
    let warning =
        Diagnostic::warning("no-scenario", format!("{} has no scenario, so no test can prove it", requirement.id));
    vec![warning.at(requirement.id_span).help("add `Scenario: NAME` and its steps under `## Scenarios`")]
}
