//! What a requirement's hash covers: all that it demands, and nothing of how it is laid out.

use std::collections::BTreeSet;

use intentc_base::Hash;
use serde_json::{Value, json};

use super::markup::{Bullets, append, ends_in_hyphen};
use super::{Clause, Requirement};
use crate::governance::HASH_VERSION;
use crate::{Link, RequirementId, Scenario, without_layout};

pub(super) fn hash(requirement: &Requirement) -> Hash {
    let mut content = json!({
        "id": requirement.id,
        "title": words(&requirement.title),
        "exempt": requirement.exempt,
        "problem": words(&without_bullets(&requirement.problem)),
        "clauses": clauses(&requirement.clauses),
        "scenarios": requirement.scenarios.iter().map(scenario).collect::<Value>(),
        "dependencies": ids(&requirement.dependencies),
        "children": ids(&requirement.children),
        "open_questions": words(&requirement.open_questions.join(" ")),
    });
    if let Some(members) = content.as_object_mut() {
        members.retain(|_, value| *value != json!("") && *value != json!([]) && *value != json!(false));
    }
    Hash::of("requirement", HASH_VERSION, &content)
}

fn words(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for word in without_layout(text).split(' ') {
        if !joined.is_empty() && !ends_in_hyphen(&joined) {
            joined.push(' ');
        }
        joined.push_str(word);
    }
    joined
}

fn without_bullets(prose: &str) -> String {
    let mut bullets = Bullets::default();
    prose.lines().map(str::trim).map(|line| bullets.strip(line).unwrap_or(line)).collect::<Vec<_>>().join(" ")
}

/// Only layout parts a clause without an id from the one before it, so the two are hashed as one.
fn clauses(clauses: &[Clause]) -> Value {
    let runs = clauses.chunk_by(|before, clause| clause.id.is_none() && clause.heading == before.heading);
    runs.map(|run| {
        let mut text = String::new();
        run.iter().for_each(|clause| append(&mut text, &clause.text));
        json!([run[0].heading.as_deref().map(words), run[0].id, words(&text)])
    })
    .collect()
}

fn scenario(scenario: &Scenario) -> Value {
    let steps = scenario.steps.iter().map(|step| {
        let table: Vec<Vec<String>> =
            step.table.iter().map(|row| row.iter().map(|cell| words(cell)).collect()).collect();
        json!([step.keyword, words(&step.text), table])
    });
    json!([scenario.rule, words(&scenario.name), steps.collect::<Value>()])
}

fn ids(links: &[Link<RequirementId>]) -> BTreeSet<&RequirementId> {
    links.iter().map(|link| &link.id).collect()
}
