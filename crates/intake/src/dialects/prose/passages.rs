//! A text, an issue or a conversation, as its sentences.

use intentc_base::{Diagnostic, Source, Span, from_json};
use serde_json::Value;

use crate::dialects::markdown::{self, Kind};
use crate::wording::{comparable, digest, sentences, tidy};

/// How many bytes after the start of one sentence the next is looked for.
const FARTHEST_SENTENCE: usize = 4000;

pub struct Passage {
    pub text: String,
    /// It, with its heading and the two before it.
    pub surroundings: String,
    pub heading: Option<String>,
    pub digest: String,
    pub span: Span,
}

pub fn is_json(source: &Source) -> bool {
    let text = source.text().trim_start();
    let is_list = text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'));
    source.is_json() || is_list || source.name().to_lowercase().ends_with(".json")
}

/// JSON as the text that it holds, and the name that it gives that.
pub fn as_text(source: &Source) -> Result<(Source, Option<String>), Diagnostic> {
    if !is_json(source) {
        return Ok((source.clone(), None));
    }
    let document: Value = from_json(source, "import-bad-text")?;
    let mut parts = Vec::new();
    gather(&document, &mut parts);
    if parts.is_empty() {
        let fault =
            Diagnostic::error("import-empty", format!("{} is neither an issue nor a conversation", source.name()));
        return Err(fault.help("give the output of `gh issue view N --json number,title,body,comments`"));
    }
    let text = parts.join("\n\n").replace("\r\n", "\n") + "\n";
    Ok((Source::new(source.name(), text), document["number"].as_u64().map(|number| format!("issue {number}"))))
}

fn gather(value: &Value, parts: &mut Vec<String>) {
    match value {
        Value::Array(entries) => entries.iter().for_each(|entry| gather(entry, parts)),
        Value::String(text) if !text.trim().is_empty() => parts.push(text.clone()),
        Value::Object(members) => {
            let present =
                ["title", "body", "content", "text", "comments", "messages"].iter().filter_map(|key| members.get(*key));
            present.for_each(|member| gather(member, parts));
        }
        _ => {}
    }
}

pub fn of(source: &Source) -> Result<Vec<Passage>, Diagnostic> {
    let (mut passages, mut heading): (Vec<Passage>, _) = (Vec::new(), None);
    for block in markdown::blocks(source)? {
        let texts = match &block.kind {
            Kind::Heading(_) => {
                heading = Some(tidy(&block.text));
                continue;
            }
            Kind::Code => continue,
            Kind::Table(rows) => rows.iter().map(|row| (row.cells.join(" | "), row.span)).collect(),
            Kind::Paragraph | Kind::Item { .. } => block.parts(source, opens_turn),
        };
        for (text, span) in texts {
            let (text, mut from) = (tidy(&text), span.start);
            for sentence in sentences(&text).into_iter().map(|range| &text[range]) {
                let first_words: String = sentence.chars().take(12).collect();
                // Markup may hide them, and then the search must not go through the rest of the block.
                let end = source.text().floor_char_boundary(block.span.end.clamp(from, from + FARTHEST_SENTENCE));
                from += source.text()[from..end].find(&first_words).unwrap_or(0);
                let before = passages.iter().rev().take(2).map(|passage| passage.text.as_str());
                passages.push(Passage {
                    surroundings: before.chain(heading.as_deref()).chain([sentence]).collect::<Vec<_>>().join(" "),
                    text: sentence.to_owned(),
                    heading: heading.clone(),
                    digest: digest(&comparable(sentence)),
                    span: (from..source.text().ceil_char_boundary(from + 1)).into(),
                });
            }
        }
    }
    passages.retain(|passage| passage.text.contains(char::is_alphabetic));
    Ok(passages)
}

/// `Name: …`, perhaps after a time.
fn opens_turn(line: &str) -> bool {
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || "[]:- ".contains(c));
    let speaker = line.split_once([':', '：']).map(|(speaker, _)| speaker).unwrap_or_default();
    !speaker.is_empty()
        && !speaker.starts_with(char::is_lowercase)
        && speaker.len() <= 24
        && speaker.split(' ').count() <= 2
}
