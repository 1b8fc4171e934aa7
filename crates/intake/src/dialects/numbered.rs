//! Headings such as `Requirement 3`: Kiro's, with a story and numbered criteria, or a standard's, with a sentence.

use std::sync::LazyLock;

use regex::Regex;

use super::markdown::{Block, Kind};
use super::page::{Page, append, begun, has_keyword, labelled_with_id, unnumbered};
use super::steps;
use crate::Dialect;
use crate::item::{Item, scenario};
use crate::wording::{opening, tidy};

const WORDS: [&str; 14] = [
    "requirement",
    "conditional requirement",
    "functional requirement",
    "req",
    "要件",
    "需求",
    "要求",
    "requisito",
    "requerimiento",
    "anforderung",
    "exigence",
    "требование",
    "요구사항",
    "요구 사항",
];
const REMARKS: [&str; 5] = ["priority", "type", "status", "owner", "estimate"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is a pattern")
}

/// The word, the number and the title.
fn heading(block: &Block) -> Option<(String, &str, &str)> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(\p{L}+(?: \p{L}+)?)\s*#?(\d+(?:\.\d+)*[a-zA-Z]?)(?:$|\s*[:：.)–—-]\s*|\s+|\b)(.*)")
    });
    let text = block.level().map(|_| unnumbered(&block.text))?;
    let after_word =
        text.split_once(' ').filter(|(word, _)| word.eq_ignore_ascii_case(WORDS[0])).map_or(text, |it| it.1);
    let is_requirements = |id: &str| ["FR", "NFR", "REQ"].iter().any(|start| id.to_uppercase().starts_with(start));
    match labelled_with_id(after_word).filter(|(id, _)| is_requirements(id) && !id.to_lowercase().starts_with(WORDS[0]))
    {
        Some((id, title)) => Some((WORDS[0].to_owned(), id, title)),
        None => HEADING
            .captures(text)
            .map(|it| it.extract())
            .map(|(_, [word, number, title])| (word.to_lowercase(), number, title)),
    }
}

/// What follows the number of a criterion that Markdown does not take for a list's item, such as `1.2.`.
fn after_number(line: &str) -> Option<&str> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:\d+(?:\.\d+)+(?:\.\s*|\s+(\p{Lu}))|\d+[.)、](\p{L})|AC-?\d+(?:\.\d+)*[:.]\s*)"));
    NUMBER
        .captures(line)
        .map(|found| &line[found.get(1).or(found.get(2)).map_or(found.get_match().end(), |it| it.start())..])
}

pub fn read(page: &mut Page) {
    let blocks = page.blocks;
    let headed = || blocks.iter().enumerate().filter_map(|(at, block)| Some((at, heading(block)?)));
    let mut chosen: Vec<_> = headed().filter(|(_, (word, ..))| WORDS.contains(&word.as_str())).collect();
    if chosen.is_empty() {
        // In another language, the criteria still have the keywords of EARS.
        let is_ears = |block: &Block| block.kind == Kind::Item { numbered: true } && block.text.contains("SHALL");
        let word =
            headed().find(|(at, _)| blocks[page.section(*at, |_| false)].iter().any(is_ears)).map(|(_, it)| it.0);
        chosen = headed().filter(|(_, (other, ..))| Some(other) == word.as_ref() && !other.is_ascii()).collect();
    }
    let starts: std::collections::HashSet<usize> = chosen.iter().map(|(at, _)| blocks[*at].span.start).collect();
    for (at, (_, number, title)) in chosen {
        let body = page.section(at, |block| starts.contains(&block.span.start));
        let mut item =
            Item { key: Some(number.to_owned()), title: title.to_owned(), span: blocks[at].span, ..Item::default() };
        item.problem.extend(condition(page, at));
        page.take(body.clone());
        fill(page, &mut item, &blocks[body]);
        match item.clauses.is_empty() && item.title.is_empty() {
            true => page.reading.leave_out(item.span, format!("“{}”", tidy(&blocks[at].text)), "it has no text"),
            false => page.reading.items.push(item),
        }
    }
    if page.reading.items.iter().all(|item| item.scenarios.is_empty()) {
        let is_normative = page.reading.items.iter().flat_map(|item| &item.clauses).any(|clause| has_keyword(clause));
        page.reading.dialect = if is_normative { Dialect::Rfc2119 } else { Dialect::List };
    }
    page.settle_in("requirements.md");
}

