//! The value of an expression. Whole numbers stay exact, and the work is bounded.

use std::borrow::Cow;
use std::cell::Cell;
use std::cmp::Ordering;
use std::fmt;

use intentc_base::shorten;
use serde_json::{Number, Value};

use super::{Binary, Expr, ExprKind, Function, Macro};
use crate::types::is_exactly_whole;
use crate::{Arguments, Pattern};

/// Nodes visited plus values and bytes built, for one expression.
const MAX_WORK: usize = 50_000_000;

/// What the names of an expression stand for.
pub trait Scope {
    fn get(&self, name: &str) -> Option<&Value>;

    /// The index that a person chose where `one` matched several `candidates`.
    fn chosen(&self, _candidates: &[Value]) -> Option<usize> {
        None
    }
}

impl Scope for Arguments {
    fn get(&self, name: &str) -> Option<&Value> {
        Arguments::get(self, name)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum EvalError {
    Fault(String),
    /// `one` matched no item or several. The candidates are the matches or, if there are none, the whole list.
    Undecided {
        selection: String,
        matched: usize,
        candidates: Vec<Value>,
    },
}

impl fmt::Display for EvalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            EvalError::Fault(message) => f.write_str(message),
            EvalError::Undecided { selection, matched, .. } => {
                write!(f, "`{selection}` needs one item, but {matched} match")
            }
        }
    }
}

type Evaluated<'a> = Result<Cow<'a, Value>, EvalError>;

impl Expr {
    pub fn evaluate(&self, scope: &dyn Scope) -> Result<Value, EvalError> {
        Evaluator { scope, work: &Cell::new(0) }.value(self).map(Cow::into_owned)
    }

    pub fn holds(&self, scope: &dyn Scope) -> Result<bool, EvalError> {
        Evaluator { scope, work: &Cell::new(0) }.truth(self)
    }
}

struct Bound<'a> {
    name: &'a str,
    value: &'a Value,
    outer: &'a dyn Scope,
}

impl Scope for Bound<'_> {
    fn get(&self, name: &str) -> Option<&Value> {
        if name == self.name { Some(self.value) } else { self.outer.get(name) }
    }

    fn chosen(&self, candidates: &[Value]) -> Option<usize> {
        self.outer.chosen(candidates)
    }
}

struct Evaluator<'a> {
    scope: &'a dyn Scope,
    work: &'a Cell<usize>,
}

fn fault<T>(message: String) -> Result<T, EvalError> {
    Err(EvalError::Fault(message))
}

fn unfit<T>(expr: &Expr, value: &Value, wanted: &str) -> Result<T, EvalError> {
    fault(format!("`{expr}` is {}, not {wanted}", shorten(&value.to_string(), 80)))
}

fn owned<'a>(value: impl Into<Value>) -> Evaluated<'a> {
    Ok(Cow::Owned(value.into()))
}

fn weight(value: &Value) -> usize {
    match value {
        Value::String(text) => 8 + text.len() / 4,
        Value::Array(items) => 8 + items.iter().map(weight).sum::<usize>(),
        Value::Object(members) => 8 + members.values().map(|value| 8 + weight(value)).sum::<usize>(),
        _ => 8,
    }
}

impl<'a> Evaluator<'a> {
    fn spend(&self, work: usize) -> Result<(), EvalError> {
        self.work.set(self.work.get() + work);
        if self.work.get() > MAX_WORK { fault("the expression takes too much work".to_owned()) } else { Ok(()) }
    }

    fn pass_over(&self, value: &Value) -> Result<(), EvalError> {
        self.spend(value.as_str().map_or(0, str::len) / 64)
    }

    fn copy(&self, value: Cow<Value>) -> Result<Value, EvalError> {
        self.spend(weight(&value))?;
        Ok(value.into_owned())
    }

    fn truth(&self, expr: &Expr) -> Result<bool, EvalError> {
        let value = self.value(expr)?;
        value.as_bool().map_or_else(|| unfit(expr, &value, "true or false"), Ok)
    }

