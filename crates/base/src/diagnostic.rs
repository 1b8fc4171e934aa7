//! A fault or a warning, with its place, its cause and what to do about it.

use std::fmt;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Source, Span, printable};

/// In lines of more bytes than this, a fault is only given its line and column.
const LONGEST_SHOWN: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<Finding>);

/// The members of a [`Diagnostic`], boxed so that a `Result` that may hold one stays small.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: String,
    pub severity: Severity,
    pub message: String,
    pub help: Option<String>,
    pub span: Option<Span>,
    pub source: Option<Source>,
    label: Option<String>,
}

impl Diagnostic {
    pub fn error(code: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, code, message)
    }

    pub fn warning(code: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, code, message)
    }

    pub fn new(severity: Severity, code: &str, message: impl Into<String>) -> Diagnostic {
        let (code, message) = (code.to_owned(), message.into());
        Diagnostic(Box::new(Finding { code, severity, message, help: None, span: None, source: None, label: None }))
    }

    pub fn at(mut self, span: impl Into<Span>) -> Diagnostic {
        self.0.span = Some(span.into()).filter(|span| *span != Span::default());
        self
    }

    /// Names the text that the span is in, unless one is named already.
    pub fn in_source(mut self, source: &Source) -> Diagnostic {
        self.0.source.get_or_insert_with(|| source.clone());
        self
    }

    /// A few words to show under the span.
    pub fn label(mut self, label: impl Into<String>) -> Diagnostic {
        self.0.label = Some(label.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.0.help = Some(help.into());
        self
    }

    /// The form that people read, with the source line where there is one.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)).id(self.code.as_str()));
        match (&self.source, self.span) {
            (Some(source), Some(span)) => group = group.element(self.place(source, span)),
            (Some(source), None) => group = group.element(Origin::path(source.name())),
            (None, _) => {}
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }

    /// The renderer goes through all the text that it is given, so it gets only the lines at fault.
    fn place<'a>(&'a self, source: &'a Source, span: Span) -> Element<'a> {
        let text = source.text();
        let (start, end) = (text.floor_char_boundary(span.start), text.ceil_char_boundary(span.end.max(span.start)));
        // The end of the text is shown on its last line.
        let first = source.line(start.min(text.len().saturating_sub(1)));
        let lines = source.line_start(first)..source.line_start(source.line(end) + 1);
        if lines.len() > LONGEST_SHOWN {
            let (line, column) = source.line_and_column(start);
            return Origin::path(source.name()).line(line).char_column(column).into();
        }
        let mark = AnnotationKind::Primary.span(start - lines.start..end - lines.start);
        let mark = mark.label(self.label.as_deref().map(printable));
        Snippet::source(&text[lines]).line_start(first).path(source.name()).annotation(mark).into()
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Finding;

    fn deref(&self) -> &Finding {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Finding {
        &mut self.0
    }
}

/// A diagnostic as JSON.
#[derive(Serialize, Deserialize)]
struct Written {
    code: String,
    severity: Severity,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    span: Option<WrittenSpan>,
}

#[derive(Serialize, Deserialize)]
struct WrittenSpan {
    line: usize,
    column: usize,
    start: usize,
    end: usize,
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let span = self.source.as_ref().zip(self.span).map(|(source, Span { start, end })| {
            let (line, column) = source.line_and_column(start);
            WrittenSpan { line, column, start, end }
        });
        let file = self.source.as_ref().map(|source| source.name().to_owned());
        let Finding { code, severity, message, help, .. } = (*self.0).clone();
        Written { code, severity, message, help, file, span }.serialize(serializer)
    }
}

/// The source text is not written, so what is read back has a span and waits for [`Diagnostic::in_source`].
impl<'de> Deserialize<'de> for Diagnostic {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Diagnostic, D::Error> {
        let Written { code, severity, message, help, span, .. } = Written::deserialize(deserializer)?;
        let span = span.map(|span| Span { start: span.start, end: span.end });
        Ok(Diagnostic(Box::new(Finding { code, severity, message, help, span, source: None, label: None })))
    }
}

/// Everything found in one look at an input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    pub fn in_source(self, source: &Source) -> Diagnostics {
        self.into_iter().map(|diagnostic| diagnostic.in_source(source)).collect()
    }

    /// `value`, unless there is an error.
    pub fn or<T>(self, value: T) -> Result<T, Diagnostics> {
        if self.has_errors() { Err(self) } else { Ok(value) }
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = Vec<Diagnostic>;

    fn deref(&self) -> &Vec<Diagnostic> {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostics {
    fn deref_mut(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Diagnostics {
        Diagnostics(vec![diagnostic])
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Diagnostics {
        Diagnostics(diagnostics.into_iter().collect())
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(|diagnostic| diagnostic.render(false)).collect::<Vec<_>>().join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_shown_at_its_own_line_of_a_huge_text() {
        let source = Source::new("f", format!("{}bad\n{}", "good\n".repeat(100_000), "long".repeat(100_000)));
        let shown = |at: usize| Diagnostic::error("test", "no").at(at..at + 3).in_source(&source).render(false);
        assert!(shown(500_000).contains("f:100001:1") && shown(500_000).contains("100001 | bad"));
        assert!(shown(500_008).contains("f:100002:5") && !shown(500_008).contains("long"));
    }
}
