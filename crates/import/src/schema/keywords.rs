//! The kinds of JSON value, and the keywords that speak of each.

use serde_json::Value;

use super::{Converted, Part};

/// Keywords that constrain a value in a way that no type can say.
pub const UNHELD: [&str; 10] = [
    "not",
    "if",
    "contains",
    "patternProperties",
    "propertyNames",
    "minProperties",
    "maxProperties",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
];

const OF_KIND: [(Kind, &[&str]); 4] = [
    (Kind::Object, &["properties", "required", "additionalProperties", "unevaluatedProperties", "patternProperties"]),
    (Kind::Array, &["items", "prefixItems", "unevaluatedItems", "minItems", "maxItems", "uniqueItems"]),
    (Kind::String, &["pattern", "minLength", "maxLength"]),
    (Kind::Number, &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]),
];

pub fn constrains(keyword: &str) -> bool {
    matches!(keyword, "type" | "enum" | "const" | "format")
        || UNHELD.contains(&keyword)
        || OF_KIND.iter().any(|(_, keywords)| keywords.contains(&keyword))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    /// What the `type`s of all of `parts` allow, or `None` if they say nothing.
    pub fn declared(parts: &[Part]) -> Converted<Option<Vec<Kind>>> {
        let mut common: Option<Vec<Kind>> = None;
        for part in parts {
            let Some(own) = Kind::declared_by(part)? else { continue };
            common = Some(match common {
                None => own,
                Some(others) => distinct(others.iter().flat_map(|a| own.iter().filter_map(|b| a.shared_with(*b)))),
            });
        }
        Ok(common)
    }

    fn declared_by(part: &Part) -> Converted<Option<Vec<Kind>>> {
        let Some(declared) = part.get("type") else { return Ok(None) };
        let names = if declared.schema.is_array() { declared.items() } else { vec![declared.clone()] };
        if names.is_empty() {
            return Err(declared.must_be("one or more types"));
        }
        let mut kinds = Vec::new();
        for name in names {
            // YAML reads an unquoted `null` in a list of types as the value.
            let spelling = if name.schema.is_null() { Some("null") } else { name.schema.as_str() };
            // Function definitions are often written with the names of their own language.
            kinds.push(match spelling.unwrap_or_default().to_ascii_lowercase().as_str() {
                "any" => return Ok(None),
                "null" | "none" => Kind::Null,
                "boolean" | "bool" => Kind::Boolean,
                "integer" | "int" | "long" => Kind::Integer,
                "number" | "float" | "double" => Kind::Number,
                "string" | "str" | "char" | "file" => Kind::String,
                "array" | "list" | "tuple" | "arraylist" => Kind::Array,
                "object" | "dict" | "hashmap" => Kind::Object,
                _ => return Err(name.must_be("a type: string, integer, number, boolean, array, object or null")),
            });
        }
        Ok(Some(distinct(kinds)))
    }

    /// The kinds that the keywords of schemas with no `type` speak of.
    pub fn inferred(parts: &[Part]) -> Vec<Kind> {
        // `required: true` speaks of the value's owner.
        let uses = |part: &Part, keyword: &str| {
            part.has(keyword) && !(keyword == "required" && part.schema[keyword].is_boolean())
        };
        let spoken_of = |keywords: &[&str]| parts.iter().any(|part| keywords.iter().any(|keyword| uses(part, keyword)));
        OF_KIND.into_iter().filter(|(_, keywords)| spoken_of(keywords)).map(|(kind, _)| kind).collect()
    }

    pub fn of(value: &Value) -> Kind {
        match value {
            Value::Null => Kind::Null,
            Value::Bool(_) => Kind::Boolean,
            Value::Number(number) if number.as_f64().is_some_and(|float| float.fract() == 0.0) => Kind::Integer,
            Value::Number(_) => Kind::Number,
            Value::String(_) => Kind::String,
            Value::Array(_) => Kind::Array,
            Value::Object(_) => Kind::Object,
        }
    }

    pub fn is_among(self, kinds: &[Kind]) -> bool {
        kinds.iter().any(|kind| self.shared_with(*kind) == Some(self))
    }

    fn shared_with(self, other: Kind) -> Option<Kind> {
        match (self, other) {
            (Kind::Integer, Kind::Number) | (Kind::Number, Kind::Integer) => Some(Kind::Integer),
            _ => (self == other).then_some(self),
        }
    }
}

fn distinct(kinds: impl IntoIterator<Item = Kind>) -> Vec<Kind> {
    let mut distinct = Vec::new();
    for kind in kinds {
        if !distinct.contains(&kind) {
            distinct.push(kind);
        }
    }
    distinct
}
