//! What every dialect produces: one requirement as its source gives it. Every span is in that source.

use intentc_base::{Diagnostic, Source, Span};

use crate::{Keyword, Link, RequirementId};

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
}

pub struct Clause {
    pub id: String,
    pub source_id: Option<String>,
    pub text: Text,
}

pub struct Scenario {
    pub name: Text,
    pub steps: Vec<(Keyword, Text)>,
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
    (!status.value.trim().eq_ignore_ascii_case("proposed")).then(|| {
        Diagnostic::warning("import-status-ignored", format!("an import cannot make a requirement `{}`", status.value))
            .at(status.span)
            .help("it arrives `proposed`, and only `intentc requirements transition` moves it")
    })
}
