//! Which requirement each scenario of a user story proves: a suggestion, until a person accepts it.
//!
//! Accepting writes the scenarios into the requirements' documents. One that is then left with none gets a scenario
//! that restates it, so that a test can be bound to it.

use std::collections::{HashMap, HashSet};

use intentc_base::{Diagnostic, Diagnostics, Source};
use intentc_spec::requirement::{Knowledge, Requirement};
use intentc_spec::search::{Lexicon, TextIndex};
use intentc_spec::{Keyword, RequirementId, Scenario};

use crate::item::{scenario, step};
use crate::reading::Story;
use crate::wording::Likeness;
use crate::{Change, Imported, Reading, Record, StoryScenario, writer};

/// How alike a scenario and an earlier one must be, to be taken as a rewording.
const REWORDING: f64 = 0.75;
/// A requirement is suggested too if it scores this share of the best one's score.
const CLOSE_SECOND: f64 = 0.9;

/// A document's new text.
pub struct Revision {
    pub id: RequirementId,
    pub file: String,
    pub text: String,
}

/// Accepts the mapping that `record` has now, in place of that of `before`. Also gives the requirements that are restated.
pub fn accept(
    before: &Record,
    record: &mut Record,
    knowledge: &Knowledge,
) -> Result<(Vec<Revision>, Vec<RequirementId>), Diagnostics> {
    record.scenarios.iter_mut().for_each(|scenario| scenario.accepted = true);
    let (mut revisions, mut restated, mut faults) = (Vec::new(), Vec::new(), Diagnostics::default());
    for requirement in record.requirements.keys().filter_map(|id| knowledge.requirements.get(id)) {
        let (mut old, mut new) = (proving(before, &requirement.id), proving(record, &requirement.id));
        let restatement = restatement(requirement);
        let is_restated =
            |one: &&Scenario| one.key() == restatement.key() && one.steps_hash() == restatement.steps_hash();
        old.extend(requirement.scenarios.iter().find(is_restated).cloned());
        let has_its_own = requirement.scenarios.iter().any(|one| old.iter().all(|old| old.key() != one.key()));
        if new.is_empty() && !has_its_own && requirement.children.is_empty() {
            restated.push(requirement.id.clone());
            new.push(restatement);
        }
        let (id, file) = (requirement.id.clone(), requirement.source.name().to_owned());
        match revise(requirement, &old, &new) {
            Ok(text) => revisions.extend(text.map(|text| Revision { id, file, text })),
            Err(fault) => faults.push(fault),
        }
    }
    faults.or((revisions, restated))
}

/// Gives `record` the source's scenarios, with what was accepted of the `earlier` ones, and keeps `imported` in step.
pub(crate) fn carry(
    reading: &Reading,
    earlier: Option<&Record>,
    record: &mut Record,
    imported: &mut [Imported],
    knowledge: &Knowledge,
) -> Vec<Diagnostic> {
    let accepted = earlier.iter().flat_map(|earlier| &earlier.scenarios).filter(|scenario| scenario.accepted);
    record.scenarios = scenarios(reading, accepted.collect(), imported);
    let mut faults = Vec::new();
    for one in imported {
        let Some(existing) = knowledge.requirements.get(&one.id).filter(|one| !one.scenarios.is_empty()) else {
            continue;
        };
        let updated = one.text.as_deref().and_then(|text| read(&one.file, text));
        let present = updated.as_ref().unwrap_or(existing);
        let (mut old, mut new) = (earlier.map(|it| proving(it, &one.id)).unwrap_or_default(), proving(record, &one.id));
        if existing.scenarios.iter().any(|scenario| scenario.key() == restatement(existing).key()) {
            old.push(restatement(existing));
            new.push(restatement(present));
        }
        match revise(present, &old, &new) {
            Ok(Some(text)) => (one.text, one.change) = (Some(text), Change::Updated),
            Ok(None) => {}
            Err(fault) => faults.push(fault),
        }
    }
    faults
}

