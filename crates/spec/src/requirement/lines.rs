//! A document's lines with their places, once comments and code fences are told apart from text.

use intentc_base::{Diagnostic, Span};

#[derive(Clone, Debug)]
pub(super) struct Line {
    /// Trimmed, and without comments. Empty for a blank line.
    pub text: String,
    pub indent: usize,
    pub span: Span,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Text,
    /// The line that opens or closes a fence.
    Fence,
    Fenced,
    Comment,
}

/// Each line of `text` from byte `start` on, with its offset and without its line end.
pub(super) fn with_offsets(text: &str, start: usize) -> impl Iterator<Item = (usize, &str)> {
    text[start..].split_inclusive('\n').scan(start, |next, line| {
        let offset = std::mem::replace(next, *next + line.len());
        Some((offset, line.trim_end_matches(['\r', '\n'])))
    })
}

pub(super) fn trimmed_span(offset: usize, line: &str) -> Span {
    let start = offset + line.len() - line.trim_start().len();
    Span { start, end: start + line.trim().len() }
}

pub(super) fn read(text: &str, start: usize, found: &mut Vec<Diagnostic>) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut fence: Option<(&str, Span)> = None;
    let mut comment: Option<Span> = None;
    for (offset, raw) in with_offsets(text, start) {
        let (span, trimmed) = (trimmed_span(offset, raw), raw.trim());
        let indent = raw.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum();
        let mut push = |text: &str, place| lines.push(Line { text: text.trim().to_owned(), indent, span, place });
        if let Some((marker, _)) = fence {
            let closes = trimmed.starts_with(marker) && trimmed.chars().all(|c| marker.starts_with(c));
            push(trimmed, if closes { Place::Fence } else { Place::Fenced });
            fence = fence.filter(|_| !closes);
        } else if let Some(marker) = fence_marker(trimmed).filter(|_| comment.is_none()) {
            fence = Some((marker, span));
            push(trimmed, Place::Fence);
        } else {
            let (shown, hidden) = split_comments(trimmed, span, &mut comment);
            if !hidden.is_empty() {
                push(&hidden, Place::Comment);
            }
            if !shown.trim().is_empty() || trimmed.is_empty() {
                push(&shown, Place::Text);
            }
        }
    }
    let unclosed = |what, span| {
        Diagnostic::error("unclosed", format!("this {what} is never closed, so it hides the rest of the file")).at(span)
    };
    found.extend(fence.map(|(_, span)| unclosed("code fence", span)));
    found.extend(comment.map(|span| unclosed("comment", span)));
    lines
}

fn fence_marker(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~' | '"'))?;
    let (marker, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marker.len() >= 3 && !rest.contains(mark)).then_some(marker)
}

/// The text outside and inside comments. `open` is the line on which an unfinished comment began.
fn split_comments(line: &str, span: Span, open: &mut Option<Span>) -> (String, String) {
    let (mut shown, mut hidden, mut rest) = (String::new(), String::new(), line);
    while let Some(c) = rest.chars().next() {
        let taken = if open.is_some() {
            let end = rest.find("-->");
            hidden.push_str(&rest[..end.unwrap_or(rest.len())]);
            *open = open.filter(|_| end.is_none());
            end.map_or(rest.len(), |end| end + 3)
        } else if rest.starts_with("<!--") {
            *open = Some(span);
            4
        } else {
            // Quoted text and inline code may speak of a comment without being one.
            let quoted = matches!(c, '`' | '"').then(|| rest[1..].find(c)).flatten();
            let length = quoted.map_or(c.len_utf8(), |end| end + 2);
            shown.push_str(&rest[..length]);
            length
        };
        rest = &rest[taken..];
    }
    (shown, hidden)
}

/// Makes plain text of each fence whose first line `opens_content`: people put whole sections in one.
pub(super) fn unfence(lines: &mut Vec<Line>, opens_content: impl Fn(&str) -> bool) {
    let fences: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].place == Place::Fence).collect();
    for pair in fences.chunks_exact(2) {
        let inside = &mut lines[pair[0] + 1..pair[1]];
        if inside.iter().find(|line| !line.text.is_empty()).is_some_and(|line| opens_content(&line.text)) {
            inside.iter_mut().for_each(|line| line.place = Place::Text);
        }
    }
    lines.retain(|line| line.place != Place::Fence);
}
