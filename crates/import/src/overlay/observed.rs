//! The type that results have been seen to have. Only their shapes go into it, never their values.

use indexmap::IndexMap;
use intentc_ir::{Field, Type};
use serde_json::{Map, Value};

/// Anything deeper is `any`, which keeps a suggestion short enough to read.
const MAX_DEPTH: usize = 5;

pub(super) fn shape_of(values: &[&Value]) -> Type {
    shape(values, 0)
}

fn shape(values: &[&Value], depth: usize) -> Type {
    // Null alone says nothing of what is there at other times.
    if depth > MAX_DEPTH || values.iter().all(|value| value.is_null()) {
        return Type::Any;
    }
    let any = |is: fn(&Value) -> bool| values.iter().any(|value| is(value));
    let items: Vec<&Value> = values.iter().filter_map(|value| value.as_array()).flatten().collect();
    let objects: Vec<_> = values.iter().filter_map(|value| value.as_object()).collect();
    let kinds = [
        any(Value::is_string).then(Type::string),
        any(Value::is_number).then(|| if any(Value::is_f64) { Type::float() } else { Type::integer() }),
        any(Value::is_boolean).then_some(Type::Boolean),
        any(Value::is_array).then(|| Type::list(shape(&items, depth + 1))),
        any(Value::is_object).then(|| record(&objects, depth + 1)),
        any(Value::is_null).then_some(Type::Null),
    ];
    Type::union(kinds.into_iter().flatten())
}

fn record(objects: &[&Map<String, Value>], depth: usize) -> Type {
    let mut members: IndexMap<&String, Vec<&Value>> = IndexMap::new();
    for (key, value) in objects.iter().copied().flatten() {
        members.entry(key).or_default().push(value);
    }
    // Keys that are addresses, paths or ids, or that never come again, are data.
    let never_again = objects.iter().filter(|object| !object.is_empty()).count() > 1
        && members.values().all(|values| values.len() == 1);
    if members.is_empty() || never_again || !members.keys().all(|key| is_field_name(key)) {
        return Type::map(shape(&members.into_values().flatten().collect::<Vec<_>>(), depth));
    }
    let field = |(key, values): (&String, Vec<&Value>)| {
        (key.clone(), Field { optional: values.len() < objects.len(), ..Field::new(shape(&values, depth)) })
    };
    Type::Record { fields: members.into_iter().map(field).collect(), rest: None }
}

fn is_field_name(key: &str) -> bool {
    let word = key.trim_start_matches(['_', '$', '@']);
    word.starts_with(char::is_alphabetic)
        && word.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
        && word.chars().filter(char::is_ascii_digit).count() < 4
}
