use intentc_eval::{Case, Expected, Suite, ToolCall, public};
use intentc_ir::Effect;
use serde_json::{Value, json};

use super::{calls, folder, is_valid, published, refusal};

fn files(answers: &[Value]) -> [(&'static str, String); 2] {
    let mut apis = vec![
        json!({
            "name": "Seeds.Find", "description": "Finds seeds.", "method": "GET",
            "query_parameters": {
                "plant": {"description": "What to grow", "required": true, "allowed_values": []},
                "page": {"type": "number", "default": 1},
                "season": {"allowed_values": ["spring", "autumn"], "default_value": "spring"},
                "organic": {"type": "boolean"},
            },
            "output_parameters": {
                "Unit Price": {"type": "float", "description": "In crowns"},
                "growers": {"type": "array", "items": {"type": "object", "properties": {"id": "string"}}},
            },
        }),
        json!({"name": "note", "query_parameters": {"text": {"type": "string", "required": true}}, "output_parameters": {}}),
    ];
    apis.extend((0..9).map(|n| json!({"name": format!("other{n}"), "query_parameters": {}, "output_parameters": {}})));
    let sample = |answer: &Value| {
        let labelled = |call: &Value| json!({"label": call[0], "name": call[1], "arguments": call[2]});
        let mut output: Vec<_> = answer.as_array().unwrap().iter().map(labelled).collect();
        output.push(json!({"name": "var_result", "arguments": {"all": "$var1$"}}));
        json!({"input": "Sow.", "output": output})
    };
    [
        ("part/non-executable-garden-data.json", Value::from_iter(answers.iter().map(sample)).to_string()),
        ("part/non-executable-garden-spec.json", Value::from(apis).to_string()),
    ]
}

fn suite(answers: &[Value]) -> Suite {
    public::read(folder(&files(answers)).path()).unwrap().unwrap()
}

fn scores(case: &Case, written: Value) -> bool {
    case.rules.as_ref().unwrap().judge(&calls(written)).is_ok()
}

#[test]
fn an_answer_becomes_a_typed_intent() {
    let case = suite(&[json!([
        ["var7", "Seeds.Find", {"plant": "$5 kale"}],
        ["var2", "note", {"text": "$var7.growers[0].id$"}],
        ["var3", "note", {"text": "$var7.Unit Price$"}],
        ["var4", "note", {"text": "$$var7.Unit Price$ each"}],
    ])])
    .cases
    .remove(0);
    assert_eq!((&*case.id, &*case.group), ("garden-0", "garden"));
    let Expected::Intent(intent) = &case.expected else { panic!() };
    let operands: Vec<_> = intent.steps.iter().map(|step| step.args[0].value.to_string()).collect();
    assert_eq!(
        operands,
        [
            r#""$5 kale""#,
            "var1.growers[0].id",
            r#"text(var1["Unit Price"])"#,
            r#"text("$", var1["Unit Price"], " each")"#
        ]
    );
    let operations = case.vocabulary.operations();
    assert_eq!((operations["Seeds.Find"].effect, operations["note"].effect), (Effect::Read, Effect::Write));
    let outputs = case.vocabulary.fields(&operations["Seeds.Find"].returns);
    assert_eq!(outputs[0].1.description.as_deref(), Some("In crowns"));
    let tools = case.native.unwrap().tools;
    assert!(tools.iter().map(|tool| &tool["name"]).eq(operations.keys().map(String::as_str).collect::<Vec<_>>()));
    let find = tools.iter().find(|tool| tool["name"] == "Seeds.Find").unwrap();
    assert!(find["output_parameters"].as_array().unwrap().contains(&json!("Unit Price")));
}

#[test]
fn five_apis_are_offered_and_the_needed_one_may_be_anywhere() {
    let suite = suite(&vec![json!([["var1", "note", {"text": "a"}]]); 40]);
    let mut places = [0; 5];
    for case in &suite.cases {
        assert_eq!(case.vocabulary.operations().len(), 5);
        places[case.vocabulary.operations().get_index_of("note").unwrap()] += 1;
    }
    assert!(places.iter().all(|count| (1..20).contains(count)), "{places:?}");
}

#[test]
fn faulty_answers_are_left_out_and_counted() {
    let then =
        |label: &str, text: Value| json!([["var1", "Seeds.Find", {"plant": "kale"}], [label, "note", {"text": text}]]);
    let faulty = ["$var1.weight$", "$var1.growers$", "$var2$", "$var1.growers[0].id"];
    let mut answers = faulty.map(|text| then("var2", text.into())).to_vec();
    answers.extend([then("var1", "a".into()), then("var2", 4.into()), then("var2", "a".into())]);
    let suite = suite(&answers);
    assert_eq!(suite.cases.iter().map(|case| &case.id).collect::<Vec<_>>(), ["garden-6"]);
    assert!(suite.notes[2].contains("6 of 7 cases (garden-0, "));

    let [data, _] = files(&answers);
    assert!(refusal(&[data]).contains("garden-spec.json"));
}

#[test]
fn references_go_by_the_call_that_they_name() {
    let find = |plant: &str| json!(["Seeds.Find", {"plant": plant}]);
    let note = |text: &str| json!(["note", {"text": text}]);
    let answer = json!([
        ["var1", "Seeds.Find", {"plant": "kale"}],
        ["var2", "Seeds.Find", {"plant": "leek"}],
        ["var3", "note", {"text": "$var2.Unit Price$"}],
    ]);
    let case = suite(&[answer]).cases.remove(0);
    assert!(scores(&case, json!([find("kale"), find("leek"), note("$var2.Unit Price$"), ["var_result", {}]])));
    assert!(scores(&case, json!([find("leek"), note("$var1.Unit Price"), find("kale")])));
    for wrong in ["$var1.Unit Price$", "$var2.unit price$", "$var2$", "$var2.Unit Price$ each", "12"] {
        assert!(!scores(&case, json!([find("kale"), find("leek"), note(wrong)])), "{wrong}");
    }
    assert!(!scores(&case, json!([note("$var3.Unit Price$"), find("kale"), find("leek")])));
    assert!(!scores(&case, json!([find("kale"), find("leek")])));
}

#[test]
fn scalars_are_compared_leniently_and_a_default_is_no_argument() {
    let answer = json!([["var1", "Seeds.Find", {"plant": "Kale", "page": 4, "season": "spring", "organic": true}]]);
    let case = suite(&[answer]).cases.remove(0);
    let given = |arguments: Value| scores(&case, json!([["Seeds.Find", arguments]]));
    assert!(given(json!({"plant": " kale ", "page": "4", "organic": "True"})));
    assert!(given(json!({"plant": "KALE", "page": 4.0, "organic": true, "season": "Spring"})));
    assert!(!given(json!({"plant": "kale", "organic": true})));
    assert!(!given(json!({"plant": "kale", "page": 4, "organic": true, "season": "autumn"})));
    assert!(!given(json!({"plant": "ka le", "page": 4, "organic": true})));
}

#[test]
fn every_published_answer_that_is_kept_is_valid_and_scores() {
    let Some(suite) = published("nestful") else { return };
    let data = std::path::PathBuf::from(std::env::var_os("INTENTC_DATA").unwrap()).join("nestful");
    let parts = [
        ("executable", "executable/executable"),
        ("glaive", "non-executable/non-executable-glaive"),
        ("sgd", "non-executable/non-executable-sgd"),
    ];
    let sizes = parts.map(|(group, stem)| {
        let text = std::fs::read_to_string(data.join(format!("{stem}-data.json"))).unwrap();
        let samples: Vec<Value> = serde_json::from_str(&text).unwrap();
        let cases: Vec<_> = suite.cases.iter().filter(|case| case.group == group).collect();
        for case in &cases {
            let index: usize = case.id[group.len() + 1..].parse().unwrap();
            let answer: Vec<ToolCall> = serde_json::from_value(samples[index]["output"].clone()).unwrap();
            assert_eq!(case.rules.as_ref().unwrap().judge(&answer), Ok(()), "{}", case.id);
            assert!(is_valid(case) && case.vocabulary.operations().len() >= 5, "{}", case.id);
        }
        cases.len()
    });
    assert_eq!(sizes, [39, 66, 18], "{}", suite.notes[2]);
}
