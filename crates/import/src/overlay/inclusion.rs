//! Whether a type accepts nothing that another refuses. Unlike assignability, this counts bounds and patterns, and the
//! two types may be of different vocabularies. In doubt the answer is no.

use std::collections::HashSet;

use indexmap::IndexSet;
use intentc_ir::{Bounds, Type, Vocabulary};
use serde_json::{Number, Value};

/// Keeps the stack bounded.
const MAX_DEPTH: usize = 256;

type Pair = (*const Type, *const Type);

pub(super) struct Inclusion<'a> {
    inner: &'a Vocabulary,
    outer: &'a Vocabulary,
    /// Names that mean the same in both, all the way down.
    unchanged: HashSet<&'a str>,
}

/// The pairs of types that one comparison has met.
#[derive(Default)]
struct Met {
    /// Taken to hold while they are being compared, which ends the comparison of recursive types.
    assumed: IndexSet<Pair>,
    refuted: HashSet<Pair>,
}

impl<'a> Inclusion<'a> {
    pub fn new(inner: &'a Vocabulary, outer: &'a Vocabulary) -> Inclusion<'a> {
        let same = inner.types().iter().filter(|(name, ours)| {
            outer.types().get(*name).is_some_and(|theirs| ours.ty == theirs.ty && ours.alias == theirs.alias)
        });
        let mut same: Vec<_> = same.map(|(name, definition)| (name.as_str(), definition.ty.names())).collect();
        loop {
            let unchanged: HashSet<&str> = same.iter().map(|(name, _)| *name).collect();
            same.retain(|(_, uses)| uses.iter().all(|name| unchanged.contains(name)));
            if same.len() == unchanged.len() {
                return Inclusion { inner, outer, unchanged };
            }
        }
    }

    /// Whether `outer` accepts all that `inner` does. A domain type accepts only itself and types based on it.
    pub fn holds(&self, inner: &Type, outer: &Type) -> bool {
        self.compare(inner, outer, &mut Met::default(), 0)
    }

    fn compare(&self, inner: &Type, outer: &Type, met: &mut Met, depth: usize) -> bool {
        if inner == outer && inner.names().iter().all(|name| self.unchanged.contains(name)) {
            return true;
        }
        let (inner, outer) = (self.inner.unalias(inner), self.outer.unalias(outer));
        let pair = (std::ptr::from_ref(inner), std::ptr::from_ref(outer));
        let assumptions = met.assumed.len();
        if met.refuted.contains(&pair) || depth > MAX_DEPTH {
            return false;
        }
        if !met.assumed.insert(pair) {
            return true;
        }
        let mut within = |inner: &Type, outer: &Type| self.compare(inner, outer, met, depth + 1);
        let verdict = match (inner, outer) {
            (_, Type::Any) | (Type::Null, Type::Null) | (Type::Boolean, Type::Boolean) => true,
            (Type::Union(alternatives), _) => alternatives.iter().all(|inner| within(inner, outer)),
            (Type::Named(a), Type::Named(b)) if a == b => {
                let definitions = self.inner.types().get(a).zip(self.outer.types().get(b));
                definitions.is_some_and(|(a, b)| within(&a.ty, &b.ty))
            }
            (Type::Named(name), _) => {
                matches!(outer, Type::Union(alternatives) if alternatives.iter().any(|outer| within(inner, outer)))
                    || self.inner.types().get(name).is_some_and(|definition| within(&definition.ty, outer))
            }
            (Type::Enum(values), _) => values.iter().all(|value| self.accepts_plain(outer, value)),
            (Type::Null, Type::Enum(_)) => self.accepts_plain(outer, &Value::Null),
            (Type::Boolean, Type::Enum(_)) => [true, false].iter().all(|b| self.accepts_plain(outer, &(*b).into())),
            (_, Type::Union(alternatives)) => alternatives.iter().any(|outer| within(inner, outer)),
            (Type::Integer(a), Type::Integer(b) | Type::Float(b)) | (Type::Float(a), Type::Float(b)) => {
                self.keeps_bounds(a, b)
            }
            (Type::String(a), Type::String(b)) => {
                keeps_counts((a.min_length, a.max_length), (b.min_length, b.max_length))
                    && (b.pattern.is_none() || a.pattern == b.pattern)
            }
            (Type::List(item, a), Type::List(wanted, b)) => {
                keeps_counts((a.min_items, a.max_items), (b.min_items, b.max_items))
                    && (a.unique || !b.unique)
                    && within(item, wanted)
            }
            (Type::Record { fields, rest }, Type::Record { fields: wanted, rest: others }) => {
                let is_kept = wanted.iter().all(|(name, wanted)| match fields.get(name) {
                    Some(field) => (wanted.optional || !field.optional) && within(&field.ty, &wanted.ty),
                    None => wanted.optional && rest.as_ref().is_none_or(|rest| within(rest, &wanted.ty)),
                });
                let added = fields.iter().filter(|(name, _)| !wanted.contains_key(*name)).map(|(_, field)| &field.ty);
                is_kept
                    && added.chain(rest.as_deref()).all(|ty| others.as_ref().is_some_and(|others| within(ty, others)))
            }
            _ => false,
        };
        if !verdict {
            met.assumed.truncate(assumptions);
            met.refuted.insert(pair);
        }
        verdict
    }

    fn accepts_plain(&self, outer: &Type, value: &Value) -> bool {
        let mut alternatives = self.outer.alternatives(outer).into_iter();
        alternatives.any(|ty| !matches!(ty, Type::Named(_)) && self.outer.conform(value, ty).is_ok())
    }

    /// Each limit of `outer` must follow from one of `inner`.
    fn keeps_bounds(&self, inner: &Bounds, outer: &Bounds) -> bool {
        let meets = |limit: &Option<Number>, bounds: Bounds| {
            let ty = Type::Float(bounds);
            limit.clone().is_some_and(|limit| self.outer.conform(&limit.into(), &ty).is_ok())
        };
        let none = Bounds::default;
        let least = |limit: &Option<Number>| Bounds { minimum: limit.clone(), ..none() };
        let most = |limit: &Option<Number>| Bounds { maximum: limit.clone(), ..none() };
        let Bounds { minimum, maximum, exclusive_minimum, exclusive_maximum, multiple_of } = outer;
        (minimum.is_none() || meets(&inner.minimum, least(minimum)) || meets(&inner.exclusive_minimum, least(minimum)))
            && (maximum.is_none()
                || meets(&inner.maximum, most(maximum))
                || meets(&inner.exclusive_maximum, most(maximum)))
            && (exclusive_minimum.is_none()
                || meets(&inner.exclusive_minimum, least(exclusive_minimum))
                || meets(&inner.minimum, Bounds { exclusive_minimum: exclusive_minimum.clone(), ..none() }))
            && (exclusive_maximum.is_none()
                || meets(&inner.exclusive_maximum, most(exclusive_maximum))
                || meets(&inner.maximum, Bounds { exclusive_maximum: exclusive_maximum.clone(), ..none() }))
            && (multiple_of.is_none()
                || meets(&inner.multiple_of, Bounds { multiple_of: multiple_of.clone(), ..none() }))
    }
}

type Counts = (Option<usize>, Option<usize>);

fn keeps_counts(inner: Counts, outer: Counts) -> bool {
    inner.0.unwrap_or(0) >= outer.0.unwrap_or(0) && inner.1.unwrap_or(usize::MAX) <= outer.1.unwrap_or(usize::MAX)
}
