//! Finds ids that a hosted model made up.

use std::collections::HashSet;

use intentc_ir::{Context, Expr, ExprKind, Macro, Type, Vocabulary};
use serde_json::Value;

use crate::grounding::{is_named_as_id, whole_words};

pub(super) struct Sources<'a> {
    vocabulary: &'a Vocabulary,
    context: &'a Context,
    request: &'a str,
    words: HashSet<String>,
}

impl<'a> Sources<'a> {
    pub fn new(request: &'a str, context: &'a Context, vocabulary: &'a Vocabulary) -> Sources<'a> {
        let said = context.turns.iter().map(|turn| turn.text.as_str()).chain([request]);
        let mut words: HashSet<String> = said.flat_map(whole_words).map(str::to_owned).collect();
        // A value of a domain type counts only for that type, so that a user's id never passes for an order's.
        for typed in context.values.values().filter(|typed| typed.result_of.is_some() || typed.ty.names().is_empty()) {
            add_words(&typed.value, &mut words);
        }
        Sources { vocabulary, context, request, words }
    }

    /// The first id in `expr` that has no source. `place` is the parameter or field that it is given for.
    pub fn invented(&self, expr: &Expr, place: &str, ty: &Type) -> Option<String> {
        let vocabulary = self.vocabulary;
        let free = |expr: &Expr| self.invented(expr, "", &Type::Any);
        let same = |expr: &Expr| self.invented(expr, place, ty);
        match &expr.kind {
            ExprKind::Literal(value) => {
                let text = spelling(value).filter(|_| self.is_id(place, ty))?;
                (!self.has(&text, value, ty)).then_some(text)
            }
            ExprKind::Domain(name, inner) => self.invented(inner, place, &Type::Named(name.clone())),
            ExprKind::List(items) => {
                let item = vocabulary.item_type(ty).unwrap_or_default();
                items.iter().find_map(|expr| self.invented(expr, place, &item))
            }
            ExprKind::Record(members) => members
                .iter()
                .find_map(|(key, expr)| self.invented(expr, key, &vocabulary.field_type(ty, key).unwrap_or_default())),
            ExprKind::Choose(test, yes, no) => free(test).or_else(|| same(yes)).or_else(|| same(no)),
            ExprKind::Each { how: Macro::Map, list, body, .. } => {
                free(list).or_else(|| self.invented(body, place, &vocabulary.item_type(ty).unwrap_or_default()))
            }
            ExprKind::Index(from, by) | ExprKind::Each { list: from, body: by, .. } => same(from).or_else(|| free(by)),
            // An id that is put together from pieces is made up too.
            _ => expr.children().into_iter().find_map(same),
        }
    }

    fn is_id(&self, place: &str, ty: &Type) -> bool {
        let vocabulary = self.vocabulary;
        let ty = vocabulary.without_null(ty);
        let is_free = matches!(&ty, Type::Named(name)
            if vocabulary.types().get(name).is_some_and(|definition| definition.identifier == Some(false)));
        let is_closed = matches!(vocabulary.underlying(&ty), Type::Enum(_));
        !is_free && !is_closed && (vocabulary.is_identifier(&ty) || is_named_as_id(place))
    }

    fn has(&self, text: &str, value: &Value, ty: &Type) -> bool {
        let mut known = self.context.values.values().flat_map(|typed| {
            let paths = self.vocabulary.paths(&typed.ty, ty).into_iter();
            paths.filter_map(|path| path.iter().try_fold(&typed.value, |value, field| value.get(field)))
        });
        self.words.contains(text)
            || (text.trim().contains(' ') && self.request.contains(text))
            || known.any(|known| known == value)
    }
}

fn spelling(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn add_words(value: &Value, words: &mut HashSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| add_words(item, words)),
        Value::Object(members) => {
            words.extend(members.keys().cloned());
            members.values().for_each(|member| add_words(member, words));
        }
        scalar => {
            if let Some(text) = spelling(scalar) {
                words.extend(whole_words(&text).map(str::to_owned));
                words.insert(text);
            }
        }
    }
}
