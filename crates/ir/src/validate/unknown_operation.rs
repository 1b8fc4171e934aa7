//! `unknown-operation`: a step names an operation that the vocabulary lacks.
//!
//! The vocabulary is closed, so that the most a plan can do is known. Correct the name, or add the operation.

use intentc_base::{Diagnostic, Diagnostics, did_you_mean};

use super::Subject;
use crate::expr::MAX_SUGGESTIONS;

pub(super) fn check(subject: &Subject, faults: &mut Diagnostics) {
    for step in subject.intent.steps.iter().filter(|step| subject.operation(step).is_none()) {
        let known = subject.vocabulary.operations().keys().map(String::as_str);
        let fault =
            Diagnostic::error("unknown-operation", format!("the vocabulary has no operation `{}`", step.op.text));
        let fault = if faults.len() < MAX_SUGGESTIONS { fault.help(did_you_mean(&step.op.text, known)) } else { fault };
        faults.push(fault.at(step.op.span));
    }
}
