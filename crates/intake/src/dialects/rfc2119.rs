//! Normative prose: each sentence with a capitalised key word of RFC 2119 is a requirement.

use super::markdown::{Block, Kind};
use super::page::{Page, has_keyword};
use crate::item::Item;
use crate::wording::{sentences, tidy};

/// A sentence that opens with one of these cannot be understood without the one before it.
const POINTERS: [&str; 9] = ["This", "That", "These", "Those", "It", "They", "Such", "In this", "Otherwise"];

pub fn defines_keywords(block: &Block) -> bool {
    let text = tidy(&block.text);
    let cites = text.contains("2119") || text.contains("BCP 14") || text.contains("interpreted as");
    cites && ["MUST", "SHOULD", "MAY"].iter().all(|word| text.contains(word))
}

/// Unless it `is_told` to, it leaves alone a text in which one sentence of many happens to shout.
pub fn read(page: &mut Page, is_told: bool) {
    let (blocks, mut count, mut at) = (page.blocks, 0, 0);
    while let Some(block) = blocks.get(at) {
        let mut next = at + 1;
        let texts = match &block.kind {
            Kind::Table(rows) => rows.iter().skip(1).map(|row| (row.cells.join(" | "), row.span)).collect(),
            _ if block.is_prose() => vec![(block.text.clone(), block.span)],
            _ => Vec::new(),
        };
        if defines_keywords(block) {
            page.take(at..next);
            page.reading.leave_out(block.span, "the paragraph on key words", "it only defines them");
        }
        for (text, span) in texts.iter().filter(|_| !defines_keywords(block)) {
            let text = tidy(text);
            let ranges = if block.is_prose() { sentences(&text) } else { std::iter::once(0..text.len()).collect() };
            count += ranges.len();
            for (index, range) in ranges.iter().enumerate().filter(|(_, range)| has_keyword(&text[(*range).clone()])) {
                let sentence = &text[range.clone()];
                let leads_on = range.end == text.len() && sentence.ends_with([':', '：']);
                let inside = if leads_on {
                    page.dependants(at, |it| it.is_prose() && has_keyword(&it.text))
                } else {
                    next..next
                };
                next = inside.end;
                page.take(at..at + 1);
                let points_back = POINTERS
                    .iter()
                    .any(|word| sentence.strip_prefix(word).is_some_and(|rest| rest.starts_with([' ', ','])));
                let before = (index > 0 && (points_back || block.is_item()))
                    .then(|| &text[ranges[if block.is_item() { 0 } else { index - 1 }].clone()]);
                let mut problem =
                    Vec::from_iter(page.heading(at).map(|heading| format!("It stands under “{heading}”.")));
                problem.extend(before.map(|before| format!("It follows “{before}”")));
                let clauses = vec![page.joined(sentence, inside)];
                page.reading.items.push(Item { problem, clauses, span: *span, ..Item::default() });
            }
        }
        at = next;
    }
    let found = page.reading.items.len();
    if !is_told && found < 2 && 3 * found < count && !blocks.iter().any(defines_keywords) {
        page.reading.items.clear();
    }
    page.reading.scope = page.scope();
}
