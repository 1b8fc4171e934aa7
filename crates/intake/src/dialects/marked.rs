//! Blocks of a PRD between `<!-- agent-spec:requirement … -->` and `<!-- /agent-spec:requirement -->`.

use std::collections::HashMap;

use intentc_base::{Diagnostic, Diagnostics, Source, Span, did_you_mean, nearest};

use crate::candidate::{Body, Candidate, Text, claimed_status};
use crate::wording::id_words;
use intentc_spec::RequirementId;

const NAME: &str = "agent-spec:requirement";
const CLOSING: &str = "<!-- /agent-spec:requirement -->";
const ATTRIBUTES: [&str; 5] = ["id", "title", "tags", "source", "status"];
const EXAMPLE: &str = r#"mark each requirement like this, outside any code fence:

<!-- agent-spec:requirement id=REQ-DOOR title="Locker door" -->
## Problem
Doors drift open.
## Requirements
[REQ-DOOR-LATCH] The door MUST latch when pushed shut.
## Scenarios
Scenario: The door latches
  Given an open door
  When it is pushed shut
  Then the latch is closed
<!-- /agent-spec:requirement -->"#;

pub fn recognises(source: &Source) -> bool {
    let mut fence = None;
    let mut may_mark = lines(source.text()).filter(|line| !Fence::follow(&mut fence, line));
    may_mark.any(|line| line.value.contains(['<', '=']) && resembles_marker(&line.value))
        || fence.is_some_and(|fence| fence.hides_marker)
}

pub fn read(source: &Source, faults: &mut Diagnostics) -> Vec<Candidate> {
    let text = source.text();
    let mut candidates = Vec::new();
    let mut block: Option<Block> = None;
    let mut fence: Option<Fence> = None;
    let mut lines = lines(text);
    while let Some(mut line) = lines.next() {
        let in_code = Fence::follow(&mut fence, &line);
        if in_code || !resembles_marker(&line.value) {
            block.iter_mut().for_each(|block| block.push(&line));
            continue;
        }
        // A long marker may have been wrapped.
        let continues = |next: &Text| !next.value.contains('<') && !next.value.trim_start().starts_with('#');
        let mut is_whole = line.value.contains('>');
        while let Some(next) = lines.next_if(|next| !is_whole && continues(next) && !next.value.trim().is_empty()) {
            is_whole = next.value.contains('>');
            line.value.extend([" ", &next.value]);
            line.span = line.span.to(next.span);
        }
        let attributes = attributes_of(&line).map_err(|fault| faults.push(fault)).ok();
        let is_closing =
            line.value.split(char::is_alphanumeric).next().is_some_and(|start| start.contains(['/', '\\']));
        match (is_closing, block.take()) {
            (true, Some(block)) => candidates.extend(block.candidate(source, faults)),
            (true, None) => faults.push(bad_marker("this closing marker has no block to close", line.span)),
            (false, unclosed) => {
                if let Some(unclosed) = unclosed {
                    let opened = source.line(unclosed.span.start);
                    let message = format!("a block opens here, but the one from line {opened} is not closed");
                    faults.push(unclosed_block(message, line.span).help(format!("put `{CLOSING}` above this line")));
                }
                let indent = line.value.len() - line.value.trim_start_matches([' ', '\t']).len();
                block = Some(Block { attributes, span: line.span, indent, body: Vec::new() });
            }
        }
    }
    if let Some(fence) = fence.filter(|fence| fence.hides_marker) {
        let fault = unclosed_block("this code fence is never closed, and hides the markers after it", fence.span);
        faults.push(fault.help(format!("close it with a line of {}", fence.run)));
    } else if let Some(block) = block {
        faults.push(unclosed_block("this block is never closed", block.span).help(format!("end it with `{CLOSING}`")));
    } else if candidates.is_empty() && faults.is_empty() {
        faults.push(Diagnostic::error("import-empty", format!("{} has no marked block", source.name())).help(EXAMPLE));
    }
    candidates
}

