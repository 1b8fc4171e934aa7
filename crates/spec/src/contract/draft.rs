//! A first contract for a requirement.

use std::collections::{BTreeSet, HashSet};

use super::{Symbol, inherit};
use crate::requirement::Requirement;
use crate::{ContractId, Corpus, RequirementId, Scenario};

const OFFER: &str = "  <!-- This test may prove it already: ";

/// What the code suggests for a draft.
#[derive(Default)]
pub struct Grounding {
    pub allowed: Vec<String>,
    pub symbols: Vec<Symbol>,
    /// For each scenario, the tests that there are already and that may prove it.
    pub tests: Vec<Vec<String>>,
}

/// The path and text of a contract for `requirement`, which may stand for several that it `satisfies`. It depends only
/// on contracts that exist, or that are for requirements `drafted_too`.
pub fn draft(
    requirement: &Requirement,
    satisfies: &[&RequirementId],
    corpus: &Corpus,
    grounding: &Grounding,
    drafted_too: &dyn Fn(&RequirementId) -> bool,
) -> (String, String) {
    let path = format!("specs/generated/{}.spec.md", draft_id(requirement));
    let id = &requirement.id;
    let mut lines = vec!["spec: task".to_owned(), format!("name: \"{}\"", requirement.title)];
    // A project file that is at fault counts: the draft must not escape its rules.
    let path_of = |id: &ContractId| {
        let sound = corpus.contracts.contracts.get(id).map(|contract| contract.source.name());
        sound.or(corpus.contracts.faulty.get(id).map(String::as_str))
    };
    lines.extend(inherit::parent("project", &path, path_of).map(|_| "inherits: project".to_owned()));
    lines.push(format!("satisfies: [{}]", satisfies.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(", ")));
    let depends = depends(requirement, corpus, drafted_too);
    lines.extend((!depends.is_empty()).then(|| format!("depends: [{}]", Vec::from_iter(depends).join(", "))));
    lines.extend(["tags: [requirements, generated-draft]", "---"].map(String::from));

    // Each line of the requirement's text goes behind a prefix that keeps it from being read as anything else.
    let mut section = |heading: &str, body: Vec<String>| {
        if !body.is_empty() {
            lines.extend(["", heading, ""].map(String::from).into_iter().chain(body));
        }
    };
    section("## Intent", requirement.problem.trim().lines().map(|line| format!("> {line}")).collect());
    let clauses = requirement.clauses.iter();
    section(
        "## Decisions",
        clauses.map(|clause| format!("- [{}] {}", clause.id.as_deref().unwrap_or(id.as_str()), clause.text)).collect(),
    );
    let allowed: Vec<String> = grounding.allowed.iter().map(|path| format!("- `{path}`")).collect();
    let symbols = grounding.symbols.iter().map(|symbol| format!("- {}: `{}`", symbol.provider, symbol.path)).collect();
    let lists =
        [("### Allowed Changes", allowed), ("### Symbols", symbols)].into_iter().filter(|(_, list)| !list.is_empty());
    let lists = lists.map(|(heading, list)| [vec![heading.to_owned(), String::new()], list].concat());
    section("## Boundaries", lists.collect::<Vec<_>>().join(&String::new()));
    section("## Completion Criteria", scenarios(requirement, &grounding.tests));
    (path, lines.iter().map(|line| one_line(line)).collect())
}

/// One requirement that asks all that `members` do, to draft a single contract from. There is at least one.
pub fn together(id: RequirementId, title: String, members: &[&Requirement]) -> Requirement {
    let (mut names, mut problems) = (HashSet::new(), HashSet::new());
    let scenarios = members.iter().flat_map(|one| &one.scenarios).filter(|scenario| names.insert(scenario.key()));
    let problems = members.iter().map(|one| one.problem.as_str()).filter(|problem| problems.insert(*problem));
    let dependencies = members.iter().flat_map(|one| &one.dependencies);
    Requirement {
        id,
        title,
        problem: problems.collect::<Vec<_>>().join("\n\n"),
        clauses: members.iter().flat_map(|one| one.clauses.clone()).collect(),
        scenarios: scenarios.cloned().collect(),
        dependencies: dependencies.filter(|link| members.iter().all(|one| one.id != link.id)).cloned().collect(),
        ..members[0].clone()
    }
}

fn draft_id(requirement: &Requirement) -> String {
    let title = slug(&requirement.title, "-").unwrap_or_else(|| "requirement".to_owned());
    format!("task-{}-{title}", requirement.id.as_str().to_ascii_lowercase())
}

/// The ASCII words of `text` in lower case, cut short enough for a file's name.
fn slug(text: &str, joiner: &str) -> Option<String> {
    let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut slug = words.join(joiner).to_ascii_lowercase();
    slug.truncate(100);
    Some(slug.trim_end_matches(joiner).to_owned()).filter(|slug| !slug.is_empty())
}

/// Looks only at the direct dependencies: one that is blocked from further off blocks `requirement` as well.
fn depends(
    requirement: &Requirement,
    corpus: &Corpus,
    drafted_too: &dyn Fn(&RequirementId) -> bool,
) -> BTreeSet<String> {
    let mut ids = BTreeSet::new();
    let requirements = &corpus.knowledge.requirements;
    let replacement = |old: &&Requirement| requirements.get(corpus.standing(&old.id).replaced_by.as_ref()?);
    // Bounded, in case records were merged into a loop.
    let latest = |named| std::iter::successors(named, replacement).take(requirements.len()).last();
    for dependency in requirement.dependencies.iter().filter_map(|link| latest(requirements.get(&link.id))) {
        let existing: Vec<String> =
            corpus.contracts_of(&dependency.id).map(|contract| contract.id.to_string()).collect();
        ids.extend((existing.is_empty() && drafted_too(&dependency.id)).then(|| draft_id(dependency)));
        ids.extend(existing);
    }
    ids.remove(&draft_id(requirement));
    ids
}

/// A test that is only alike in name is left for a person to put in: bound by mistake, it would give a false pass.
fn scenarios(requirement: &Requirement, existing: &[Vec<String>]) -> Vec<String> {
    let prefix = format!("pending_{}", requirement.id.as_str().to_ascii_lowercase().replace('-', "_"));
    let (mut lines, mut tests) = (Vec::new(), HashSet::new());
    for (index, Scenario { name, steps, .. }) in requirement.scenarios.iter().enumerate() {
        let mut test = format!("{prefix}_{}", slug(name, "_").unwrap_or_else(|| format!("scenario_{}", index + 1)));
        while !tests.insert(test.clone()) {
            test = format!("{test}_{}", index + 1);
        }
        lines.extend((index > 0).then(String::new));
        lines.extend([format!("Scenario: {name}"), format!("  Test: {test}")]);
        let offers = existing.get(index).into_iter().flatten().filter(|test| !test.contains("-->"));
        lines.extend(offers.map(|test| format!("{OFFER}{test} -->")));
        for step in steps {
            lines.push(format!("  {:?} {}", step.keyword, step.text));
            let cells = |row: &Vec<String>| row.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>();
            lines.extend(step.table.iter().map(|row| format!("    | {} |", cells(row).join(" | "))));
        }
    }
    lines
}

/// `text` with no line break inside it. Only a line's last comment is dropped when it is read, so text that ends like
/// a comment gets an empty one after it.
fn one_line(text: &str) -> String {
    let text = text.trim_end().replace(['\n', '\r'], " ");
    format!("{text}{}\n", if text.ends_with("-->") && !text.starts_with(OFFER) { " <!-- -->" } else { "" })
}
