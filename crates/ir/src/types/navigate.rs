//! Looking through names and unions to what a type is made of.

use std::collections::{BTreeSet, HashSet, VecDeque};

use intentc_base::{Diagnostic, did_you_mean};

use super::{BUILT_IN, Field, Type};
use crate::Vocabulary;

/// How many fields deep [`Vocabulary::paths`] looks.
const PATH_DEPTH: usize = 3;

/// Flattens unions. Each definition is opened once, however many routes lead to it.
fn members<'a>(ty: &'a Type, follow: impl Fn(&'a Type) -> &'a Type) -> Vec<&'a Type> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![ty]);
    while let Some(ty) = pending.pop().map(&follow) {
        match ty {
            _ if !seen.insert(std::ptr::from_ref(ty)) => {}
            Type::Union(alternatives) => pending.extend(alternatives.iter().rev()),
            single => found.push(single),
        }
    }
    found
}

impl Vocabulary {
    /// Follows aliases. A name in the result is a domain type.
    pub fn unalias<'a>(&'a self, mut ty: &'a Type) -> &'a Type {
        while let Type::Named(name) = ty
            && let Some(definition) = self.types().get(name).filter(|definition| definition.alias)
        {
            ty = &definition.ty;
        }
        ty
    }

    /// Follows aliases and domain types alike.
    pub fn underlying<'a>(&'a self, mut ty: &'a Type) -> &'a Type {
        while let Type::Named(name) = ty
            && let Some(definition) = self.types().get(name)
        {
            ty = &definition.ty;
        }
        ty
    }

    /// The members of a union, through aliases; any other type is its own only member.
    pub fn alternatives<'a>(&'a self, ty: &'a Type) -> Vec<&'a Type> {
        members(ty, |ty| self.unalias(ty))
    }

    /// The members of a union, through aliases and domain types alike.
    pub(super) fn underlying_alternatives<'a>(&'a self, ty: &'a Type) -> Vec<&'a Type> {
        members(ty, |ty| self.underlying(ty))
    }

    pub fn without_null(&self, ty: &Type) -> Type {
        let alternatives = self.alternatives(ty);
        match alternatives.contains(&&Type::Null) {
            true => Type::union(alternatives.into_iter().filter(|ty| **ty != Type::Null).cloned()),
            false => ty.clone(),
        }
    }

    /// What a value that is not null can be on the wire: no names, unions or closed sets.
    pub(crate) fn shapes(&self, ty: &Type) -> Vec<Type> {
        let shapes = |member: &Type| match member {
            Type::Null => Vec::new(),
            Type::Enum(values) => {
                let mut kinds: Vec<_> = values.iter().filter(|value| !value.is_null()).map(Type::of_scalar).collect();
                kinds.dedup();
                kinds
            }
            shape => vec![shape.clone()],
        };
        self.underlying_alternatives(ty).into_iter().flat_map(shapes).collect()
    }

    /// The union of `part` over the shapes that have one.
    fn part_type(&self, ty: &Type, part: impl Fn(Type) -> Option<Type>) -> Option<Type> {
        let shapes = self.shapes(ty).into_iter();
        let parts: Vec<_> =
            shapes.filter_map(|shape| if shape == Type::Any { Some(shape) } else { part(shape) }).collect();
        (!parts.is_empty()).then(|| Type::union(parts))
    }

    pub fn item_type(&self, list: &Type) -> Option<Type> {
        self.part_type(list, |shape| if let Type::List(item, _) = shape { Some(*item) } else { None })
    }

    pub fn value_type(&self, map: &Type) -> Option<Type> {
        self.part_type(map, |shape| match shape {
            Type::Record { fields, rest: Some(rest) } => {
                Some(Type::union(fields.into_values().map(|field| field.ty).chain([*rest])))
            }
            _ => None,
        })
    }

    pub(crate) fn is_map(&self, ty: &Type) -> bool {
        self.shapes(ty).iter().any(|shape| matches!(shape, Type::Record { rest: Some(_), .. }))
    }

    pub fn field_type(&self, record: &Type, name: &str) -> Option<Type> {
        self.part_type(record, |shape| match shape {
            Type::Record { mut fields, rest } => {
                fields.swap_remove(name).map(|field| field.ty).or(rest.map(|rest| *rest))
            }
            _ => None,
        })
    }

    /// The declared fields of a record, or of each record in a union.
    pub fn fields(&self, record: &Type) -> Vec<(String, Field)> {
        let records = self.shapes(record).into_iter();
        records
            .flat_map(|shape| if let Type::Record { fields, .. } = shape { fields } else { Default::default() })
            .collect()
    }

    /// Each chain of fields, shortest first, that leads from a `from` to a value that fits `to`. An empty chain is the
    /// value itself. Values of unknown type are not offered.
    pub fn paths(&self, from: &Type, to: &Type) -> Vec<Vec<String>> {
        let mut found = Vec::new();
        let mut queue = VecDeque::from([(Vec::new(), from.clone())]);
        while let Some((path, ty)) = queue.pop_front() {
            if *self.unalias(&ty) != Type::Any && self.assignable(&ty, to) {
                found.push(path);
            } else if path.len() < PATH_DEPTH {
                // In a union of records, a field has the types of all that share its name.
                let names: indexmap::IndexSet<String> = self.fields(&ty).into_iter().map(|(name, _)| name).collect();
                let typed = names.into_iter().filter_map(|name| Some((self.field_type(&ty, &name)?, name)));
                queue.extend(typed.map(|(field, name)| ([&path[..], &[name]].concat(), field)));
            }
        }
        found
    }

    /// Every name that can be reached from `types`.
    pub(crate) fn reachable<'a>(&'a self, types: impl IntoIterator<Item = &'a Type>) -> BTreeSet<&'a str> {
        let mut reached = BTreeSet::new();
        let mut pending: Vec<&str> = types.into_iter().flat_map(Type::names).collect();
        while let Some(name) = pending.pop() {
            if reached.insert(name) {
                pending.extend(self.types().get(name).into_iter().flat_map(|definition| definition.ty.names()));
            }
        }
        reached
    }

    pub(crate) fn domain_types_in<'a>(&'a self, ty: &'a Type) -> Vec<&'a str> {
        let is_domain = |name: &&str| self.types().get(*name).is_some_and(|definition| !definition.alias);
        self.reachable([ty]).into_iter().filter(is_domain).collect()
    }

    /// How to write a value of `ty`, for help.
    pub(crate) fn example_of(&self, ty: &Type) -> String {
        match (self.unalias(ty), self.underlying(ty)) {
            (Type::Named(name), Type::Enum(values)) => {
                format!("`{name}(…)` with {}", Type::Enum(values.clone()).with_article())
            }
            (Type::Named(name), _) if self.resolver_of(ty).is_none() => format!("`{name}(…)`"),
            _ => ty.with_article(),
        }
    }

    pub(crate) fn unknown_type(&self, name: &str) -> Diagnostic {
        let usual = match name.to_lowercase().as_str() {
            "int" | "long" => Some("integer"),
            "number" | "double" | "decimal" => Some("float"),
            "str" | "text" => Some("string"),
            "bool" => Some("boolean"),
            "array" => Some("list<any>"),
            "object" | "dict" => Some("map<any>"),
            _ => None,
        };
        let known = self.types().keys().map(String::as_str).chain(BUILT_IN.into_iter().take(6));
        let help = usual.map_or_else(|| did_you_mean(name, known), |usual| format!("did you mean `{usual}`?"));
        Diagnostic::error("unknown-type", format!("there is no type `{name}`")).help(help)
    }
}
