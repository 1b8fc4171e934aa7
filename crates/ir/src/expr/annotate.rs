//! The domain types that plain JSON takes from its place.

use std::collections::HashMap;

use super::{Expr, ExprKind};
use crate::{Type, Vocabulary};

impl Vocabulary {
    /// Gives each bare literal in `expr` the domain type that its place in `wanted` has.
    pub fn annotate(&self, expr: Expr, wanted: &Type) -> Expr {
        Annotator { vocabulary: self, tried: HashMap::new() }.annotate(&expr, wanted)
    }
}

struct Annotator<'a> {
    vocabulary: &'a Vocabulary,
    /// How each union read each expression. Without it, alternatives that share a field cost 2^depth.
    tried: HashMap<(*const Expr, *const Type), Expr>,
}

impl Annotator<'_> {
    fn annotate(&mut self, expr: &Expr, wanted: &Type) -> Expr {
        let vocabulary = self.vocabulary;
        let kind = match (vocabulary.unalias(wanted), &expr.kind) {
            _ if !expr.is_written_out() => return expr.clone(),
            (Type::Named(name), _) if vocabulary.types().contains_key(name) => {
                ExprKind::Domain(name.clone(), self.annotate(expr, &vocabulary.types()[name].ty).into())
            }
            (union @ Type::Union(_), _) => return self.alternatives(expr, union),
            (Type::List(item, _), ExprKind::List(items)) => {
                ExprKind::List(items.iter().map(|value| self.annotate(value, item)).collect())
            }
            (Type::Record { fields, rest }, ExprKind::Record(members)) => {
                let annotated = members.iter().map(|(key, value)| {
                    let ty = fields.get(key).map(|field| &field.ty).or(rest.as_deref());
                    (key.clone(), self.annotate(value, ty.unwrap_or(&Type::Any)))
                });
                ExprKind::Record(annotated.collect())
            }
            _ => return expr.clone(),
        };
        Expr { kind, span: expr.span }
    }

    /// A literal that fits as it is, or that fits two domain types, is left bare: the second must not be guessed.
    fn alternatives(&mut self, expr: &Expr, union: &Type) -> Expr {
        let vocabulary = self.vocabulary;
        let key = (std::ptr::from_ref(expr), std::ptr::from_ref(union));
        if let Some(reading) = self.tried.get(&key) {
            return reading.clone();
        }
        let mut readings: Vec<(Expr, &Type)> = (vocabulary.alternatives(union).into_iter())
            .filter(|ty| vocabulary.could_hold(ty, expr))
            .map(|ty| (self.annotate(expr, ty), ty))
            .collect();
        if readings.len() > 1 {
            let unknown = expr.free_names().into_iter().map(|name| (name.to_owned(), None)).collect();
            readings.retain(|(reading, ty)| vocabulary.faults_of(reading, ty, "", &unknown).is_empty());
            readings.dedup_by(|a, b| a.0 == b.0);
        }
        let reading = if readings.len() == 1 { readings.remove(0).0 } else { expr.clone() };
        self.tried.insert(key, reading.clone());
        reading
    }
}
