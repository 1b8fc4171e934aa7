//! Tool lists, function definitions and the schemas in them. The verdicts in `cases` are model-labelled.

use std::path::Path;

use intentc_base::{Diagnostics, Hash, Source};
use intentc_import::{Dialect, Import, McpCall, import, import_tools};
use intentc_ir::{Context, Effect, Expr, Extension, Intent, Limits, Step, Type, Vocabulary, compile, validate};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};

fn case(name: &str, file: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name).join(file)).unwrap()
}

fn try_import(text: &str) -> Result<Import, Diagnostics> {
    import(&Source::new("tools.json", text), "shop")
}

/// Every import must be admitted, and be the same when it is stored and read again.
fn admitted(import: &Import) -> Vocabulary {
    let admit = |extension: &Extension| Vocabulary::default().extended(std::slice::from_ref(extension)).unwrap();
    let stored = Source::new("stored.json", serde_json::to_string(&import.extension).unwrap());
    let vocabulary = admit(&import.extension);
    assert_eq!(vocabulary, admit(&Extension::read(&stored).unwrap()));
    vocabulary
}

fn vocabulary(text: &str) -> Vocabulary {
    admitted(&try_import(text).unwrap())
}

fn validated(vocabulary: &Vocabulary, tool: &str, arguments: &Value) -> Result<intentc_ir::ValidIntent, Diagnostics> {
    let args = arguments.as_object().unwrap().iter().map(|(name, value)| (name.as_str(), Expr::from(value.clone())));
    let intent = Intent { inputs: Vec::new(), steps: vec![Step::new(tool, args)] }.annotated(vocabulary);
    validate(intent, vocabulary, &Context::default(), &[], &Limits::default())
}

fn tool(input: Value) -> String {
    json!([{ "name": "t", "inputSchema": input }]).to_string()
}

fn tool_taking(schema: Value) -> String {
    tool(json!({ "type": "object", "properties": { "x": schema }, "required": ["x"] }))
}

#[track_caller]
fn check(schema: Value, valid: Value, invalid: Value) {
    let vocabulary = vocabulary(&tool_taking(schema));
    for (values, expected) in [(valid, true), (invalid, false)] {
        for value in values.as_array().unwrap() {
            let verdict = validated(&vocabulary, "t", &json!({ "x": value })).map(|_| ());
            assert_eq!(verdict.is_ok(), expected, "{value}: {verdict:?}");
        }
    }
}

#[track_caller]
fn refused(text: &str, words: &str) {
    let faults = try_import(text).unwrap_err();
    assert!(faults[0].message.contains(words), "{}", faults[0].message);
}

#[test]
fn arguments_get_the_verdicts_of_json_schema() {
    for (name, operations) in
        [("01-recursive-ref", 3), ("03-any-of", 1), ("04-absent-vs-null", 1), ("15-schema-limits", 1)]
    {
        let vocabulary = vocabulary(&case(name, "tools.json"));
        assert_eq!(vocabulary.operations().len(), operations);
        for call in serde_json::from_str::<Vec<Value>>(&case(name, "arguments.json")).unwrap() {
            let verdict = validated(&vocabulary, call["tool"].as_str().unwrap(), &call["arguments"]).map(|_| ());
            assert_eq!(verdict.is_ok(), call["valid"], "{name}: {call}: {verdict:?}");
        }
    }
}

#[test]
fn a_dangling_reference_is_refused_where_it_stands() {
    let text = case("02-dangling-ref", "tools.json");
    let faults = try_import(&text).unwrap_err();
    assert_eq!(
        faults[0].message,
        "plan_hike: at `#/tools/1/inputSchema/properties/route/properties/start/$ref`: \
         the reference `#/$defs/Waypoint` names nothing"
    );
    let span = faults[0].span.unwrap();
    assert_eq!((span.start, &text[span.start..span.end]), (text.find("\"$ref\"").unwrap(), "\"$ref\""));
}

