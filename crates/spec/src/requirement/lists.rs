//! The sections that are lists: links, origins and questions.

use std::collections::HashSet;

use intentc_base::{Diagnostic, shorten};

use super::lines::{Line, Place};
use super::markup::{Bullets, append, bare, ends_sentence, says_none};
use crate::{Link, RequirementId};

pub(super) fn entries(lines: &[Line]) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    let mut bullets = Bullets::default();
    // The indent of the entry that a line may continue, and whether it has a bullet.
    let mut open: Option<(usize, bool)> = None;
    for line in lines.iter().filter(|line| line.place != Place::Fence) {
        let item = bullets.strip(&line.text);
        let text = item.unwrap_or(&line.text);
        match (entries.last_mut(), open) {
            _ if text.is_empty() => open = None,
            (Some(entry), Some((indent, bulleted)))
                if item.is_none() && (bulleted || line.indent > indent || !ends_sentence(entry)) =>
            {
                append(entry, text);
            }
            _ if says_none(text) => open = None,
            _ => {
                entries.push(text.to_owned());
                open = Some((line.indent, item.is_some()));
            }
        }
    }
    entries
}

/// Each line holds one id or several, and then perhaps a remark, which may wrap.
pub(super) fn links(lines: &[Line], found: &mut Vec<Diagnostic>) -> Vec<Link<RequirementId>> {
    let (mut links, mut seen, mut remarks) = (Vec::new(), HashSet::new(), Vec::new());
    let mut may_wrap = false;
    for line in lines.iter().filter(|line| line.place != Place::Fence) {
        let mut rest = bare(&line.text);
        let wrapped = may_wrap
            && rest == line.text
            && !is_only_an_id(rest)
            && (line.indent > 0 || leading_id(rest, true).is_none());
        if rest.is_empty() || (!wrapped && says_none(rest)) {
            may_wrap = false;
            continue;
        }
        let mut count = 0;
        while let Some((id, after)) = leading_id(rest, count > 0).filter(|_| !wrapped || may_list(rest)) {
            links.extend(seen.insert(id.clone()).then_some(Link { id, span: line.span }));
            let after = after.trim_start_matches([',', '，', '、', ';', '；', '&', '和', ' ', '\t']);
            rest = after.strip_prefix("and ").unwrap_or(after);
            count += 1;
        }
        if count == 0 && !wrapped {
            let message = format!("`{}` does not begin with a requirement's id", shorten(rest, 60));
            found.push(Diagnostic::error("bad-link", message).at(line.span).help("write `- REQ-ID`, or `None.`"));
            continue;
        }
        may_wrap = !rest.is_empty();
        remarks.push((rest, line.span));
    }
    for (remark, span) in remarks {
        let words =
            remark.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').filter(|word| word.starts_with("REQ-"));
        for id in words.filter_map(RequirementId::parse).filter(|id| !seen.contains(id)) {
            let warning = Diagnostic::warning("unread-text", format!("{id} is part of a remark, so it is not a link"));
            found.push(warning.at(span).help("if it is meant as one, give it a line of its own"));
        }
    }
    links
}

/// On a wrapped line, an id that carries a remark of its own or opens a list is a link again.
fn may_list(text: &str) -> bool {
    leading_id(text, true).is_some_and(|(id, after)| id.as_str().starts_with("REQ-") && !after.starts_with([')', '）']))
}

/// The id that `text` begins with, and what follows it. With `strictly`, a hyphenated word in lower case is no id.
pub(super) fn leading_id(text: &str, strictly: bool) -> Option<(RequirementId, &str)> {
    let text = text.trim_start_matches(['`', '*', '[']);
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).unwrap_or(text.len());
    let word = text[..end].trim_end_matches('.');
    let id =
        RequirementId::parse(word).filter(|id| !strictly || id.as_str() == word || id.as_str().starts_with("REQ-"))?;
    let after = text[end..].trim_start_matches(['`', '*']);
    let after = after.strip_prefix("](").and_then(|target| target.split_once(')')).map_or(after, |(_, after)| after);
    Some((id, after.trim_start_matches([']', '*'])))
}

pub(super) fn is_only_an_id(line: &str) -> bool {
    leading_id(bare(line), true).is_some_and(|(id, after)| id.as_str().starts_with("REQ-") && after.is_empty())
}
