//! A candidate as the lines of a document, each with the place in the source that it came from.

use intentc_base::Span;

use super::candidate::{Body, Candidate, Fields, Text};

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
    candidate.trace.iter().for_each(|entry| page.text("- ", entry));
    page.lines
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Plain text as lines of Markdown that open no heading or fence.
pub fn prose(text: &str) -> impl Iterator<Item = String> {
    text.trim().lines().map(one_line).map(|line| {
        let is_structure =
            ["#", "```", "~~~", "\"\"\"", "---", "===", "***", "___"].iter().any(|opening| line.starts_with(opening));
        if is_structure { format!("\\{line}") } else { line }
    })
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
            self.text(&format!("[{}] ", clause.id), &clause.text);
            if let Some(id) = &clause.source_id {
                self.fixed(format!("<!-- source-id: {id} -->"));
            }
        }
        if !fields.scenarios.is_empty() {
            self.heading("Scenarios");
        }
        for scenario in &fields.scenarios {
            self.gap();
            self.text("Scenario: ", &scenario.name);
            scenario.steps.iter().for_each(|(keyword, step)| self.text(&format!("  {keyword:?} "), step));
        }
        if !fields.dependencies.is_empty() {
            self.heading("Dependencies");
        }
        self.lines.extend(fields.dependencies.iter().map(|link| Text::new(format!("- {}", link.id), link.span)));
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
