//! What an operand can take from a list that a read gave: its length, one item's field, or each item's.

use intentc_ir::{Binary, Expr, ExprKind, Function, Macro, Operation, Type, Vocabulary};
use serde_json::Value;

use crate::grounding::{Candidate, paths};

/// The names of items, which no step may have as its label.
pub(crate) const EACH: &str = "each";
pub(crate) const ONE: &str = "x";
/// The bound of a fan-out. A longer list fails the step before any call.
pub(crate) const MOST_ITEMS: usize = 20;
/// The most selections that are offered from one list.
const MOST_SELECTIONS: usize = 200;

pub(crate) struct List {
    /// Such as `$1.items`.
    spelling: String,
    expr: Expr,
    item: Type,
}

/// Whether the model is told how to use this operation's lists.
pub(crate) fn gives_list(operation: &Operation, vocabulary: &Vocabulary) -> bool {
    !operation.effect.writes()
        && !operation.resolves
        && !List::within("", &Expr::name(EACH), &operation.returns, vocabulary).is_empty()
}

/// The fields that every value of `ty` has.
pub(crate) fn sure_fields<'v>(ty: &'v Type, vocabulary: &'v Vocabulary) -> Vec<(&'v str, &'v Type)> {
    let Type::Record { fields, .. } = vocabulary.underlying(ty) else { return Vec::new() };
    fields.iter().filter(|(_, field)| !field.optional).map(|(name, field)| (name.as_str(), &field.ty)).collect()
}

impl List {
    /// A result that is a list, or those of its fields that are.
    pub fn within(spelling: &str, result: &Expr, ty: &Type, vocabulary: &Vocabulary) -> Vec<List> {
        let fields = sure_fields(ty, vocabulary).into_iter();
        let fields = fields.map(|(name, ty)| (format!("{spelling}.{name}"), result.clone().field(name), ty));
        let list = |(spelling, expr, ty): (String, Expr, &Type)| match vocabulary.underlying(ty) {
            Type::List(item, _) => Some(List { spelling, expr, item: (**item).clone() }),
            _ => None,
        };
        [(spelling.to_owned(), result.clone(), ty)].into_iter().chain(fields).filter_map(list).collect()
    }

    pub fn size(&self) -> Candidate {
        let size = ExprKind::Call(Function::Size, vec![self.expr.clone()]).into();
        Candidate::reference(&format!("{}.length", self.spelling), size, &[])
    }

    /// Each is a `map`, which stands for the fan-out until its call is complete.
    pub fn each(&self, ty: &Type, vocabulary: &Vocabulary) -> Vec<Candidate> {
        let mapped = |path: &Vec<String>| {
            let part = Candidate::reference(&format!("{}[*]", self.spelling), Expr::name(EACH), path);
            Candidate { expr: self.over(Macro::Map, EACH, part.expr), ..part }
        };
        paths(vocabulary, &self.item, ty).iter().map(mapped).collect()
    }

    /// The parts that fit `ty` of the one item that has one of `words` in a field.
    pub fn selections(
        &self,
        ty: &Type,
        words: impl Fn(&Type) -> Vec<Value>,
        vocabulary: &Vocabulary,
    ) -> Vec<Candidate> {
        let parts = paths(vocabulary, &self.item, ty);
        let mut found = Vec::new();
        for (name, key) in sure_fields(&self.item, vocabulary) {
            if !matches!(vocabulary.underlying(key), Type::String(_) | Type::Integer(_) | Type::Enum(_)) {
                continue;
            }
            for word in words(key) {
                let spelling = format!("{}[{name}={}]", self.spelling, crate::review::plain(&word));
                let test = ExprKind::Binary(Binary::Equal, Expr::name(ONE).field(name).into(), Box::new(word.into()));
                let item = self.over(Macro::One, ONE, test.into());
                let others = parts.iter().filter(|path| **path != [name]);
                found.extend(others.map(|path| Candidate::reference(&spelling, item.clone(), path)));
            }
        }
        found.truncate(MOST_SELECTIONS);
        found
    }

    /// The parts that fit `ty` of each item, spelt as their values. `result` is the value that holds the list.
    pub fn items(&self, ty: &Type, result: &Value, vocabulary: &Vocabulary) -> Vec<Candidate> {
        let list = if let ExprKind::Field(_, name) = &self.expr.kind
            && result.is_object()
        {
            &result[name]
        } else {
            result
        };
        let parts = paths(vocabulary, &self.item, ty);
        let mut found = Vec::new();
        for (index, item) in list.as_array().into_iter().flatten().take(MOST_SELECTIONS).enumerate() {
            let base = Expr::from(ExprKind::Index(self.expr.clone().into(), Box::new(Value::from(index).into())));
            for path in &parts {
                let value = path.iter().try_fold(item, |value, field| value.get(field));
                let expr = path.iter().fold(base.clone(), |base, field| base.field(field));
                found.extend(value.map(|value| Candidate { expr, ..Candidate::literal(value) }));
            }
        }
        found
    }

    fn over(&self, how: Macro, item: &str, body: Expr) -> Expr {
        ExprKind::Each { how, list: self.expr.clone().into(), item: item.to_owned(), body: body.into() }.into()
    }
}
