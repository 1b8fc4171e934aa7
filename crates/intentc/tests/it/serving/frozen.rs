//! What clients rely on. A line may be added to a snapshot, unless it is an input that is required. Changing or taking
//! away a line breaks them.

use std::collections::{BTreeMap, BTreeSet};

use reqwest::Method;
use serde_json::{Value, json};

use super::server::*;
use super::stdio::Conversation;
use crate::parcel::*;
use crate::sandbox::*;
use crate::shapes::*;

const API_PAGE: &str = include_str!("../../../../../docs/http-api.md");
const SERVING_PAGE: &str = include_str!("../../../../../docs/serving.md");
const SKILL: &str = include_str!("../../../../engine/src/skill.md");

/// A schema's type and bounds. A reference is spelt out if `named` has it.
fn type_of(schema: &Value, named: &Value) -> String {
    let either = |all: Vec<String>| all.join(" | ");
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        return named.get(name).map_or(name.to_owned(), |schema| type_of(schema, named));
    }
    if let Some(choices) = schema.get("anyOf").or(schema.get("oneOf")) {
        return either(items(choices).map(|choice| type_of(choice, named)).collect());
    }
    if let Some(values) = schema.get("enum").cloned().or(schema.get("const").map(|value| json!([value]))) {
        return either(items(&values).map(Value::to_string).collect());
    }
    let bounds = |least: &str, most: &str| match [least, most].map(|end| schema.get(end).map(Value::to_string)) {
        [None, None] => String::new(),
        ends => format!("({})", ends.map(Option::unwrap_or_default).join("..")),
    };
    let spelt = |name: &str| match name {
        "array" => format!("[{}]", type_of(&schema["items"], named)),
        "object" if schema["properties"].is_object() => format!("{{ {} }}", members(schema, named).join(", ")),
        "object" => format!("{{ *: {} }}", type_of(&schema["additionalProperties"], named)),
        "integer" => format!("integer{}", bounds("minimum", "maximum")),
        "string" => format!("string{}", bounds("minLength", "maxLength")),
        other => other.to_owned(),
    };
    match &schema["type"] {
        Value::Null => "any".to_owned(),
        Value::String(name) => spelt(name),
        names => either(items(names).map(|name| spelt(string(name))).collect()),
    }
}

/// `?` marks one that may be absent.
fn member(name: &str, is_required: bool, schema: &Value, named: &Value) -> String {
    let default = schema.get("default").filter(|value| !value.is_null()).map(|value| format!(" = {value}"));
    format!("{name}{}: {}{}", if is_required { "" } else { "?" }, type_of(schema, named), default.unwrap_or_default())
}

fn members(schema: &Value, named: &Value) -> Vec<String> {
    let is_required = |name: &String| items(&schema["required"]).any(|required| required == name);
    let one = |(name, schema)| member(String::as_str(name), is_required(name), schema, named);
    let mut all: Vec<String> = entries(&schema["properties"]).map(one).collect();
    all.sort();
    all
}

struct Route<'a> {
    /// The method and the path.
    name: String,
    right: &'static str,
    operation: &'a Value,
}

impl Route<'_> {
    fn all(document: &Value) -> Vec<Route<'_>> {
        let mut routes = Vec::new();
        for (path, methods) in entries(&document["paths"]) {
            for (method, operation) in entries(methods) {
                let is_needed =
                    |right: &&str| string(&operation["description"]).ends_with(&format!("that may {right}."));
                let right = ["submit", "approve"].into_iter().find(is_needed).unwrap_or("any");
                routes.push(Route { name: format!("{} {path}", method.to_uppercase()), right, operation });
            }
        }
        routes
    }

    /// Its media type and its schema.
    fn reply(&self) -> (&String, &Value) {
        entries(&self.operation["responses"]["200"]["content"]).map(|(ty, one)| (ty, &one["schema"])).next().unwrap()
    }

    fn outline(&self) -> String {
        let (operation, (media_type, reply)) = (self.operation, self.reply());
        let parameters = items(&operation["parameters"]).map(|one| {
            let name = format!("{} {}", string(&one["in"]), string(&one["name"]));
            member(&name, one["required"] == true, &one["schema"], &Value::Null)
        });
        let body = members(&operation["requestBody"]["content"]["application/json"]["schema"], &Value::Null);
        let heading = format!("{} is {}, for {}", self.name, string(&operation["operationId"]), self.right);
        section(heading, parameters.chain(body).chain([format!("-> {} ({media_type})", type_of(reply, &Value::Null))]))
    }
}

