//! `type-mismatch`, `invalid-value`, `unknown-type`, `unknown-reference`, `unknown-field`, `missing-field`: a literal,
//! or the result at the far end of a reference, does not fit the place where it is used.
//!
//! `lookup_order(order_id=user.id)` would fetch somebody else's order. The help names a value that fits.

use std::collections::HashMap;

use intentc_base::Diagnostics;

use super::Subject;
use crate::expr::{CONTEXT, Typer};
use crate::{Step, Type};

pub(super) fn check(subject: &Subject, faults: &mut Diagnostics) {
    let vocabulary = subject.vocabulary;
    let mut names = HashMap::from([(CONTEXT.to_owned(), Some(subject.context.ty()))]);
    for input in &subject.intent.inputs {
        let unknown = input.ty.names().into_iter().find(|name| !vocabulary.types().contains_key(*name));
        faults.extend(unknown.map(|name| vocabulary.unknown_type(name).at(input.name.span)));
        names.insert(input.name.text.clone(), unknown.is_none().then(|| input.ty.clone()));
    }
    for (label, index) in &subject.labelled {
        let step = &subject.intent.steps[*index];
        let result = subject.operation(step).map(|operation| operation.returns.clone());
        names.insert((*label).to_owned(), if step.fan_out.is_some() { result.map(Type::list) } else { result });
    }
    let mut typer = Typer::new(vocabulary, &names);
    for step in &subject.intent.steps {
        match &step.fan_out {
            Some(fan_out) => typer.with_item(&fan_out.item, &fan_out.list, |typer, _| check_step(subject, step, typer)),
            None => check_step(subject, step, &mut typer),
        }
    }
    faults.extend(typer.faults);
}

fn check_step(subject: &Subject, step: &Step, typer: &mut Typer) {
    for arg in &step.args {
        let param = subject.operation(step).and_then(|operation| operation.params.get(&arg.name.text));
        typer.check(&arg.value, param.map_or(&Type::Any, |param| &param.ty), &arg.name.text);
    }
    // What the vocabulary takes from the context must be there, and is reported at the step that needs it.
    let supplied = subject
        .operation(step)
        .into_iter()
        .flat_map(|operation| operation.supplying(|name| step.args.iter().any(|arg| arg.name.text == name)));
    for (name, supplied) in supplied {
        let known = typer.faults.len();
        typer.check(&supplied.value, &supplied.ty, name);
        for fault in &mut typer.faults[known..] {
            fault.message = format!("`{}` takes `{name}` from `{}`: {}", step.op.text, supplied.value, fault.message);
            (fault.span, fault.help) = (
                Some(step.op.span),
                Some("give it with `--set NAME=VALUE`, or under [context] in intentc.toml".to_owned()),
            );
        }
    }
    step.guard.iter().for_each(|guard| typer.boolean(guard));
}
