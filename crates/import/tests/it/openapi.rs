use intentc_base::{Source, decode};
use intentc_import::{Import, import};
use intentc_ir::{Effect, Extension, Operation, Type, Vocabulary};
use serde_json::{Value, json};

fn try_import(document: &Value) -> Result<Import, String> {
    let imported = import(&Source::new("api.json", document.to_string()), "shed");
    imported.map_err(|faults| faults.iter().map(|fault| fault.message.as_str()).collect::<Vec<_>>().join("\n"))
}

fn admitted(document: &Value) -> Import {
    let imported = try_import(document).unwrap();
    Vocabulary::default().extended(std::slice::from_ref(&imported.extension)).unwrap();
    imported
}

fn document(paths: Value) -> Value {
    json!({ "openapi": "3.1.0", "paths": paths })
}

fn posting(operation: Value) -> Operation {
    admitted(&document(json!({ "/tools": { "post": operation } }))).extension.operations["post_tools"].clone()
}

fn content(schema: Value) -> Value {
    json!({ "content": { "application/json": { "schema": schema } } })
}

/// With `?` after each that is optional.
fn params(operation: &Operation) -> String {
    let names = operation.params.iter().map(|(name, field)| format!("{name}{}", if field.optional { "?" } else { "" }));
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn names_and_effects_follow_ids_and_methods() {
    let key = json!([{ "name": "idempotency-key", "in": "header", "required": true, "schema": { "type": "string" } }]);
    let imported = admitted(&document(json!({
        "x-note": 1,
        "/tools": { "get": {}, "head": {}, "put": {}, "post": { "operationId": "tools/add-one", "parameters": key } },
        "/tools/": { "get": { "description": "Lists\nall.\r\n\r\nMore." }, "delete": { "operationId": "put_tools" } },
    })));
    let operations = &imported.extension.operations;
    let effects: Vec<_> = operations.iter().map(|(name, operation)| (name.as_str(), operation.effect)).collect();
    let expected = [
        ("get_tools", Effect::Read),
        ("head_tools", Effect::Read),
        ("put_tools_2", Effect::Write),
        ("tools/add-one", Effect::Idempotent),
        ("get_tools_2", Effect::Read),
        ("put_tools", Effect::Write),
    ];
    assert_eq!(effects, expected);
    assert!(operations.values().all(|operation| operation.untrusted && operation.params.is_empty()));
    assert_eq!(operations["get_tools_2"].description, "Lists all.");
}

#[test]
fn references_are_followed_and_an_operation_overrides_its_path() {
    let imported = admitted(&json!({
        "openapi": "3.1.0",
        "paths": { "/tools/{id}": { "$ref": "#/components/pathItems/one%20tool" } },
        "components": {
            "pathItems": { "one tool": {
                "parameters": [
                    { "name": "id", "in": "path", "schema": { "type": "integer" } },
                    { "name": "depth", "in": "query", "required": true, "schema": { "type": "string" } },
                ],
                "put": {
                    "parameters": [{ "$ref": "#/components/parameters/depth" }, { "name": "id", "in": "query" }],
                    "requestBody": { "$ref": "#/components/requestBodies/tool" },
                    "responses": { "200": { "$ref": "#/components/responses/count" }, "204": {}, "404": content(json!({})) },
                },
            } },
            "parameters": { "depth": { "name": "depth", "in": "query", "schema": { "type": "integer", "default": 2 } } },
            "requestBodies": { "tool": content(json!({ "$ref": "#/components/schemas/Tool" })) },
            "responses": { "count": content(json!({ "type": "integer" })) },
            "schemas": { "Tool": { "type": "object", "required": ["name"], "properties": {
                "name": { "type": "string" }, "note": { "type": "string" },
            } } },
        },
    }));
    let operation = &imported.extension.operations["put_tools_id"];
    assert_eq!(params(operation), "id depth? query_id? name note?");
    assert_eq!(operation.params["depth"].default, Some(json!(2)));
    assert_eq!(operation.returns, Type::union([Type::integer(), Type::Null]));
}

#[test]
fn a_body_stays_whole_when_its_fields_cannot_be_parameters() {
    let with = |name: &str, schema: Value| {
        params(&posting(json!({ "parameters": [{ "name": name, "in": "query" }], "requestBody": content(schema) })))
    };
    assert_eq!(with("q", json!({ "type": "object", "properties": { "a": {} } })), "q? a?");
    assert_eq!(with("a", json!({ "type": "object", "properties": { "a": {} } })), "a? body?");
    assert_eq!(
        with("q", json!({ "type": "object", "properties": { "a": {} }, "additionalProperties": true })),
        "q? body?"
    );
    assert_eq!(with("q", json!({ "type": "object" })), "q? body?");
    assert_eq!(with("body", json!({ "type": "array" })), "body? body_2?");
}

#[test]
fn headers_that_are_not_the_callers_are_no_parameters() {
    let headers =
        ["Host", "Content-Length", "Authorization", "X-Trace"].map(|name| json!({ "name": name, "in": "header" }));
    assert_eq!(params(&posting(json!({ "parameters": headers }))), "X-Trace?");
}

#[test]
fn only_a_whole_url_is_the_services() {
    let url = |mut document: Value| {
        document["paths"] = json!({ "/": { "get": {} } });
        admitted(&document).service.unwrap().url
    };
    let templated = json!([{ "url": "https://{zone}.shed.example/v1/", "variables": { "zone": { "default": "eu" } } }]);
    assert_eq!(url(json!({ "openapi": "3.0.3", "servers": templated })).unwrap(), "https://eu.shed.example/v1");
    assert_eq!(url(json!({ "openapi": "3.0.3", "servers": [{ "url": "/v1" }] })), None);
    let two = json!({ "swagger": "2.0", "host": "shed.example", "basePath": "/v1", "schemes": ["http", "https"] });
    assert_eq!(url(two).unwrap(), "https://shed.example/v1");
}

#[test]
fn a_refusal_names_the_operation_the_place_and_the_cause() {
    let refusal = |parameter: Value| {
        try_import(&document(json!({ "/a": { "get": { "operationId": "look", "parameters": [parameter] } } })))
            .unwrap_err()
    };
    for (parameter, cause) in [
        (json!({ "$ref": "#/none" }), "`#/none` names nothing"),
        (json!({ "$ref": "other.yaml#/p" }), "`other.yaml#/p` is in another file"),
        (json!({ "$ref": "#/paths/~1a/get/parameters/0" }), "its `$ref` leads round in a circle"),
        (json!({ "in": "query" }), "`name` is missing, or is not a string"),
        (json!({ "name": "a", "in": "body" }), "a parameter cannot be `in: body`"),
        (json!({ "name": "a", "in": "query", "style": "matrix" }), "`style: matrix` is not allowed here"),
    ] {
        assert_eq!(refusal(parameter), format!("look: at `#/paths/~1a/get/parameters/0`: {cause}"));
    }
    let twice = document(json!({ "/a": { "get": { "operationId": "x" }, "put": { "operationId": "x" } } }));
    assert_eq!(
        try_import(&twice).unwrap_err(),
        "x: at `#/paths/~1a/put`: an earlier operation has the same `operationId`"
    );
    assert!(try_import(&json!({ "openapi": "4.0.0", "paths": {} })).unwrap_err().contains("version 4.0.0 is not"));
}

#[test]
fn a_refusal_is_shown_at_its_line() {
    let source = Source::new("api.yaml", "openapi: 3.1.0\npaths:\n  /a:\n    get:\n      parameters: 1\n");
    assert_eq!(source.line(import(&source, "shed").unwrap_err()[0].span.unwrap().start), 5);
}

#[test]
fn real_documents_import_whole_and_survive_being_written() {
    let Some(data) = std::env::var_os("INTENTC_DATA") else { return eprintln!("skipped: INTENTC_DATA is not set") };
    for (file, count) in [
        ("petstore/openapi.yaml", 19),
        ("twilio/twilio_api_v2010.json", 197),
        ("kratos/api.json", 60),
        ("meilisearch/open-api.json", 113),
        ("netlify/swagger.yml", 174),
    ] {
        let bytes = std::fs::read(std::path::Path::new(&data).join("openapi").join(file)).unwrap();
        let extension =
            import(&decode(file, &bytes).unwrap(), "api").unwrap_or_else(|faults| panic!("{faults}")).extension;
        let read_back = Extension::read(&Source::new(file, json!(extension).to_string())).unwrap();
        let vocabulary = Vocabulary::default().extended(&[read_back]).unwrap_or_else(|faults| panic!("{faults}"));
        assert_eq!(vocabulary.operations().len(), count, "{file}");
    }
}
