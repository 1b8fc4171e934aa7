//! `duplicate-label`, `unknown-reference`: two steps or inputs share a name, or `after` names no step.
//!
//! A reference must mean one thing. Rename one of the two, or correct the label.

use std::collections::HashSet;

use intentc_base::{Diagnostic, Diagnostics, did_you_mean};

use super::Subject;
use crate::expr::MAX_SUGGESTIONS;
use crate::intent::as_label;

pub(super) fn check(subject: &Subject, faults: &mut Diagnostics) {
    let steps = &subject.intent.steps;
    let mut seen = HashSet::new();
    for name in subject.intent.inputs.iter().map(|input| &input.name).chain(steps.iter().flat_map(|step| &step.label)) {
        // An intent that was built, and not parsed, could hide `context` behind a label.
        faults.extend(as_label(name.clone()).err());
        if !seen.insert(&name.text) {
            let fault = Diagnostic::error("duplicate-label", format!("`{}` is defined twice", name.text));
            faults.push(fault.at(name.span).help("give this one another name"));
        }
    }
    for label in
        steps.iter().flat_map(|step| &step.after).filter(|label| !subject.labelled.contains_key(label.text.as_str()))
    {
        let fault = Diagnostic::error("unknown-reference", format!("no step is labelled `{}`", label.text));
        let known = steps.iter().filter_map(|step| step.label());
        let fault = if faults.len() < MAX_SUGGESTIONS { fault.help(did_you_mean(&label.text, known)) } else { fault };
        faults.push(fault.at(label.span));
    }
}
