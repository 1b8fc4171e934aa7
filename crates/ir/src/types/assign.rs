//! Which types may stand for which.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::Type;
use crate::Vocabulary;
use crate::expr::equal;

/// Types that differ in name all the way down to this depth are taken not to fit, which keeps the stack bounded.
const MAX_DEPTH: usize = 256;

/// The pairs of types that one comparison has met.
#[derive(Default)]
struct Met {
    /// Taken to fit while they are being compared, which is what ends the comparison of recursive types.
    assumed: IndexSet<(*const Type, *const Type)>,
    /// Assumptions only ever help, so a pair that failed once fails everywhere.
    refuted: HashSet<(*const Type, *const Type)>,
}

impl Vocabulary {
    /// Whether a value of type `from` may go where `to` is wanted. Bounds and patterns are checked when the plan runs.
    ///
    /// A domain type fits only itself, a domain type that it is based on, and `any`.
    pub fn assignable(&self, from: &Type, to: &Type) -> bool {
        self.assignable_within(from, to, &mut Met::default(), 0)
    }

    fn assignable_within(&self, from: &Type, to: &Type, met: &mut Met, depth: usize) -> bool {
        let (from, to) = (self.unalias(from), self.unalias(to));
        let pair = (std::ptr::from_ref(from), std::ptr::from_ref(to));
        let assumptions = met.assumed.len();
        if met.refuted.contains(&pair) || depth > MAX_DEPTH {
            return false;
        }
        if from == to || !met.assumed.insert(pair) {
            return true;
        }
        let mut fits = |from: &Type, to: &Type| self.assignable_within(from, to, met, depth + 1);
        let verdict = match (from, to) {
            (_, Type::Any) => true,
            (Type::Union(alternatives), _) => alternatives.iter().all(|from| fits(from, to)),
            (Type::Any, _) => self.domain_types_in(to).is_empty(),
            (Type::Enum(values), _) => values.iter().all(|value| {
                self.alternatives(to).into_iter().any(|to| match to {
                    Type::Enum(known) => known.iter().any(|known| equal(known, value)),
                    _ => self.conform(value, to).is_ok() && self.domain_types_in(to).is_empty(),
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
            met.assumed.truncate(assumptions);
            met.refuted.insert(pair);
        }
        verdict
    }

    /// Two different domain types never compare; one compares with a plain value of its own kind.
    pub(crate) fn comparable(&self, a: &Type, b: &Type) -> bool {
        self.comparable_within(a, b, &mut HashSet::new())
    }

    fn comparable_within(&self, a: &Type, b: &Type, met: &mut HashSet<(*const Type, *const Type)>) -> bool {
        if met.len() > MAX_DEPTH || !met.insert((a, b)) {
            return true;
        }
        let present = |ty| self.alternatives(ty).into_iter().filter(|ty| **ty != Type::Null).collect::<Vec<_>>();
        let mut compare = |a: &Type, b: &Type| match (a, b) {
            (Type::Named(_), Type::Named(_)) => self.assignable(a, b) || self.assignable(b, a),
            (Type::List(a, _), Type::List(b, _)) => self.comparable_within(a, b, met),
            (Type::Record { fields: a, .. }, Type::Record { fields: b, .. }) => {
                a.iter().all(|(name, a)| b.get(name).is_none_or(|b| self.comparable_within(&a.ty, &b.ty, met)))
            }
            _ => {
                let (a, b) = (self.shapes(a), self.shapes(b));
                a.iter().any(|a| b.iter().any(|b| a.same_kind(b) || [a, b].contains(&&Type::Any)))
            }
        };
        let (a, b) = (present(a), present(b));
        a.is_empty() || b.is_empty() || a.iter().any(|a| b.iter().any(|b| compare(a, b)))
    }
}
