use intentc_base::{Diagnostics, Source};
use intentc_import::overlay::{apply, suggestions, widenings};
use intentc_ir::{Effect, Extension, Intent, Limits, Type, Vocabulary, compile, validate};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

const TRACKER: &str = r#"
[operations.get_issue]
effect = "read"
params = { owner = "string", repo = "string", issue_number = { type = "float", description = "Which." } }

[operations.issue_write]
description = "Write an issue."
call = { tool = "issue_write", fingerprint = "a" }
[operations.issue_write.params]
method = { values = ["create", "update"] }
owner = { type = "string", max_length = 39 }
repo = "string"
issue_number = { type = "float", optional = true, description = "Which." }
title = "string?"
labels = { items = "string", max_items = 3, optional = true }

[operations.delete_repository]
params = { owner = "string", repo = "string" }
"#;

fn extension(text: &str) -> Extension {
    Extension::read(&Source::new("imported.toml", text)).unwrap()
}

fn admitted(extension: Extension) -> Result<Vocabulary, Diagnostics> {
    Vocabulary::default().extended(&[extension])
}

fn laid(imported: Extension, overlay: &str) -> Result<Vocabulary, Diagnostics> {
    admitted(apply(imported, &Source::new("a.overlay.toml", overlay))?)
}

#[track_caller]
fn tracker(overlay: &str) -> Vocabulary {
    laid(extension(TRACKER), overlay).unwrap_or_else(|faults| panic!("{faults}"))
}

