//! Intents as plain tool calls, and plain tool calls as intents.

use intentc_ir::{Context, Expr, ExprKind, Function, Intent, Step, Vocabulary};
use serde_json::{Value, json};

use crate::ToolCall;
use crate::public::reference::{Part, Piece, Reference, pieces};

/// A reference is spelt `$var2.field$`, `text(…)` is a string that holds such references, and a value of the context is
/// spelt out.
pub fn of_intent(intent: &Intent, vocabulary: &Vocabulary, context: &Context) -> Vec<ToolCall> {
    let steps = intent.shown(vocabulary);
    let speller = Speller { labels: steps.iter().map(|step| step.label.as_deref()).collect(), context };
    let call = |step: &intentc_ir::ShownStep| {
        let spelt =
            |value: &Value| Expr::from_json(value.clone()).map_or_else(|_| value.clone(), |expr| speller.of(&expr));
        let arguments = step.args.iter().map(|(name, value)| (name.clone(), spelt(value))).collect();
        ToolCall { name: step.op.clone(), arguments }
    };
    steps.iter().map(call).collect()
}

struct Speller<'a> {
    labels: Vec<Option<&'a str>>,
    context: &'a Context,
}

impl Speller<'_> {
    fn of(&self, expr: &Expr) -> Value {
        let text = |part: &Expr| match self.of(part) {
            Value::String(text) => text,
            other => other.to_string(),
        };
        let scope = || [("context".to_owned(), self.context.value())].into_iter().collect::<intentc_ir::Arguments>();
        match (&expr.kind, self.path(expr)) {
            (_, Some(path)) => format!("${path}$").into(),
            (ExprKind::List(items), _) => items.iter().map(|item| self.of(item)).collect(),
            (ExprKind::Record(members), _) => {
                members.iter().map(|(key, value)| (key.clone(), self.of(value))).collect()
            }
            (ExprKind::Call(Function::Text, parts), _) => parts.iter().map(text).collect::<String>().into(),
            _ => expr.evaluate(&scope()).unwrap_or_else(|_| json!({ "$expr": expr })),
        }
    }

    fn path(&self, expr: &Expr) -> Option<String> {
        let spelling = expr.to_string();
        if let Some(index) = self.labels.iter().position(|label| *label == Some(&spelling)) {
            return Some(format!("var{}", index + 1));
        }
        match &expr.kind {
            ExprKind::Field(base, name) => Some(format!("{}.{name}", self.path(base)?)),
            ExprKind::Index(base, index) => Some(format!("{}[{}]", self.path(base)?, index.constant()?)),
            ExprKind::Call(Function::Required, operands) => self.path(operands.first()?),
            _ => None,
        }
    }
}

/// The `n`th call is labelled `varn`.
pub fn as_intent(calls: &[ToolCall]) -> Intent {
    let step = |(call, number): (&ToolCall, usize)| {
        let args = call.arguments.iter().map(|(name, value)| (name.as_str(), expression(value)));
        Step::new(&call.name, args).labelled(&format!("var{number}"))
    };
    Intent { inputs: Vec::new(), steps: calls.iter().zip(1..).map(step).collect() }
}

/// With its references as references.
pub(crate) fn expression(value: &Value) -> Expr {
    match value {
        Value::Array(items) => ExprKind::List(items.iter().map(expression).collect()).into(),
        Value::Object(members) => {
            ExprKind::Record(members.iter().map(|(key, value)| (key.clone(), expression(value))).collect()).into()
        }
        Value::String(text) => match pieces(text).into_iter().map(piece).collect::<Vec<_>>() {
            parts if parts.len() > 1 => ExprKind::Call(Function::Text, parts).into(),
            mut parts => parts.pop().unwrap_or_else(|| value.clone().into()),
        },
        scalar => scalar.clone().into(),
    }
}

fn piece(piece: Piece) -> Expr {
    let within = |base: Expr, part: Part| match part {
        Part::Field(name) => base.field(&name),
        Part::Index(index) => ExprKind::Index(base.into(), Box::new(Value::from(index).into())).into(),
    };
    match piece {
        Piece::Text(text) => Value::from(text).into(),
        Piece::Reference(Reference { call, path }) => {
            path.into_iter().fold(Expr::name(&format!("var{}", call + 1)), within)
        }
    }
}
