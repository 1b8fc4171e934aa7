//! `missing-section`, `unknown-rule` (errors); `no-title` (warning): a requirement lacks a part that all must have.
//!
//! Without `## Problem` nobody can judge whether the clauses are right, and without a clause under `## Requirements`
//! nothing is demanded. A line `Rule: ID` claims a clause for the scenarios below it, so the document must have a
//! clause `[ID]`.

use std::collections::HashSet;

use intentc_base::{Diagnostic, shorten};

use crate::requirement::Requirement;

pub(super) fn check(requirement: &Requirement) -> Vec<Diagnostic> {
    let id = &requirement.id;
    let mut found = Vec::new();
    for (is_missing, section, help) in [
        (requirement.problem.is_empty(), "Problem", "say there what goes wrong without this requirement"),
        (
            requirement.clauses.is_empty(),
            "Requirements",
            "add a clause such as `[REQ-DOOR-LATCH] The door MUST latch.`",
        ),
    ] {
        if is_missing {
            let message = format!("{id} has nothing under `## {section}`");
            found.push(Diagnostic::error("missing-section", message).at(requirement.id_span).help(help));
        }
    }
    if requirement.title.is_empty() {
        let warning = Diagnostic::warning("no-title", format!("{id} has no title")).at(requirement.id_span);
        found.push(warning.help("add `title:` to the front matter"));
    }
    let mut known: HashSet<&String> = requirement.clauses.iter().filter_map(|clause| clause.id.as_ref()).collect();
    for scenario in &requirement.scenarios {
        if let Some(rule) = scenario.rule.as_ref().filter(|rule| known.insert(rule)) {
            let message = format!("this scenario is under `Rule: {}`, but {id} has no such clause", shorten(rule, 80));
            found.push(Diagnostic::error("unknown-rule", message).at(scenario.span).help("name a clause by its id"));
        }
    }
    found
}