fn names(vocabulary: &Vocabulary) -> String {
    vocabulary.operations().keys().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_manuals_overlay_guards_a_plan() {
    let page = include_str!("../../../../docs/overlays.md");
    let vocabulary = tracker(page.split("```").nth(1).unwrap().strip_prefix("toml").unwrap());
    assert_eq!(names(&vocabulary), "get_issue issue_write.create issue_write.update");
    let (create, update) = (&vocabulary.operations()[1], &vocabulary.operations()[2]);
    assert_eq!((create.effect, update.effect), (Effect::Write, Effect::Idempotent));
    assert_eq!(json!(create.params), json!({ "repo": "string", "title": "string", "labels": create.params["labels"] }));
    assert_eq!(json!(update.params["issue_number"]), json!({ "type": "IssueNumber", "description": "Which." }));
    assert_eq!(update.call.as_ref().unwrap()["tool"], "issue_write");

    let source = Source::new("a.intent", "'issue_write.update'(repo='docs', issue_number=IssueNumber(3))");
    let (intent, _) = Intent::read(&source, &vocabulary).unwrap();
    let context = serde_json::from_value(json!({ "values": { "owner": { "type": "string", "value": "ada" } } }));
    let plan = compile(&validate(intent, &vocabulary, &context.unwrap(), &[], &Limits::default()).unwrap());
    let mut args = json!({ "repo": "\"docs\"", "issue_number": "3", "owner": "context.owner" });
    assert_eq!(json!(plan.steps[0].lookups[0].args), args);
    args["method"] = json!("\"update\"");
    assert_eq!(json!(plan.steps[0].args), args);
}

#[test]
fn retyping_keeps_what_it_does_not_speak_of() {
    let vocabulary = tracker(
        "types = { Label = 'string', Repo = 'string', Other = 'string' }\n\
         params = { labels = 'list<Label>', repo = 'Repo' }\n\
         operations.issue_write.defaults = { labels = ['new'], repo = \"'site'\" }\n\
         operations.get_issue.params.repo = 'Other'",
    );
    let write = &vocabulary.operations()["issue_write"];
    assert_eq!(json!(write.params["labels"]), json!({ "items": "Label", "max_items": 3, "optional": true }));
    assert_eq!(write.supplied["labels"].value.to_string(), "[Label(\"new\")]");
    assert_eq!(write.supplied["repo"].value.to_string(), "Repo(\"site\")");
    assert_eq!(vocabulary.operations()["get_issue"].params["repo"].ty, Type::Named("Other".into()));
}

#[test]
fn hiding_and_listing_follow_a_split() {
    let split = "operations.issue_write.split = 'method'\n";
    for (overlay, expected) in [
        ("only = ['issue_write']", "issue_write.create issue_write.update"),
        ("only = ['get_issue', 'issue_write.update']", "get_issue issue_write.update"),
        ("operations.issue_write.hidden = true\noperations.gone.hidden = true", "get_issue delete_repository"),
        ("only = ['issue_write']\noperations.'issue_write.create'.hidden = true", "issue_write.update"),
    ] {
        assert_eq!(names(&tracker(&format!("{split}{overlay}"))), expected);
    }
    let vocabulary = tracker(&format!("{split}operations.get_issue.independent_of = ['issue_write']"));
    assert_eq!(json!(vocabulary.operations()[0].independent_of), json!(["issue_write.create", "issue_write.update"]));
}

#[test]
fn each_fault_is_at_its_place_in_the_overlay() {
    for (overlay, place, words) in [
        ("version = 2\nnew = 1", "2", "upgrade"),
        ("[operations.get_issue]\nrequire = []", "require", "unknown field"),
        ("[operations.issue_write.create]\nhidden = true", "create", "goes in quotes"),
        ("[operations.get_isue]\nrequires = ['false']", "get_isue", "did you mean `get_issue`?"),
        ("[operations.delete_repositry]\nhidden = true", "delete_repositry", "did you mean `delete_repository`?"),
        ("only = ['get_issue', 'issue_writ']", "'issue_writ'", "did you mean `issue_write`?"),
        ("params.ownr = 'string'", "'string'", "did you mean `owner`?"),
        ("params.repo = 'Repo'", "'Repo'", "[types.Repo]"),
        ("types.Owner = 'string'\nparams.owner = 'Owner'", "'Owner'", "\"max_length\":39"),
        ("types.N = 'string'\noperations.get_issue.params.issue_number = 'N'", "'N'", "accepts values"),
        ("operations.issue_write.params.method = 'string'", "'string'", "accepts values"),
        ("operations.issue_write.params.method = '\"drop\"'", "'\"drop\"'", "accepts values"),
        ("operations.get_issue.fixed.ownr = 1", "1", "did you mean `owner`?"),
        ("operations.get_issue.fixed.owner = 'ada'", "'ada'", "write \"'ada'\""),
        ("operations.get_issue.defaults.owner = 1", "1", "must be a string"),
        ("operations.get_issue.protected = ['rpo']", "'rpo'", "did you mean `repo`?"),
        ("operations.get_issue.without = ['repo']", "'repo'", "cannot be called without"),
        ("operations.get_issue.split = 'repo'", "'repo'", "no closed set"),
        ("operations.get_issue.requires = ['1 == 1 && rpo == 2']", "rpo", "`repo`"),
        ("operations.get_issue.returns = 'Isue'", "'Isue'", "no type `Isue`"),
    ] {
        let faults = laid(extension(TRACKER), overlay).unwrap_err();
        let span = faults[0].span.unwrap();
        assert_eq!((&overlay[span.start..span.end], faults.len()), (place, 1), "{faults}");
        assert!(faults.to_string().contains(words) && faults.to_string().contains("a.overlay.toml"), "{faults}");
    }
}

fn changes(before: &str, after: &str) -> Vec<String> {
    let vocabulary = |keys: &str| admitted(extension(&format!("[operations.a]\n{keys}"))).unwrap();
    widenings(&vocabulary(before), &vocabulary(after))
}

#[test]
fn only_the_wider_direction_is_reported() {
    let tree = |leaf: &str| {
        format!("params.p = 'T'\n[types.T]\nalias = true\nfields = {{ kids = 'list<T>', leaf = '{leaf}' }}")
    };
    for (narrow, wide, words) in [
        ("", "[operations.b]", "new operation"),
        ("", "params.p = 'string?'", "new parameter"),
        ("params.p = 'string'", "params.p = 'string?'", "no longer required"),
        ("params.p.values = [1]", "params.p.values = [1, 2]", "accepts values"),
        (
            "params.p = { type = 'float', exclusive_maximum = 5 }",
            "params.p = { type = 'float', maximum = 5 }",
            "accepts",
        ),
        ("params.p = { type = 'string', pattern = 'a' }", "params.p = 'string'", "accepts values"),
        ("params.p = 'Id'\n[types]\nId = 'string'", "params.p = 'string'", "accepts values"),
        (&tree("integer"), &tree("float"), "accepts values"),
        ("supplied.p = { type = 'float', value = '1' }", "params.p = 'float'", "no longer fixed"),
        ("params.p = 'any'\nprotected = ['p']", "params.p = 'any'", "no longer protected"),
        ("", "effect = 'idempotent'", "may be retried"),
        ("requires = ['1 < 2']", "", "no longer requires `1 < 2`"),
        ("untrusted = true", "", "now trusted"),
    ] {
        let found = changes(narrow, wide);
        assert!(found.len() == 1 && found[0].contains(words), "{wide}: {found:?}");
        assert_eq!([changes(wide, narrow), changes(wide, wide), changes(narrow, narrow)].concat(), [""; 0], "{wide}");
    }
    for (a, b) in [
        ("effect = 'read'", "effect = 'write'"),
        ("call.tool = 'a'", "call.tool = 'b'"),
        ("params.dry = { type = 'boolean', default = true }", "params.dry = { type = 'boolean', default = false }"),
        ("supplied.p = { type = 'float', value = '1' }", "supplied.p = { type = 'float', value = '2' }"),
    ] {
        assert_eq!((changes(a, b).len(), changes(b, a).len()), (1, 1), "{a}");
    }
    assert_eq!(
        changes("call = { tool = 'a', fingerprint = '1' }", "call = { tool = 'a', fingerprint = '2' }"),
        [""; 0]
    );
    assert_eq!(widenings(&tracker(""), &tracker("operations.issue_write.split = 'method'")), [""; 0]);
}

const TYPES: [&str; 12] = [
    "'any'",
    "'float'",
    "'integer | null'",
    "'string | boolean'",
    "'list<integer>'",
    "'map<float>'",
    "{ values = [1, 'a'] }",
    "{ type = 'integer', minimum = 1, multiple_of = 2 }",
    "{ type = 'float', exclusive_minimum = 0, maximum = 2 }",
    "{ type = 'string', max_length = 1 }",
    "{ items = 'float', max_items = 1 }",
    "{ fields = { n = 'integer' }, rest = 'float' }",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_retyping_that_is_allowed_accepts_nothing_new(old in select(&TYPES[..]), new in select(&TYPES[..])) {
        let imported = extension(&format!("operations.a.params.p = {old}"));
        let before = admitted(imported.clone()).unwrap();
        let after = laid(imported, &format!("types.P = {new}\nparams.p = 'P'"));
        prop_assert!(after.is_ok() || old != new);
        if let Ok(after) = after {
            let accepts = |by: &Vocabulary, value| by.conform(value, &by.operations()[0].params[0].ty).is_ok();
            let values = json!([null, true, 0, 1, 1.5, 2, 4, "a", "ab", [], [1, 2], [0.5], {}, { "n": 1 }, { "n": 0.5 }]);
            prop_assert!(values.as_array().unwrap().iter().all(|value| !accepts(&after, value) || accepts(&before, value)));
            prop_assert!(widenings(&before, &after).is_empty());
        }
    }
}

/// Takes every suggestion until none is left, and gives the overlay that they make.
fn follow_suggestions(imported: &Extension, observed: &[(String, Value)]) -> (String, Vocabulary) {
    let mut lines = indexmap::IndexSet::<String>::new();
    for _ in 0..4 {
        let overlay = lines.iter().map(|line| format!("{line}\n")).collect::<String>();
        let vocabulary = laid(imported.clone(), &overlay).unwrap_or_else(|faults| panic!("{overlay}\n{faults}"));
        let found = suggestions(&vocabulary, observed);
        if found.is_empty() {
            return (overlay, vocabulary);
        }
        lines.extend(found.iter().flat_map(|found| found.help.as_ref().unwrap().lines().map(str::to_owned)));
    }
    panic!("the suggestions do not end: {lines:?}");
}

#[test]
fn what_is_suggested_applies_cleanly() {
    let imported = extension(
        r#"[operations]
        get_order = { effect = "read", params.order_id = { type = "string", pattern = '^\d+$' } }
        "orders.cancel".params = { order_id = { type = "string", pattern = '^\d+$' }, paid = "boolean", grid = "string" }
        tag.params = { tagIDs = { items = "integer", max_items = 5 }, CallSid = "string | null", id = "integer" }
        getUserById.params = { id = "string", key = { type = "string", format = "uuid" }, CallSid = "integer" }"#,
    );
    let results = [
        json!({ "id": "71", "total": 5, "note": "secret", "by": { "ada@example.com": 1 } }),
        json!({ "id": "72", "total": 5.5, "by": {} }),
    ];
    let observed = results.clone().map(|result| ("get_order".to_owned(), result));
    let first = suggestions(&admitted(imported.clone()).unwrap(), &observed);
    let codes: Vec<_> = first.iter().map(|found| found.code.as_str()).collect();
    assert_eq!(codes, [["untyped-id"; 5].as_slice(), &["suggestion"]].concat(), "{first}");
    assert!(first[0].help.as_ref().unwrap().ends_with("\nparams.order_id = \"OrderId\""), "{first}");

    let (overlay, vocabulary) = follow_suggestions(&imported, &observed);
    assert!(["secret", "ada", "71"].iter().all(|value| !overlay.contains(value)), "{overlay}");
    let read = &vocabulary.operations()["get_order"];
    let fields = json!({ "id": "string", "total": "float", "note": { "type": "string", "optional": true }, "by": "map<integer>" });
    assert_eq!(json!(vocabulary.underlying(&read.returns)), json!({ "fields": fields }));
    assert!(read.resolves && results.iter().all(|result| vocabulary.conform(result, &read.returns).is_ok()));
    assert_eq!(vocabulary.operations()["getUserById"].params["id"].ty.to_string(), "UserId");
}

#[test]
fn the_shop_gets_no_suggestion() {
    let shop = admitted(extension(include_str!("../../../tools/src/shop/vocabulary.toml"))).unwrap();
    assert_eq!(suggestions(&shop, &[]), Diagnostics::default());
}

#[test]
fn public_tools_take_their_suggestions_and_splits() {
    let Some(data) = std::env::var_os("INTENTC_DATA") else { return println!("skipped: INTENTC_DATA is not set") };
    let folders = ["mcp-tools", "openapi"].map(|folder| std::path::Path::new(&data).join(folder));
    let mut splits = 0;
    for path in folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path()) {
        if !path.extension().is_some_and(|ending| ending == "json" || ending == "yaml") {
            continue;
        }
        let source = Source::new(path.display().to_string(), std::fs::read_to_string(&path).unwrap());
        let imported = intentc_import::import(&source, "Public").unwrap().extension;
        let before = admitted(imported.clone()).unwrap();
        assert_eq!(widenings(&before, &follow_suggestions(&imported, &[]).1), [""; 0], "{}", path.display());
        for (name, operation) in before.operations() {
            if let Some(Type::Enum(values)) = operation.params.get("method").map(|method| &method.ty) {
                let after = laid(imported.clone(), &format!("only = ['{name}']\noperations.'{name}'.split = 'method'"))
                    .unwrap();
                assert_eq!((after.operations().len(), widenings(&before, &after)), (values.len(), Vec::new()));
                splits += 1;
            }
        }
    }
    assert!(splits > 0);
}
