//! `pending-selector` (warning): a scenario still has the `pending_…` selector that it was drafted with.
//!
//! The scenario fails until a test has that name. Replace it with the real test's name before accepting the contract,
//! because an edit afterwards voids the acceptance.

use intentc_base::Diagnostic;

use crate::Corpus;
use crate::contract::{BoundScenario, Contract};

pub fn check(contract: &Contract, _: &Corpus) -> Vec<Diagnostic> {
    let warning = |bound: &BoundScenario| {
        let selector = bound.selector.as_ref().filter(|selector| selector.test.starts_with("pending_"))?;
        let warning = Diagnostic::warning("pending-selector", format!("`{}` is a placeholder", selector.test));
        Some(warning.at(bound.selector_span).help("name the real test, or write one with this name"))
    };
    contract.scenarios.iter().filter_map(warning).collect()
}
