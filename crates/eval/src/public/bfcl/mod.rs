//! The Berkeley Function Calling Leaderboard's cases of one turn.

mod score;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use intentc_base::{Source, from_json};
use intentc_engine::{Result, files};
use intentc_ir::{Context, Expr, Field, Intent, Role, Step, Turn, Type, Vocabulary};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{BAD_SUITE, bad_suite, beginning, imported, json_files};
use crate::{Case, Expected, Native, Suite};
use score::{Answer, Wanted, choices, may_be_left_out};

const NAME: &str = "bfcl";

const NOTES: [&str; 2] = [
    "BFCL's cases and answers are by the Gorilla team at UC Berkeley and, in the `live` categories, their users \
     (Apache-2.0).",
    "Calls are judged by BFCL's AST score, on the cases that were read. That is not a leaderboard score, which covers \
     other cases and weighs the categories. Cases with a faulty answer are kept.",
];

#[derive(Deserialize)]
struct Question {
    id: String,
    question: Vec<Vec<Message>>,
    function: Vec<Value>,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    content: String,
}

#[derive(Deserialize)]
struct Truth {
    id: String,
    ground_truth: Vec<IndexMap<String, Map<String, Value>>>,
}

/// `path` is a file of cases, or a folder with some.
pub(super) fn read(path: &Path) -> Result<Option<Suite>> {
    let holds_cases = |file: &PathBuf| {
        let start = beginning(file);
        let first = start.lines().next().unwrap_or_default().replace(' ', "");
        first.starts_with("{\"id\":") && first.contains("\"question\":[[")
    };
    let candidates = if path.is_dir() { json_files(path) } else { vec![path.to_owned()] };
    let found: Vec<PathBuf> = candidates.into_iter().filter(holds_cases).collect();
    if found.is_empty() {
        return Ok(None);
    }
    let (mut cases, mut vocabularies) = (IndexMap::new(), HashMap::new());
    for file in found {
        let answers = file.with_file_name("possible_answer").join(file.file_name().unwrap_or_default());
        let truths: Vec<(String, Truth)> = if answers.is_file() { lines(&answers)? } else { Vec::new() };
        let mut truths: HashMap<_, _> = truths.into_iter().map(|(_, truth)| (truth.id.clone(), truth)).collect();
        for (place, question) in lines::<Question>(&file)? {
            let truth = truths.remove(&question.id);
            if truth.is_none() && !category(&question.id).ends_with("irrelevance") {
                return Err(bad_suite(&place, format!("`{}` has no answer in {}", question.id, answers.display())));
            }
            let case = case(&place, question, truth, &mut vocabularies)?;
            if let Some(twin) = cases.insert(case.id.clone(), case) {
                return Err(bad_suite(&place, format!("two cases have the id `{}`", twin.id)));
            }
        }
    }
    let notes = NOTES.map(str::to_owned).to_vec();
    Ok(Some(Suite { name: NAME.to_owned(), cases: cases.into_values().collect(), notes }))
}

/// Each line's object, after its place.
fn lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<(String, T)>> {
    let source = files::read(path)?;
    let read = |(index, line): (usize, &str)| {
        let place = format!("{}, line {}", source.name(), index + 1);
        let object = from_json(&Source::new(place.as_str(), line), BAD_SUITE);
        Ok((place.clone(), object.map_err(|fault| bad_suite(&place, &fault.message))?))
    };
    source.text().lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).map(read).collect()
}

fn category(id: &str) -> &str {
    id.rsplit_once('_').map_or(id, |(category, _)| category)
}

