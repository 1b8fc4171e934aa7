//! `status-missing`, `status-edited` (errors); `not-accepted`, `acceptance-void` (warnings): the file and its
//! governance record disagree.
//!
//! A status that is absent, or was changed by hand, says something false. Text that waits for a person's acceptance is
//! ordinary work in progress, so lint only warns; `verify` fails on it. Use `intentc requirements transition`.

use intentc_base::{Diagnostic, Severity};

use crate::Corpus;

pub(super) fn check(corpus: &Corpus) -> Vec<Diagnostic> {
    let mut found: Vec<_> =
        corpus.knowledge.requirements.keys().filter_map(|id| corpus.standing(id).fault.clone()).collect();
    for fault in found.iter_mut().filter(|fault| !matches!(fault.code.as_str(), "status-missing" | "status-edited")) {
        fault.severity = Severity::Warning;
    }
    found
}