fn lines(text: &str) -> std::iter::Peekable<impl Iterator<Item = Text>> {
    let mut start = 0;
    let lines = text.split_inclusive('\n').map(move |whole| {
        let line = whole.trim_end_matches('\n');
        start += whole.len();
        Text::new(line, start - whole.len()..start - whole.len() + line.len())
    });
    lines.peekable()
}

fn bad_marker(message: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error("import-bad-marker", message).at(span)
}

fn unclosed_block(message: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error("import-unclosed-block", message).at(span)
}

struct Fence {
    run: String,
    span: Span,
    hides_marker: bool,
}

impl Fence {
    /// Takes in the next line, and says whether it belongs to fenced code.
    fn follow(open: &mut Option<Fence>, line: &Text) -> bool {
        let text = line.value.trim();
        match open {
            Some(fence) if text.starts_with(&fence.run) && text.chars().all(|c| fence.run.contains(c)) => *open = None,
            Some(fence) => fence.hides_marker |= resembles_marker(text),
            None => {
                // A fence may open a list item.
                let text = text.trim_start_matches(|c: char| c.is_ascii_digit() || "-*+.) ".contains(c));
                let Some(mark) = text.chars().next().filter(|c| matches!(c, '`' | '~')) else { return false };
                let (run, info) = text.split_at(text.len() - text.trim_start_matches(mark).len());
                if run.len() < 3 || info.contains(mark) {
                    return false;
                }
                *open = Some(Fence { run: run.to_owned(), span: line.span, hides_marker: false });
            }
        }
        true
    }
}

/// Whether the line was meant as a marker. A block whose markers are both misspelt must not pass for prose.
fn resembles_marker(line: &str) -> bool {
    let outside_code = line.split('`').step_by(2).collect::<String>().to_lowercase();
    let has_attributes = outside_code.contains("id=") && outside_code.contains("title=");
    let is_comment_like = outside_code.split("<!").skip(1).any(|comment| {
        let words = comment.trim_start_matches(|c: char| !c.is_alphanumeric());
        let head: String = words.chars().filter(|c| !c.is_whitespace()).take(NAME.len()).collect();
        has_attributes || nearest(&head, [NAME]).is_some()
    });
    let squeezed: String = outside_code.split_whitespace().collect();
    is_comment_like || (squeezed.contains(NAME) && ["<", "--", "id="].iter().any(|sign| squeezed.contains(sign)))
}

/// What follows a marker's name.
fn attributes_of(line: &Text) -> Result<String, Diagnostic> {
    let forms = || format!("a block opens with `<!-- {NAME} id=… title=\"…\" -->` and closes with `{CLOSING}`");
    let inner = line.value.trim().strip_prefix("<!--").and_then(|inner| inner.strip_suffix("-->"));
    let Some(inner) = inner.filter(|inner| !inner.contains("-->")) else {
        let message = match line.value.contains(['—', '–', '→']) && !line.value.contains("-->") {
            true => "this marker has a long dash or an arrow where it needs plain hyphens",
            false => "a marker must be one comment, from `<!--` to `-->`, with nothing else on its line",
        };
        return Err(bad_marker(message, line.span).help(forms()));
    };
    let (is_closing, mut rest) = inner.trim().strip_prefix('/').map_or((false, inner), |rest| (true, rest));
    let misspelt =
        || bad_marker(format!("this looks like a marker, but is not spelt `{NAME}`"), line.span).help(forms());
    for part in ["agent-spec", ":", "requirement"] {
        let split = rest.trim_start().split_at_checked(part.len());
        rest = split.filter(|(start, _)| start.eq_ignore_ascii_case(part)).ok_or_else(misspelt)?.1;
    }
    match rest.chars().next() {
        Some(next) if !next.is_whitespace() => Err(misspelt()),
        _ if is_closing && !rest.trim().is_empty() => {
            Err(bad_marker("a closing marker takes no attributes", line.span))
        }
        _ => Ok(rest.trim().to_owned()),
    }
}