#[test]
fn names_keep_their_spelling() {
    let vocabulary = vocabulary(&case("05-dotted-names", "tools.json"));
    assert_eq!(Vec::from_iter(vocabulary.operations().keys()), ["kiln.status", "kiln_status", "kiln.firing.start"]);
    for (name, operation) in vocabulary.operations() {
        assert_eq!(&serde_json::from_value::<McpCall>(operation.call.clone().unwrap()).unwrap().tool, name);
    }
    let named = |name: &str, ty: &str| json!({ "name": name, "inputSchema": { "properties": { "x": { "$ref": "#/$defs/X" } }, "$defs": { "X": { "type": ty } } } });
    let vocabulary = admitted(&import_tools(&[named("a.b", "string"), named("a_b", "integer")], "9 lives").unwrap());
    assert!(validated(&vocabulary, "a.b", &json!({ "x": 1 })).is_err());
    assert!(validated(&vocabulary, "a_b", &json!({ "x": 1 })).is_ok());
}

#[test]
fn big_integers_stay_apart() {
    let name = "14-canonical-big-integer";
    let vocabulary = vocabulary(&case(name, "tools.json"));
    for pair in serde_json::from_str::<Vec<Value>>(&case(name, "pairs.json")).unwrap() {
        let plan = |side: &str| {
            compile(&validated(&vocabulary, "retire_meter", &json!({ "serial": pair[side]["serial"] })).unwrap())
        };
        assert_eq!(Hash::of("plan", 1, &plan("a")) == Hash::of("plan", 1, &plan("b")), pair["same"], "{pair}");
        assert_eq!(Hash::of("arguments", 1, &pair["a"]) == Hash::of("arguments", 1, &pair["b"]), pair["same"]);
    }
    check(json!({ "enum": [u64::MAX, u64::MAX - 1] }), json!([u64::MAX, u64::MAX - 1]), json!([u64::MAX - 2]));
}

#[test]
fn scalars_in_every_dialect() {
    check(json!({ "type": "number", "minimum": 1, "exclusiveMinimum": true }), json!([1.5]), json!([1, "2"]));
    check(json!({ "type": "integer", "exclusiveMaximum": 9, "multipleOf": 3 }), json!([6]), json!([9, 4]));
    check(json!({ "type": "string", "nullable": true, "enum": ["a"] }), json!(["a", null]), json!(["b"]));
    check(
        json!({ "type": ["string", "integer"], "maxLength": 1, "minimum": 5 }),
        json!(["a", 5]),
        json!(["ab", 4, null]),
    );
    check(
        json!({ "type": "string", "enum": ["a", "bb", 1, null], "maxLength": 1 }),
        json!(["a"]),
        json!(["bb", 1, null]),
    );
    check(json!({ "const": null }), json!([null]), json!([0]));
    check(json!({ "pattern": "^a" }), json!(["ab"]), json!(["b"]));
    check(
        json!({ "type": "dict", "additionalProperties": { "type": "float" } }),
        json!([{ "a": 1.5 }]),
        json!([{ "a": "" }]),
    );
    check(json!({ "type": "any" }), json!([1, "a", [null]]), json!([]));
}

#[test]
fn schemas_that_apply_together_are_merged() {
    let bounded = |least: u8| json!({ "properties": { "n": { "type": "number", "minimum": least } } });
    check(
        json!({ "allOf": [bounded(1), bounded(3), { "required": ["n"], "properties": { "n": { "type": "integer" } } }] }),
        json!([{ "n": 3, "more": 1 }]),
        json!([{ "n": 2 }, { "n": 3.5 }, {}]),
    );
    check(
        json!({ "properties": { "a": { "type": "string" }, "b": { "type": "integer" } },
                "anyOf": [{ "required": ["a"] }, { "required": ["b"] }] }),
        json!([{ "a": "" }, { "b": 1 }]),
        json!([{}, { "a": 1 }]),
    );
    check(json!({ "type": "string", "oneOf": [{ "const": "a" }, { "const": 1 }] }), json!(["a"]), json!([1]));
    let pair = json!([{ "type": "integer" }, { "type": "string" }]);
    check(json!({ "prefixItems": pair, "items": false }), json!([[1, "a"]]), json!([[1, "a", 2], [true]]));
    check(
        json!({ "type": "tuple", "items": pair, "additionalItems": { "type": "boolean" } }),
        json!([[1, "a", true]]),
        json!([[null]]),
    );
}

