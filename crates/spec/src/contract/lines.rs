//! A contract's text as lines without comments, and the Markdown that may decorate one.

use intentc_base::{Diagnostic, Diagnostics, Span};

use crate::scenario::is_unspaced;
use crate::without_layout;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Trimmed.
    pub text: &'a str,
    pub indent: usize,
    pub span: Span,
}

/// Splits at LF, CRLF or CR. A comment counts if it opens a line or closes one; elsewhere it is quoted text.
pub fn split<'a>(text: &'a str, faults: &mut Diagnostics) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    let mut fence: Option<&str> = None;
    let mut at = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut end = 0;
    while at < text.len() {
        // After a comment, the line may be the same.
        if end <= at {
            end = text[at..].find(['\n', '\r']).map_or(text.len(), |length| at + length);
        }
        let mut content = text[at..end].trim_start();
        let start = end - content.len();
        let indent = text[at..start].chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
        content = content.trim_end();
        if fence.is_none() && content.starts_with("<!--") {
            let Some(length) = text[start..].find("-->") else {
                faults.push(Diagnostic::error("unclosed-comment", "this comment is never closed").at(start..end));
                break;
            };
            at = start + length + "-->".len();
            let rest = text[at..].trim_start_matches([' ', '\t']);
            if let Some(next) = ["\r\n", "\n", "\r"].iter().find_map(|end| rest.strip_prefix(end)) {
                at = text.len() - next.len();
            }
            continue;
        }
        match fence {
            Some(opening) => fence = fence.filter(|_| !closes_fence(content, opening)),
            None => {
                fence = opening_fence(content);
                if let Some(comment) = content.rfind("<!--").filter(|_| content.ends_with("-->")) {
                    content = content[..comment].trim_end();
                }
            }
        }
        lines.push(Line { text: content, indent, span: (start..start + content.len()).into() });
        at = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
    }
    lines
}

/// The backticks or tildes with which `text` opens a code fence.
pub fn opening_fence(text: &str) -> Option<&str> {
    let mark = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (fence, info) = text.split_at(text.len() - text.trim_start_matches(mark).len());
    (fence.len() >= 3 && !info.contains(mark)).then_some(fence)
}

pub fn closes_fence(text: &str, opening: &str) -> bool {
    text.starts_with(opening) && opening_fence(text) == Some(text)
}

/// Blank, or a horizontal rule.
pub fn is_break(text: &str) -> bool {
    text.is_empty() || (text.len() >= 3 && ['-', '*', '_', '='].iter().any(|mark| text.chars().all(|c| c == *mark)))
}

/// A heading's level and words.
pub fn heading(text: &str) -> Option<(usize, &str)> {
    let words = text.trim_start_matches('#');
    let level = text.len() - words.len();
    // A wrapped line may start with `#[test]` or `#12`.
    let is_heading = level > 1 || (level == 1 && words.starts_with(char::is_whitespace));
    let unclosed = words.trim_end_matches('#');
    is_heading.then(|| (level, if unclosed.ends_with(' ') { unclosed } else { words }.trim()))
}

/// What follows a bullet's mark or number.
pub fn bullet(text: &str) -> Option<&str> {
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match text.len() - after_digits.len() {
        0 => text.strip_prefix(['-', '*', '+', '•'])?,
        1..=3 if after_digits.starts_with('、') => return Some(after_digits['、'.len_utf8()..].trim_start()),
        1..=3 => after_digits.strip_prefix(['.', ')'])?,
        _ => return None,
    };
    (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| rest.trim_start())
}

/// The words of a heading or label in lower case, without emphasis, a colon or a remark in brackets.
pub fn title(text: &str) -> String {
    let is_decoration = |c: char| matches!(c, '*' | '_' | ':' | '：') || c.is_whitespace();
    let text = text.trim_matches(is_decoration);
    let words = text.split_once(['(', '（']).filter(|_| text.ends_with([')', '）'])).map_or(text, |(words, _)| words);
    without_layout(words.trim_matches(is_decoration)).replace('-', " ").to_lowercase()
}

/// The two sides of `key: value`, `**key:** value` or `**key: value**`.
pub fn key_and_value(text: &str) -> Option<(&str, &str)> {
    let (key, value) = text.split_once([':', '：'])?;
    let bare = key.trim_start_matches(['*', '_']);
    let emphasis = &key[..key.len() - bare.len()];
    Some(match bare.strip_suffix(emphasis) {
        Some(key) => (key.trim(), value.trim()),
        None => (bare.trim(), value.strip_prefix(emphasis).or(value.strip_suffix(emphasis)).unwrap_or(value).trim()),
    })
}

pub fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let inside = |(open, close): (char, char)| text.strip_prefix(open)?.strip_suffix(close);
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”')].into_iter().find_map(inside).map_or(text, str::trim)
}

/// Joins a wrapped line to the text before it.
pub fn unwrap_onto(text: &mut String, line: &str) {
    if !(text.is_empty() || text.ends_with(is_unspaced) && line.starts_with(is_unspaced)) {
        text.push(' ');
    }
    text.push_str(line);
}

/// Where `phrase` first stands in `text` as whole words. Both are in lower case.
pub fn find_phrase(text: &str, phrase: &str) -> Option<usize> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(phrase).map(|(at, _)| at).find(|&at| {
        !(phrase.starts_with(is_word) && text[..at].ends_with(is_word)
            || phrase.ends_with(is_word) && text[at + phrase.len()..].starts_with(is_word))
    })
}

pub fn mentions(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    phrases.iter().any(|phrase| find_phrase(&text, phrase).is_some())
}

/// A bullet or a paragraph, unwrapped.
#[derive(Clone)]
pub struct Item {
    pub text: String,
    pub form: Form,
    pub indent: usize,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Bullet,
    Paragraph,
    Quote,
    Code,
}

impl Item {
    pub fn opening(line: Line) -> Item {
        let (form, text) = match (bullet(line.text), line.text.strip_prefix('>')) {
            (Some(text), _) => (Form::Bullet, text),
            (_, Some(text)) => (Form::Quote, text.trim_start()),
            _ => (Form::Paragraph, line.text),
        };
        Item { text: text.to_owned(), form, indent: line.indent, span: line.span }
    }

    /// Takes `line` if it is the rest of this item.
    pub fn absorbs(&mut self, line: Line) -> bool {
        let next = Item::opening(line);
        let is_inside = self.form != Form::Bullet || line.indent > self.indent;
        // As in Markdown, only a list that starts at 1 interrupts text: "… at most ⏎ 200. Then …" is one sentence.
        let is_figure = line.text.starts_with(|c: char| c.is_ascii_digit())
            && !line.text.starts_with("1.")
            && !line.text.starts_with("1)")
            && !line.text.starts_with("1、");
        let rest = match next.form {
            Form::Bullet if is_figure && is_inside => line.text,
            Form::Paragraph if self.form != Form::Quote => line.text,
            Form::Quote if self.form == Form::Quote => &next.text,
            _ => return false,
        };
        unwrap_onto(&mut self.text, rest);
        self.span = self.span.to(line.span);
        true
    }
}