struct Block {
    /// Absent if the opening marker is at fault.
    attributes: Option<String>,
    span: Span,
    indent: usize,
    body: Vec<Text>,
}

impl Block {
    fn push(&mut self, line: &Text) {
        let indent = line.value.bytes().take(self.indent).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if !self.body.is_empty() || !line.value.trim().is_empty() {
            self.body.push(Text::new(&line.value[indent..], line.span));
        }
    }

    fn candidate(mut self, source: &Source, faults: &mut Diagnostics) -> Option<Candidate> {
        let span = self.span;
        let mut attributes = split(self.attributes.as_ref()?, span, faults)?;
        let mut required = |key: &str| {
            let value = attributes.remove(key).filter(|value| !value.is_empty());
            if value.is_none() {
                faults.push(bad_marker(format!("this marker has no `{key}`"), span));
            }
            value
        };
        let (id, title) = (required("id"), required("title"));
        let Some(id) = RequirementId::parse(id?) else {
            let help =
                "an id is ASCII letters and digits joined by hyphens, such as `REQ-DOOR`; the title may be any text";
            faults.push(Diagnostic::error("import-bad-id", format!("`{}` is not an id", id?)).at(span).help(help));
            return None;
        };
        faults.extend(attributes.get("status").and_then(|status| claimed_status(&Text::new(*status, span))));
        while self.body.pop_if(|line| line.value.trim().is_empty()).is_some() {}
        let tags = attributes.get("tags").map_or("", |tags| tags.trim_matches(['[', ']'])).split([',', '，']);
        let origin = attributes.get("source").filter(|origin| !origin.is_empty());
        Some(Candidate {
            file_stem: id_words(&format!("{id} {}", title?), 200).to_lowercase(),
            id,
            title: title?.to_owned(),
            tags: tags.map(str::trim).filter(|tag| !tag.is_empty()).map(str::to_owned).collect(),
            origin: origin.map(|origin| (*origin).to_owned()),
            source_id: None,
            body: Body::Markdown(self.body),
            trace: origin.map(|origin| Text::new(*origin, span)).into_iter().collect(),
            source: source.clone(),
            span,
            is_named_here: false,
        })
    }
}

/// Reads `key=value key="a value"`.
fn split<'a>(mut rest: &'a str, span: Span, faults: &mut Diagnostics) -> Option<HashMap<String, &'a str>> {
    let mut attributes = HashMap::new();
    while !rest.is_empty() {
        let (key, after) = rest.split_at(rest.find(|c: char| c == '=' || c.is_whitespace()).unwrap_or(rest.len()));
        let Some(after) = after.trim_start().strip_prefix('=').map(str::trim_start) else {
            let help = "write `key=value`, and put a value that has spaces in double quotes, with none inside it";
            faults.push(bad_marker(format!("`{key}` is not an attribute"), span).help(help));
            return None;
        };
        let closing: &[char] = match after.chars().next() {
            Some('"') => &['"'],
            Some('“' | '”' | '„') => &['”', '“', '"'],
            Some('\'' | '‘') => &['\'', '’'],
            _ => &[],
        };
        let split = match after.chars().next().filter(|_| !closing.is_empty()) {
            Some(quote) => after[quote.len_utf8()..].split_once(closing),
            None => after.split_once(char::is_whitespace).or(Some((after, ""))),
        };
        let Some((value, after)) = split else {
            let fault = bad_marker(format!("the quotes around the value of `{key}` are not closed"), span);
            faults.push(fault.help("use a straight double quote, not a curly one, at each end"));
            return None;
        };
        let name = key.to_lowercase();
        if !ATTRIBUTES.contains(&name.as_str()) {
            faults.push(bad_marker(format!("unknown attribute `{key}`"), span).help(did_you_mean(key, ATTRIBUTES)));
        } else if attributes.insert(name, value.trim()).is_some() {
            faults.push(bad_marker(format!("`{key}` is given twice"), span));
        }
        rest = after.trim_start();
    }
    Some(attributes)
}