fn document_and_tools() -> (Value, Value) {
    let shop = Sandbox::shop();
    let mut listed = Conversation::start(&shop).ask(json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }));
    (Server::start(&shop).get(200, "/openapi.json"), listed["result"]["tools"].take())
}

#[test]
fn the_routes_and_their_schemas() {
    let (document, _) = document_and_tools();
    let routes = Route::all(&document);
    let statuses: BTreeSet<&str> =
        routes.iter().flat_map(|route| entries(&route.operation["responses"])).map(|(status, _)| &**status).collect();
    let named: BTreeMap<_, _> = entries(&document["components"]["schemas"]).collect();
    let types = named.into_iter().map(|(name, schema)| match schema["type"] == "object" {
        true => section(name.clone(), members(schema, &Value::Null)),
        false => format!("{name} is {}\n", type_of(schema, &Value::Null)),
    });
    let outline: String = routes.iter().map(Route::outline).chain(["\n".to_owned()]).chain(types).collect();
    insta::assert_snapshot!("routes", format!("Statuses: {}\n\n{outline}", Vec::from_iter(statuses).join(" ")));
}

#[test]
fn the_tools_and_their_schemas() {
    let (document, tools) = document_and_tools();
    let routes = Route::all(&document);
    let outline = |tool: &Value| {
        let (_, reply) = routes.iter().find(|route| route.operation["operationId"] == tool["name"]).unwrap().reply();
        assert_eq!(type_of(&tool["outputSchema"], &Value::Null), type_of(reply, &document["components"]["schemas"]));
        assert!(string(&tool["description"]).ends_with('.') && tool["inputSchema"]["additionalProperties"] == false);
        let hints = entries(&tool["annotations"]).filter(|(_, holds)| **holds == true).map(|(hint, _)| &**hint);
        let heading = format!("{} ({})", string(&tool["name"]), Vec::from_iter(hints).join(", "));
        let reply = format!("-> {}", type_of(reply, &Value::Null));
        section(heading, members(&tool["inputSchema"], &Value::Null).into_iter().chain([reply]))
    };
    insta::assert_snapshot!("tools", items(&tools).map(outline).collect::<String>());
}

/// The cells of the first table under a heading.
fn rows<'a>(page: &'a str, heading: &str) -> impl Iterator<Item = Vec<&'a str>> {
    let lines = page.split_once(heading).unwrap().1.lines().skip_while(|line| !line.starts_with('|'));
    lines.take_while(|line| line.starts_with('|')).skip(2).map(|line| line.split('|').skip(1).map(str::trim).collect())
}

