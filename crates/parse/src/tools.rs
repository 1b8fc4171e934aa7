//! The vocabulary as the model sees it: ids in place of entities, and no need for operands that the compiler can fill.

use std::collections::HashSet;

use intentc_ir::{Field, Operation, Type, Vocabulary};
use serde_json::{Map, Value, json};

use crate::grounding::paths;
use crate::wording::{only_tells, split_name};

/// Recursive types are shown this deep.
const SHOWN_DEPTH: usize = 6;
/// The most fields of a result that the model is told of.
const SHOWN_RESULTS: usize = 12;

pub(crate) struct Tool<'a> {
    pub name: &'a str,
    pub operation: &'a Operation,
    /// Those that the model must give come first.
    pub params: Vec<Param<'a>>,
    pub acts: bool,
    /// The fields of its result that have no domain type, as paths.
    pub results: Vec<String>,
}

pub(crate) struct Param<'a> {
    pub name: &'a str,
    /// The name that the model sees.
    pub shown: &'a str,
    pub field: &'a Field,
    /// The other parameter, and the fields within it, that this one is filled from unless the request gives its own.
    pub filled_from: Option<(&'a str, Vec<String>)>,
}

impl Param<'_> {
    pub fn is_required(&self) -> bool {
        !self.field.optional && self.filled_from.is_none()
    }
}

impl<'a> Tool<'a> {
    pub fn all(vocabulary: &'a Vocabulary) -> Vec<Tool<'a>> {
        let tool = |(name, operation): (&'a String, &'a Operation)| {
            let param = |(name, field): (&'a String, &'a Field)| Param {
                name,
                shown: shown_name(vocabulary, operation, name),
                field,
                filled_from: filled_from(vocabulary, operation, name),
            };
            let mut params: Vec<Param> = operation.params.iter().map(param).collect();
            params.sort_by_key(|param| !param.is_required());
            Tool { name, operation, params, acts: acts(name, operation), results: plain_fields(operation, vocabulary) }
        };
        vocabulary.operations().iter().map(tool).collect()
    }

    pub fn signature(&self, vocabulary: &Vocabulary) -> Value {
        let mut properties = Map::new();
        for param in &self.params {
            let mut schema = field_schema(vocabulary, param.field, 0);
            if let Some((_, path)) = &param.filled_from {
                schema.insert("description".into(), format!("Leave out to use the {}.", path.join(".")).into());
            }
            properties.insert(param.shown.to_owned(), schema.into());
        }
        let required: Vec<_> =
            self.params.iter().filter(|param| param.is_required()).map(|param| param.shown).collect();
        let parameters = json!({"type": "object", "properties": properties, "required": required});
        let mut signature =
            json!({"name": self.name, "description": self.operation.description, "parameters": parameters});
        if !self.results.is_empty() {
            signature["returns"] = self.shown_results(vocabulary).into();
        }
        signature
    }

    /// Those that some parameter is named like come first, and then the shallow ones.
    fn shown_results(&self, vocabulary: &Vocabulary) -> Vec<&str> {
        let mut fields: Vec<&str> = self.results.iter().map(String::as_str).collect();
        if fields.len() > SHOWN_RESULTS {
            let last_word = |name: &str| split_name(name).pop();
            let wanted: HashSet<_> = vocabulary
                .operations()
                .values()
                .flat_map(|other| other.params.keys())
                .map(|name| last_word(name))
                .collect();
            fields.sort_by_cached_key(|field| !wanted.contains(&last_word(field)));
            fields.truncate(SHOWN_RESULTS);
        }
        fields
    }
}

/// Whether an operation is taken to change something. One whose effect is only assumed needs approval as a write, but if it
/// says that it only finds something out then a question may ask for it.
pub(crate) fn acts(name: &str, operation: &Operation) -> bool {
    operation.effect.writes() && !(operation.effect_assumed && only_tells(name, &operation.description))
}

/// None if nothing else could take them, or if the result has a domain type, by which it is passed on.
fn plain_fields(operation: &Operation, vocabulary: &Vocabulary) -> Vec<String> {
    if vocabulary.operations().len() < 2 || !is_plain(vocabulary, &operation.returns) {
        return Vec::new();
    }
    let scalars = Type::Union(vec![Type::string(), Type::float(), Type::list(Type::Any)]);
    let fields = paths(vocabulary, &operation.returns, &scalars).into_iter().filter(|path| !path.is_empty());
    fields.map(|path| path.join(".")).collect()
}

/// Whether it is no domain type.
pub(crate) fn is_plain(vocabulary: &Vocabulary, ty: &Type) -> bool {
    !matches!(vocabulary.unalias(ty), Type::Named(_))
}

/// An entity goes by the name of its id, unless that would be ambiguous.
fn shown_name<'a>(vocabulary: &'a Vocabulary, operation: &Operation, name: &'a str) -> &'a str {
    let id_name = |field: &Field| vocabulary.resolver_of(&field.ty).map(|resolver| resolver.param);
    let is_free = |id: &&str| {
        !operation.params.contains_key(*id)
            && operation.params.values().filter(|field| id_name(field) == Some(id)).count() == 1
    };
    id_name(&operation.params[name]).filter(is_free).unwrap_or(name)
}

/// The one way in which the operation's entities reach the parameter `name`.
fn filled_from<'a>(vocabulary: &Vocabulary, operation: &'a Operation, name: &str) -> Option<(&'a str, Vec<String>)> {
    let wanted = &operation.params[name];
    let is_entity = |field: &Field| vocabulary.resolver_of(&field.ty).is_some();
    if wanted.optional || is_entity(wanted) || !names_something(vocabulary, &wanted.ty) {
        return None;
    }
    let mut ways = Vec::new();
    for (source, field) in operation.params.iter().filter(|(_, field)| !field.optional && is_entity(field)) {
        // Beside an entity, an id of its own kind means another one.
        if vocabulary.resolver_of(&field.ty).is_some_and(|resolver| *resolver.id == wanted.ty) {
            return None;
        }
        ways.extend(paths(vocabulary, &field.ty, &wanted.ty).into_iter().map(|path| (source.as_str(), path)));
    }
    ways.pop().filter(|_| ways.is_empty())
}

