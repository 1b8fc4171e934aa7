//! Work units: what there is to do for each requirement, whatever the code looks like.

use indexmap::IndexMap;
use intentc_base::{quoted_list, shorten};
use serde::Serialize;

use crate::requirement::relations::{Dependency, Relations};
use crate::requirement::{Requirement, Status};
use crate::{Corpus, RequirementId};

const REASON_LENGTH: usize = 240;

#[derive(Clone, Debug, Serialize)]
pub struct WorkUnit {
    /// `WU-` and the requirement's id.
    pub id: String,
    pub requirement: RequirementId,
    pub title: String,
    pub mode: UnitMode,
    pub status: UnitStatus,
    /// Why it is blocked or informational.
    pub reasons: Vec<String>,
    /// A superseded requirement is given as its replacement.
    pub depends_on: Vec<RequirementId>,
    /// The scenarios that each need a test.
    pub obligations: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum UnitStatus {
    Executable,
    Informational,
    Blocked,
}

/// What the document holds, whatever its status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum UnitMode {
    BlockedQuestions,
    ParentScenario,
    LeafFull,
    GroupingOnly,
    MissingScenarios,
}

impl UnitMode {
    fn of(requirement: &Requirement) -> UnitMode {
        match (requirement.scenarios.is_empty(), requirement.children.is_empty()) {
            _ if !requirement.open_questions.is_empty() => UnitMode::BlockedQuestions,
            (false, false) => UnitMode::ParentScenario,
            (false, true) => UnitMode::LeafFull,
            (true, false) => UnitMode::GroupingOnly,
            (true, true) => UnitMode::MissingScenarios,
        }
    }
}

/// One unit for each requirement, in the order of their ids.
pub fn work_units(corpus: &Corpus) -> IndexMap<RequirementId, WorkUnit> {
    let requirements = &corpus.knowledge.requirements;
    let relations = Relations::of(corpus);
    let mut cycles: Vec<Option<String>> = vec![None; requirements.len()];
    for (kind, found) in [("child", &relations.child_cycles), ("dependency", &relations.dependency_cycles)] {
        for members in found {
            let names = quoted_list(members.iter().map(|&at| &requirements[at].id));
            let reason = shorten(&format!("it is in a {kind} cycle: {names}"), REASON_LENGTH).into_owned();
            members.iter().for_each(|&at| cycles[at] = Some(reason.clone()));
        }
    }
    // For each requirement that holds up those that depend on it, what it is or does.
    let mut obstacles: Vec<Option<String>> = vec![None; requirements.len()];
    let mut units = IndexMap::with_capacity(requirements.len());
    for &at in &relations.order {
        let requirement = &requirements[at];
        let name =
            |dependency: &Dependency| dependency.target.map_or(&dependency.link.id, |to| &requirements[to].id).clone();
        let waits = relations.dependencies[at].iter().filter_map(|dependency| {
            let obstacle = dependency.target.map_or(Some("is missing"), |to| obstacles[to].as_deref())?;
            Some((&dependency.link.id, name(dependency), obstacle))
        });
        let waits: Vec<_> = waits.collect();
        let replacement = relations.replacements[at].map(|replacement| &requirements[replacement].id);
        let (mut status, mut reasons, obstacle) = judge_alone(corpus, requirement, cycles[at].take(), replacement);
        if status == UnitStatus::Executable && !waits.is_empty() {
            status = UnitStatus::Blocked;
        }
        if status == UnitStatus::Blocked {
            reasons.extend(waits.iter().map(|(named, id, obstacle)| match *named == id {
                true => format!("it depends on {id}, which {obstacle}"),
                false => format!("it depends on {named}, replaced by {id}, which {obstacle}"),
            }));
        }
        obstacles[at] = match status {
            UnitStatus::Blocked => Some("is blocked".to_owned()),
            _ => obstacle.map(str::to_owned).or_else(|| waits.first().map(|(_, id, _)| format!("waits for {id}"))),
        };
        let unit = WorkUnit {
            id: format!("WU-{}", requirement.id),
            requirement: requirement.id.clone(),
            title: requirement.title.clone(),
            mode: UnitMode::of(requirement),
            status,
            reasons: reasons.iter().map(|reason| shorten(reason, REASON_LENGTH).into_owned()).collect(),
            depends_on: relations.dependencies[at].iter().map(name).collect(),
            obligations: requirement.scenarios.iter().map(|scenario| scenario.name.clone()).collect(),
        };
        units.insert(requirement.id.clone(), unit);
    }
    units.sort_keys();
    units
}

/// The status and reasons with dependencies set aside and, if it is informational and yet holds others up, what it is.
fn judge_alone(
    corpus: &Corpus,
    requirement: &Requirement,
    cycle: Option<String>,
    replacement: Option<&RequirementId>,
) -> (UnitStatus, Vec<String>, Option<&'static str>) {
    let standing = corpus.standing(&requirement.id);
    let is_faulty = corpus.knowledge.faulty.contains(&requirement.id);
    let seems_accepted = standing.governance == Status::Accepted || requirement.status == Some(Status::Accepted);
    let mut reasons: Vec<String> = standing.fault.iter().map(|fault| fault.message.clone()).collect();
    if is_faulty {
        reasons.insert(0, format!("{} has errors, or its id is used twice", requirement.source.name()));
    }
    let must_block = is_faulty || (seems_accepted && standing.fault.is_some());
    if !must_block && !standing.is_in_force() {
        let (state, blocks) = match standing.governance {
            Status::Accepted => ("is in the backlog", true),
            Status::Proposed => ("is proposed", true),
            Status::Rejected => ("is rejected", true),
            Status::Superseded => ("is superseded with no valid replacement", true),
            Status::Deprecated if cycle.is_some() => ("is deprecated and in a cycle", true),
            Status::Deprecated => ("is deprecated", false),
        };
        reasons.push(replacement.map_or_else(|| format!("it {state}"), |new| format!("it is superseded by {new}")));
        return (UnitStatus::Informational, reasons, blocks.then_some(state));
    }
    reasons.extend(cycle);
    reasons.extend(requirement.open_questions.iter().map(|question| format!("it has an open question: {question}")));
    if requirement.scenarios.is_empty() && requirement.children.is_empty() {
        reasons.push("it has no scenarios".to_owned());
    }
    match (reasons.is_empty(), requirement.scenarios.is_empty()) {
        (false, _) => (UnitStatus::Blocked, reasons, None),
        (true, true) => (UnitStatus::Informational, vec!["it only groups its children".to_owned()], None),
        (true, false) => (UnitStatus::Executable, reasons, None),
    }
}
