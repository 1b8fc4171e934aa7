//! Whether a guess is the expected intent: loosely, and strictly.

use std::collections::{BTreeSet, HashMap};

use intentc_base::Hash;
use intentc_ir::{Expr, ExprKind, Field, Intent, Step, Type};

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
        let wanted = case.validate(&comparable(expected, expected, case)).ok()?;
        let guess = comparable(guess, expected, case);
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

pub(crate) fn is_free_text(param: &Field) -> bool {
    param.optional && param.ty == Type::string()
}

/// Without what cannot be wrong: the spelling of a fan-out over a literal list, an operand that spells out its default,
/// and optional free text, which has no one right wording unless `expected` has a single word for it.
fn comparable(intent: &Intent, expected: &Intent, case: &Case) -> Intent {
    let is_one_word = |op: &str, name: &str| {
        let args = expected.steps.iter().filter(|step| step.op.text == op).flat_map(|step| &step.args);
        (args.filter(|arg| arg.name.text == name).filter_map(|arg| arg.value.constant()))
            .any(|value| value.as_str().is_some_and(|text| !text.contains(char::is_whitespace)))
    };
    let referred: BTreeSet<&str> = intent.steps.iter().flat_map(needs).collect();
    let mut steps: Vec<Step> = intent.steps.iter().flat_map(|step| unrolled(step, &referred)).collect();
    for Step { op, args, .. } in &mut steps {
        let Some(operation) = case.vocabulary.operations().get(&op.text) else { continue };
        args.retain(|arg| {
            operation.params.get(&arg.name.text).is_none_or(|param| {
                let is_default = param.optional && param.default.is_some() && param.default == arg.value.constant();
                !is_default && (!is_free_text(param) || is_one_word(&op.text, &arg.name.text))
            })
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
