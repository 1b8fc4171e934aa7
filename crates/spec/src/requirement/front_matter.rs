//! The `key: value` lines that open a document, read and rewritten.

use intentc_base::{Diagnostic, Span, did_you_mean, nearest, shorten};

use super::lines::{trimmed_span, with_offsets};

const KEYS: [&str; 7] = ["kind", "id", "title", "status", "supersedes", "liveness", "tags"];
const SOURCE_KEYS: [&str; 4] = ["source", "source-id", "source-file", "source-hash"];
/// Keys that would state a link, which nothing reads here.
const LINK_KEYS: [&str; 9] = [
    "depends",
    "depends-on",
    "dependencies",
    "requires",
    "blocked-by",
    "children",
    "parent",
    "replaces",
    "superseded-by",
];

#[derive(Default)]
pub(super) struct FrontMatter {
    fields: Vec<Field>,
    /// Where a new line may go.
    end: usize,
    /// Where the rest of the document starts.
    pub body: usize,
}

pub(super) struct Field {
    key: String,
    pub value: String,
    /// The value as it is written.
    pub span: Span,
    line: Span,
}

impl FrontMatter {
    pub fn read(text: &str, found: &mut Vec<Diagnostic>) -> FrontMatter {
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut front = FrontMatter { body: start, end: start, fields: Vec::new() };
        let mut lines = with_offsets(text, start).filter(|(_, line)| !line.trim().is_empty());
        let (offset, first) = lines.next().unwrap_or((start, ""));
        let refuse = |message: &str, span| Diagnostic::error("front-matter", message).at(span);
        if first.trim() != "---" {
            let fault = refuse("this document does not open with front matter", trimmed_span(offset, first));
            found.push(fault.help("begin with `---`, lines for `kind`, `id`, `title` and `status`, and `---`"));
            return front;
        }
        for (offset, line) in lines.take_while(|(_, line)| !line.starts_with("## Problem")) {
            let (span, line) = (trimmed_span(offset, line), line.trim());
            if line == "---" {
                (front.end, front.body) = (offset, span.end);
                found.extend(front.fields.iter().filter_map(|field| front.check_key(field)));
                return front;
            }
            if line.starts_with('#') {
                continue;
            }
            if let (Some(item), Some(field)) = (line.strip_prefix("- "), front.fields.last_mut())
                && (field.key == "tags" || !KEYS.contains(&field.key.as_str()))
            {
                field.value.extend([",", item]);
                continue;
            }
            let Some((key, value)) = line.split_once([':', '：']) else {
                found.push(refuse("this line of the front matter is not `key: value`", span));
                continue;
            };
            let (key, value) = (key.trim().to_lowercase().replace('_', "-"), value.trim());
            if KEYS.iter().chain(&SOURCE_KEYS).any(|known| *known == key) && front.field(&key).is_some() {
                found.push(refuse(&format!("`{key}` is given twice"), span).help("keep one"));
                continue;
            }
            let written = Span { start: span.end - value.len(), end: span.end };
            front.fields.push(Field { key, value: unquoted(value).to_owned(), span: written, line: span });
        }
        found.push(refuse("this front matter has no closing `---`", trimmed_span(offset, first)));
        front
    }

    fn check_key(&self, field: &Field) -> Option<Diagnostic> {
        let key = field.key.as_str();
        if KEYS.contains(&key) || SOURCE_KEYS.contains(&key) {
            return None;
        }
        let message = format!("`{}` is not a key of the front matter", shorten(key, 40));
        let fault = if LINK_KEYS.contains(&key) {
            Diagnostic::error("unknown-key", message).help(
                "links go under `## Dependencies` or `## Child Requirements`, or in `supersedes` of the newer document",
            )
        } else if let Some(meant) = nearest(key, KEYS).filter(|meant| self.field(meant).is_none()) {
            Diagnostic::error("unknown-key", message).help(format!("did you mean `{meant}`?"))
        } else {
            Diagnostic::warning("unknown-key", format!("{message}, and has no effect"))
        };
        Some(fault.at(field.line))
    }

    fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    /// The field, if it has a value.
    pub fn get(&self, key: &str) -> Option<&Field> {
        self.field(key).filter(|field| !field.value.is_empty())
    }

    /// What the value of `key` stands for among `choices`.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)], found: &mut Vec<Diagnostic>) -> Option<T> {
        let field = self.get(key)?;
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&field.value));
        if chosen.is_none() {
            let message = format!("`{}` is not a value of `{key}`", shorten(&field.value, 40));
            let help = did_you_mean(&field.value, choices.iter().map(|(name, _)| *name));
            found.push(Diagnostic::error("bad-value", message).at(field.span).help(help));
        }
        chosen.map(|(_, value)| *value)
    }

    pub fn tags(&self) -> Vec<String> {
        let tags = self.get("tags").map_or("", |field| field.value.trim_matches(['[', ']'])).split([',', '，']);
        tags.map(|tag| unquoted(tag.trim()).to_owned()).filter(|tag| !tag.is_empty()).collect()
    }
}

fn unquoted(value: &str) -> &str {
    ['"', '\''].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(value).trim()
}

/// `text` with `key` set to `value`, and every other byte as it was.
pub(super) fn with_field(text: &str, key: &str, value: &str) -> String {
    let front = FrontMatter::read(text, &mut Vec::new());
    let before = &text[..front.end];
    let crlf = if front.end == front.body { text.contains("\r\n") } else { before.ends_with("\r\n") };
    let newline = if crlf { "\r\n" } else { "\n" };
    let (span, new) = match front.field(key) {
        Some(field) if field.value.eq_ignore_ascii_case(value) => return text.to_owned(),
        Some(field) if field.span.start == field.span.end => (field.span, format!(" {value}")),
        Some(field) if field.value.is_empty() => (field.span, value.to_owned()),
        Some(field) => (field.span, text[field.span.start..field.span.end].replacen(&field.value, value, 1)),
        None if front.end == front.body => {
            ((front.end..front.end).into(), format!("---{newline}{key}: {value}{newline}---{newline}"))
        }
        None => ((front.end..front.end).into(), format!("{key}: {value}{newline}")),
    };
    [&text[..span.start], &new, &text[span.end..]].concat()
}
