//! The closed set of operations, and the types that they speak of.

mod admit;
mod condition;
mod extension;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::types::Table;
use crate::{Expr, Field, Type};
pub use condition::Condition;
pub use extension::Extension;

/// A consistent vocabulary. [`Vocabulary::extended`] is the only way to put anything in one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Vocabulary {
    types: IndexMap<String, TypeDef>,
    operations: IndexMap<String, Operation>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypeDef {
    pub ty: Type,
    pub description: Option<String>,
    /// Only another name for `ty`, and no domain type.
    pub alias: bool,
    /// Overrides what [`Vocabulary::is_identifier`] would conclude.
    pub identifier: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Read,
    /// A write that may be retried.
    Idempotent,
    #[default]
    Write,
    /// A gate of a contract. No user's vocabulary can declare it.
    Check,
}

impl Effect {
    pub fn writes(self) -> bool {
        matches!(self, Effect::Idempotent | Effect::Write)
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Operation {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// A step in plain words, with `{parameter}` for each operand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub says: Option<String>,
    pub effect: Effect,
    /// Its source did not say what it does, so it is a write to be safe.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub effect_assumed: bool,
    /// This read turns the id that it takes into the entity that it returns.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resolves: bool,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub params: IndexMap<String, Field>,
    /// Operands that the vocabulary gives. One that is also in `params` is a default; any other is fixed.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub supplied: IndexMap<String, Supplied>,
    /// Parameters that refuse a value from an untrusted result.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub protected: BTreeSet<String>,
    pub returns: Type,
    /// Its result may hold what strangers wrote.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub untrusted: bool,
    /// Entities that its conditions see, each by the parameter that holds its id.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub sees: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<Condition>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ensures: Vec<Condition>,
    /// Operations that this one need not keep its place among.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub independent_of: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
    /// How the backend is to make the call. Only the backend reads it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Supplied {
    #[serde(rename = "type")]
    pub ty: Type,
    /// An expression of literals and `context`.
    pub value: Expr,
}

impl Operation {
    fn types(&self) -> impl Iterator<Item = &Type> {
        let supplied = self.supplied.values().map(|supplied| &supplied.ty);
        self.params.values().map(|param| &param.ty).chain(supplied).chain([&self.returns])
    }

    /// The type of a parameter, or of an operand that is fixed.
    pub fn operand_type(&self, name: &str) -> Option<&Type> {
        self.params.get(name).map(|param| &param.ty).or_else(|| Some(&self.supplied.get(name)?.ty))
    }

    /// The operands that the vocabulary gives to a step for which `is_given` says what it gives itself.
    pub(crate) fn supplying(&self, is_given: impl Fn(&str) -> bool) -> impl Iterator<Item = (&String, &Supplied)> {
        self.supplied.iter().filter(move |(name, _)| !(self.params.contains_key(*name) && is_given(name)))
    }
}

/// A read that turns an id into an entity.
#[derive(Clone, Copy, Debug)]
pub struct Resolver<'a> {
    pub operation: &'a str,
    pub param: &'a str,
    pub id: &'a Type,
    pub entity: &'a Type,
}

impl Vocabulary {
    pub fn types(&self) -> &IndexMap<String, TypeDef> {
        &self.types
    }

    pub fn operations(&self) -> &IndexMap<String, Operation> {
        &self.operations
    }

    /// An operation as its backend sees it. A result whose type is text under another name is plain text, so that a
    /// reply of `4582` is not read as a number.
    pub fn on_the_wire(&self, op: &str) -> Cow<'_, Operation> {
        let operation = &self.operations[op];
        match (&operation.returns, self.underlying(&operation.returns)) {
            (Type::Named(_), text @ Type::String(_)) => {
                Cow::Owned(Operation { returns: text.clone(), ..operation.clone() })
            }
            _ => Cow::Borrowed(operation),
        }
    }

