//! Which types may stand for which.

use super::Type;
use crate::Vocabulary;
use crate::expr::equal;

impl Vocabulary {
    /// Whether a value of type `from` may go where `to` is wanted. Bounds and patterns are checked when the plan runs.
    ///
    /// A domain type fits only itself, a domain type that it is based on, and `any`.
    pub fn assignable(&self, from: &Type, to: &Type) -> bool {
        self.assignable_assuming(from, to, &mut Vec::new())
    }

    /// `assumed` holds the pairs of names being compared, which is what ends the comparison of recursive types.
    fn assignable_assuming<'a>(
        &'a self,
        from: &'a Type,
        to: &'a Type,
        assumed: &mut Vec<(&'a Type, &'a Type)>,
    ) -> bool {
        if from == to || assumed.contains(&(from, to)) {
            return true;
        }
        let depth = assumed.len();
        if matches!(from, Type::Named(_)) || matches!(to, Type::Named(_)) {
            assumed.push((from, to));
        }
        let mut fits = |from, to| self.assignable_assuming(from, to, assumed);
        let verdict = match (self.unalias(from), self.unalias(to)) {
            (_, Type::Any) => true,
            (Type::Union(alternatives), _) => alternatives.iter().all(|from| fits(from, to)),
            (Type::Any, _) => self.domain_types_in(to).is_empty(),
            (Type::Enum(values), _) => values.iter().all(|value| {
                self.alternatives(to).into_iter().any(|to| match to {
                    Type::Enum(known) => known.iter().any(|known| equal(known, value)),
                    _ => !matches!(to, Type::Named(_)) && self.conform(value, to).is_ok(),
                })
            }),
            (_, Type::Union(alternatives)) => alternatives.iter().any(|to| fits(from, to)),
            (Type::Named(a), Type::Named(b)) => {
                a == b || self.types().get(a).is_some_and(|definition| fits(&definition.ty, to))
            }
            (Type::Integer(_), Type::Integer(_) | Type::Float(_)) | (Type::Float(_), Type::Float(_)) => true,
            (Type::String(_), Type::String(_)) | (Type::Null, Type::Null) | (Type::Boolean, Type::Boolean) => true,
            (Type::List(from, _), Type::List(to, _)) => fits(from, to),
            (Type::Record { fields: given, rest: more }, Type::Record { fields: wanted, rest }) => {
                wanted.iter().all(|(name, wanted)| match given.get(name) {
                    Some(given) => fits(&given.ty, &wanted.ty),
                    None => more.as_ref().map_or(wanted.optional, |more| fits(more, &wanted.ty)),
                }) && (given.iter().filter(|(name, _)| !wanted.contains_key(*name)).map(|(_, field)| &field.ty))
                    .chain(more.as_deref().filter(|_| rest.is_some()))
                    .all(|extra| rest.as_ref().is_some_and(|rest| fits(extra, rest)))
            }
            _ => false,
        };
        if !verdict {
            assumed.truncate(depth);
        }
        verdict
    }

    /// Two different domain types never compare; one compares with a plain value of its own kind.
    pub(crate) fn comparable(&self, a: &Type, b: &Type) -> bool {
        let (a, b) = (self.without_null(a), self.without_null(b));
        if let (Type::Named(_), Type::Named(_)) = (self.unalias(&a), self.unalias(&b)) {
            return self.assignable(&a, &b) || self.assignable(&b, &a);
        }
        let (a, b) = (self.shapes(&a), self.shapes(&b));
        a.is_empty()
            || b.is_empty()
            || a.iter().any(|a| b.iter().any(|b| a.same_kind(b) || [a, b].contains(&&Type::Any)))
    }
}
