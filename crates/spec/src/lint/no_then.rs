//! `no-then` (warning): a scenario expects nothing.
//!
//! A test of it cannot fail. Add a `Then` (那么) step that says what can be observed.

use intentc_base::{Diagnostic, shorten};

use crate::requirement::Requirement;
use crate::{Keyword, Scenario};

pub(super) fn check(requirement: &Requirement) -> Vec<Diagnostic> {
    let expects =
        |scenario: &Scenario| scenario.steps.iter().any(|step| step.keyword == Keyword::Then && !step.text.is_empty());
    let warn = |scenario: &Scenario| {
        let message = format!("the scenario `{}` has no `Then` step", shorten(&scenario.name, 80));
        Diagnostic::warning("no-then", message).at(scenario.span).help("say what can be observed afterwards")
    };
    requirement.scenarios.iter().filter(|scenario| !expects(scenario)).map(warn).collect()
}
