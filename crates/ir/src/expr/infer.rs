//! The type of an expression. A part that is at fault is reported once and then counts as fitting anything.

use std::collections::HashMap;

use intentc_base::{Diagnostic, Diagnostics, did_you_mean, nearest};
use serde_json::Value;

use super::{Binary, Expr, ExprKind, Function, MAX_SUGGESTIONS, Macro};
use crate::{Field, Pattern, Type, Vocabulary};

/// Each `map` can double the size of a type.
const MAX_TYPE_PARTS: usize = 50_000;

pub(crate) struct Typer<'a> {
    pub(super) vocabulary: &'a Vocabulary,
    /// `None` for a name whose own definition is at fault.
    pub(super) names: &'a HashMap<String, Option<Type>>,
    pub(super) bound: Vec<(String, Option<Type>)>,
    /// What each union said of each expression. Without it, alternatives that share a field cost 2^depth.
    pub(super) tried: HashMap<(*const Expr, *const Type), Diagnostics>,
    pub faults: Diagnostics,
}

impl<'a> Typer<'a> {
    pub fn new(vocabulary: &'a Vocabulary, names: &'a HashMap<String, Option<Type>>) -> Typer<'a> {
        Typer { vocabulary, names, bound: Vec::new(), tried: HashMap::new(), faults: Diagnostics::default() }
    }

    /// Runs `inside` with `name` standing for an item of `list`.
    pub fn with_item<T>(&mut self, name: &str, list: &Expr, inside: impl FnOnce(&mut Self, Option<Type>) -> T) -> T {
        let item = self.infer(list).and_then(|ty| match self.vocabulary.item_type(&ty) {
            None => self.refuse(list, &ty, "a list"),
            item => item,
        });
        if self.names.contains_key(name) || self.bound.iter().any(|(bound, _)| bound == name) {
            let taken = Diagnostic::error("duplicate-label", format!("the item's name `{name}` is already in use"));
            self.faults.push(taken.at(list.span).help("give the item another name"));
        }
        self.bound.push((name.to_owned(), item.clone()));
        let result = inside(self, item);
        self.bound.pop();
        result
    }

    pub(super) fn fault<T>(&mut self, fault: Diagnostic) -> Option<T> {
        self.faults.push(fault);
        None
    }

    fn refuse<T>(&mut self, expr: &Expr, found: &Type, wanted: &str) -> Option<T> {
        let message = format!("{wanted} is needed here, but this is {}", found.with_article());
        let help = match self.vocabulary.is_map(found) && wanted == "a list" {
            true => format!("`values({expr})` is a list"),
            false => format!("give {wanted}"),
        };
        self.fault(Diagnostic::error("type-mismatch", message).at(expr.span).label(found.to_string()).help(help))
    }

    /// Infers `expr`, all of whose shapes but null must be `accepted`.
    fn operand(&mut self, expr: &Expr, wanted: &str, accepted: fn(&Type) -> bool) -> Option<Type> {
        let ty = self.infer(expr)?;
        let shapes = self.vocabulary.shapes(&ty);
        let fits = !shapes.is_empty() && shapes.iter().all(|shape| *shape == Type::Any || accepted(shape));
        if fits { Some(ty) } else { self.refuse(expr, &ty, wanted) }
    }

    pub fn boolean(&mut self, expr: &Expr) {
        self.operand(expr, "true or false", |shape| *shape == Type::Boolean);
    }

    fn number(&mut self, expr: &Expr) -> Option<Type> {
        let ty = self.operand(expr, "a number", Type::is_number)?;
        let whole = self.vocabulary.shapes(&ty).iter().all(|shape| matches!(shape, Type::Integer(_)));
        Some(if whole { Type::integer() } else { Type::float() })
    }

    pub fn infer(&mut self, expr: &Expr) -> Option<Type> {
        match &expr.kind {
            ExprKind::Literal(value) => Some(Type::of_scalar(value)),
            ExprKind::Domain(name, value) => self.domain(expr, name, value),
            ExprKind::Name(name) => self.name(expr, name),
            ExprKind::Field(base, name) => {
                let whole = self.infer(base)?;
                self.vocabulary.field_type(&whole, name).or_else(|| {
                    let fields = self.vocabulary.fields(&whole);
                    let message = format!("`{base}` is {}, which has no field `{name}`", whole.with_article());
                    let help = did_you_mean(name, fields.iter().map(|(name, _)| name.as_str()));
                    self.fault(Diagnostic::error("unknown-field", message).at(expr.span).help(help))
                })
            }
            ExprKind::Index(base, index) => {
                let whole = self.infer(base)?;
                if whole == Type::Any {
                    return self.infer(index).and(Some(Type::Any));
                }
                if let Some(item) = self.vocabulary.item_type(&whole) {
                    self.operand(index, "an integer", |shape| matches!(shape, Type::Integer(_)));
                    return Some(item);
                }
                self.operand(index, "a string", |shape| matches!(shape, Type::String(_)));
                self.vocabulary.value_type(&whole).or_else(|| self.refuse(base, &whole, "a list or a map"))
            }
            ExprKind::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.infer_exactly(item)).collect();
                Some(Type::list(Type::union(items.into_iter().collect::<Option<Vec<_>>>()?)))
            }
            ExprKind::Record(members) => {
                let fields: Vec<_> = members
                    .iter()
                    .map(|(key, value)| Some((key.clone(), Field::new(self.infer_exactly(value)?))))
                    .collect();
                Some(Type::Record { fields: fields.into_iter().collect::<Option<_>>()?, rest: None })
            }
            ExprKind::Not(operand) => {
                self.boolean(operand);
                Some(Type::Boolean)
            }
            ExprKind::Negate(operand) => self.number(operand),
            ExprKind::Binary(operator, left, right) => self.binary(expr, *operator, left, right),
            ExprKind::Choose(test, yes, no) => {
                self.boolean(test);
                let (yes, no) = (self.infer_exactly(yes), self.infer_exactly(no));
                Some(Type::union([yes?, no?]))
            }
            ExprKind::Call(function, operands) => self.call(*function, operands),
            ExprKind::Each { how, list, item, body } => self.with_item(item, list, |typer, item| {
                if *how == Macro::Map {
                    let mapped = typer.infer(body)?;
                    let mut parts = 0;
                    mapped.walk(&mut |_| parts += 1);
                    if parts > MAX_TYPE_PARTS {
                        let fault = Diagnostic::error("limit-exceeded", "this builds too large a value");
                        return typer.fault(fault.at(body.span).help("keep only the fields that are needed"));
                    }
                    return Some(Type::list(mapped));
                }
                typer.boolean(body);
                match how {
                    Macro::Filter => item.map(Type::list),
                    Macro::One => item,
                    _ => Some(Type::Boolean),
                }
            }),
        }
    }

    /// A literal's type here is its own value, so that `for s in ["shipped"]` fits a parameter with a closed set.
    fn infer_exactly(&mut self, expr: &Expr) -> Option<Type> {
        match &expr.kind {
            ExprKind::Literal(value) if !value.is_null() => Some(Type::Enum(vec![value.clone()])),
            _ => self.infer(expr),
        }
    }

    fn name(&mut self, expr: &Expr, name: &str) -> Option<Type> {
        let bound = self.bound.iter().rev().find(|(bound, _)| bound == name).map(|(_, ty)| ty);
        if let Some(ty) = bound.or_else(|| self.names.get(name)) {
            return ty.clone();
        }
        let fault = Diagnostic::error("unknown-reference", format!("nothing is called `{name}`")).at(expr.span);
        if self.faults.len() >= MAX_SUGGESTIONS {
            return self.fault(fault);
        }
        let mut known: Vec<&str> =
            self.names.keys().chain(self.bound.iter().map(|(name, _)| name)).map(String::as_str).collect();
        known.sort_unstable();
        let help = match name {
            "True" | "False" => format!("write `{}`", name.to_lowercase()),
            "None" => "write `null`".to_owned(),
            _ if nearest(name, known.iter().copied()).is_some() => did_you_mean(name, known),
            _ => format!("put text in quotes, or {}", did_you_mean(name, known)),
        };
        self.fault(fault.help(help))
    }

    fn domain(&mut self, expr: &Expr, name: &str, value: &Expr) -> Option<Type> {
        let vocabulary = self.vocabulary;
        let Some(definition) = vocabulary.types().get(name) else {
            return self.fault(vocabulary.unknown_type(name).at(expr.span));
        };
        let ty = Type::Named(name.to_owned());
        match vocabulary.resolver_of(&ty) {
            Some(resolver) => self.faults.push(
                Diagnostic::error(
                    "type-mismatch",
                    format!("{} cannot be written out: it must be looked up", ty.with_article()),
                )
                .at(expr.span)
                .help(format!("add a step `{}({}=…)` and use its label", resolver.operation, resolver.param)),
            ),
            None => self.check(value, &definition.ty, name),
        }
        Some(ty)
    }

    fn binary(&mut self, expr: &Expr, operator: Binary, left: &Expr, right: &Expr) -> Option<Type> {
        match operator {
            Binary::And | Binary::Or => {
                self.boolean(left);
                self.boolean(right);
            }
            Binary::Equal | Binary::NotEqual => {
                let (a, b) = (self.infer(left), self.infer(right));
                self.comparable(expr, (left, &a?), (right, &b?));
            }
            Binary::Less | Binary::LessOrEqual | Binary::Greater | Binary::GreaterOrEqual => {
                let ordered = |shape: &Type| shape.is_number() || matches!(shape, Type::String(_));
                let (a, b) = (
                    self.operand(left, "a number or a string", ordered),
                    self.operand(right, "a number or a string", ordered),
                );
                self.same_kind(expr, &a?, &b?);
            }
            Binary::In => {
                let member = self.infer(left);
                if let ExprKind::List(items) = &right.kind {
                    for item in items {
                        if let (Some(member), Some(ty)) = (&member, self.infer(item)) {
                            self.comparable(item, (left, member), (item, &ty));
                        }
                    }
                    return Some(Type::Boolean);
                }
                let (whole, member) = (self.infer(right)?, member?);
                match self.vocabulary.item_type(&whole) {
                    Some(item) => self.comparable(expr, (left, &member), (right, &item)),
                    None if self.vocabulary.is_map(&whole) => self.same_kind(expr, &member, &Type::string()),
                    None => return self.refuse(right, &whole, "a list or a map"),
                }
            }
            _ => return self.arithmetic(operator, left, right),
        }
        Some(Type::Boolean)
    }

    fn arithmetic(&mut self, operator: Binary, left: &Expr, right: &Expr) -> Option<Type> {
        let first = self.infer(left)?;
        let shapes = self.vocabulary.shapes(&first);
        match &shapes[..] {
            [Type::Any] => return self.infer(right).and(Some(Type::Any)),
            [Type::String(_), ..] if operator == Binary::Add => {
                return self
                    .operand(right, "a string", |shape| matches!(shape, Type::String(_)))
                    .and(Some(Type::string()));
            }
            [Type::List(item, _)] if operator == Binary::Add => {
                let more = self.operand(right, "a list", |shape| matches!(shape, Type::List(..)))?;
                return Some(Type::list(Type::union([(**item).clone(), self.vocabulary.item_type(&more)?])));
            }
            _ if shapes.is_empty() || !shapes.iter().all(Type::is_number) => {
                return self.refuse(left, &first, "a number");
            }
            _ => {}
        }
        let whole =
            self.number(right)? == Type::integer() && shapes.iter().all(|shape| matches!(shape, Type::Integer(_)));
        Some(if whole && operator != Binary::Divide { Type::integer() } else { Type::float() })
    }

    /// A literal must be a value that the other side can have: a misspelt status would make a rule that never applies.
    fn comparable(&mut self, expr: &Expr, a: (&Expr, &Type), b: (&Expr, &Type)) {
        for ((literal, _), (other, ty)) in [(a, b), (b, a)] {
            if let (ExprKind::Literal(value @ (Value::String(_) | Value::Null)), None) =
                (&literal.kind, other.constant())
                && let Err(misfit) = self.vocabulary.conform(value, ty)
            {
                let message = format!("`{other}` can never be {value}: it {}", misfit.problem);
                return self
                    .faults
                    .push(Diagnostic::error("type-mismatch", message).at(literal.span).help(misfit.help));
            }
        }
        self.same_kind(expr, a.1, b.1);
    }

    fn same_kind(&mut self, expr: &Expr, a: &Type, b: &Type) {
        if !self.vocabulary.comparable(a, b) {
            let message = format!("{} cannot be compared with {}", a.with_article(), b.with_article());
            self.faults
                .push(Diagnostic::error("type-mismatch", message).at(expr.span).help("compare values of one type"));
        }
    }

    fn call(&mut self, function: Function, operands: &[Expr]) -> Option<Type> {
        let first = operands.first()?;
        match function {
            Function::Size => {
                let sized = |shape: &Type| matches!(shape, Type::String(_) | Type::List(..) | Type::Record { .. });
                self.operand(first, "a string, a list or a map", sized).and(Some(Type::integer()))
            }
            Function::Has => self.infer(first).and(Some(Type::Boolean)),
            Function::Required => self.infer(first).map(|ty| self.vocabulary.without_null(&ty)),
            Function::Values => {
                let map = self.infer(first)?;
                self.vocabulary.value_type(&map).map(Type::list).or_else(|| self.refuse(first, &map, "a map"))
            }
            Function::Text => {
                let scalar = |shape: &Type| !matches!(shape, Type::List(..) | Type::Record { .. });
                for operand in operands {
                    self.operand(operand, "a string, a number or a boolean", scalar);
                }
                Some(Type::string())
            }
            Function::Contains | Function::StartsWith | Function::EndsWith | Function::Matches => {
                for operand in operands {
                    self.operand(operand, "a string", |shape| matches!(shape, Type::String(_)));
                }
                if let (Function::Matches, [_, Expr { kind: ExprKind::Literal(Value::String(pattern)), span }]) =
                    (function, operands)
                    && let Err(why) = Pattern::new(pattern).finds("")
                {
                    self.faults
                        .push(Diagnostic::error("bad-pattern", why).at(*span).help("correct the regular expression"));
                }
                Some(Type::Boolean)
            }
        }
    }
}
