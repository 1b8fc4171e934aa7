//! `no-source-trace` (warning): a requirement does not say where it came from.
//!
//! Whoever doubts it later has nobody to ask. Name the ticket, document or conversation under `## Source Trace`.

use intentc_base::Diagnostic;

use crate::requirement::Requirement;

pub(super) fn check(requirement: &Requirement) -> Vec<Diagnostic> {
    if !requirement.source_trace.is_empty() || requirement.imported_from.is_some() {
        return Vec::new();
    }
    let warning = Diagnostic::warning("no-source-trace", format!("{} does not say where it came from", requirement.id));
    vec![warning.at(requirement.id_span).help("name its origin under `## Source Trace`")]
}
