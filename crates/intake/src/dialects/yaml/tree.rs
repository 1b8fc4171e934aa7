//! A YAML parser's events as a tree of text with places. No scalar is resolved, so `1.10` and `no` stay as written.

use granit_parser::{Event, Parser, ScalarStyle};
use intentc_base::{Diagnostic, Diagnostics, Span, did_you_mean};

use crate::candidate::Text;

/// Deeper than any real file, and shallow enough to walk by recursion.
const DEEPEST: usize = 64;

pub struct Node {
    pub value: Value,
    pub span: Span,
}

pub enum Value {
    Text(String),
    List(Vec<Node>),
    /// Keys and values by turns.
    Map(Vec<Node>),
}

pub fn bad_yaml(message: impl Into<String>, span: impl Into<Span>) -> Diagnostic {
    Diagnostic::error("import-bad-yaml", message).at(span)
}

/// The top node of each document in `text`, or `None` if it is not the YAML that the dialect allows.
pub fn parse(text: &str, faults: &mut Diagnostics) -> Option<Vec<Node>> {
    let skipped = text.len() - text.trim_start_matches('\u{feff}').len();
    let offset = |marker: &granit_parser::Marker| skipped + marker.byte_offset().unwrap_or_default();
    let mut open: Vec<(Vec<Node>, Span)> = Vec::new();
    let mut nodes: Vec<Node> = Vec::new();
    for event in Parser::new_from_str(&text[skipped..]) {
        let (event, place) = match event {
            Ok(event) => event,
            Err(fault) => {
                let help = "indent with spaces, and put a value in straight double quotes if it holds `: ` or opens with a symbol";
                let at = offset(fault.marker());
                faults.push(bad_yaml(format!("this is not YAML: {}", fault.info()), at..at + 1).help(help));
                return None;
            }
        };
        let span = Span { start: offset(&place.start), end: offset(&place.end) };
        if event.is_alias() || event.anchor_id().is_some() || event.tag().is_some() {
            let help =
                "write the value out; if the `&`, `*` or `!` is part of the text, put the value in double quotes";
            faults.push(bad_yaml("anchors, aliases and tags are not part of the dialect", span).help(help));
            return None;
        }
        match event {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } if is_absent(&value, text, span) => {
                // An empty value has no place of its own, so it takes its key's.
                let key = nodes.last().map_or(span, |key| key.span);
                let after_colon = rest_of_line(text, key.end).trim_start().strip_prefix(':').unwrap_or_default();
                nodes.push(Node { value: Value::Text(with_comment("", after_colon, key, faults)), span: key });
            }
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } => {
                let value = with_comment(&value, rest_of_line(text, span.end), span, faults);
                nodes.push(Node { value: Value::Text(value), span });
            }
            Event::Scalar { value, style, .. } => {
                let written = text.get(span.start..span.end).unwrap_or_default();
                if matches!(style, ScalarStyle::DoubleQuoted { .. }) && written.replace("\\\"", "").contains('\\') {
                    let message = "a backslash in double quotes is an escape in YAML, and plain text in the dialect";
                    faults.push(bad_yaml(message, span).help("use a `|` block, where it is always plain text"));
                }
                nodes.push(Node { value: Value::Text(value.into_owned()), span });
            }
            Event::SequenceStart { .. } | Event::MappingStart { .. } if open.len() == DEEPEST => {
                faults.push(bad_yaml(format!("this is nested more than {DEEPEST} deep"), span));
                return None;
            }
            Event::SequenceStart { .. } | Event::MappingStart { .. } => open.push((std::mem::take(&mut nodes), span)),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let (outer, start) = open.pop()?;
                let inner = std::mem::replace(&mut nodes, outer);
                let span = inner.first().map_or(start, |first| first.span);
                let value =
                    if matches!(event, Event::MappingEnd { .. }) { Value::Map(inner) } else { Value::List(inner) };
                nodes.push(Node { value, span });
            }
            _ => {}
        }
    }
    Some(nodes)
}

