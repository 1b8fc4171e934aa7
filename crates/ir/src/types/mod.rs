//! Types of levels 0 and 1. What a [`Type::Named`] stands for is the vocabulary's business.

mod assign;
mod conform;
mod navigate;
mod notation;
mod pattern;
mod table;

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use indexmap::IndexMap;
use serde_json::{Number, Value};

pub use conform::Misfit;
pub(crate) use notation::{BUILT_IN, notation_error, type_notation};
pub use pattern::Pattern;
pub(crate) use table::Table;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Type {
    /// Any JSON. What is taken from it is checked when the plan runs.
    #[default]
    Any,
    Null,
    Boolean,
    Integer(Bounds),
    Float(Bounds),
    String(TextRules),
    /// A closed set of values.
    Enum(Vec<Value>),
    List(Box<Type>, ListRules),
    /// Named fields, and the type of any others. A map has only the others.
    Record {
        fields: IndexMap<String, Field>,
        rest: Option<Box<Type>>,
    },
    /// An option is a union with [`Type::Null`].
    Union(Vec<Type>),
    Named(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bounds {
    pub minimum: Option<Number>,
    pub maximum: Option<Number>,
    pub exclusive_minimum: Option<Number>,
    pub exclusive_maximum: Option<Number>,
    pub multiple_of: Option<Number>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextRules {
    pub pattern: Option<Pattern>,
    /// A hint for models and people, such as `email` or `date`. It is not checked.
    pub format: Option<String>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ListRules {
    pub min_items: Option<usize>,
    pub max_items: Option<usize>,
    pub unique: bool,
}

/// A field of a record, or a parameter of an operation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    pub ty: Type,
    /// It may be left out, which is not the same as null.
    pub optional: bool,
    /// What the tool assumes when it is left out. It is not sent.
    pub default: Option<Value>,
    pub description: Option<String>,
}

/// A float of 2^53 or more may have been rounded, and a rounded id names something else.
pub(crate) fn is_exactly_whole(number: &Number) -> bool {
    !number.is_f64() || number.as_f64().is_some_and(|float| float.fract() == 0.0 && float.abs() < 2f64.powi(53))
}

impl Field {
    pub fn new(ty: Type) -> Field {
        Field { ty, ..Field::default() }
    }
}

impl Type {
    pub fn string() -> Type {
        Type::String(TextRules::default())
    }

    pub fn integer() -> Type {
        Type::Integer(Bounds::default())
    }

    pub fn float() -> Type {
        Type::Float(Bounds::default())
    }

    pub fn list(item: Type) -> Type {
        Type::List(item.into(), ListRules::default())
    }

    pub fn map(value: Type) -> Type {
        Type::Record { fields: IndexMap::new(), rest: Some(value.into()) }
    }

    /// A flat union with no repeats, in which closed sets are joined.
    pub fn union(alternatives: impl IntoIterator<Item = Type>) -> Type {
        let mut flat: Vec<Type> = Vec::new();
        let (mut set, mut values) = (None, HashSet::new());
        // A long list of records has as many types as items, so each is compared only with those that may equal it.
        let mut alike: HashMap<u64, Vec<usize>> = HashMap::new();
        for alternative in alternatives {
            for ty in if let Type::Union(inner) = alternative { inner } else { vec![alternative] } {
                if let Type::Enum(mut more) = ty {
                    more.retain(|value| values.insert(value.clone()));
                    let at = *set.get_or_insert(flat.len());
                    match flat.get_mut(at) {
                        Some(Type::Enum(known)) => known.extend(more),
                        _ => flat.push(Type::Enum(more)),
                    }
                    continue;
                }
                let places = alike.entry(ty.digest()).or_default();
                if places.iter().all(|at| flat[*at] != ty) {
                    places.push(flat.len());
                    flat.push(ty);
                }
            }
        }
        if flat.len() == 1 { flat.remove(0) } else { Type::Union(flat) }
    }

    /// The same for equal types, whatever the order of their fields.
    fn digest(&self) -> u64 {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        match self {
            Type::Enum(values) => hasher.hash_one(values),
            Type::Named(name) => hasher.hash_one(name),
            Type::List(item, _) => hasher.hash_one(item.digest()),
            Type::Union(alternatives) => hasher.hash_one(alternatives.iter().map(Type::digest).collect::<Vec<_>>()),
            Type::Record { fields, .. } => {
                fields.iter().fold(0, |all, (name, field)| all ^ hasher.hash_one((name, field.ty.digest())))
            }
            _ => hasher.hash_one(std::mem::discriminant(self)),
        }
    }

    /// The kind of a JSON value, with nothing said of what is inside it.
    pub(crate) fn of_scalar(value: &Value) -> Type {
        match value {
            Value::Null => Type::Null,
            Value::Bool(_) => Type::Boolean,
            Value::Number(number) if is_exactly_whole(number) => Type::integer(),
            Value::Number(_) => Type::float(),
            Value::String(_) => Type::string(),
            Value::Array(_) => Type::list(Type::Any),
            Value::Object(_) => Type::map(Type::Any),
        }
    }

    pub(crate) fn is_number(&self) -> bool {
        matches!(self, Type::Integer(_) | Type::Float(_))
    }

    pub(crate) fn same_kind(&self, other: &Type) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other) || (self.is_number() && other.is_number())
    }

    /// Visits this type and each one written inside it. Names are not followed.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Type)) {
        visit(self);
        match self {
            Type::List(item, _) => item.walk(visit),
            Type::Record { fields, rest } => {
                fields.values().map(|field| &field.ty).chain(rest.as_deref()).for_each(|ty| ty.walk(visit));
            }
            Type::Union(alternatives) => alternatives.iter().for_each(|ty| ty.walk(visit)),
            _ => {}
        }
    }

    /// The names written inside this type.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        self.walk(&mut |ty| {
            if let Type::Named(name) = ty {
                names.push(name.as_str());
            }
        });
        names
    }
}
