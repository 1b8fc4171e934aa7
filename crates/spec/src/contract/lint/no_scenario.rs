//! `no-scenario` (error): a task has no scenario.
//!
//! Nothing would be checked, and "nothing ran" is never a pass. Add a scenario with a `Test:` under
//! `## Completion Criteria`. A project, org or capability contract may hold rules alone.

use intentc_base::Diagnostic;

use crate::Corpus;
use crate::contract::{Contract, Level};

pub fn check(contract: &Contract, _: &Corpus) -> Vec<Diagnostic> {
    if contract.level != Level::Task || !contract.scenarios.is_empty() {
        return Vec::new();
    }
    let fault =
        Diagnostic::error("no-scenario", format!("`{}` has no scenario, so nothing would be checked", contract.id));
    vec![fault.at(contract.span).help("add `Scenario: NAME` and `Test: NAME` under `## Completion Criteria`")]
}
