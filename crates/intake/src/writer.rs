//! A candidate as the lines of a document, each with the place in the source that it came from.

use intentc_base::Span;
use intentc_spec::requirement::reads_as_structure;

use super::candidate::{Body, Candidate, Fields, Scenario, Text};

/// Opens the Source Trace entry that names the source.
pub const TRACE: &str = "- Imported from ";

/// The front matter, still without its `source-hash`, and the sections.
pub fn lines(candidate: &Candidate) -> Vec<Text> {
    let mut page = Page { lines: Vec::new(), span: candidate.span };
    page.front_matter(candidate);
    match &candidate.body {
        Body::Markdown(lines) => page.lines.extend(lines.iter().cloned()),
        Body::Fields(fields) => page.sections(fields),
    }
    page.lines.pop_if(|line| line.value.is_empty());
    page.lines
}

/// The Source Trace, to follow [`lines`].
pub fn trace(candidate: &Candidate) -> Vec<Text> {
    let mut page = Page { lines: Vec::new(), span: candidate.span };
    page.fixed("");
    page.heading("Source Trace");
    page.fixed(format!("{TRACE}{}", candidate.source.name()));
    page.lines
        .extend(candidate.trace.iter().map(|it| Text::new(format!("- {}", escaped(one_line(&it.value))), it.span)));
    page.lines
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Plain text as lines of Markdown that open no heading or fence.
pub fn prose(text: &str) -> impl Iterator<Item = String> {
    text.trim().lines().map(one_line).map(escaped)
}

fn escaped(line: String) -> String {
    if reads_as_structure(&line) { format!("\\{line}") } else { line }
}

pub fn scenario_text(scenario: &Scenario) -> String {
    let mut page = Page { lines: Vec::new(), span: scenario.name.span };
    page.scenario(scenario);
    page.lines.iter().map(|line| line.value.as_str()).collect::<Vec<_>>().join("\n")
}

struct Page {
    lines: Vec<Text>,
    span: Span,
}

impl Page {
    fn front_matter(&mut self, candidate: &Candidate) {
        self.fixed("---");
        self.fixed("kind: requirement");
        self.fixed(format!("id: {}", candidate.id));
        self.fixed(format!("title: \"{}\"", one_line(&candidate.title)));
        self.fixed("status: proposed");
        self.fixed("liveness: auto");
        if !candidate.tags.is_empty() {
            self.fixed(format!("tags: [{}]", one_line(&candidate.tags.join(", "))));
        }
        for (key, value) in [("source", &candidate.origin), ("source-id", &candidate.source_id)] {
            if let Some(value) = value {
                self.fixed(entry(key, &one_line(value)));
            }
        }
        self.fixed(entry("source-file", candidate.source.name()));
        self.fixed("---");
        self.fixed("");
    }

    fn sections(&mut self, fields: &Fields) {
        self.heading("Problem");
        self.lines.extend(prose(&fields.problem.value).map(|line| Text::new(line, fields.problem.span)));
        self.heading("Requirements");
        for clause in &fields.clauses {
            self.gap();
            // Before a bracket, an id would read as the text of a link.
            let colon = if clause.text.value.starts_with('(') { ":" } else { "" };
            self.text(&format!("[{}]{colon} ", clause.id), &clause.text);
            if let Some(id) = &clause.source_id {
                self.fixed(format!("<!-- source-id: {id} -->"));
            }
        }
        if !fields.scenarios.is_empty() {
            self.heading("Scenarios");
        }
        fields.scenarios.iter().for_each(|scenario| self.scenario(scenario));
        if !fields.dependencies.is_empty() {
            self.heading("Dependencies");
        }
        self.lines.extend(fields.dependencies.iter().map(|link| Text::new(format!("- {}", link.id), link.span)));
        if !fields.questions.is_empty() {
            self.heading("Open Questions");
        }
        let question = |it: &Text| Text::new(format!("- {}", escaped(one_line(&it.value))), it.span);
        self.lines.extend(fields.questions.iter().map(question));
    }

    fn scenario(&mut self, scenario: &Scenario) {
        self.gap();
        self.text("Scenario: ", &scenario.name);
        for step in &scenario.steps {
            self.text(&format!("  {:?} ", step.keyword), &step.text);
            let row =
                |row: &Vec<String>| row.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | ");
            self.lines
                .extend(step.table.iter().map(|cells| Text::new(format!("    | {} |", row(cells)), step.text.span)));
        }
    }

    fn heading(&mut self, name: &str) {
        self.gap();
        self.fixed(format!("## {name}"));
        self.gap();
    }

    fn gap(&mut self) {
        if self.lines.last().is_some_and(|line| !line.value.is_empty()) {
            self.fixed("");
        }
    }

    fn fixed(&mut self, line: impl Into<String>) {
        self.lines.push(Text::new(line, self.span));
    }

    fn text(&mut self, opening: &str, text: &Text) {
        self.lines.push(Text::new(format!("{opening}{}", one_line(&text.value)), text.span));
    }
}

/// A line of front matter, with the value in quotes unless it is plainly safe without.
pub fn entry(key: &str, value: &str) -> String {
    match value.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) {
        true => format!("{key}: {value}"),
        false => format!("{key}: \"{value}\""),
    }
}
