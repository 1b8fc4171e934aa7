use intentc_eval::{Case, Expected, public};
use intentc_ir::Role;
use serde_json::{Value, json};

use super::{calls, folder, is_valid, published, refusal};

fn lines(id: &str, properties: &Value, required: &[&str], truth: Value) -> [(&'static str, String); 2] {
    let parameters = json!({"type": "dict", "properties": properties, "required": required});
    let functions = ["pot.brew", "pour"].map(|name| json!({"name": name, "description": "", "parameters": parameters}));
    let turn = json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Tea, please."}]);
    [
        ("tea.json", json!({"id": id, "question": [turn], "function": functions}).to_string()),
        ("possible_answer/tea.json", json!({"id": id, "ground_truth": truth}).to_string()),
    ]
}

fn case(properties: &Value, required: &[&str], truth: Value) -> Case {
    let folder = folder(&lines("live_tea_3-1-0", properties, required, truth));
    public::read(folder.path()).unwrap().unwrap().cases.remove(0)
}

fn scores(case: &Case, written: Value) -> bool {
    case.rules.as_ref().unwrap().judge(&calls(written)).is_ok()
}

/// One parameter with this schema and these accepted values.
#[track_caller]
fn check(schema: Value, accepted: Value, right: Value, wrong: Value) {
    let case = case(&json!({"x": schema}), &["x"], json!([{"pour": {"x": accepted}}]));
    for (values, verdict) in [(right, true), (wrong, false)] {
        for value in values.as_array().unwrap() {
            assert_eq!(scores(&case, json!([["pour", {"x": value}]])), verdict, "{value}");
        }
    }
}

#[test]
fn a_case_has_its_category_context_intent_and_native_tools() {
    let properties = json!({
        "litres": {"type": "float"},
        "leaf": {"type": "string", "enum": ["green"]},
        "cup": {"type": "dict", "properties": {"size": {"type": "tuple", "items": {"type": "float"}}, "note": {"type": "any"}}},
        "hot": {"type": "boolean"},
    });
    let accepted = json!({"litres": [0.5], "leaf": ["sencha", "green"], "cup": [{"size": [[1.5]], "note": ["", "x"]}], "hot": [true, ""]});
    let case = case(&properties, &["litres"], json!([{"pot.brew": accepted}]));
    assert_eq!((&*case.id, &*case.group, &*case.request), ("live_tea_3-1-0", "live_tea", "Tea, please."));
    assert_eq!((case.context.turns[0].role, &*case.context.turns[0].text), (Role::User, "Be brief."));
    assert_eq!(
        json!(expected_calls(&case)),
        json!([{"name": "pot.brew", "arguments": {"litres": 0.5, "leaf": "green", "cup": {"size": [1.5]}}}])
    );
    let native = case.native.unwrap();
    assert_eq!(native.instructions, "Be brief.");
    assert_eq!(
        native.tools[0]["parameters"]["properties"]["cup"],
        json!({"type": "object", "properties": {"size": {"type": "array", "items": {"type": "number"}}, "note": {}}})
    );
}

#[test]
fn calls_match_in_number_and_name_in_any_order_without_backtracking() {
    let case = case(&json!({"n": {"type": "integer"}}), &[], json!([{"pour": {"n": [1, 2]}}, {"pour": {"n": [1]}}]));
    let pour = |n: u8| json!(["pour", {"n": n}]);
    assert!(scores(&case, json!([pour(2), pour(1)])));
    assert!(!scores(&case, json!([pour(1), pour(2)])));
    assert!(!scores(&case, json!([pour(1)])) && !scores(&case, json!([pour(1), pour(1), pour(1)])));
    assert!(!scores(&case, json!([pour(1), ["Pour", {"n": 1}]])));

    let case = self::case(&json!({}), &[], json!([{"pot.brew": {}}, {"pour": {}}]));
    assert!(scores(&case, json!([["pour", {}], ["pot.brew", {}]])));
}

#[test]
fn both_schema_and_answer_say_which_parameters_are_given() {
    let number = json!({"type": "integer"});
    let properties = json!({"required": number, "needed": number, "free": number, "unanswered": number});
    let accepted = json!({"required": [1, ""], "needed": [1], "free": [1, ""], "undeclared": [1, ""]});
    let case = case(&properties, &["required"], json!([{"pour": accepted}]));
    let given = |names: &[&str]| {
        scores(&case, json!([["pour", names.iter().map(|name| (name.to_string(), json!(1))).collect::<Value>()]]))
    };
    assert!(given(&["required", "needed"]) && given(&["required", "needed", "free"]));
    assert!(!given(&["needed"]) && !given(&["required"]));
    assert!(!given(&["required", "needed", "unanswered"]) && !given(&["required", "needed", "undeclared"]));
}

#[test]
fn an_object_has_the_fields_of_the_answer() {
    let accepted = json!([{"a": ["x", "y"], "b": ["", 2]}]);
    let wrong = json!([{"b": 2}, {"a": "x", "b": 3}, {"a": "x", "c": 1}]);
    check(json!({"type": "dict"}), accepted, json!([{"a": "y"}, {"b": 2, "a": "x"}]), wrong);
}

#[test]
fn a_value_has_the_declared_type_or_that_of_the_answer() {
    check(json!({"type": "float"}), json!([2.0]), json!([2, 2.0]), json!(["2", 2.0001]));
    check(json!({"type": "integer"}), json!([2]), json!([2]), json!([2.0, "2"]));
    let floats = json!({"type": "array", "items": {"type": "float"}});
    check(floats.clone(), json!([[1.0, 2.5]]), json!([[1.0, 2.5]]), json!([[1, 2.5], [2.5, 1.0]]));
    check(floats, json!([[1, 2]]), json!([[1, 2], [1.0, 2.0]]), json!([["1", "2"]]));
    check(json!({"type": "integer"}), json!(["", "my_count"]), json!(["my_count"]), json!(["My count", 3]));
    check(json!({"type": "any"}), json!(["a b"]), json!(["AB"]), json!([["a b"]]));
}

#[test]
fn strings_are_normalised_near_the_top_and_enums_are_ignored() {
    let text = json!({"type": "string", "enum": ["other"]});
    check(text, json!(["It's 1,2.3/4-5_6*7^8"]), json!(["it\"s12345678"]), json!(["its12345678", "other"]));
    check(json!({"type": "array", "items": {"type": "string"}}), json!([["a b"]]), json!([["AB"]]), json!([["a"], []]));
    let objects = json!({"type": "array", "items": {"type": "dict"}});
    check(objects, json!([[{"k": ["a b"]}]]), json!([[{"k": "AB"}]]), json!([[{"k": "a"}]]));
    let lists = json!({"type": "array", "items": {"type": "array"}});
    check(lists, json!([[["a b"]]]), json!([[["a b"]]]), json!([[["AB"]]]));
    let nested = json!([{"k": [{"l": ["a b"]}]}]);
    check(json!({"type": "dict"}), nested, json!([{"k": {"l": "a b"}}]), json!([{"k": {"l": "AB"}}]));
}

#[test]
fn only_irrelevance_needs_no_answer_and_then_no_call_is_right() {
    let [cases, _] = lines("irrelevance_7", &json!({}), &[], json!([]));
    let home = folder(&[cases]);
    let case = public::read(&home.path().join("tea.json")).unwrap().unwrap().cases.remove(0);
    assert!(matches!(case.expected, Expected::Question));
    assert!(scores(&case, json!([])) && !scores(&case, json!([["pour", {}]])));

    let [cases, _] = lines("simple_7", &json!({}), &[], json!([]));
    assert!(refusal(&[cases]).contains("tea.json, line 1: `simple_7` has no answer in"));
}

#[test]
fn a_damaged_file_is_refused_at_its_line() {
    let [(name, line), answers] = lines("simple_7", &json!({}), &[], json!([{"pour": {}}]));
    assert!(refusal(&[(name, format!("{line}\n{{\"id\"")), answers]).contains("tea.json, line 2: EOF"));
    assert!(refusal(&lines("simple_7", &json!({}), &[], json!([{"spill": {}}]))).contains("`spill`, which is not"));
}

fn expected_calls(case: &Case) -> Vec<intentc_eval::ToolCall> {
    let Expected::Intent(intent) = &case.expected else { return Vec::new() };
    let call = |step: &intentc_ir::Step| intentc_eval::ToolCall {
        name: step.op.text.clone(),
        arguments: step.args.iter().map(|arg| (arg.name.text.clone(), arg.value.constant().unwrap())).collect(),
    };
    intent.steps.iter().map(call).collect()
}

#[test]
fn every_published_case_imports_and_its_answer_scores() {
    let Some(suite) = published("bfcl") else { return };
    assert_eq!(suite.cases.len(), 1334);
    let size = |group: &str| suite.cases.iter().filter(|case| case.group == group).count();
    assert_eq!(["simple_python", "parallel_multiple", "irrelevance", "live_multiple"].map(size), [194, 106, 143, 554]);

    let ids = |is_faulty: &dyn Fn(&Case) -> bool| -> Vec<&str> {
        suite.cases.iter().filter(|case| is_faulty(case)).map(|case| &*case.id).collect()
    };
    let unscored = ids(&|case| case.rules.as_ref().unwrap().judge(&expected_calls(case)).is_err());
    assert_eq!(unscored, ["live_simple_106-63-0", "live_simple_112-68-0"]);

    // No accepted answer of these fits its own schema.
    let live = "87-38-4 595-158-1 596-158-2 733-167-4 750-169-5 756-169-11 835-178-10 871-182-8 947-197-0 1038-265-0";
    let mut defects: Vec<_> = live.split(' ').map(|number| format!("live_multiple_{number}")).collect();
    defects.extend(unscored.into_iter().chain(["parallel_multiple_94"]).map(str::to_owned));
    assert_eq!(ids(&|case| !is_valid(case)), defects);
}