/// A requirement under a heading `Condition …` holds only where that section's first sentence does.
fn condition(page: &mut Page, at: usize) -> Option<String> {
    let above = page.headings(at).next().filter(|above| page.blocks[*above].text.starts_with("Condition "))?;
    let stated = (above + 1..at).find(|at| page.blocks[*at].is_prose() && page.blocks[*at].text.contains(' '))?;
    page.take(stated..stated + 1);
    Some(format!("It holds under this condition: {}", page.blocks[stated].text))
}

fn fill(page: &mut Page, item: &mut Item, body: &[Block]) {
    let (mut criteria, mut paragraphs): (Vec<(String, _)>, Vec<String>) = (Vec::new(), Vec::new());
    let (mut is_announced, mut in_criterion) = (false, false);
    for block in body {
        let lower = block.text.to_lowercase();
        if block.level().is_some() || lower.trim_end_matches(':') == "acceptance criteria" {
            is_announced =
                lower.contains("acceptance") || (is_announced && block.level().is_some_and(|level| level > 4));
            in_criterion = false;
            continue;
        }
        let is_detail =
            block.depth > usize::from(block.is_item()) || !block.is_prose() || (block.is_item() && !is_announced);
        let is_listed =
            block.depth == 1 && (block.kind == Kind::Item { numbered: true } || (block.is_item() && is_announced));
        if is_detail && !is_listed {
            let last = if in_criterion { criteria.last_mut().map(|(text, _)| text) } else { paragraphs.last_mut() };
            match last {
                Some(last) => append(last, block),
                None => paragraphs.push(begun(block)),
            }
            continue;
        }
        let is_remark =
            |line: &str| line.split_once(':').is_some_and(|it| REMARKS.contains(&it.0.to_lowercase().as_str()));
        let opens = |line: &str| after_number(line).is_some() || is_remark(line) || story(line).is_some();
        for (index, (text, span)) in block.parts(&page.reading.source, opens).into_iter().enumerate() {
            let criterion = after_number(&text).or((is_listed && index == 0).then_some(&text));
            in_criterion = criterion.is_some();
            match criterion {
                Some(criterion) => criteria.push((criterion.to_owned(), span)),
                None if is_remark(&text) && !text.contains('\n') => item.trace.push(text),
                None => paragraphs.push(text),
            }
        }
    }
    criteria.retain(|(text, span)| !page.is_struck(text, *span));
    paragraphs.retain(|text| !text.to_lowercase().starts_with("see:"));
    if item.title.is_empty() {
        item.title = paragraphs.iter().find_map(|text| wish(&tidy(story(text)?))).unwrap_or_default();
    }
    let is_bare = criteria.is_empty() && !paragraphs.iter().any(|text| has_keyword(text));
    let (demands, reasons): (Vec<_>, Vec<_>) = paragraphs.into_iter().partition(|text| is_bare || has_keyword(text));
    item.problem.extend(reasons.iter().map(|text| story(text).unwrap_or(text).to_owned()));
    item.scenarios = criteria.iter().map(|(text, span)| scenario("", steps::of_criterion(text), *span)).collect();
    item.clauses = demands.into_iter().chain(criteria.into_iter().map(|(text, _)| text)).collect();
}

fn story(text: &str) -> Option<&str> {
    let (label, story) = text.split_once([':', '：'])?;
    ["user story", "ユーザーストーリー", "用户故事"].contains(&label.trim().to_lowercase().as_str()).then_some(story)
}

/// The middle of “As a …, I want …, so that …”.
fn wish(story: &str) -> Option<String> {
    let wanted = story.split_once("I want ")?.1;
    let wanted = wanted.split(" so that").next().unwrap_or(wanted).trim_end_matches(',');
    let mut letters = wanted.strip_prefix("to ").unwrap_or(wanted).chars();
    Some(opening(&letters.next()?.to_uppercase().chain(letters).collect::<String>(), 64))
}