    pub fn resolvers(&self) -> impl Iterator<Item = Resolver<'_>> {
        self.operations.iter().filter(|(_, operation)| operation.resolves).filter_map(|(name, operation)| {
            let (param, id) = operation.params.iter().find(|(_, param)| !param.optional)?;
            Some(Resolver { operation: name, param, id: &id.ty, entity: &operation.returns })
        })
    }

    /// The first read that gives an `entity` for its id.
    pub fn resolver_of(&self, entity: &Type) -> Option<Resolver<'_>> {
        self.resolvers().find(|resolver| self.unalias(resolver.entity) == self.unalias(entity))
    }

    /// The first read that resolves the id in the operand `param` of `operation`.
    pub(crate) fn resolver_for(&self, operation: &Operation, param: &str) -> Option<Resolver<'_>> {
        let id = self.unalias(operation.operand_type(param)?);
        self.resolvers().find(|resolver| matches!(id, Type::Named(_)) && self.unalias(resolver.id) == id)
    }

    /// The operands besides the id that `operation` has in common with `resolver`, such as the repository of an issue.
    /// A lookup that did not pass them on would show a condition another entity than the one that is acted on.
    pub(crate) fn shared_operands<'a>(&'a self, operation: &'a Operation, resolver: Resolver<'a>) -> Vec<&'a String> {
        let read = &self.operations[resolver.operation];
        let is_shared = |name: &&String| {
            let types = operation.operand_type(name).zip(read.operand_type(name));
            *name != resolver.param && types.is_some_and(|(ours, theirs)| self.comparable_operands(ours, theirs))
        };
        let fixed = read.supplied.keys().filter(|name| !read.params.contains_key(*name));
        read.params.keys().chain(fixed).filter(is_shared).collect()
    }

    /// Closed sets with no member in common, such as the `method`s of two tools, say nothing of each other.
    fn comparable_operands(&self, a: &Type, b: &Type) -> bool {
        match (self.underlying(a), self.underlying(b)) {
            (Type::Enum(a), Type::Enum(b)) => a.iter().any(|value| b.contains(value)),
            _ => self.comparable(a, b),
        }
    }

    /// The field in which an entity carries the id that `resolver` takes.
    pub fn key_field(&self, resolver: Resolver) -> Option<String> {
        let fields = self.fields(resolver.entity).into_iter();
        let mut ids: Vec<String> = fields.filter(|(_, field)| field.ty == *resolver.id).map(|(name, _)| name).collect();
        match ["id", resolver.param].into_iter().rfind(|name| ids.iter().any(|id| id == name)) {
            Some(name) => Some(name.to_owned()),
            // The only string of a record may be its title, but its only OrderId is an id.
            None => ids.pop().filter(|_| ids.is_empty() && matches!(self.unalias(resolver.id), Type::Named(_))),
        }
    }

    /// Whether values of `ty` name something, so that a model may copy one but never make one up.
    pub fn is_identifier(&self, ty: &Type) -> bool {
        let by_format = || match self.underlying(ty) {
            Type::String(rules) => {
                matches!(rules.format.as_deref(), Some("email" | "uuid" | "uri" | "url" | "hostname"))
            }
            _ => false,
        };
        let Type::Named(name) = ty else { return by_format() };
        self.types.get(name).and_then(|definition| definition.identifier).unwrap_or_else(|| {
            let by_name = ["Id", "ID", "_id", "Email", "EmailAddress"].iter().any(|ending| name.ends_with(ending));
            by_name || by_format() || self.resolvers().any(|resolver| resolver.id == ty)
        })
    }

    pub(crate) fn independent(&self, a: &str, b: &str) -> bool {
        let declares =
            |a: &str, b: &str| self.operations.get(a).is_some_and(|operation| operation.independent_of.contains(b));
        declares(a, b) || declares(b, a)
    }

    /// Only the named operations, with the types that they and `types` reach.
    pub fn slice<'a>(&'a self, operations: &BTreeSet<&str>, types: impl Iterator<Item = &'a Type>) -> Vocabulary {
        // An operation is admitted only with the resolvers of the entities that it sees, and those may see others.
        let mut operations: BTreeSet<&str> = operations.clone();
        let mut pending: Vec<&str> = operations.iter().copied().collect();
        while let Some(name) = pending.pop() {
            let Some(operation) = self.operations.get(name) else { continue };
            let resolvers = operation.sees.values().filter_map(|param| self.resolver_for(operation, param));
            pending.extend(resolvers.map(|resolver| resolver.operation).filter(|name| operations.insert(name)));
        }
        // They keep their order, which decides between two resolvers.
        let used = || self.operations.iter().filter(|(name, _)| operations.contains(name.as_str()));
        let names = self.reachable(used().flat_map(|(_, operation)| operation.types()).chain(types));
        let trimmed = |(name, operation): (&String, &Operation)| {
            let mut operation = operation.clone();
            operation.independent_of.retain(|other| operations.contains(other.as_str()));
            (name.clone(), operation)
        };
        Vocabulary {
            types: names
                .into_iter()
                .filter_map(|name| Some((name.to_owned(), self.types.get(name)?.clone())))
                .collect(),
            operations: used().map(trimmed).collect(),
        }
    }
}

/// A stored vocabulary passes the same check as any other.
impl<'de> Deserialize<'de> for Vocabulary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Vocabulary, D::Error> {
        Vocabulary::built_in(Extension::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl Serialize for TypeDef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut table = Table::of(&self.ty);
        (table.description, table.alias, table.identifier) =
            (self.description.clone(), self.alias.then_some(true), self.identifier);
        table.write(serializer)
    }
}

impl<'de> Deserialize<'de> for TypeDef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<TypeDef, D::Error> {
        Table::read(deserializer, |mut table| {
            let (description, alias, identifier) =
                (table.description.take(), table.alias.take(), table.identifier.take());
            Ok(TypeDef { ty: table.into_type()?, description, alias: alias.unwrap_or(false), identifier })
        })
    }
}
