//! Types as files hold them: notation where that says everything, and otherwise a table.

use std::fmt;

use indexmap::IndexMap;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Number, Value};

use super::{Bounds, Field, ListRules, Pattern, TextRules, Type, notation_error};

/// Every key that a type, a field or a type's definition may have.
#[serde_with::skip_serializing_none]
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Table {
    pub description: Option<String>,
    #[serde(rename = "type", alias = "base")]
    base: Option<String>,
    #[serde(alias = "enum")]
    values: Option<Vec<Value>>,
    pattern: Option<String>,
    format: Option<String>,
    min_length: Option<usize>,
    max_length: Option<usize>,
    minimum: Option<Number>,
    maximum: Option<Number>,
    exclusive_minimum: Option<Number>,
    exclusive_maximum: Option<Number>,
    multiple_of: Option<Number>,
    items: Option<Type>,
    min_items: Option<usize>,
    max_items: Option<usize>,
    unique: Option<bool>,
    fields: Option<IndexMap<String, Field>>,
    rest: Option<Type>,
    any_of: Option<Vec<Type>>,
    optional: Option<bool>,
    #[serde(default, deserialize_with = "present")]
    default: Option<Value>,
    pub alias: Option<bool>,
    pub identifier: Option<bool>,
}

/// A default of null is still a default.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Table {
    /// Reads notation or a table. `finish` runs inside the deserializer, so that its errors get the table's place.
    pub fn read<'de, D: Deserializer<'de>, T>(
        deserializer: D,
        finish: fn(Table) -> Result<T, String>,
    ) -> Result<T, D::Error> {
        struct Either<T>(fn(Table) -> Result<T, String>);
        impl<'de, T> Visitor<'de> for Either<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a type such as \"string\", or a table that describes one")
            }

            fn visit_str<E: de::Error>(self, notation: &str) -> Result<T, E> {
                (self.0)(Table { base: Some(notation.to_owned()), ..Table::default() }).map_err(E::custom)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                (self.0)(Table::deserialize(de::value::MapAccessDeserializer::new(map))?).map_err(de::Error::custom)
            }
        }
        deserializer.deserialize_any(Either(finish))
    }

    pub fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.base {
            Some(notation) if *self == (Table { base: self.base.clone(), ..Table::default() }) => {
                notation.serialize(serializer)
            }
            _ => self.serialize(serializer),
        }
    }

    /// The type that the table describes. A key that is left over would be a rule that nobody enforces, so it is an error.
    pub fn into_type(mut self) -> Result<Type, String> {
        let ty = self.take_type()?;
        if self == Table::default() {
            return Ok(ty);
        }
        let left = serde_json::to_value(&self).ok().and_then(|left| left.as_object()?.keys().next().cloned());
        Err(format!("`{}` has no meaning here, for {}", left.unwrap_or_default(), ty.with_article()))
    }

    fn take_type(&mut self) -> Result<Type, String> {
        let parse = |notation: &str| {
            Type::parse(notation).map_err(|fault| notation_error::<de::value::Error>(fault).to_string())
        };
        let base = match self.base.take().as_deref() {
            None | Some("record") if self.fields.is_some() || self.rest.is_some() => {
                return Ok(Type::Record {
                    fields: self.fields.take().unwrap_or_default(),
                    rest: self.rest.take().map(Box::new),
                });
            }
            None | Some("list") if self.items.is_some() => Type::list(self.items.take().unwrap_or_default()),
            Some(notation) => parse(notation)?,
            None if self.values.is_some() => Type::Any,
            None => match self.any_of.take() {
                Some(alternatives) if !alternatives.is_empty() => return Ok(Type::union(alternatives)),
                _ => {
                    return Err("say what the type is, with `type`, `values`, `fields`, `items` or `any_of`".to_owned());
                }
            },
        };
        if let Some(values) = self.values.take() {
            let fits = |value: &&Value| base == Type::Any || crate::Vocabulary::default().conform(value, &base).is_ok();
            return match values.iter().find(|value| !fits(value)) {
                _ if values.is_empty() => Err("`values` is empty, so nothing could have this type".to_owned()),
                Some(value) => Err(format!("{value} in `values` is not {}", base.with_article())),
                None => Ok(Type::Enum(values)),
            };
        }
        Ok(match base {
            Type::Integer(_) => Type::Integer(self.take_bounds()),
            Type::Float(_) => Type::Float(self.take_bounds()),
            Type::String(_) => Type::String(TextRules {
                pattern: self.pattern.take().as_deref().map(Pattern::new),
                format: self.format.take(),
                min_length: self.min_length.take(),
                max_length: self.max_length.take(),
            }),
            Type::List(item, _) => {
                let unique = self.unique.take().unwrap_or(false);
                Type::List(
                    item,
                    ListRules { min_items: self.min_items.take(), max_items: self.max_items.take(), unique },
                )
            }
            other => other,
        })
    }

    fn take_bounds(&mut self) -> Bounds {
        Bounds {
            minimum: self.minimum.take(),
            maximum: self.maximum.take(),
            exclusive_minimum: self.exclusive_minimum.take(),
            exclusive_maximum: self.exclusive_maximum.take(),
            multiple_of: self.multiple_of.take(),
        }
    }

    pub fn of(ty: &Type) -> Table {
        let notation = ty.to_string();
        if Type::parse(&notation).is_ok_and(|parsed| parsed == *ty) {
            return Table { base: Some(notation), ..Table::default() };
        }
        let empty = Table::default();
        match ty.clone() {
            Type::Integer(bounds) | Type::Float(bounds) => {
                let Bounds { minimum, maximum, exclusive_minimum, exclusive_maximum, multiple_of } = bounds;
                Table {
                    base: Some(notation),
                    minimum,
                    maximum,
                    exclusive_minimum,
                    exclusive_maximum,
                    multiple_of,
                    ..empty
                }
            }
            Type::String(TextRules { pattern, format, min_length, max_length }) => {
                let pattern = pattern.map(|pattern| pattern.as_str().to_owned());
                Table { base: Some(notation), pattern, format, min_length, max_length, ..empty }
            }
            Type::Enum(values) => Table { values: Some(values), ..empty },
            Type::List(item, ListRules { min_items, max_items, unique }) => {
                Table { items: Some(*item), min_items, max_items, unique: unique.then_some(true), ..empty }
            }
            Type::Record { fields, rest } => Table { fields: Some(fields), rest: rest.map(|rest| *rest), ..empty },
            Type::Union(alternatives) => Table { any_of: Some(alternatives), ..empty },
            Type::Any | Type::Null | Type::Boolean | Type::Named(_) => Table { base: Some(notation), ..empty },
        }
    }
}

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Table::of(self).write(serializer)
    }
}

impl<'de> Deserialize<'de> for Type {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Type, D::Error> {
        Table::read(deserializer, |table| Table { description: None, ..table }.into_type())
    }
}

impl Serialize for Field {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Field { ty, optional, default, description } = self.clone();
        Table { optional: (optional && default.is_none()).then_some(true), default, description, ..Table::of(&ty) }
            .write(serializer)
    }
}

impl<'de> Deserialize<'de> for Field {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Field, D::Error> {
        Table::read(deserializer, |mut table| {
            let (default, description) = (table.default.take(), table.description.take());
            let marked =
                table.base.as_mut().is_some_and(|notation| notation.ends_with('?') && notation.pop().is_some());
            let optional = table.optional.take().unwrap_or(false) || marked || default.is_some();
            Ok(Field { ty: table.into_type()?, optional, default, description })
        })
    }
}
