//! Small documents that would fill any memory if they were expanded.

use intentc_base::Source;
use intentc_import::import;
use serde_json::{Map, Value, json};

#[track_caller]
fn refusal(text: impl ToString) -> String {
    import(&Source::new("api", text.to_string()), "api").unwrap_err()[0].message.clone()
}

#[test]
fn yaml_cannot_multiply_itself() {
    let level = |n: usize| format!("a{0}: &a{0} [*a{n}, *a{n}, *a{n}]\n", n + 1);
    assert!(refusal(format!("a0: &a0 x\n{}", (0..40).map(level).collect::<String>())).contains("too"));
    let anchors: String = (0..100).map(|n| format!("&a{n} [")).collect();
    assert!(refusal(format!("a: {anchors}{}{}", "x,".repeat(10_000), "]".repeat(100))).contains("anchors"));
}

#[test]
fn required_names_cannot_multiply_a_schema() {
    let level = |rest: Value, _| json!({ "required": ["a", "b", "c", "d", "e", "f"], "additionalProperties": rest });
    let schema = (0..15).fold(json!({ "type": "string" }), level);
    assert!(refusal(json!([{ "name": "a", "inputSchema": schema }])).contains("too large"));
}

#[test]
fn paths_cannot_multiply_their_parameters() {
    let parameters: Vec<Value> = (0..1000).map(|n| json!({ "name": format!("p{n}"), "in": "query" })).collect();
    let paths: Map<_, _> = (0..1000).map(|n| (format!("/{n}"), json!({ "$ref": "#/shared" }))).collect();
    let document = json!({ "openapi": "3.1.0", "paths": paths, "shared": { "get": { "parameters": parameters } } });
    assert!(refusal(document).contains("expand too far"));
}

#[test]
fn the_default_of_a_servers_variable_is_plain_text() {
    let doubling = |n: usize| (format!("v{n}"), json!({ "default": format!("{{v{0}}}{{v{0}}}", n + 1) }));
    let server = json!({ "url": "https://a.example/{v0}", "variables": (0..60).map(doubling).collect::<Map<_, _>>() });
    let document = json!({ "openapi": "3.1.0", "servers": [server], "paths": { "/a": { "get": {} } } });
    let warnings = import(&Source::new("api", document.to_string()), "api").unwrap().warnings;
    assert!(warnings[0].message.contains("`https://a.example/{v1}{v1}`"), "{warnings}");
}
