//! OpenSpec: a `Requirement:` heading with its `Scenario:` headings, in a main spec or in a change.

use std::collections::HashMap;
use std::ops::Range;

use intentc_base::{Diagnostic, nearest};
use intentc_spec::{Keyword, Scenario};

use super::markdown::{Block, Kind};
use super::page::{Page, append, begun, has_keyword};
use super::steps;
use crate::candidate::Text;
use crate::item::{Item, scenario, step};
use crate::kin::folded;
use crate::reading::Delta;
use crate::wording::tidy;

const REQUIREMENT: [&str; 3] = ["requirement", "需求", "要件"];
const SCENARIO: [&str; 3] = ["scenario", "场景", "シナリオ"];

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Main,
    Added,
    Modified,
    Removed,
    Renamed,
}

/// The name in `Label: name`.
fn named<'t>(text: &'t str, labels: &[&str]) -> Option<&'t str> {
    let (label, name) = text.split_once([':', '：'])?;
    labels.contains(&label.trim().to_lowercase().as_str()).then(|| name.trim())
}

fn heading_name<'b>(block: &'b Block, labels: &[&str]) -> Option<&'b str> {
    block.level().and_then(|_| named(&block.text, labels))
}

fn part_of(block: &Block) -> Option<Part> {
    let text = block.level().map(|_| block.text.to_lowercase())?;
    match text.trim_end_matches(['s', ':']).strip_suffix("requirement")?.trim() {
        "" => Some(Part::Main),
        "added" => Some(Part::Added),
        "modified" => Some(Part::Modified),
        "removed" => Some(Part::Removed),
        "renamed" => Some(Part::Renamed),
        _ => None,
    }
}

pub fn read(page: &mut Page) {
    let blocks = page.blocks;
    let (mut delta, mut part, mut parts) = (Delta::default(), None, Vec::new());
    let is_requirement = |block: &Block| heading_name(block, &REQUIREMENT).is_some() || part_of(block).is_some();
    for (at, block) in blocks.iter().enumerate() {
        part = part_of(block).or(part);
        if part_of(block) == Some(Part::Renamed) {
            renamings(page, page.section(at, is_requirement), &mut delta);
        }
        let Some(name) = heading_name(block, &REQUIREMENT) else { continue };
        // A scenario belongs to the requirement above it, even with too few hash signs.
        let is_inside = |other: &&Block| {
            !is_requirement(other)
                && (other.level().is_none_or(|level| Some(level) > block.level())
                    || heading_name(other, &SCENARIO).is_some())
        };
        let body = at + 1..at + 1 + blocks[at + 1..].iter().take_while(is_inside).count();
        page.take(body.clone());
        if name.is_empty() {
            page.reading.found.push(Diagnostic::error("import-bad-id", "this requirement has no name").at(block.span));
        } else if part == Some(Part::Removed) {
            delta.removed.push(Text::new(tidy(name), block.span));
            page.reading.leave_out(block.span, format!("“{}”", tidy(name)), "the change removes it");
        } else {
            delta.modified.extend((part == Some(Part::Modified)).then(|| tidy(name)));
            let item = requirement(page, name, at, body);
            page.reading.items.push(item);
            parts.push(part.unwrap_or(Part::Main));
        }
    }
    let is_change = blocks.iter().filter_map(part_of).any(|part| part != Part::Main) && !parts.contains(&Part::Main);
    if !is_change {
        drop_leftovers(page, &parts);
    }
    page.reading.delta = is_change.then_some(delta);
    if page.reading.is_empty() {
        return;
    }
    page.reading.found.extend(blocks.iter().filter_map(misspelt));
    page.settle_in("spec.md");
    // A change and its main spec are about the same capability.
    page.reading.home = page.reading.home.as_deref().map(|home| match home.split_once("changes/") {
        Some((root, rest)) => format!("{root}{}", rest.find("/specs/").map_or(rest, |at| &rest[at + 1..])),
        None => home.to_owned(),
    });
}