fn scenarios(reading: &Reading, mut accepted: Vec<&StoryScenario>, imported: &[Imported]) -> Vec<StoryScenario> {
    let steps = |story: &Story| story.scenario.steps.iter().map(|step| (step.keyword, step.text.clone())).collect();
    let words = |steps: &[(Keyword, String)]| steps.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" ");
    let mut scenarios: Vec<StoryScenario> = (reading.stories.iter())
        .map(|story| StoryScenario {
            number: story.number.clone(),
            story: story.title.clone(),
            name: story.scenario.name.clone(),
            steps: steps(story),
            proves: Vec::new(),
            accepted: false,
        })
        .collect();
    for is_exact in [true, false] {
        for new in scenarios.iter_mut().filter(|new| !new.accepted) {
            let is_it = |old: &&StoryScenario| match is_exact {
                true => old.scenario().steps_hash() == new.scenario().steps_hash(),
                false => {
                    old.number == new.number
                        && Likeness::of(&words(&old.steps)).to(&Likeness::of(&words(&new.steps))) >= REWORDING
                }
            };
            if let Some(old) = accepted.iter().position(is_it).map(|at| accepted.remove(at)) {
                (new.proves, new.accepted) = (old.proves.clone(), true);
            }
        }
    }
    if scenarios.iter().all(|scenario| scenario.accepted) {
        return scenarios;
    }
    let (mut lexicon, mut index) = (Lexicon::new(), TextIndex::default());
    let items: HashMap<_, _> = reading.items.iter().rev().map(|item| (&item.key, item)).collect();
    for (at, one) in imported.iter().enumerate() {
        let item = items.get(&one.source_id);
        index.add(at, lexicon.terms(&item.map(|item| item.clauses.join(" ")).unwrap_or_default()));
    }
    for new in scenarios.iter_mut().filter(|new| !new.accepted) {
        // What a scenario expects says most about what it proves, so that counts twice.
        let expected = new.steps.iter().position(|(keyword, _)| *keyword == Keyword::Then).unwrap_or(0);
        let text = format!("{} {}", words(&new.steps), words(&new.steps[expected..]));
        let cited: HashSet<&str> =
            text.split([' ', ',', '(', ')', '[', ']']).map(|it| it.trim_end_matches('.')).collect();
        let is_cited = |one: &&Imported| one.source_id.as_deref().is_some_and(|key| cited.contains(key));
        new.proves = imported.iter().filter(is_cited).map(|one| one.id.clone()).collect();
        if new.proves.is_empty() {
            let mut ranked: Vec<_> = index.scores(&lexicon.terms(&text)).into_iter().collect();
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            let best = ranked.iter().take(2).filter(|(_, score)| *score >= CLOSE_SECOND);
            new.proves = best.map(|(at, _)| imported[*at].id.clone()).collect();
        }
    }
    scenarios
}

fn proving(record: &Record, id: &RequirementId) -> Vec<Scenario> {
    record.scenarios.iter().filter(|one| one.accepted && one.proves.contains(id)).map(StoryScenario::scenario).collect()
}

fn restatement(requirement: &Requirement) -> Scenario {
    let clauses = requirement.clauses.iter().enumerate();
    let steps = clauses.map(|(at, clause)| step(if at == 0 { Keyword::Then } else { Keyword::And }, &clause.text));
    scenario(&format!("{} holds", requirement.id), steps.collect(), Default::default())
}

fn read(file: &str, text: &str) -> Option<Requirement> {
    let mut knowledge = Knowledge::read(vec![Source::new(file, text)]);
    knowledge.requirements.pop().map(|(_, requirement)| requirement).filter(|_| knowledge.faulty.is_empty())
}

/// The document with the scenarios `new` in place of `old`, unless that changes nothing. Its other scenarios stay.
fn revise(requirement: &Requirement, old: &[Scenario], new: &[Scenario]) -> Result<Option<String>, Diagnostic> {
    let is_same = |a: &Scenario, b: &Scenario| a.key() == b.key() && a.steps_hash() == b.steps_hash();
    let going: Vec<&Scenario> = old.iter().filter(|old| !new.iter().any(|new| is_same(old, new))).collect();
    let refuse = |message: String, at, help: &str| {
        Diagnostic::error("import-conflict", message).at(at).in_source(&requirement.source).help(help)
    };
    let (text, scenarios) = (requirement.source.text(), &requirement.scenarios);
    let section = requirement.scenarios_section.unwrap_or_default();
    let ends = scenarios.iter().skip(1).map(|next| next.span.start).chain([section.end]);
    let (mut parts, mut staying) = (Vec::new(), HashSet::new());
    parts.push(scenarios.first().map_or("## Scenarios", |first| &text[section.start..first.span.start]).to_owned());
    for (scenario, end) in scenarios.iter().zip(ends) {
        match going.iter().find(|going| going.key() == scenario.key()) {
            Some(going) if is_same(going, scenario) => {}
            Some(_) => {
                let message = format!("the scenario “{}” was edited here, and is to be replaced", scenario.name);
                return Err(refuse(message, scenario.span, "give it another name to keep it, or delete it"));
            }
            None => {
                staying.insert(scenario.key());
                parts.push(text[scenario.span.start..end].to_owned());
            }
        }
    }
    let coming: Vec<&Scenario> = new.iter().filter(|new| !staying.contains(&new.key())).collect();
    if coming.is_empty() && staying.len() == scenarios.len() {
        return Ok(None);
    }
    parts.extend(coming.iter().map(|scenario| writer::scenario_text(&(*scenario).into())));
    let section = parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n");
    let revised = requirement.text_with_scenarios(if parts.len() > 1 { &section } else { "" });
    let read_back = read(requirement.source.name(), &revised).map(|read| read.scenarios).unwrap_or_default();
    match coming.iter().find(|coming| !read_back.iter().any(|read| is_same(coming, read))) {
        None => Ok(Some(revised)),
        Some(lost) => Err(refuse(
            format!("the scenario “{}” would not be read from {} as it is meant", lost.name, requirement.id),
            requirement.id_span,
            "`intentc requirements lint` shows whether the document is at fault",
        )),
    }
}