fn case(
    place: &str,
    Question { id, question, function }: Question,
    truth: Option<Truth>,
    vocabularies: &mut HashMap<String, Arc<Vocabulary>>,
) -> Result<Case> {
    let [turn] = &question[..] else { return Err(bad_suite(place, "only cases of one turn can be read")) };
    let Some((request, before)) = turn.split_last().filter(|(last, _)| last.role == "user") else {
        return Err(bad_suite(place, "the last message must be the user's"));
    };
    let as_turn = |message: &Message| Turn {
        role: if message.role == "assistant" { Role::Assistant } else { Role::User },
        text: message.content.clone(),
    };
    let system = before.iter().find(|message| message.role == "system");

    let listed = Value::from(function.clone()).to_string();
    if !vocabularies.contains_key(&listed) {
        let vocabulary = imported(&Source::new(format!("the functions in {place}"), listed.as_str()), NAME)?;
        vocabularies.insert(listed.clone(), Arc::new(vocabulary));
    }
    let vocabulary = vocabularies[&listed].clone();

    let wanted = |(name, accepted): (String, Map<String, Value>)| {
        let offered = function.iter().find(|function| function["name"] == name);
        let offered =
            offered.ok_or_else(|| bad_suite(place, format!("the answer calls `{name}`, which is not offered")));
        Ok(Wanted { schema: offered?["parameters"].clone(), name, accepted })
    };
    let calls = truth.into_iter().flat_map(|truth| truth.ground_truth).flatten();
    let answer = Answer(calls.map(wanted).collect::<Result<_>>()?);
    let tool = |mut function: Value| {
        function.get_mut("parameters").into_iter().for_each(rename_types);
        function
    };
    Ok(Case {
        group: category(&id).to_owned(),
        id,
        request: request.content.clone(),
        context: Context { turns: before.iter().map(as_turn).collect(), ..Context::default() },
        expected: if answer.0.is_empty() { Expected::Question } else { Expected::Intent(intent(&answer, &vocabulary)) },
        vocabulary,
        rules: Some(Arc::new(answer)),
        world: None,
        free_text: Default::default(),
        native: Some(Native {
            tools: function.into_iter().map(tool).collect(),
            instructions: system.map(|message| message.content.clone()).unwrap_or_default(),
        }),
    })
}

/// Gives the types in `schema` the names that JSON Schema has for them.
fn rename_types(schema: &mut Value) {
    let Some(members) = schema.as_object_mut() else { return };
    match members.get("type").and_then(Value::as_str) {
        Some("dict") => members["type"] = "object".into(),
        Some("float") => members["type"] = "number".into(),
        Some("tuple") => members["type"] = "array".into(),
        Some("any") => drop(members.shift_remove("type")),
        _ => {}
    }
    members.get_mut("items").into_iter().for_each(rename_types);
    let properties = members.get_mut("properties").and_then(Value::as_object_mut);
    properties.into_iter().flat_map(Map::values_mut).for_each(rename_types);
}

fn intent(answer: &Answer, vocabulary: &Vocabulary) -> Intent {
    let step = |wanted: &Wanted| {
        let params = vocabulary.operations().get(&wanted.name).map(|operation| operation.params.clone());
        let arguments = first_fields(&wanted.accepted, &params.unwrap_or_default(), vocabulary);
        Step::new(&wanted.name, arguments.into_iter().map(|(name, value)| (name, Expr::from(value))))
    };
    Intent { inputs: Vec::new(), steps: answer.0.iter().map(step).collect() }.annotated(vocabulary)
}

/// Leaves out what may be left out. Of the rest, takes the first accepted value that fits its type, or else the first.
fn first_fields(
    accepted: &Map<String, Value>,
    fields: &IndexMap<String, Field>,
    vocabulary: &Vocabulary,
) -> Map<String, Value> {
    let first = |(name, accepted): (&String, &Value)| {
        let field = fields.get(name);
        if may_be_left_out(accepted) && field.is_none_or(|field| field.optional) {
            return None;
        }
        let ty = field.map_or(&Type::Any, |field| &field.ty);
        let values = choices(accepted).iter().map(|value| concrete(value, ty, vocabulary));
        let best = values.min_by_key(|value| (vocabulary.conform(value, ty).is_err(), value == ""))?;
        Some((name.clone(), best))
    };
    accepted.iter().filter_map(first).collect()
}

fn concrete(accepted: &Value, ty: &Type, vocabulary: &Vocabulary) -> Value {
    match accepted {
        Value::Object(fields) => first_fields(fields, &vocabulary.fields(ty).into_iter().collect(), vocabulary).into(),
        Value::Array(items) => {
            let item_type = vocabulary.item_type(ty).unwrap_or_default();
            items.iter().map(|item| concrete(item, &item_type, vocabulary)).collect()
        }
        scalar => scalar.clone(),
    }
}
