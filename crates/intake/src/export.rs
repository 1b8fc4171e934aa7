//! The workspace's requirements as CSV or YAML, in forms that `import` reads.

use intentc_spec::requirement::Requirement;
use intentc_spec::{Corpus, Scenario, ScenarioStep};

const COLUMNS: [&str; 10] = [
    "ID",
    "Title",
    "Requirement",
    "Rationale",
    "Scenarios",
    "Depends on",
    "Open questions",
    "Status",
    "Source ID",
    "Source file",
];

/// Whether a spreadsheet would take the cell for a formula.
pub(crate) fn is_formula(cell: &str) -> bool {
    cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

pub fn csv(corpus: &Corpus) -> String {
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    let rows = corpus.knowledge.requirements.values().map(|one| row(one, corpus));
    for row in std::iter::once(COLUMNS.map(str::to_owned)).chain(rows) {
        let cells = row.map(|cell| if is_formula(cell.trim_start_matches('\'')) { format!("'{cell}") } else { cell });
        writer.write_record(cells).expect("rows of one length are written to memory");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

fn row(one: &Requirement, corpus: &Corpus) -> [String; 10] {
    let scenario = |scenario: &Scenario| {
        let steps = scenario.steps.iter().map(|step| format!("\n{:?} {}", step.keyword, content(step)));
        format!("Scenario: {}{}", scenario.name, steps.collect::<String>())
    };
    [
        one.id.to_string(),
        one.title.clone(),
        one.clauses.iter().map(|clause| clause.text.as_str()).collect::<Vec<_>>().join("\n\n"),
        one.problem.clone(),
        one.scenarios.iter().map(scenario).collect::<Vec<_>>().join("\n\n"),
        links(one).collect::<Vec<_>>().join(", "),
        one.open_questions.join("\n"),
        corpus.standing(&one.id).governance.to_string(),
        one.source_id.clone().unwrap_or_default(),
        one.imported_from.clone().unwrap_or_default(),
    ]
}

/// Neither form has children, so a parent depends on its own.
fn links(one: &Requirement) -> impl Iterator<Item = &str> {
    one.dependencies.iter().chain(&one.children).map(|link| link.id.as_str())
}

fn content(step: &ScenarioStep) -> String {
    step.table.iter().fold(step.text.clone(), |text, row| format!("{text} | {} |", row.join(" | ")))
}

/// The single-root form.
pub fn yaml(corpus: &Corpus) -> String {
    let quoted = |text: &str| format!("'{}'", text.replace('\'', "''"));
    let mut lines = ["id: ROOT", "type: FOLDER", "children:"].map(str::to_owned).to_vec();
    for one in corpus.knowledge.requirements.values() {
        let title = if one.title.is_empty() { one.id.as_str() } else { &one.title };
        lines.push(format!("  - id: {}\n    name: {}\n    type: FOLDER", one.id, quoted(title)));
        lines.push(format!("    status: {}", corpus.standing(&one.id).governance));
        let mut list = |key: &str, entries: Vec<String>| {
            lines.extend((!entries.is_empty()).then(|| format!("    {key}")).into_iter().chain(entries));
        };
        list(
            "description: |2-",
            one.problem.lines().map(|line| format!("      {line}").trim_end().to_owned()).collect(),
        );
        list("dependencies:", links(one).map(|id| format!("      - {id}")).collect());
        list("questions:", one.open_questions.iter().map(|question| format!("      - {}", quoted(question))).collect());
        let step = |step: &ScenarioStep| {
            let keyword = format!("{:?}", step.keyword).to_uppercase();
            format!("\n          - keyword: {keyword}\n            content: {}", quoted(&content(step)))
        };
        let scenario = |scenario: &Scenario| {
            let steps: String = scenario.steps.iter().map(step).collect();
            format!("      - name: {}\n        steps:{steps}", quoted(&scenario.name))
        };
        list("scenarios:", one.scenarios.iter().map(scenario).collect());
        let clause = |(at, clause): (usize, &intentc_spec::requirement::Clause)| {
            let own = clause.id.clone().filter(|id| id.starts_with(&format!("{}-", one.id)) && id.is_ascii());
            let id = own.filter(|id| !id.contains('_')).unwrap_or_else(|| format!("{}-C{}", one.id, at + 1));
            format!("      - id: {id}\n        type: ATOMIC\n        description: {}", quoted(&clause.text))
        };
        list("children:", one.clauses.iter().enumerate().map(clause).collect());
    }
    lines.join("\n") + "\n"
}