#[test]
fn references_of_every_form() {
    let defs = "#/properties/x/$defs";
    check(
        json!({ "$defs": { "a/b c": { "type": "integer" }, "n": { "$anchor": "name", "type": "string" } },
                "properties": { "a": { "$ref": format!("{defs}/a~1b%20c"), "minimum": 2 }, "b": { "$ref": "#name" } } }),
        json!([{ "a": 2, "b": "" }]),
        json!([{ "a": 1 }, { "b": 1 }]),
    );
    let subtype = |sound: &str| json!({ "allOf": [{ "$ref": format!("{defs}/Pet") }], "required": [sound] });
    check(
        json!({ "$ref": format!("{defs}/Pet"), "$defs": {
            "Pet": { "properties": { "mate": { "$ref": format!("{defs}/Cat") } },
                     "oneOf": [{ "$ref": format!("{defs}/Cat") }, { "$ref": format!("{defs}/Dog") }] },
            "Cat": subtype("purr"), "Dog": subtype("bark") } }),
        json!([{ "purr": 1 }, { "bark": 1, "mate": { "purr": 1 } }]),
        json!([{}, { "bark": 1, "mate": { "bark": 1 } }]),
    );
}

#[test]
fn what_cannot_be_typed_is_refused() {
    refused(&tool_taking(json!({ "$ref": "other.json#/a" })), "another document");
    refused(&tool_taking(json!({ "$ref": "#/properties/x" })), "defined as itself");
    refused(&tool_taking(json!({ "anyOf": [{ "$ref": "#/properties/x" }, { "type": "null" }] })), "defined as itself");
    refused(&tool_taking(json!({ "type": "strnig" })), "t: at `#/0/inputSchema/properties/x/type`");
    refused(&tool_taking(json!("string")), "must be a schema");
    refused(&tool_taking(json!({ "type": "integer", "maximum": "9" })), "must be a number");
    refused(&tool_taking(json!({ "allOf": [{ "type": "string" }, { "type": "null" }] })), "no value");
    refused(&tool(json!({ "type": "string" })), "must be an object");
    refused(&tool(json!({ "city": { "type": "string" } })), "look like parameters");
    refused(r#"[{"name": "a"}, {"name": "a"}]"#, "two tools are named `a`");
    refused(r#"[{"name": "a", "params": {}}]"#, "`params`");
    refused(r#"[{"description": "a"}]"#, "`name`");
    refused("", "neither");
}

#[test]
fn what_types_cannot_hold_is_left_to_the_tool_with_a_warning() {
    for (schema, place) in [
        (json!({ "type": "string", "not": { "const": "" } }), "x/not`"),
        (json!({ "type": "string", "pattern": "(" }), "x/pattern`"),
        (json!({ "patternProperties": { "^a": {} }, "additionalProperties": false }), "x/patternProperties`"),
    ] {
        let import = try_import(&tool_taking(schema)).unwrap();
        admitted(&import);
        assert!(
            matches!(&import.warnings[..], [only] if only.message.contains(place) && only.span.is_some()),
            "{place}"
        );
    }
}

#[test]
fn results_are_closed_and_lenient_and_each_direction_has_its_own_fields() {
    let schema = json!({ "required": ["id", "secret", "n"], "properties": {
        "id": { "type": "string", "readOnly": true },
        "secret": { "type": "string", "writeOnly": true },
        "n": { "type": "integer", "minimum": 1, "default": 4 } } });
    let vocabulary = vocabulary(&json!([{ "name": "t", "inputSchema": schema, "outputSchema": schema }]).to_string());
    let operation = &vocabulary.operations()["t"];
    assert_eq!(Vec::from_iter(operation.params.keys()), ["secret", "n"]);
    assert!(!operation.params["n"].optional);
    assert!(matches!(operation.returns, Type::Record { rest: None, .. }));
    assert_eq!(vocabulary.conform(&json!({ "id": "", "n": 0, "more": 1 }), &operation.returns), Ok(()));
}

#[test]
fn a_union_of_objects_gives_all_their_parameters() {
    let shape = |kind: &str| json!({ "properties": { "kind": { "const": kind }, kind: { "type": "integer" } }, "required": ["kind", kind] });
    let vocabulary =
        vocabulary(&tool(json!({ "oneOf": [{ "$ref": "#/$defs/A" }, shape("b")], "$defs": { "A": shape("a") } })));
    let params = vocabulary.operations()["t"]
        .params
        .iter()
        .map(|(name, field)| format!("{name} {} {}", field.ty, field.optional));
    assert_eq!(Vec::from_iter(params), ["kind \"a\" | \"b\" false", "a integer true", "b integer true"]);
}

#[test]
fn every_shape_of_list_gives_the_same_parameters() {
    let schema = json!({ "type": "object", "properties": { "city": { "type": "string", "default": "Oslo" } } });
    let mcp = json!([{ "name": "t", "inputSchema": schema }]);
    for (document, dialect, warnings) in [
        (json!({ "tools": mcp }), Dialect::Mcp, 0),
        (json!({ "jsonrpc": "2.0", "id": 1, "result": { "tools": mcp, "nextCursor": "2" } }), Dialect::Mcp, 1),
        (json!([{ "type": "function", "function": { "name": "t", "parameters": schema } }]), Dialect::Functions, 0),
        (json!([{ "type": "function", "name": "t", "parameters": schema }]), Dialect::Functions, 0),
        (json!({ "tools": [{ "name": "t", "input_schema": schema }] }), Dialect::Functions, 0),
    ] {
        let import = try_import(&document.to_string()).unwrap();
        let operation = &import.extension.operations["t"];
        assert_eq!((import.dialect, import.warnings.len()), (dialect, warnings));
        assert_eq!(operation.params["city"].default, Some(json!("Oslo")));
        assert_eq!((operation.effect, operation.untrusted, &operation.returns), (Effect::Write, true, &Type::Any));
        assert_eq!(operation.call.as_ref().unwrap()["tool"], "t");
    }
}

#[test]
fn hints_give_effects() {
    for (hints, expected) in [
        (json!({ "readOnlyHint": true, "idempotentHint": true }), (Effect::Read, true)),
        (json!({ "idempotentHint": true, "openWorldHint": false }), (Effect::Idempotent, false)),
        (json!({ "readOnlyHint": "true" }), (Effect::Write, true)),
    ] {
        let import = import_tools(&[json!({ "name": "t", "inputSchema": {}, "annotations": hints })], "shop").unwrap();
        let operation = &import.extension.operations["t"];
        assert_eq!((operation.effect, operation.untrusted), expected);
    }
}

#[test]
fn yaml_has_anchors_merges_and_keys_like_numbers() {
    let text = "
- name: t
  parameters:
    properties:
      200: &count {type: integer, minimum: 1, maximum: 0x10}
      1.10: {maximum: 2, <<: *count}
      c: {enum: [no, '1', 1.5, !!str 2, ~]}
";
    let expected = json!({ "properties": {
        "200": { "type": "integer", "minimum": 1, "maximum": 16 },
        "1.10": { "type": "integer", "minimum": 1, "maximum": 2 },
        "c": { "enum": ["no", "1", 1.5, "2", null] } } });
    let params = |text: &str| vocabulary(text).operations()["t"].params.clone();
    assert_eq!(params(text), params(&tool(expected)));
    let broken = text.replace("minimum: 1", "minimum: é");
    let span = try_import(&broken).unwrap_err()[0].span.unwrap();
    assert_eq!(&broken[span.start..span.end], "minimum");
    refused("a: 1\na: 2", "given twice");
    refused("a: 1\n---\nb: 2", "more than one");
    refused("a: &a [*a]", "inside what it names");
    refused("a: 18446744073709551616", "64 bits");
    let doubling = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect::<String>();
    refused(&format!("a0: &a0 x\n{doubling}"), "expand too far");
}

#[test]
fn long_and_doubling_chains_end() {
    let chain = |length: usize, link: fn(Value) -> Value| {
        let next = |n: usize| json!({ "$ref": format!("#/$defs/{n}") });
        let mut defs: Map<_, _> = (0..length).map(|n| (n.to_string(), link(next(n + 1)))).collect();
        defs.insert(length.to_string(), json!({ "type": "string" }));
        tool(json!({ "properties": { "x": next(0) }, "$defs": defs }))
    };
    assert_eq!(vocabulary(&chain(2000, |next| json!({ "properties": { "a": next, "b": next } }))).types().len(), 2001);
    refused(&chain(2000, |next| next), "lead straight to each other");
    refused(&chain(2000, |next| json!({ "anyOf": [next] })), "lead straight to each other");
    refused(&chain(40, |next| json!({ "anyOf": [next, next] })), "too large");
}

fn any_schema() -> impl Strategy<Value = Value> {
    let leaf = prop::sample::select(vec![
        json!(true),
        json!(false),
        json!({ "type": ["string", "null"], "minLength": 1, "default": null }),
        json!({ "type": "integer", "maximum": 3, "default": 1, "nullable": true }),
        json!({ "enum": [1, "a?", null, [], 0.5] }),
        json!({ "$ref": "#" }),
        json!({ "$ref": "#/properties/x" }),
    ]);
    leaf.prop_recursive(4, 24, 2, |inner| {
        (inner.clone(), inner, 0..5).prop_map(|(a, b, form)| match form {
            0 => json!({ "anyOf": [a, b] }),
            1 => json!({ "allOf": [a, b] }),
            2 => json!({ "prefixItems": [a], "items": b }),
            3 => json!({ "properties": { "x": a }, "additionalProperties": b }),
            _ => json!({ "properties": { "x": a }, "required": ["x"], "oneOf": [b, {}] }),
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_schema_is_admitted_or_refused_with_its_place(schema in any_schema()) {
        let schema = json!({ "properties": { "x": schema } });
        match try_import(&json!([{ "name": "t", "inputSchema": schema, "outputSchema": schema }]).to_string()) {
            Ok(import) => prop_assert_eq!(admitted(&import).operations().len(), 1),
            Err(faults) => prop_assert!(faults[0].span.is_some()),
        }
    }
}

#[test]
fn the_tools_of_real_servers_import() {
    let Some(data) = std::env::var_os("INTENTC_DATA") else { return println!("skipped: INTENTC_DATA is not set") };
    for (server, tools, reads, typed) in [
        ("filesystem", 14, 10, 14),
        ("memory", 9, 3, 9),
        ("everything", 13, 9, 1),
        ("git", 12, 7, 0),
        ("time", 2, 2, 2),
        ("github", 117, 58, 0),
    ] {
        let text = std::fs::read_to_string(Path::new(&data).join(format!("mcp-tools/{server}.json"))).unwrap();
        let import = try_import(&text).unwrap();
        import.warnings.iter().for_each(|warning| println!("{}", warning.message));
        let vocabulary = admitted(&import);
        let operations = || vocabulary.operations().values();
        assert_eq!(operations().count(), tools);
        assert_eq!(operations().filter(|operation| operation.effect == Effect::Read).count(), reads);
        assert_eq!(operations().filter(|operation| operation.returns != Type::Any).count(), typed);
        for listed in serde_json::from_str::<Value>(&text).unwrap()["tools"].as_array().unwrap() {
            let declared = listed["inputSchema"]["properties"].as_object().into_iter().flat_map(Map::keys);
            assert!(vocabulary.operations()[listed["name"].as_str().unwrap()].params.keys().eq(declared));
        }
    }
}
