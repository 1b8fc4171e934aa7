//! JSON in outline, for snapshots.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

pub fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub fn section(heading: String, lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().fold(heading + "\n", |text, line| text + "  " + &line + "\n")
}

/// The members that the `samples` have between them, down to `depth` levels.
pub fn shape<'a>(name: &str, depth: usize, samples: impl IntoIterator<Item = &'a Value>) -> String {
    fn add(path: &str, value: &Value, depth: usize, found: &mut BTreeMap<String, BTreeSet<&'static str>>) {
        let ty = match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(all) if depth > 0 && !all.is_empty() => {
                return items(value).for_each(|item| add(&format!("{path}[]"), item, depth, found));
            }
            Value::Object(all) if depth > 0 && !all.is_empty() => {
                return entries(value)
                    .for_each(|(name, value)| add(&format!("{path}.{name}"), value, depth - 1, found));
            }
            Value::Array(_) => "list",
            Value::Object(_) => "object",
        };
        found.entry(path.to_owned()).or_default().insert(ty);
    }
    let mut found = BTreeMap::new();
    samples.into_iter().for_each(|sample| add("", sample, depth, &mut found));
    assert!(!found.is_empty(), "there is no sample of {name}");
    let line =
        |(path, types): (String, BTreeSet<&str>)| format!("{}: {}", &path[1..], Vec::from_iter(types).join(" | "));
    section(name.to_owned(), found.into_iter().map(line))
}
