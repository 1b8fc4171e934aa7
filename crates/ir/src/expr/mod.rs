//! The one expression language of operands, guards and conditions: a typed subset of CEL, with literals of domain types.

mod annotate;
mod check;
mod eval;
mod infer;
mod parse;
mod print;

use std::collections::BTreeSet;

use intentc_base::Span;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

pub use eval::{EvalError, Scope};
pub(crate) use eval::{compare_numbers, equal, one_spelling};
pub(crate) use infer::Typer;
pub(crate) use parse::expression;

/// The name under which an intent sees the context's values.
pub(crate) const CONTEXT: &str = "context";

/// A suggestion compares a name with every known one, so only this many faults get one.
pub(crate) const MAX_SUGGESTIONS: usize = 50;

pub(crate) const KEYWORDS: [&str; 7] = ["true", "false", "null", "in", "if", "for", "after"];

/// Whether `name` can label a step or name an input.
pub fn is_label(name: &str) -> bool {
    crate::scanner::is_word(name) && name != CONTEXT && !KEYWORDS.contains(&name)
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// Null, a boolean, a number or a string.
    Literal(Value),
    /// `OrderId("4582")`
    Domain(String, Box<Expr>),
    /// A label, an input, a bound variable or `context`; in a condition, a parameter or `result`.
    Name(String),
    Field(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    List(Vec<Expr>),
    Record(Vec<(String, Expr)>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// `test ? yes : no`
    Choose(Box<Expr>, Box<Expr>, Box<Expr>),
    Call(Function, Vec<Expr>),
    /// `list.filter(item, body)`
    Each {
        how: Macro,
        list: Box<Expr>,
        item: String,
        body: Box<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Or,
    And,
    Equal,
    NotEqual,
    LessOrEqual,
    GreaterOrEqual,
    Less,
    Greater,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Binary {
    /// Each operator's symbol and how tightly it binds. A symbol comes before any that it begins with.
    const ALL: [(Binary, &'static str, u8); 14] = [
        (Binary::Or, "||", 1),
        (Binary::And, "&&", 2),
        (Binary::Equal, "==", 3),
        (Binary::NotEqual, "!=", 3),
        (Binary::LessOrEqual, "<=", 3),
        (Binary::GreaterOrEqual, ">=", 3),
        (Binary::Less, "<", 3),
        (Binary::Greater, ">", 3),
        (Binary::In, "in", 3),
        (Binary::Add, "+", 4),
        (Binary::Subtract, "-", 4),
        (Binary::Multiply, "*", 5),
        (Binary::Divide, "/", 5),
        (Binary::Remainder, "%", 5),
    ];

    pub fn symbol(self) -> &'static str {
        Binary::ALL[self as usize].1
    }

    fn tightness(self) -> u8 {
        Binary::ALL[self as usize].2
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Size,
    Has,
    /// Joins strings, numbers and booleans into one string.
    Text,
    /// The value of an option; null is an error.
    Required,
    /// The values of a map, in the order of their keys.
    Values,
    Contains,
    StartsWith,
    EndsWith,
    Matches,
}

impl Function {
    const ALL: [(Function, &'static str); 9] = [
        (Function::Size, "size"),
        (Function::Has, "has"),
        (Function::Text, "text"),
        (Function::Required, "required"),
        (Function::Values, "values"),
        (Function::Contains, "contains"),
        (Function::StartsWith, "startsWith"),
        (Function::EndsWith, "endsWith"),
        (Function::Matches, "matches"),
    ];

    pub fn name(self) -> &'static str {
        Function::ALL[self as usize].1
    }

    pub(crate) fn named(name: &str) -> Option<Function> {
        Function::ALL.iter().find(|(_, known)| *known == name).map(|(function, _)| *function)
    }

    /// Whether it is written after its first operand, as in `name.startsWith("A")`.
    fn is_method(self) -> bool {
        matches!(self, Function::Contains | Function::StartsWith | Function::EndsWith | Function::Matches)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Macro {
    All,
    Exists,
    Filter,
    Map,
    /// The only item that meets the condition.
    One,
}

impl Macro {
    const ALL: [(Macro, &'static str); 5] = [
        (Macro::All, "all"),
        (Macro::Exists, "exists"),
        (Macro::Filter, "filter"),
        (Macro::Map, "map"),
        (Macro::One, "one"),
    ];

    pub fn name(self) -> &'static str {
        Macro::ALL[self as usize].1
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        self.kind == other.kind
    }
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Expr {
        Expr { kind, span: Span::default() }
    }
}

/// Plain JSON as a literal with no domain type. [`Vocabulary::annotate`](crate::Vocabulary::annotate) adds those.
impl From<Value> for Expr {
    fn from(value: Value) -> Expr {
        Expr::from(match value {
            Value::Array(items) => ExprKind::List(items.into_iter().map(Expr::from).collect()),
            Value::Object(members) => {
                ExprKind::Record(members.into_iter().map(|(key, value)| (key, value.into())).collect())
            }
            scalar => ExprKind::Literal(scalar),
        })
    }
}

impl Expr {
    pub fn name(name: &str) -> Expr {
        ExprKind::Name(name.to_owned()).into()
    }

    pub fn field(self, name: &str) -> Expr {
        ExprKind::Field(Box::new(self), name.to_owned()).into()
    }

    /// The plain JSON of a literal, with any domain types erased.
    pub fn constant(&self) -> Option<Value> {
        match &self.kind {
            ExprKind::Literal(value) => Some(value.clone()),
            ExprKind::Domain(_, inner) => inner.constant(),
            ExprKind::List(items) => items.iter().map(Expr::constant).collect(),
            ExprKind::Record(members) => {
                members.iter().map(|(key, value)| Some((key.clone(), value.constant()?))).collect()
            }
            _ => None,
        }
    }

    /// Whether this is a name followed only by fields and literal indexes.
    pub fn is_reference(&self) -> bool {
        match &self.kind {
            ExprKind::Name(_) => true,
            ExprKind::Field(base, _) => base.is_reference(),
            ExprKind::Index(base, index) => base.is_reference() && matches!(index.kind, ExprKind::Literal(_)),
            _ => false,
        }
    }

    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Name(_) => Vec::new(),
            ExprKind::Domain(_, a) | ExprKind::Field(a, _) | ExprKind::Not(a) | ExprKind::Negate(a) => vec![a],
            ExprKind::Index(a, b) | ExprKind::Binary(_, a, b) | ExprKind::Each { list: a, body: b, .. } => vec![a, b],
            ExprKind::Choose(a, b, c) => vec![a, b, c],
            ExprKind::List(items) | ExprKind::Call(_, items) => items.iter().collect(),
            ExprKind::Record(members) => members.iter().map(|(_, value)| value).collect(),
        }
    }

    pub(crate) fn children_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            ExprKind::Literal(_) | ExprKind::Name(_) => Vec::new(),
            ExprKind::Domain(_, a) | ExprKind::Field(a, _) | ExprKind::Not(a) | ExprKind::Negate(a) => vec![a],
            ExprKind::Index(a, b) | ExprKind::Binary(_, a, b) | ExprKind::Each { list: a, body: b, .. } => vec![a, b],
            ExprKind::Choose(a, b, c) => vec![a, b, c],
            ExprKind::List(items) | ExprKind::Call(_, items) => items.iter_mut().collect(),
            ExprKind::Record(members) => members.iter_mut().map(|(_, value)| value).collect(),
        }
    }

    /// Visits this expression and everything inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    /// The names that it takes from outside.
    pub fn free_names(&self) -> BTreeSet<&str> {
        match &self.kind {
            ExprKind::Name(name) => BTreeSet::from([name.as_str()]),
            ExprKind::Each { list, item, body, .. } => {
                body.free_names().into_iter().filter(|name| name != item).chain(list.free_names()).collect()
            }
            _ => self.children().into_iter().flat_map(Expr::free_names).collect(),
        }
    }

    /// Replaces each free name for which `replacement` has an expression.
    pub(crate) fn substitute(&mut self, replacement: &dyn Fn(&str) -> Option<Expr>) {
        match &mut self.kind {
            ExprKind::Name(name) => {
                if let Some(replacement) = replacement(name) {
                    *self = replacement;
                }
            }
            ExprKind::Each { list, item, body, .. } => {
                list.substitute(replacement);
                body.substitute(&|name| if name == item { None } else { replacement(name) });
            }
            _ => self.children_mut().into_iter().for_each(|child| child.substitute(replacement)),
        }
    }
}

impl Serialize for Expr {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Expr {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Expr, D::Error> {
        Expr::parse(&String::deserialize(deserializer)?).map_err(crate::types::notation_error)
    }
}
