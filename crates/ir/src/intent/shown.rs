//! Steps as `parse` and `check` report them: literals are plain JSON, and a fan-out over a literal list is unrolled.

use serde::Serialize;
use serde_json::{Number, Value};

use super::{FanOut, Intent, Step};
use crate::expr::one_spelling;
use crate::{Arguments, Expr, ExprKind, Type, Vocabulary};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ShownStep {
    pub label: Option<String>,
    pub op: String,
    pub args: Arguments,
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub fan_out: Option<FanOut>,
    #[serde(rename = "if", skip_serializing_if = "Option::is_none")]
    pub guard: Option<Expr>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
}

impl Intent {
    /// A number has one spelling, which is with a point where `vocabulary` declares a float.
    pub fn shown(&self, vocabulary: &Vocabulary) -> Vec<ShownStep> {
        let mut steps: Vec<ShownStep> = self.steps.iter().flat_map(unrolled).collect();
        for step in &mut steps {
            let Some(operation) = vocabulary.operations().get(&step.op) else { continue };
            for (name, value) in &mut step.args {
                operation.operand_type(name).inspect(|ty| give_points(value, ty, vocabulary));
            }
        }
        steps
    }
}

fn give_points(value: &mut Value, ty: &Type, vocabulary: &Vocabulary) {
    match (vocabulary.underlying(&vocabulary.without_null(ty)), value) {
        (Type::Float(_), Value::Number(number)) => {
            let float = number.as_f64().and_then(Number::from_f64).filter(|float| one_spelling(float) == *number);
            *number = float.unwrap_or_else(|| number.clone());
        }
        (Type::List(item, _), Value::Array(items)) => {
            items.iter_mut().for_each(|value| give_points(value, item, vocabulary));
        }
        (Type::Record { fields, .. }, Value::Object(members)) => {
            for (name, value) in members {
                fields.get(name).inspect(|field| give_points(value, &field.ty, vocabulary));
            }
        }
        _ => {}
    }
}

fn unrolled(step: &Step) -> Vec<ShownStep> {
    match &step.fan_out {
        Some(FanOut { item, list: Expr { kind: ExprKind::List(items), .. }, .. }) => (items.iter().enumerate())
            .map(|(index, value)| ShownStep {
                label: step.label().map(|label| format!("{label}[{index}]")),
                fan_out: None,
                ..shown(step, &|name| (name == item).then(|| value.clone()))
            })
            .collect(),
        _ => vec![shown(step, &|_| None)],
    }
}

fn shown(step: &Step, item: &dyn Fn(&str) -> Option<Expr>) -> ShownStep {
    let filled = |expr: &Expr| {
        let mut expr = expr.clone();
        expr.substitute(item);
        expr.erased()
    };
    let plain = |expr: Expr| match expr.free_names().is_empty().then(|| expr.evaluate(&Arguments::new())) {
        Some(Ok(value)) => value,
        _ => expr.to_json(),
    };
    ShownStep {
        label: step.label().map(str::to_owned),
        op: step.op.text.clone(),
        args: step.args.iter().map(|arg| (arg.name.text.clone(), plain(filled(&arg.value)))).collect(),
        fan_out: step.fan_out.clone(),
        guard: step.guard.as_ref().map(filled),
        after: step.after.iter().map(|label| label.text.clone()).collect(),
    }
}

impl Expr {
    /// The same expression with no domain types and one spelling for each number, as the parser would read its text.
    pub(crate) fn erased(mut self) -> Expr {
        fn erase(expr: &mut Expr) {
            while let ExprKind::Domain(_, inner) = &expr.kind {
                *expr = (**inner).clone();
            }
            expr.children_mut().into_iter().for_each(erase);
            match &mut expr.kind {
                ExprKind::Literal(Value::Number(number)) => *number = one_spelling(number),
                ExprKind::Index(base, index) => {
                    if let ExprKind::Literal(Value::String(name)) = &index.kind {
                        expr.kind = ExprKind::Field(base.clone(), name.clone());
                    }
                }
                _ => {}
            }
        }
        erase(&mut self);
        self
    }
}
