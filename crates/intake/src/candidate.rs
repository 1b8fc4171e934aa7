//! One requirement with its id, ready to be written as a document. Every span is in that source.

use intentc_base::{Diagnostic, Source, Span};

use intentc_spec::{Keyword, Link, RequirementId};

pub struct Candidate {
    pub id: RequirementId,
    pub title: String,
    pub tags: Vec<String>,
    /// The front matter's `source`.
    pub origin: Option<String>,
    /// The id as the source spells it, where that differs.
    pub source_id: Option<String>,
    /// The name that a new document should have, without `.md`.
    pub file_stem: String,
    pub body: Body,
    /// Entries for the Source Trace, after the one that names the file.
    pub trace: Vec<Text>,
    pub source: Source,
    /// Where the requirement is declared.
    pub span: Span,
    /// Whether intake chose its id, and so knows whose it is. Otherwise the source claims that id.
    pub is_named_here: bool,
}

impl Candidate {
    pub fn given_twice(&self, first: &Source, at: Span) -> Diagnostic {
        let line = first.line(at.start);
        Diagnostic::error("import-duplicate-id", format!("{} is given twice", self.id))
            .at(self.span)
            .in_source(&self.source)
            .help(format!("it is also at line {line} of {}; give one of them another id", first.name()))
    }
}

pub enum Body {
    /// The lines of a document's sections, to be kept as they are.
    Markdown(Vec<Text>),
    /// Plain text, none of which may become structure.
    Fields(Fields),
}

#[derive(Default)]
pub struct Fields {
    pub problem: Text,
    pub clauses: Vec<Clause>,
    pub scenarios: Vec<Scenario>,
    pub dependencies: Vec<Link<RequirementId>>,
    pub questions: Vec<Text>,
}

pub struct Clause {
    pub id: String,
    pub source_id: Option<String>,
    pub text: Text,
}

pub struct Scenario {
    pub name: Text,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub keyword: Keyword,
    pub text: Text,
    pub table: Vec<Vec<String>>,
}

impl From<&intentc_spec::Scenario> for Scenario {
    fn from(scenario: &intentc_spec::Scenario) -> Scenario {
        let text = |value: &String| Text::new(value, scenario.span);
        let steps = scenario.steps.iter();
        let steps = steps.map(|step| Step { keyword: step.keyword, text: text(&step.text), table: step.table.clone() });
        Scenario { name: text(&scenario.name), steps: steps.collect() }
    }
}

#[derive(Clone, Default)]
pub struct Text {
    pub value: String,
    pub span: Span,
}

impl Text {
    pub fn new(value: impl Into<String>, span: impl Into<Span>) -> Text {
        Text { value: value.into(), span: span.into() }
    }
}

/// The warning for a source that gives a requirement a status.
pub fn claimed_status(status: &Text) -> Option<Diagnostic> {
    (!["proposed", "draft", ""].contains(&status.value.trim().to_lowercase().as_str())).then(|| {
        Diagnostic::warning("import-status-ignored", format!("an import cannot make a requirement `{}`", status.value))
            .at(status.span)
            .help("it arrives `proposed`, and only `intentc requirements transition` moves it")
    })
}
