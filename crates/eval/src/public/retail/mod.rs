//! tau2-bench's retail domain, with each dialogue made one request. The final database decides what is right.

mod calculator;
mod first_person;
mod records;
mod shop;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use intentc_base::{Source, from_json};
use intentc_engine::{Result, files};
use intentc_ir::{Context, Extension, Vocabulary};
use intentc_parse::native_chat;
use serde::Deserialize;
use serde_json::Value;

use super::{BAD_SUITE, bad_suite, beginning};
use crate::{Case, Expected, Native, Suite, ToolCall, World};
use first_person::first_person;
use shop::Retail;

const NAME: &str = "retail";

const INSTRUCTIONS: &str = "You serve the customers of a web shop, by calling functions. Work step by step: make one \
call, then stop and wait for its result. Never make up an id or any other value. First find the customer's user id, then \
look up their details, their orders and the products that you need. Only a pending order can be cancelled or modified, \
and only a delivered one returned or exchanged. Items can be changed only once for an order, and only to available \
variants of the same product. A refund goes to the original payment method or a gift card. The customer has already \
confirmed everything and cannot be asked anything, so answer each result with the next call until the request is done.";

const NOTES: [&str; 3] = [
    "The retail tasks and their answers are from Sierra Research's tau2-bench, by Shunyu Yao, Noah Shinn, Pedram Razavi, \
     Karthik Narasimhan, Victor Barres and co-authors (arXiv 2406.12045 and 2506.07982, MIT).",
    "Each task is one request here: the customer's script, rewritten in the first person. Published scores come from \
     dialogues with a simulated customer, so the two cannot be compared.",
    "Only the final database is judged, and not what the customer is told. Where a task's own calls change nothing, \
     doing nothing is right.",
];

#[derive(Deserialize)]
struct Task {
    id: String,
    user_scenario: Scenario,
    #[serde(default)]
    initial_state: Value,
    evaluation_criteria: Criteria,
}

#[derive(Deserialize)]
struct Scenario {
    instructions: Script,
}

#[derive(Deserialize)]
struct Script {
    domain: String,
    known_info: Option<String>,
    reason_for_call: String,
}

#[derive(Deserialize)]
struct Criteria {
    actions: Vec<ToolCall>,
}

/// `path` is a folder with `tasks.json` and `db.json`.
pub(super) fn read(path: &Path) -> Result<Option<Suite>> {
    let file = path.join("tasks.json");
    if !beginning(&file).contains("\"user_scenario\"") {
        return Ok(None);
    }
    let tasks: Vec<Task> = from_json(&files::read(&file)?, BAD_SUITE)?;
    let mut ids = HashSet::new();
    for task in &tasks {
        let cause = match &task.user_scenario.instructions.domain {
            domain if domain != NAME => format!("is of the domain `{domain}`, and only `{NAME}` is known"),
            _ if !task.initial_state.is_null() => "has an `initial_state`, which cannot be set up".to_owned(),
            _ if !ids.insert(&task.id) => "is there twice".to_owned(),
            _ => continue,
        };
        return Err(bad_suite(file.display(), format!("task `{}` {cause}", task.id)));
    }
    let database = from_json(&files::read(&path.join("db.json"))?, BAD_SUITE)?;
    let world: Arc<dyn World> = Arc::new(Retail(Arc::new(database)));
    let extension = Extension::read(&Source::new("the retail vocabulary", include_str!("vocabulary.toml")))?;
    let vocabulary = Arc::new(Vocabulary::default().extended(&[extension])?);
    let native = Native { tools: native_chat::signatures(&vocabulary), instructions: INSTRUCTIONS.to_owned() };
    let case = |task: Task| {
        let Script { known_info, reason_for_call, .. } = task.user_scenario.instructions;
        Case {
            id: task.id,
            group: NAME.to_owned(),
            request: first_person(
                format!("{} {}", known_info.unwrap_or_default().trim(), reason_for_call.trim()).trim(),
            ),
            context: Context::default(),
            vocabulary: vocabulary.clone(),
            expected: Expected::StateAfter(task.evaluation_criteria.actions),
            rules: None,
            world: Some(world.clone()),
            free_text: Default::default(),
            native: Some(native.clone()),
        }
    };
    let notes = NOTES.map(str::to_owned).to_vec();
    Ok(Some(Suite { name: NAME.to_owned(), cases: tasks.into_iter().map(case).collect(), notes }))
}