fn requirement(page: &mut Page, name: &str, at: usize, body: Range<usize>) -> Item {
    let blocks = page.blocks;
    let mut item =
        Item { key: Some(name.to_owned()), title: name.to_owned(), span: blocks[at].span, ..Item::default() };
    let mut paragraphs: Vec<String> = Vec::new();
    for block in &blocks[body] {
        let is_template = block.kind == Kind::Code && block.text.contains("### Requirement:");
        let is_label = block.depth == 0 && block.is_prose() && !block.text.contains('\n');
        let opened = heading_name(block, &SCENARIO).or(named(&block.text, &SCENARIO).filter(|_| is_label));
        match (opened, item.scenarios.last_mut(), paragraphs.last_mut()) {
            (Some(name), ..) => item.scenarios.push(scenario(name, Vec::new(), block.span)),
            (None, Some(scenario), _) => add_steps(page, scenario, block),
            _ if is_template => page.reading.leave_out(block.span, "a code block", "it only quotes a requirement"),
            (.., Some(last)) if block.depth > 0 || !block.is_prose() => append(last, block),
            _ => paragraphs.push(begun(block)),
        }
    }
    for scenario in item.scenarios.iter_mut().filter(|scenario| scenario.steps.is_empty()) {
        let fault = Diagnostic::warning("no-then", "this scenario has no steps, so its name stands for them");
        page.reading.found.push(fault.at(scenario.span));
        scenario.steps.push(step(Keyword::Then, if scenario.name.is_empty() { name } else { &scenario.name }));
    }
    let any_keyword = paragraphs.iter().any(|text| has_keyword(text));
    (item.clauses, item.problem) = paragraphs.into_iter().partition(|text| !any_keyword || has_keyword(text));
    item
}

fn add_steps(page: &Page, scenario: &mut Scenario, block: &Block) {
    let is_step = |line: &str| {
        block.kind == Kind::Paragraph && steps::leading(line).is_some() && !line.starts_with(char::is_lowercase)
    };
    let is_detail = block.depth > usize::from(block.is_item()) || !block.is_prose();
    match scenario.steps.last_mut() {
        Some(last) if is_detail => append(&mut last.text, block),
        _ => {
            for (text, _) in block.parts(&page.reading.source, is_step) {
                let other = if scenario.steps.is_empty() { Keyword::Then } else { Keyword::And };
                let (keyword, words) = steps::leading(&text).unwrap_or((other, &text));
                scenario.steps.push(step(keyword, words));
            }
        }
    }
}

fn renamings(page: &mut Page, section: Range<usize>, delta: &mut Delta) {
    let (blocks, source, mut from) = (page.blocks, page.reading.source.clone(), None);
    page.take(section.clone());
    let is_side = |line: &str| named(line, &["from", "to"]).is_some();
    for (line, span) in blocks[section].iter().flat_map(|block| block.parts(&source, is_side)) {
        let name = |side| {
            let heading = named(&line, &[side])?.trim_matches(['`', '#', ' ']);
            Some(Text::new(tidy(named(heading, &REQUIREMENT).unwrap_or(heading)), span))
        };
        match (name("from"), name("to"), from.take()) {
            (Some(old), _, None) => from = Some(old),
            (_, Some(new), Some(old)) => delta.renamed.push((old, new.value)),
            (None, None, earlier) => from = earlier,
            _ => from = Some(Text::new("", span)),
        }
        if from.as_ref().is_some_and(|from| from.value.is_empty()) {
            break;
        }
    }
    let unpaired =
        |from: Text| Diagnostic::error("import-bad-text", "a renaming needs one FROM, and then one TO").at(from.span);
    page.reading.found.extend(from.map(unpaired));
}

/// Archiving a change can leave its sections in the main spec, beside the text that they became.
fn drop_leftovers(page: &mut Page, parts: &[Part]) {
    let items = std::mem::take(&mut page.reading.items);
    let key = |item: &Item| folded(&item.title);
    let main: HashMap<String, usize> = items
        .iter()
        .zip(parts)
        .filter(|(_, part)| **part == Part::Main)
        .map(|(it, _)| (key(it), page.reading.line(it.span)))
        .collect();
    for (item, part) in items.into_iter().zip(parts) {
        let Some(line) = main.get(&key(&item)).filter(|_| *part != Part::Main) else {
            page.reading.items.push(item);
            continue;
        };
        let why = format!("it is left over from a change, and the spec has it at line {line}");
        let warning = Diagnostic::warning("import-left-out", format!("“{}” is left out here: {why}", item.title));
        page.reading.found.push(warning.at(item.span));
        page.reading.leave_out(item.span, format!("“{}”", item.title), &why);
    }
}

/// Otherwise its text would pass for part of what stands above it.
fn misspelt(block: &Block) -> Option<Diagnostic> {
    let word = block.level().filter(|level| *level >= 3).and_then(|_| block.text.split([':', '：', ' ']).next())?;
    let is_right = named(&block.text, &REQUIREMENT).or(named(&block.text, &SCENARIO)).is_some();
    let is_plural = word.ends_with(['s', 'S']) && !block.text[word.len()..].starts_with(':');
    let meant = nearest(word, ["Requirement", "Scenario"]).filter(|_| !is_right && !is_plural)?;
    let fault = Diagnostic::error("import-bad-text", format!("this heading is not quite `{meant}: NAME`"));
    Some(fault.at(block.span).help("write it so, or begin it with another word"))
}
