//! NESTFUL's descriptions of APIs, as JSON Schema.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

#[derive(Deserialize)]
pub(super) struct Api {
    pub name: String,
    #[serde(default)]
    description: String,
    method: Option<String>,
    query_parameters: Map<String, Value>,
    output_parameters: Map<String, Value>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    /// Every declared field is taken to be there, and no other.
    Output,
}

impl Api {
    /// An entry of an MCP tool list, for the importer.
    pub fn tool(&self) -> Value {
        json!({
            "name": self.name,
            "description": self.description,
            "inputSchema": object(&self.query_parameters, Side::Input),
            "outputSchema": object(&self.output_parameters, Side::Output),
            "annotations": {"readOnlyHint": self.method.as_ref().map(|method| method == "GET")},
        })
    }

    /// A function definition, for the baseline.
    pub fn function(&self) -> Value {
        json!({
            "name": self.name,
            "description": self.description,
            "parameters": object(&self.query_parameters, Side::Input),
            "output_parameters": field_paths(&object(&self.output_parameters, Side::Output)),
        })
    }

    pub fn defaults(&self) -> IndexMap<String, Value> {
        let default = |(name, described): (&String, &Value)| Some((name.clone(), default(described)?.clone()));
        self.query_parameters.iter().filter_map(default).collect()
    }
}

/// The parser too is shown only the names of a result's fields.
fn field_paths(schema: &Value) -> Vec<String> {
    let paths = |(name, field): (&String, &Value)| match field_paths(field) {
        inner if inner.is_empty() => vec![name.clone()],
        inner => inner.iter().map(|path| format!("{name}.{path}")).collect(),
    };
    schema["properties"].as_object().into_iter().flatten().flat_map(paths).collect()
}

fn default(described: &Value) -> Option<&Value> {
    described.get("default").or_else(|| described.get("default_value"))
}

fn object(members: &Map<String, Value>, side: Side) -> Value {
    let properties: Map<_, _> = members.iter().map(|(name, member)| (name.clone(), schema(member, side))).collect();
    let needed: Vec<_> =
        members.keys().filter(|name| side == Side::Output || members[*name]["required"] == true).collect();
    match side {
        Side::Input => json!({"type": "object", "properties": properties, "required": needed}),
        Side::Output => {
            json!({"type": "object", "properties": properties, "required": needed, "additionalProperties": false})
        }
    }
}

/// `described` is a table, or only the name of a type. What has no known type is text.
fn schema(described: &Value, side: Side) -> Value {
    let mut schema = match (described.as_str().or(described["type"].as_str()), described["properties"].as_object()) {
        (None | Some("object"), Some(members)) => object(members, side),
        (Some(kind @ ("object" | "array" | "boolean" | "integer" | "number")), _) => json!({"type": kind}),
        (Some("float"), _) => json!({"type": "number"}),
        (Some("Date (yyyy-mm-dd)"), _) => json!({"type": "string", "format": "date"}),
        _ => json!({"type": "string"}),
    };
    if let Some(items) = described.get("items") {
        schema["items"] = self::schema(items, side);
    }
    if side == Side::Input && described["required"].is_array() {
        schema["required"] = described["required"].clone();
    }
    let choices = ["enum", "allowed_values"].into_iter().filter_map(|key| described[key].as_array());
    for choices in choices.filter(|choices| !choices.is_empty()) {
        let limited = if schema["type"] == "array" { &mut schema["items"] } else { &mut schema };
        limited["enum"] = choices.clone().into();
    }
    let kept = ["description", "format", "minimum", "maximum"].map(|key| (key, described.get(key)));
    for (key, value) in kept.into_iter().chain([("default", default(described))]) {
        if let Some(value) = value {
            schema[key] = value.clone();
        }
    }
    schema
}