/// Whether the result of `operation` holds an entity or an id of the domain type `ty` that its operands did not.
pub(crate) fn introduces(vocabulary: &Vocabulary, operation: &Operation, ty: &Type) -> bool {
    let holds = |from: &Type, to: &Type| !vocabulary.paths(from, to).is_empty();
    let id = vocabulary.resolver_of(ty).map_or(ty, |resolver| resolver.id);
    names_something(vocabulary, ty)
        && !operation.resolves
        && holds(&operation.returns, ty)
        && !operation.params.values().any(|param| holds(&param.ty, ty) || holds(&param.ty, id))
}

/// An entity's own status or amount is no answer to which one is wanted, so only these are ever filled.
fn names_something(vocabulary: &Vocabulary, ty: &Type) -> bool {
    !is_plain(vocabulary, ty)
        && (vocabulary.is_identifier(ty) || matches!(vocabulary.underlying(ty), Type::Record { .. }))
}

fn field_schema(vocabulary: &Vocabulary, field: &Field, depth: usize) -> Map<String, Value> {
    let mut schema = schema(vocabulary, &field.ty, depth);
    schema.extend(field.description.clone().map(|text| ("description".to_owned(), text.into())));
    schema.extend(field.default.clone().map(|value| ("default".to_owned(), value)));
    schema
}

fn schema(vocabulary: &Vocabulary, ty: &Type, depth: usize) -> Map<String, Value> {
    let inner = |ty| Value::from(schema(vocabulary, ty, depth + 1));
    let schema = match ty {
        _ if depth > SHOWN_DEPTH => json!({}),
        Type::Named(name) => {
            let Some(definition) = vocabulary.types().get(name) else { return Map::new() };
            if let Some(resolver) = vocabulary.resolver_of(ty) {
                return schema(vocabulary, resolver.id, depth + 1);
            }
            let mut schema = schema(vocabulary, &definition.ty, depth);
            schema.extend(definition.description.clone().map(|text| ("description".to_owned(), text.into())));
            return schema;
        }
        Type::Any => json!({}),
        Type::Null => json!({"type": "null"}),
        Type::Boolean => json!({"type": "boolean"}),
        Type::Integer(bounds) => json!({"type": "integer", "minimum": bounds.minimum, "maximum": bounds.maximum}),
        Type::Float(bounds) => json!({"type": "number", "minimum": bounds.minimum, "maximum": bounds.maximum}),
        Type::String(rules) => {
            let needs_pattern = rules.format.is_none();
            let pattern = rules.pattern.as_ref().filter(|_| needs_pattern).map(|pattern| pattern.as_str());
            json!({"type": "string", "format": rules.format, "pattern": pattern})
        }
        Type::Enum(values) => json!({"type": values.iter().all(Value::is_string).then_some("string"), "enum": values}),
        Type::List(item, _) => json!({"type": "array", "items": inner(item)}),
        Type::Union(alternatives) => json!({"anyOf": alternatives.iter().map(inner).collect::<Vec<_>>()}),
        Type::Record { fields, rest } => {
            let (required, optional): (Vec<_>, Vec<_>) = fields.iter().partition(|(_, field)| !field.optional);
            let properties: Map<_, _> = (required.iter().chain(&optional))
                .map(|(name, field)| ((*name).clone(), field_schema(vocabulary, field, depth + 1).into()))
                .collect();
            let required: Vec<_> = required.into_iter().map(|(name, _)| name).collect();
            json!({
                "type": "object",
                "properties": (!properties.is_empty()).then_some(properties),
                "required": (!required.is_empty()).then_some(required),
                "additionalProperties": rest.as_deref().map(inner),
            })
        }
    };
    let Value::Object(mut schema) = schema else { return Map::new() };
    schema.retain(|_, value| !value.is_null());
    schema
}
