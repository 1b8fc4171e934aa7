//! One requirement as a source words it, before it has an id in the workspace.

use std::collections::{HashMap, HashSet};

use intentc_base::Span;
use intentc_spec::requirement::Requirement;
use intentc_spec::{Keyword, Scenario, ScenarioStep};
use serde_json::{Value, json};

use crate::candidate::Text;
use crate::wording::{comparable, digest, opening, tidy};

/// It is the same for every source, so that editing a document's title or introduction voids no acceptance.
const NO_REASON: &str = "The source gives no reason for this requirement.";
const TITLE: usize = 64;
const SCENARIO_NAME: usize = 90;

#[derive(Clone, Default)]
pub struct Item {
    /// Its id, number or name, as written.
    pub key: Option<String>,
    /// If empty, the first clause's opening.
    pub title: String,
    pub problem: Vec<String>,
    pub clauses: Vec<String>,
    /// One with no name is named after its steps.
    pub scenarios: Vec<Scenario>,
    /// Keys in the same source, or ids in the workspace.
    pub dependencies: Vec<Text>,
    pub questions: Vec<String>,
    /// Remarks that are kept with it and demand nothing.
    pub trace: Vec<String>,
    pub span: Span,
}

pub fn step(keyword: Keyword, text: &str) -> ScenarioStep {
    ScenarioStep { keyword, text: text.to_owned(), table: Vec::new() }
}

pub fn scenario(name: &str, steps: Vec<ScenarioStep>, span: Span) -> Scenario {
    Scenario { name: name.to_owned(), steps, rule: None, span }
}

impl Item {
    pub fn of(requirement: &Requirement, span: Span) -> Item {
        let link = |link: &intentc_spec::Link<_>| Text::new(format!("{}", link.id), span);
        Item {
            key: requirement.source_id.clone(),
            title: requirement.title.clone(),
            problem: requirement.problem.split("\n\n").map(str::to_owned).collect(),
            clauses: requirement.clauses.iter().map(|clause| clause.text.clone()).collect(),
            scenarios: requirement.scenarios.iter().map(|one| Scenario { span, ..one.clone() }).collect(),
            dependencies: requirement.dependencies.iter().map(link).collect(),
            questions: requirement.open_questions.clone(),
            trace: Vec::new(),
            span,
        }
    }

    /// Puts each text on one line, and fills in what a document must have and the source lacks.
    pub fn settle(&mut self) {
        self.key = self.key.as_deref().map(tidy).filter(|key| !key.is_empty());
        self.title = tidy(&self.title);
        for texts in [&mut self.problem, &mut self.clauses, &mut self.questions, &mut self.trace] {
            texts.iter_mut().for_each(|text| *text = tidy(text.trim_start().trim_start_matches([':', '：'])));
            texts.retain(|text| !text.is_empty());
        }
        if self.clauses.is_empty() {
            self.clauses.push(self.title.clone());
        }
        if self.title.is_empty() {
            self.title = opening(&self.clauses[0], TITLE);
        }
        if self.problem.is_empty() {
            self.problem.push(NO_REASON.to_owned());
        }
        let mut asked: HashSet<String> = self.questions.iter().cloned().collect();
        let marked = self.clauses.iter().flat_map(|clause| marked_questions(clause));
        self.questions.extend(marked.filter(|question| asked.insert(question.clone())));
        settle_scenarios(&mut self.scenarios);
    }

    pub fn statement(&self) -> String {
        comparable(&self.clauses.join(" "))
    }

    /// Changes whenever the item asks for something else.
    pub fn meaning(&self) -> String {
        let texts = [&self.problem, &self.clauses, &self.questions].map(|texts| comparable(&texts.join(" ")));
        let scenarios: Vec<Value> = self.scenarios.iter().map(scenario_meaning).collect();
        let dependencies: Vec<&str> = self.dependencies.iter().map(|link| link.value.as_str()).collect();
        digest(&json!([self.key, comparable(&self.title), texts, scenarios, dependencies]))
    }
}

pub fn statement_of(requirement: &Requirement) -> String {
    comparable(&requirement.clauses.iter().map(|clause| clause.text.as_str()).collect::<Vec<_>>().join(" "))
}

pub fn scenario_meaning(scenario: &Scenario) -> Value {
    let steps = scenario.steps.iter().map(|step| json!([step.keyword, comparable(&step.text), step.table]));
    json!([comparable(&scenario.name), steps.collect::<Value>()])
}

/// A scenario is known by its name, so each gets one of its own.
pub fn settle_scenarios(scenarios: &mut [Scenario]) {
    let (mut taken, mut numbers) = (HashSet::new(), HashMap::new());
    for scenario in scenarios {
        for step in &mut scenario.steps {
            step.text = tidy(step.text.trim_start().trim_start_matches([':', '：']));
            step.table.iter_mut().flatten().for_each(|cell| *cell = tidy(cell));
        }
        let name = match tidy(&scenario.name) {
            name if name.is_empty() => opening(&told(&scenario.steps), SCENARIO_NAME),
            name => name,
        };
        scenario.name.clone_from(&name);
        let number = numbers.entry(name.clone()).or_insert(1);
        while !taken.insert(scenario.key()) {
            *number += 1;
            scenario.name = format!("{name} ({number})");
        }
    }
}

fn told(steps: &[ScenarioStep]) -> String {
    let word = |at: usize, step: &ScenarioStep| match (at, step.keyword) {
        (0, Keyword::Then) => step.text.clone(),
        (0, keyword) => format!("{keyword:?} {}", step.text),
        (_, keyword) => format!("{} {}", format!("{keyword:?}").to_lowercase(), step.text),
    };
    steps.iter().enumerate().map(|(at, step)| word(at, step)).collect::<Vec<_>>().join(", ")
}

/// spec-kit's `[NEEDS CLARIFICATION: …]`.
fn marked_questions(clause: &str) -> Vec<String> {
    let question = |rest: &str| match rest.split(']').next().unwrap_or(rest).trim_matches([':', ' ', '-']) {
        "" => "The source marks this as needing clarification.".to_owned(),
        question => question.to_owned(),
    };
    clause.split("[NEEDS CLARIFICATION").skip(1).map(question).collect()
}
