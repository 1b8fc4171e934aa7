//! Normative prose: each sentence with a capitalised key word of RFC 2119 is a requirement.

use std::ops::Range;

use super::markdown::{Block, Kind};
use super::page::{Page, has_keyword};
use crate::item::Item;
use crate::wording::{sentences, tidy};

/// A sentence that opens with one of these cannot be understood without the one before it.
const POINTERS: [&str; 9] = ["This", "That", "These", "Those", "It", "They", "Such", "In this", "Otherwise"];

fn is_definition(text: &str) -> bool {
    let cites = text.contains("2119") || text.contains("BCP 14") || text.contains("interpreted as");
    let names_them = ["key word", "keyword"].iter().any(|words| text.to_lowercase().contains(words));
    cites && has_keyword(text) && (names_them || ["MUST", "SHOULD", "MAY"].iter().all(|word| text.contains(word)))
}

pub fn defines_keywords(block: &Block) -> bool {
    is_definition(&tidy(&block.text))
}

/// What else a paragraph says may limit a demand, so each keeps the sentences between its neighbours.
fn surroundings(sentences: &[&str], index: usize, is_item: bool) -> Vec<String> {
    let is_plain = |sentence: &&&str| !has_keyword(sentence);
    let opens_with = |word: &&str| sentences[index].strip_prefix(word).is_some_and(|rest| rest.starts_with([' ', ',']));
    let before = match &sentences[..index] {
        earlier if earlier.iter().rev().all(|sentence| is_plain(&sentence)) => earlier.join(" "),
        [first, ..] if is_item => (*first).to_owned(),
        [.., last] if POINTERS.iter().any(opens_with) => (*last).to_owned(),
        _ => String::new(),
    };
    let after = sentences[index + 1..].iter().take_while(is_plain).copied().collect::<Vec<_>>().join(" ");
    let quoted = [("It follows", before), ("It goes on", after)].into_iter().filter(|(_, text)| !text.is_empty());
    quoted.map(|(lead, text)| format!("{lead} “{text}”")).collect()
}

/// What a closing colon announces: a list, a table or code, or else the paragraphs up to the next demand.
fn announced(page: &Page, at: usize) -> Range<usize> {
    let demands = |block: &Block| block.is_prose() && has_keyword(&block.text);
    let is_plain =
        |block: &&Block| block.kind == Kind::Paragraph && block.depth == page.blocks[at].depth && !demands(block);
    let paragraphs = || at + 1..at + 1 + page.blocks[at + 1..].iter().take_while(is_plain).count();
    Some(page.dependants(at, demands)).filter(|blocks| !blocks.is_empty()).unwrap_or_else(paragraphs)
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
        for (text, span) in &texts {
            let text = tidy(text);
            let ranges = if block.is_prose() { sentences(&text) } else { std::iter::once(0..text.len()).collect() };
            let mut said: Vec<&str> = ranges.into_iter().map(|range| &text[range]).collect();
            if said.extract_if(.., |sentence| is_definition(sentence)).count() > 0 {
                page.take(at..at + 1);
                page.reading.leave_out(block.span, "the sentence on key words", "it only defines them");
            }
            count += said.len();
            for (index, sentence) in said.iter().enumerate().filter(|(_, sentence)| has_keyword(sentence)) {
                let leads_on = index + 1 == said.len() && sentence.ends_with([':', '：']);
                let inside = if leads_on { announced(page, at) } else { next..next };
                next = inside.end;
                page.take(at..at + 1);
                let heading = page.heading(at).map(|heading| format!("It stands under “{heading}”."));
                let problem = heading.into_iter().chain(surroundings(&said, index, block.is_item())).collect();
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