    fn value(&self, expr: &Expr) -> Evaluated<'a> {
        self.spend(1)?;
        match &expr.kind {
            ExprKind::Literal(value) => self.pass_over(value).and_then(|()| owned(value.clone())),
            ExprKind::Domain(_, value) => self.value(value),
            ExprKind::Name(name) => self
                .scope
                .get(name)
                .map_or_else(|| fault(format!("`{name}` has no value")), |value| Ok(Cow::Borrowed(value))),
            ExprKind::Field(base, name) => self.part(base, &Value::from(name.as_str())),
            ExprKind::Index(base, index) => self.part(base, &*self.value(index)?),
            ExprKind::List(items) => {
                owned(items.iter().map(|item| self.copy(self.value(item)?)).collect::<Result<Value, _>>()?)
            }
            ExprKind::Record(members) => {
                let members = members.iter().map(|(key, value)| Ok((key.clone(), self.copy(self.value(value)?)?)));
                owned(members.collect::<Result<Value, _>>()?)
            }
            ExprKind::Not(operand) => owned(!self.truth(operand)?),
            ExprKind::Negate(operand) => self.combine(expr, Binary::Subtract, &0.into(), &*self.value(operand)?),
            ExprKind::Binary(operator @ (Binary::And | Binary::Or), left, right) => {
                // As in CEL, a side that settles the answer outweighs a fault on the other.
                let settles = *operator == Binary::Or;
                match self.truth(left) {
                    Ok(left) if left == settles => owned(settles),
                    Ok(_) => owned(self.truth(right)?),
                    Err(_) if self.truth(right) == Ok(settles) => owned(settles),
                    Err(fault) => Err(fault),
                }
            }
            ExprKind::Binary(operator, left, right) => {
                self.combine(expr, *operator, &*self.value(left)?, &*self.value(right)?)
            }
            ExprKind::Choose(test, yes, no) => self.value(if self.truth(test)? { yes } else { no }),
            ExprKind::Call(function, operands) => self.call(expr, *function, operands),
            ExprKind::Each { how, list, item, body } => self.each(expr, *how, list, item, body),
        }
    }

    fn part(&self, base: &Expr, key: &Value) -> Evaluated<'a> {
        fn find<'v>(whole: &'v Value, key: &Value) -> Option<&'v Value> {
            match key {
                Value::String(name) => whole.get(name),
                index => whole.get(usize::try_from(one_spelling(index.as_number()?).as_u64()?).ok()?),
            }
        }
        let found = match self.value(base)? {
            Cow::Borrowed(whole) => find(whole, key).map(Cow::Borrowed),
            Cow::Owned(whole) => find(&whole, key).cloned().map(Cow::Owned),
        };
        found.map_or_else(
            || fault(format!("`{base}` has no {} {key}", if key.is_string() { "field" } else { "item" })),
            Ok,
        )
    }

    fn combine(&self, expr: &Expr, operator: Binary, left: &Value, right: &Value) -> Evaluated<'a> {
        self.spend(if operator == Binary::In {
            right.as_array().map_or(1, Vec::len)
        } else {
            weight(left) + weight(right)
        })?;
        let order = || match (left, right) {
            (Value::Number(a), Value::Number(b)) => Some(compare_numbers(a, b)),
            (Value::String(a), Value::String(b)) => Some(a.cmp(b)),
            _ => None,
        };
        let result: Option<Value> = match (operator, left, right) {
            (Binary::Equal, ..) => Some(equal(left, right).into()),
            (Binary::NotEqual, ..) => Some((!equal(left, right)).into()),
            (Binary::Less, ..) => order().map(|order| order.is_lt().into()),
            (Binary::LessOrEqual, ..) => order().map(|order| order.is_le().into()),
            (Binary::Greater, ..) => order().map(|order| order.is_gt().into()),
            (Binary::GreaterOrEqual, ..) => order().map(|order| order.is_ge().into()),
            (Binary::In, _, Value::Array(items)) => Some(items.iter().any(|item| equal(item, left)).into()),
            (Binary::In, Value::String(key), Value::Object(members)) => Some(members.contains_key(key).into()),
            (Binary::Add, Value::String(a), Value::String(b)) => Some(format!("{a}{b}").into()),
            (Binary::Add, Value::Array(a), Value::Array(b)) => Some(a.iter().chain(b).cloned().collect()),
            (_, Value::Number(a), Value::Number(b)) => arithmetic(operator, a, b).map(Value::Number),
            _ => None,
        };
        let shown = |value: &Value| shorten(&value.to_string(), 80).into_owned();
        result.map_or_else(|| fault(format!("`{expr}` has no value for {} and {}", shown(left), shown(right))), owned)
    }

    fn call(&self, expr: &Expr, function: Function, operands: &[Expr]) -> Evaluated<'a> {
        if let (Function::Has, [Expr { kind: ExprKind::Field(base, name), .. }]) = (function, operands) {
            return owned(self.value(base)?.get(name).is_some());
        }
        let mut values = operands.iter().map(|operand| self.value(operand)).collect::<Result<Vec<_>, _>>()?;
        values.iter().try_for_each(|value| self.pass_over(value))?;
        match (function, &values.iter().map(|value| &**value).collect::<Vec<_>>()[..]) {
            (Function::Size, [Value::String(text)]) => owned(text.chars().count()),
            (Function::Size, [Value::Array(items)]) => owned(items.len()),
            (Function::Size, [Value::Object(members)]) => owned(members.len()),
            (Function::Required, [Value::Null]) => fault(format!("`{}` is null, but a value is required", operands[0])),
            (Function::Required, [_]) => Ok(values.remove(0)),
            (Function::Values, [Value::Object(members)]) => {
                let sorted: std::collections::BTreeMap<_, _> = members.iter().collect();
                owned(sorted.into_values().map(|value| self.copy(Cow::Borrowed(value))).collect::<Result<Value, _>>()?)
            }
            (Function::Text, parts) => {
                let mut text = String::new();
                for (part, operand) in parts.iter().zip(operands) {
                    self.spend(weight(part))?;
                    match part {
                        Value::String(part) => text.push_str(part),
                        Value::Number(part) => text.push_str(&one_spelling(part).to_string()),
                        Value::Bool(part) => text.push_str(&part.to_string()),
                        _ => return unfit(operand, part, "a string, a number or a boolean"),
                    }
                }
                owned(text)
            }
            (Function::Contains, [Value::String(text), Value::String(part)]) => owned(text.contains(part)),
            (Function::StartsWith, [Value::String(text), Value::String(part)]) => owned(text.starts_with(part)),
            (Function::EndsWith, [Value::String(text), Value::String(part)]) => owned(text.ends_with(part)),
            (Function::Matches, [Value::String(text), Value::String(pattern)]) => {
                self.spend(1000)?;
                Pattern::new(pattern).finds(text).map_or_else(fault, owned)
            }
            (_, values) => {
                fault(format!("`{expr}` has no value for {}", shorten(&serde_json::json!(values).to_string(), 80)))
            }
        }
    }

    fn each(&self, expr: &Expr, how: Macro, list: &Expr, name: &str, body: &Expr) -> Evaluated<'a> {
        let whole = self.value(list)?;
        let Value::Array(items) = &*whole else { return unfit(list, &whole, "a list") };
        let mut kept = Vec::new();
        let mut first_fault = None;
        for item in items {
            let inner = Evaluator { scope: &Bound { name, value: item, outer: self.scope }, work: self.work };
            match how {
                Macro::Map => kept.push(self.copy(inner.value(body)?)?),
                // As with `&&` and `||`, an item that settles the answer outweighs a fault on another.
                Macro::All | Macro::Exists => match inner.truth(body) {
                    Ok(holds) if holds == (how == Macro::Exists) => return owned(holds),
                    Ok(_) => {}
                    Err(fault) => {
                        self.spend(100)?;
                        first_fault.get_or_insert(fault);
                    }
                },
                Macro::Filter | Macro::One if inner.truth(body)? => kept.push(self.copy(Cow::Borrowed(item))?),
                _ => {}
            }
        }
        match how {
            Macro::All | Macro::Exists => first_fault.map_or_else(|| owned(how == Macro::All), Err),
            Macro::Filter | Macro::Map => owned(kept),
            Macro::One if kept.len() == 1 => owned(kept.remove(0)),
            Macro::One => {
                let matched = kept.len();
                self.spend(if matched == 0 { weight(&whole) } else { 0 })?;
                let candidates = if matched == 0 { items.clone() } else { kept };
                match self.scope.chosen(&candidates).and_then(|index| candidates.get(index)) {
                    Some(chosen) => owned(chosen.clone()),
                    None => Err(EvalError::Undecided { selection: expr.to_string(), matched, candidates }),
                }
            }
        }
    }
}

