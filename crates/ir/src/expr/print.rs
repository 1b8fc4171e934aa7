//! Expressions to text that parses back to the same tree.

use std::fmt::{self, Display, Formatter};

use serde_json::Value;

use super::{Expr, ExprKind};
use crate::scanner::is_word;

const PREFIX: u8 = 6;
const POSTFIX: u8 = 7;

impl Expr {
    fn tightness(&self) -> u8 {
        match &self.kind {
            ExprKind::Choose(..) => 0,
            ExprKind::Binary(operator, ..) => operator.tightness(),
            ExprKind::Not(_) | ExprKind::Negate(_) => PREFIX,
            // A dot or a sign beside a number would become part of it.
            ExprKind::Literal(Value::Number(_)) => PREFIX,
            _ => POSTFIX,
        }
    }

    /// This expression in a place that needs at least `tightness`.
    fn within(&self, tightness: u8) -> impl Display {
        fmt::from_fn(move |f| if self.tightness() < tightness { write!(f, "({self})") } else { self.fmt(f) })
    }
}

fn commas<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| Value::from(text);
        match &self.kind {
            ExprKind::Literal(value) => write!(f, "{value}"),
            ExprKind::Domain(name, value) => write!(f, "{name}({value})"),
            ExprKind::Name(name) => f.write_str(name),
            ExprKind::Field(base, name) if is_word(name) => write!(f, "{}.{name}", base.within(POSTFIX)),
            ExprKind::Field(base, name) => write!(f, "{}[{}]", base.within(POSTFIX), quoted(name)),
            ExprKind::Index(base, index) => write!(f, "{}[{index}]", base.within(POSTFIX)),
            ExprKind::List(items) => write!(f, "[{}]", commas(items)),
            ExprKind::Record(members) => {
                write!(f, "{{{}}}", commas(members.iter().map(|(key, value)| format!("{}: {value}", quoted(key)))))
            }
            ExprKind::Not(operand) => write!(f, "!{}", operand.within(PREFIX)),
            ExprKind::Negate(operand) if matches!(operand.kind, ExprKind::Literal(_)) => write!(f, "-({operand})"),
            ExprKind::Negate(operand) => write!(f, "-{}", operand.within(PREFIX)),
            ExprKind::Binary(operator, left, right) => {
                let tightness = operator.tightness();
                write!(f, "{} {} {}", left.within(tightness), operator.symbol(), right.within(tightness + 1))
            }
            ExprKind::Choose(test, yes, no) => write!(f, "{} ? {} : {no}", test.within(1), yes.within(1)),
            ExprKind::Call(function, operands) => match operands.split_first() {
                Some((receiver, rest)) if function.is_method() => {
                    write!(f, "{}.{}({})", receiver.within(POSTFIX), function.name(), commas(rest))
                }
                _ => write!(f, "{}({})", function.name(), commas(operands)),
            },
            ExprKind::Each { how, list, item, body } => {
                write!(f, "{}.{}({item}, {body})", list.within(POSTFIX), how.name())
            }
        }
    }
}