fn in_backticks(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

#[test]
fn the_docs_list_the_routes_and_the_tools_that_there_are() {
    let (document, tools) = document_and_tools();
    let served: BTreeSet<_> = Route::all(&document).into_iter().map(|one| (one.right.to_owned(), one.name)).collect();
    let listed = rows(API_PAGE, "## Routes")
        .flat_map(|cells| in_backticks(cells[1]).map(move |route| (cells[0].to_lowercase(), route.to_owned())));
    assert_eq!(listed.collect::<BTreeSet<_>>(), served);

    let names: BTreeSet<&str> = items(&tools).map(|tool| string(&tool["name"])).collect();
    assert_eq!(
        rows(SERVING_PAGE, "## The tools").flat_map(|cells| in_backticks(cells[0])).collect::<BTreeSet<_>>(),
        names
    );
    let unknown = in_backticks(SKILL).filter(|word| word.contains('_') && !names.contains(word));
    assert_eq!(Vec::from_iter(unknown), ["waits_for"]);
}

/// A provenance, a journal's entry and a vocabulary's types are stored formats, whose fixtures pin the rest.
#[test]
fn what_has_no_schema_in_the_replies_about_runs() {
    let shop = Sandbox::shop();
    let server = Server::start(&shop);
    let sent = json!({ "intent": REFUND, "idempotency_key": "first" });
    let done = server.approve(&server.post(200, SUBMIT, "/v1/intents", sent));
    let (failed, refused) = (server.approve(&server.submit(REFUND)), server.submit("lookup_ordre()"));
    let whys = [&done, &failed, &refused].map(|run| server.get(200, &format!("/v1/why?id={}", string(&run["run"]))));

    let stream = server.request(Method::GET, SUBMIT, &at(&done, "/events")).send().unwrap().text().unwrap();
    let events: Vec<BTreeMap<_, _>> =
        stream.split("\n\n").map(|event| event.lines().filter_map(|line| line.split_once(": ")).collect()).collect();
    let fields = |event: &BTreeMap<&str, &str>| Some(format!("{}: {:?}", event.get("event")?, event.keys()));
    let data = |name: &str| -> Vec<Value> {
        let named = events.iter().filter(|event| event.get("event") == Some(&name));
        named.map(|event| serde_json::from_str(event["data"]).unwrap()).collect()
    };
    assert_eq!(data("run"), [done]);
    let sql = "SELECT content FROM submission_keys";
    let key: String = shop.database(".intentc/store.db").query_row(sql, [], |row| row.get(0)).unwrap();
    let parts = [
        shape("What `serve --format json` prints", 1, [&server.greeting]),
        section("Events".to_owned(), events.iter().filter_map(fields).collect::<BTreeSet<_>>()),
        shape("A `journal` event", 1, &data("journal")),
        shape("Diagnostics[].span", 1, [&refused["diagnostics"][0]["span"]]),
        shape("Reasons.failure", 1, whys[1..].iter().map(|why| &why["failure"])),
        shape("Reasons.provenance", 1, whys.iter().map(|why| &why["provenance"])),
        section("What the store keeps with an idempotency key".to_owned(), [key]),
    ];
    insta::assert_snapshot!("replies_about_runs", parts.concat());
}

/// A bundle is a stored format, whose fixture pins the rest.
#[test]
fn what_has_no_schema_in_the_replies_about_requirements_and_code() {
    let parcel = Parcel::new();
    parcel.edit(CONTRACT, "  Given", "  Review: human\n  Given");
    parcel.edit(CONTRACT, "## Completion", "### Symbols\n- rust: parcel::accepts\n## Completion");
    parcel.try_to_accept();
    parcel.commit();
    let server = Server::start(&parcel);
    let verify = || server.post(200, SUBMIT, "/v1/verifications", json!({}));
    let (waiting, why) = (verify(), server.get(200, "/v1/why?id=REQ-WEIGHT"));
    let [requirement, contract, brief, found, shown] = [
        "requirements/REQ-WEIGHT",
        "contracts/task-weight",
        "bundles/REQ-WEIGHT",
        "code/symbols?name=accepts",
        "code/edges?symbol=accepts",
    ]
    .map(|path| server.get(200, &format!("/v1/{path}")));
    parcel.break_code();
    parcel.write("outside.txt", "");
    let checked = [waiting, contract, verify()];
    let parts = [
        shape("Verdicts.checks[] and Contract.checks[]", 2, checked.iter().flat_map(|one| items(&one["checks"]))),
        shape("Requirement.contracts[]", 1, items(&requirement["contracts"])),
        shape("Reasons.trace", 1, [&why["trace"]]),
        shape("Brief.bundle", 1, [&brief["bundle"]]),
        shape("Found.symbols[] and Shown.symbols[]", 2, items(&found["symbols"]).chain(items(&shown["symbols"]))),
        shape("Shown.edges[]", 1, items(&shown["edges"])),
    ];
    insta::assert_snapshot!("replies_about_requirements", parts.concat());
}