/// 5.0 as 5. Numbers that hash alike must be sent and shown alike, so this takes the digits that a hash takes.
pub(crate) fn one_spelling(number: &Number) -> Number {
    let whole = number.as_f64().filter(|_| number.is_f64()).and_then(|float| (float + 0.0).to_string().parse().ok());
    whole.and_then(Number::from_i128).unwrap_or_else(|| number.clone())
}

/// JSON does not tell 7 from 7.0, so neither may a result: `/` is true division.
fn arithmetic(operator: Binary, a: &Number, b: &Number) -> Option<Number> {
    let exact = |number: &Number| Some(one_spelling(number)).filter(|_| is_exactly_whole(number))?.as_i128();
    if let (Some(a), Some(b)) = (exact(a), exact(b)) {
        match operator {
            Binary::Add => return Number::from_i128(a + b),
            Binary::Subtract => return Number::from_i128(a - b),
            Binary::Multiply => return Number::from_i128(a.checked_mul(b)?),
            Binary::Remainder => return Number::from_i128(a.checked_rem(b)?),
            _ => {}
        }
    }
    let (a, b) = (a.as_f64()?, b.as_f64()?);
    Number::from_f64(match operator {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::Remainder => a % b,
        _ => return None,
    })
}

pub(crate) fn compare_numbers(a: &Number, b: &Number) -> Ordering {
    let whole = |number: &Number| {
        let float = || number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < 1e30);
        number.as_i128().or_else(|| float().map(|float| float as i128))
    };
    match (whole(a), whole(b)) {
        (Some(a), Some(b)) => a.cmp(&b),
        _ => a.as_f64().partial_cmp(&b.as_f64()).unwrap_or(Ordering::Equal),
    }
}

/// JSON equality in which 1 equals 1.0.
pub(crate) fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => compare_numbers(a, b).is_eq(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => a == b,
    }
}