/// The parser gives a value that was left out as nothing, or as a `~` that is not in the text.
fn is_absent(value: &str, text: &str, span: Span) -> bool {
    value.is_empty() || (value == "~" && text.get(span.start..span.end) != Some("~"))
}

/// From `start` to the end of its line, if only space and colons come before a `#` there.
fn rest_of_line(text: &str, start: usize) -> &str {
    let rest = text.get(start..).unwrap_or_default();
    match rest.trim_start_matches([' ', '\t', ':']).starts_with('#') {
        true => rest.split(['\n', '\r']).next().unwrap_or_default(),
        false => "",
    }
}

/// YAML takes ` #…` after a plain value for a comment; in the dialect it is part of the value.
fn with_comment(value: &str, rest: &str, span: Span, faults: &mut Diagnostics) -> String {
    if !rest.trim_start().starts_with('#') {
        return value.to_owned();
    }
    let warning =
        Diagnostic::warning("import-yaml-comment", format!("`{}` is kept as part of this value", rest.trim()));
    faults.push(warning.at(span).help("put the value in double quotes, or move the comment to a line of its own"));
    format!("{value}{rest}").trim().to_owned()
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().find(|(name, _)| name.is(key)).map(|(_, value)| value)
    }

    fn is(&self, text: &str) -> bool {
        matches!(&self.value, Value::Text(value) if value == text)
    }

    fn entries(&self) -> impl Iterator<Item = (&Node, &Node)> {
        let nodes = if let Value::Map(nodes) = &self.value { &nodes[..] } else { &[] };
        nodes.chunks_exact(2).map(|pair| (&pair[0], &pair[1]))
    }

    /// Reports unknown and repeated keys. `None` if this is not a map at all.
    pub fn expect_keys(&self, what: &str, keys: &[&str], faults: &mut Diagnostics) -> Option<()> {
        if !matches!(self.value, Value::Map(_)) {
            faults.push(bad_yaml(format!("expected {what}, as `key: value` lines"), self.span));
            return None;
        }
        let mut seen = Vec::new();
        for (key, _) in self.entries() {
            let Some(Text { value: name, span }) = key.text(faults) else { continue };
            if !keys.contains(&name.as_str()) {
                let help = did_you_mean(&name, keys.iter().copied());
                faults.push(bad_yaml(format!("unknown key `{name}` in {what}"), span).help(help));
            } else if seen.contains(&name) {
                faults.push(bad_yaml(format!("`{name}` is given twice"), span));
            } else {
                seen.push(name);
            }
        }
        Some(())
    }

    pub fn text(&self, faults: &mut Diagnostics) -> Option<Text> {
        let Value::Text(value) = &self.value else {
            let help = "if this is text that holds `: ` or opens with a bracket, put it in double quotes";
            faults.push(bad_yaml("expected text, not a list or a map", self.span).help(help));
            return None;
        };
        Some(Text::new(value.trim(), self.span))
    }

    pub fn optional(&self, key: &str, faults: &mut Diagnostics) -> Option<Text> {
        self.get(key)?.text(faults).filter(|text| !text.value.is_empty())
    }

    pub fn required(&self, key: &str, faults: &mut Diagnostics) -> Option<Text> {
        let reported = faults.len();
        let text = self.optional(key, faults);
        if text.is_none() && faults.len() == reported {
            faults.push(bad_yaml(format!("`{key}` is missing or empty"), self.get(key).unwrap_or(self).span));
        }
        text
    }

    /// Empty if the key is absent or has no value.
    pub fn list(&self, key: &str, faults: &mut Diagnostics) -> &[Node] {
        match self.get(key) {
            Some(Node { value: Value::List(items), .. }) => return items,
            Some(other) if !other.is("") => {
                faults.push(bad_yaml(format!("`{key}` must be a list"), other.span).help("open each item with `- `"));
            }
            _ => {}
        }
        &[]
    }
}
