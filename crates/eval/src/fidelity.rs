//! Whether a guess is the expected intent: loosely, and strictly.

use std::collections::{BTreeSet, HashMap};

use intentc_base::Hash;
use intentc_ir::{Expr, ExprKind, Intent, Step};
use serde_json::Value;

use crate::Case;
use crate::rewriting::rewrite;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fidelity {
    /// The same arguments and order of writes as well.
    Strict,
    /// The same operations and dependencies, and well typed.
    Loose,
    OtherDependencies,
    Invalid(String),
    OtherOperations,
}

impl Fidelity {
    /// None if `expected` is itself not valid.
    pub fn of(guess: &Intent, expected: &Intent, case: &Case) -> Option<Fidelity> {
        let wanted = case.validate(&comparable(expected, case)).ok()?;
        let guess = comparable(guess, case);
        if operations(&guess) != operations(wanted.intent()) {
            return Some(Fidelity::OtherOperations);
        }
        Some(match case.validate(&guess) {
            Err(faults) => Fidelity::Invalid(faults[0].message.clone()),
            Ok(valid) if valid.hash() == wanted.hash() => Fidelity::Strict,
            Ok(_) if shapes(&guess) == shapes(wanted.intent()) => Fidelity::Loose,
            Ok(_) => Fidelity::OtherDependencies,
        })
    }

    pub fn is_loose(&self) -> bool {
        matches!(self, Fidelity::Strict | Fidelity::Loose)
    }

    pub(crate) fn judgement(&self) -> Result<(), String> {
        Err(match self {
            Fidelity::Strict => return Ok(()),
            Fidelity::Loose => "an argument, or the order of the writes, differs".to_owned(),
            Fidelity::OtherDependencies => "the steps depend on each other differently".to_owned(),
            Fidelity::Invalid(fault) => fault.clone(),
            Fidelity::OtherOperations => "the operations differ".to_owned(),
        })
    }
}

/// The operation of each call, sorted.
pub(crate) fn operations(intent: &Intent) -> Vec<String> {
    let mut operations: Vec<String> = intent.shown(&Default::default()).into_iter().map(|step| step.op).collect();
    operations.sort_unstable();
    operations
}

/// Without what cannot be wrong: the spelling of a fan-out over a literal list or of a value of the context, an operand
/// that spells out its default, and the wording of what the suite calls free text.
fn comparable(intent: &Intent, case: &Case) -> Intent {
    let given = |expr: &Expr| match &expr.kind {
        ExprKind::Field(base, name) if **base == Expr::name("context") => {
            let typed = case.context.values.get(name).filter(|typed| !typed.value.is_object())?;
            Some(case.vocabulary.annotate(typed.value.clone().into(), &typed.ty))
        }
        _ => None,
    };
    let referred: BTreeSet<&str> = intent.steps.iter().flat_map(needs).collect();
    let mut steps: Vec<Step> = intent.steps.iter().flat_map(|step| unrolled(step, &referred)).collect();
    for step in &mut steps {
        rewrite(step, &given);
        let Step { op, args, .. } = step;
        let Some(operation) = case.vocabulary.operations().get(&op.text) else { continue };
        args.retain_mut(|arg| {
            let Some(param) = operation.params.get(&arg.name.text) else { return true };
            let is_free = case.free_text.has(&op.text, &arg.name.text);
            if is_free {
                arg.value = Value::from("free text").into();
            }
            !(param.optional && (is_free || (param.default.is_some() && param.default == arg.value.constant())))
        });
    }
    Intent { inputs: intent.inputs.clone(), steps }
}

fn unrolled(step: &Step, referred: &BTreeSet<&str>) -> Vec<Step> {
    let fan_out = step.fan_out.as_ref().filter(|_| step.label().is_none_or(|label| !referred.contains(label)));
    let Some((item, ExprKind::List(values))) = fan_out.map(|fan_out| (Expr::name(&fan_out.item), &fan_out.list.kind))
    else {
        return vec![step.clone()];
    };
    let single = |value: &Expr| {
        let mut single = Step { label: None, fan_out: None, ..step.clone() };
        rewrite(&mut single, &|expr| (*expr == item).then(|| value.clone()));
        single
    };
    values.iter().map(single).collect()
}

fn needs(step: &Step) -> impl Iterator<Item = &str> {
    step.expressions().flat_map(Expr::free_names).chain(step.after.iter().map(|label| label.text.as_str()))
}

/// Each step of a valid intent as its operation and the shapes of the steps that it needs, sorted.
fn shapes(intent: &Intent) -> Vec<Hash> {
    fn shape(index: usize, steps: &[Step], known: &mut HashMap<usize, Hash>) -> Hash {
        if let Some(shape) = known.get(&index) {
            return *shape;
        }
        let needed = needs(&steps[index]).filter_map(|name| steps.iter().position(|step| step.label() == Some(name)));
        let mut needed: Vec<Hash> =
            needed.collect::<BTreeSet<_>>().into_iter().map(|index| shape(index, steps, known)).collect();
        needed.sort_unstable();
        *known.entry(index).or_insert(Hash::of("shape", 1, &(&steps[index].op.text, needed)))
    }
    let mut known = HashMap::new();
    let mut shapes: Vec<Hash> = (0..intent.steps.len()).map(|index| shape(index, &intent.steps, &mut known)).collect();
    shapes.sort_unstable();
    shapes
}
