//! The OpenAPI document, from the table of operations.

use schemars::SchemaGenerator;
use serde_json::{Map, Value, json};

use super::events;
use super::refusal::STATUSES;
use super::routes::KEY;
use crate::operations::{Entry, Notes, OPERATIONS, inline_schemas};

pub(super) fn document() -> Value {
    let settings = inline_schemas().for_serialize().with(|settings| {
        (settings.inline_subschemas, settings.definitions_path) = (false, "/components/schemas".into());
    });
    let (mut generator, mut paths) = (settings.into_generator(), json!({}));
    for entry in &OPERATIONS {
        paths[entry.spec.path][if entry.spec.is_post { "post" } else { "get" }] = operation(entry, &mut generator);
    }
    paths[events::PATH]["get"] = json!({
        "operationId": "follow_run",
        "description": events::DESCRIPTION,
        "parameters": [parameter("run", "path", true, json!({ "type": "string" }))],
        "responses": responses("text/event-stream", json!({ "type": "string" })),
    });
    let diagnostics = generator.subschema_for::<Notes>();
    let refusal =
        json!({ "type": "object", "properties": { "diagnostics": diagnostics }, "required": ["diagnostics"] });
    let mut schemas = generator.take_definitions(true);
    schemas.insert("Refusal".to_owned(), refusal);
    json!({
        "openapi": "3.1.0",
        "info": { "title": "intentc", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "token": [] }],
        "paths": paths,
        "components": { "schemas": schemas, "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } } },
    })
}

fn content(media_type: &str, schema: Value) -> Value {
    json!({ media_type: { "schema": schema } })
}

fn responses(media_type: &str, schema: Value) -> Value {
    let refusal = content("application/json", json!({ "$ref": "#/components/schemas/Refusal" }));
    let refusals = STATUSES
        .iter()
        .map(|(status, meaning, _)| (status.to_string(), json!({ "description": meaning, "content": refusal })));
    let done = ("200".to_owned(), json!({ "description": "Done", "content": content(media_type, schema) }));
    std::iter::once(done).chain(refusals).collect::<Map<_, _>>().into()
}

fn parameter(name: &str, place: &str, is_required: bool, mut schema: Value) -> Value {
    // Only a body can say null.
    if let Some(ty) = schema["type"].get(0).cloned() {
        schema["type"] = ty;
    }
    json!({ "name": name, "in": place, "required": is_required, "schema": schema })
}

fn operation(entry: &Entry, generator: &mut SchemaGenerator) -> Value {
    let (spec, mut input) = (&entry.spec, entry.input_schema().to_value());
    let required = input["required"].as_array().cloned().unwrap_or_default();
    let (mut parameters, mut in_body) = (Vec::new(), Map::new());
    for (name, schema) in input["properties"].as_object().cloned().unwrap_or_default() {
        if spec.path.contains(&format!("{{{name}}}")) {
            parameters.push(parameter(&name, "path", true, schema));
        } else if name == KEY.1 {
            parameters.push(parameter(KEY.0, "header", false, schema));
        } else if spec.is_post {
            in_body.insert(name, schema);
        } else {
            parameters.push(parameter(&name, "query", required.contains(&json!(name)), schema));
        }
    }
    let needs = spec.right.map(|right| format!(" It needs a token that may {}.", right.verb())).unwrap_or_default();
    let mut operation = json!({
        "operationId": spec.name,
        "description": entry.description() + &needs,
        "parameters": parameters,
        "responses": responses("application/json", (entry.reply)(generator).to_value()),
    });
    if spec.is_post {
        let required: Vec<Value> = required.into_iter().filter(|name| in_body.keys().any(|key| name == key)).collect();
        let is_required = !required.is_empty();
        (input["properties"], input["required"]) = (in_body.into(), required.into());
        operation["requestBody"] = json!({ "required": is_required, "content": content("application/json", input) });
    }
    operation
}
