//! spec-kit: each `FR-001` item is a requirement, and the scenarios belong to user stories.

use std::collections::HashSet;

use intentc_base::{Diagnostic, Severity};
use intentc_spec::Keyword;

use super::markdown::{Block, Kind};
use super::page::{Page, labelled_with_id};
use super::steps;
use crate::candidate::{Text, claimed_status};
use crate::item::{Item, scenario, step};
use crate::reading::Story;
use crate::wording::tidy;

fn requirement(line: &str) -> Option<(&str, &str)> {
    labelled_with_id(line).filter(|(id, _)| id.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("FR")))
}

/// On a later line, an id opens a requirement only with a colon. Otherwise the line may just have wrapped there.
pub fn opens_with_id(line: &str) -> bool {
    labelled_with_id(line).is_some_and(|(_, text)| line[..line.len() - text.len()].contains([':', '：']))
}

/// Unless it `is_told` to, it leaves alone a document that has nothing of spec-kit's but the ids.
pub fn read(page: &mut Page, is_told: bool) {
    let is_sign = |block: &Block| {
        let text = block.text.to_lowercase();
        let is_story = block.level().is_some() && text.starts_with("user story");
        is_story
            || ["feature specification", "feature branch", "acceptance scenarios"].iter().any(|it| text.starts_with(it))
    };
    if !is_told && !page.blocks.iter().any(is_sign) {
        return;
    }
    page.settle_in("spec.md");
    let (blocks, source) = (page.blocks, page.reading.source.clone());
    let (mut defined, mut at) = (HashSet::new(), 0);
    while let Some(block) = blocks.get(at) {
        let parts = if block.is_prose() { block.parts(&source, opens_with_id) } else { Vec::new() };
        let has_requirement = |block: &Block| block.is_prose() && requirement(&block.text).is_some();
        let mut next = at + 1;
        for (index, (text, span)) in parts.iter().enumerate() {
            if requirement(text.trim_start_matches('~')).is_some() && page.is_struck(text, *span) {
                page.take(at..at + 1);
            }
            // A sentence may begin by naming a requirement.
            let is_mention = |key: &str| !opens_with_id(text) && (!block.is_item() || defined.contains(key));
            let Some((key, words)) = requirement(text).filter(|(key, _)| !is_mention(key)) else { continue };
            let inside = if index + 1 == parts.len() { page.dependants(at, has_requirement) } else { next..next };
            next = inside.end;
            page.take(at..at + 1);
            let trace = page.heading(at).map(|heading| format!("Under “{heading}”")).into_iter().collect();
            let clauses = vec![page.joined(words, inside)];
            if clauses[0].is_empty() {
                page.reading.found.push(Diagnostic::error("import-bad-text", format!("{key} has no text")).at(*span));
            }
            defined.insert(key.to_owned());
            page.reading.items.push(Item { key: Some(key.to_owned()), clauses, trace, span: *span, ..Item::default() });
        }
        at = next;
    }
    stories(page);
    remarks(page);
}

fn stories(page: &mut Page) {
    let (blocks, mut is_announced) = (page.blocks, false);
    let (mut story, mut stories, mut count, mut at) = (None, 0, 0, 0);
    while let Some(block) = blocks.get(at) {
        if block.depth == 0 {
            is_announced = block.text.to_lowercase().starts_with("acceptance scenario");
        }
        let may_be_one = block.kind == Kind::Item { numbered: true } || (block.is_item() && is_announced);
        let is_one =
            may_be_one && (is_announced || steps::leading(&block.text).is_some_and(|it| it.0 == Keyword::Given));
        if !is_one || requirement(&block.text).is_some() {
            at += 1;
            continue;
        }
        let inside = page.dependants(at, |_| false);
        let text = page.joined(&block.text, inside.clone());
        page.take(at - usize::from(at > 0 && is_announced && blocks[at - 1].depth == 0)..at + 1);
        let is_story = |above: &usize| !blocks[*above].text.to_lowercase().starts_with("acceptance");
        let heading = page.headings(at).find(is_story);
        if stories == 0 || heading != story {
            (story, stories, count) = (heading, stories + 1, 0);
        }
        count += 1;
        let steps = steps::in_sentence(&text).unwrap_or_else(|| vec![step(Keyword::Then, &text)]);
        page.reading.stories.push(Story {
            number: format!("{stories}.{count}"),
            title: heading.map(|above| tidy(&blocks[above].text)).unwrap_or_default(),
            scenario: scenario("", steps, block.span),
        });
        at = inside.end;
    }
}

/// What the head of the document claims, and an import cannot do.
fn remarks(page: &mut Page) {
    let head = page.blocks.iter().take_while(|block| block.level().is_none_or(|level| level == 1));
    let source = page.reading.source.clone();
    for (line, span) in head.flat_map(|block| block.parts(&source, |_| true)) {
        let Some((label, value)) = line.split_once(':') else { continue };
        match label.trim().to_lowercase().as_str() {
            "status" => page.reading.found.extend(claimed_status(&Text::new(value.trim(), span))),
            "supersedes" | "replaces" => page.reading.found.push(
                Diagnostic::new(Severity::Note, "import-status-ignored", "an import replaces no requirement")
                    .at(span)
                    .help("record that with `intentc requirements supersede OLD --by NEW`"),
            ),
            _ => {}
        }
    }
}
