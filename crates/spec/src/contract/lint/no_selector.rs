//! `no-selector` (error): a scenario names no test.
//!
//! Steps are never executed, so only a test can be a scenario's evidence. Add `Test: NAME` under its name.

use intentc_base::Diagnostic;

use crate::Corpus;
use crate::contract::{BoundScenario, Contract};

pub fn check(contract: &Contract, _: &Corpus) -> Vec<Diagnostic> {
    let fault = |bound: &BoundScenario| {
        Diagnostic::error("no-selector", format!("the scenario `{}` names no test", bound.scenario.name))
            .at(bound.selector_span)
            .help("add `Test: NAME` under it")
    };
    contract.scenarios.iter().filter(|bound| bound.selector.is_none()).map(fault).collect()
}
