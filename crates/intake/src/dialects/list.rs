//! A PRD's list: each item under a heading that speaks of requirements or features is one.

use std::sync::LazyLock;

use regex::Regex;

use super::markdown::{Block, Kind};
use super::page::{Page, has_keyword, labelled_with_id, unnumbered};
use super::rfc2119::defines_keywords;
use super::spec_kit::opens_with_id;
use crate::item::Item;
use crate::wording::tidy;

const WANTED: [&str; 12] = [
    "requirement",
    "features",
    "需求",
    "要件",
    "功能",
    "requisito",
    "requerimiento",
    "anforderung",
    "exigence",
    "требования",
    "요구",
    "must have",
];
/// A heading or a lead-in that announces what is not asked for.
static UNWANTED: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = [
        r"out[ -]of[ -]scope|\bnon[ -]?(goal|requirement|feature)|\bexclu(ded|sions)\b|非目标",
        r"\bfuture\b|^later\b|\bfor later\b|\bdeferred\b",
        r"^won['’]?t\b|\b(we|i) (won['’]?t|will not)\b|\b(won['’]?t|will not) (have|do|build|fix)\b",
        r"\bnot (in|for) (scope|v\d|version|phase|this|(the )?(mvp|first))|^not (planned|included|supported)\b",
        r"^questions\b|\b(open|unresolved|outstanding) questions|entities|glossary|traceability|dependencies",
    ];
    Regex::new(&format!("(?i){}", phrases.join("|"))).expect("it is a pattern")
});
const PROHIBITIONS: [&str; 5] = ["never", "must not", "shall not", "may not", "cannot"];
/// The longest label before a colon that is taken for a title.
const LABEL: usize = 60;

/// Whether the nearest heading that says either way announces requirements.
pub fn is_announced(page: &Page, at: usize) -> bool {
    let verdict = |above: usize| {
        let text = unnumbered(&page.blocks[above].text).to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        // The title of the whole may speak of requirements, whatever a section holds.
        let is_title = page.has_sections && Some(page.blocks[above].text.as_str()) == page.title;
        if UNWANTED.is_match(&text) { Some(false) } else { (has(&WANTED) && !is_title).then_some(true) }
    };
    page.headings(at).find_map(verdict).unwrap_or(false)
}

/// For each block of a list, the words that the list completes: an unfinished paragraph just above it, or a heading
/// that forbids.
fn lead_ins(page: &Page) -> Vec<Option<usize>> {
    let leads = |block: &Block| match block.kind {
        Kind::Paragraph => !block.text.ends_with(['.', '。', '!', '?']) && !opens_with_id(&block.text),
        Kind::Heading(_) => PROHIBITIONS.iter().any(|words| block.text.to_lowercase().contains(words)),
        _ => false,
    };
    let mut current = None;
    let lead_in = |(at, block): (usize, &Block)| {
        if block.depth == 0 {
            current = leads(block).then_some(at);
        }
        current.filter(|_| block.depth > 0)
    };
    page.blocks.iter().enumerate().map(lead_in).collect()
}

/// If it `is_told` to, it takes every list of a document that announces none.
pub fn read(page: &mut Page, is_told: bool) {
    let (blocks, source) = (page.blocks, page.reading.source.clone());
    let is_entry = |at: &usize| match blocks[*at].is_item() {
        true => blocks[*at].depth == 1,
        false => blocks[*at].depth == 0 && blocks[*at].is_prose() && opens_with_id(&blocks[*at].text),
    };
    let lead_ins = lead_ins(page);
    let is_excluded = |at: &usize| lead_ins[*at].is_some_and(|lead| UNWANTED.is_match(&blocks[lead].text));
    let entries = || (0..blocks.len()).filter(is_entry).filter(|at| !is_excluded(at));
    let mut chosen: Vec<usize> = entries().filter(|at| is_announced(page, *at)).collect();
    if chosen.is_empty() {
        let is_labelled = |at: &usize| opens_with_id(&blocks[*at].text) && blocks[*at].text.starts_with("REQ");
        chosen = entries().filter(|at| is_told || is_labelled(at)).collect();
    }
    let is_elsewhere = |at: &usize| blocks[*at].depth == 0 || !is_announced(page, *at);
    let demands = (0..blocks.len()).filter(|at| blocks[*at].is_prose() && has_keyword(&blocks[*at].text));
    let is_standard = demands.filter(is_elsewhere).count() > chosen.len() || blocks.iter().any(defines_keywords);
    if is_standard && !is_told && !chosen.iter().all(|at| opens_with_id(&blocks[*at].text)) {
        return;
    }
    for at in chosen {
        let parts = blocks[at].parts(&source, opens_with_id);
        page.take(at..at + 1);
        for (index, (text, span)) in parts.iter().enumerate() {
            let inside = if index + 1 == parts.len() { page.dependants(at, |_| false) } else { at..at };
            if page.is_struck(text, *span) {
                page.take(inside);
                continue;
            }
            let (key, words) = labelled_with_id(text)
                .filter(|_| opens_with_id(text))
                .map_or((None, text.as_str()), |it| (Some(it.0), it.1));
            let words = tidy(words);
            let is_heading = !inside.is_empty() && words.len() <= LABEL && !words.ends_with([':', '：', '.', '。']);
            let label = words.split_once([':', '：']).map(|(label, _)| label).filter(|label| label.len() <= LABEL);
            let title = label.or(is_heading.then_some(&words)).unwrap_or_default().to_owned();
            let mut clauses = vec![page.joined(&format!("{words}{}", if is_heading { ":" } else { "" }), inside)];
            let problem = page.heading(at).map(|heading| format!("It stands under “{heading}”.")).into_iter().collect();
            if clauses[0].is_empty() {
                page.reading.leave_out(*span, tidy(text), "it has no text");
                continue;
            }
            if let Some(lead) = lead_ins[at] {
                page.take(lead..lead + 1);
                clauses[0] = format!("{}: {}", tidy(&blocks[lead].text).trim_end_matches([':', '：']), clauses[0]);
            }
            let key = key.map(str::to_owned);
            page.reading.items.push(Item { key, title, problem, clauses, span: *span, ..Item::default() });
        }
    }
    page.reading.scope = page.scope();
}
