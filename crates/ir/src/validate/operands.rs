//! `missing-operand`, `extra-operand`: a step leaves out a parameter that it needs, or gives one that the operation
//! lacks, or gives one twice.
//!
//! A tool may ignore an operand that it does not know, and so do more than was meant.

use std::collections::HashSet;

use intentc_base::{Diagnostic, Diagnostics, did_you_mean};

use super::Subject;

pub(super) fn check(subject: &Subject, faults: &mut Diagnostics) {
    for step in &subject.intent.steps {
        let Some(operation) = subject.operation(step) else { continue };
        let op = &step.op.text;
        let mut given = HashSet::new();
        for name in step.args.iter().map(|arg| &arg.name) {
            let extra = |message: String| Diagnostic::error("extra-operand", message).at(name.span);
            if !operation.params.contains_key(&name.text) {
                let help = did_you_mean(&name.text, operation.params.keys().map(String::as_str));
                faults.push(extra(format!("`{op}` has no parameter `{}`", name.text)).help(help));
            } else if !given.insert(&name.text) {
                faults.push(extra(format!("`{}` is given twice", name.text)).help("keep one"));
            }
        }
        for (name, param) in operation.params.iter().filter(|(name, param)| !param.optional && !given.contains(name)) {
            let fault = Diagnostic::error("missing-operand", format!("`{op}` needs `{name}`")).at(step.op.span);
            faults.push(fault.help(format!("add `{name}=` and give {}", subject.vocabulary.example_of(&param.ty))));
        }
    }
}
