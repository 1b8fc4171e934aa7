//! A Markdown document while a dialect reads it. What the dialect does not take is reported as left out.

use std::ops::Range;
use std::sync::LazyLock;

use intentc_base::{Diagnostic, Source, Span};
use intentc_spec::requirement::english_strength;
use regex::Regex;

use super::markdown::{Block, Kind};
use crate::naming::places;
use crate::wording::{masked, opening, tidy};
use crate::{Dialect, Reading};

pub struct Page<'b> {
    pub blocks: &'b [Block],
    pub reading: Reading,
    /// The first heading of the top rank.
    pub title: Option<&'b str>,
    /// Whether there is more than one heading.
    pub has_sections: bool,
    taken: Vec<bool>,
    /// For each block, the heading that it stands under.
    parents: Vec<Option<usize>>,
}

/// Whether the text has a capitalised key word of RFC 2119, outside code.
pub fn has_keyword(text: &str) -> bool {
    english_strength(&masked(text, &['`'])).is_some()
}

/// The id that opens a line such as `FR-001: text`, and the text.
pub fn labelled_with_id(line: &str) -> Option<(&str, &str)> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        let id = r"(?:(?i:n?fr|req)|\p{Lu}{1,8})(?:[-_.‑–]\p{L}+)*[-_.‑–]?\d[\p{Latin}\d]*(?:[-_.][\p{Latin}\d]+)*";
        Regex::new(&format!(
            r"(?s)^[-*+•\s]*(?:\[[ xX]\]\s*)?[*\[`]*({id})[*\]`]*(?:\s*[:：.)–—]|\s+-\s|\s|$)[*\s]*(.*)"
        ))
        .expect("it is a pattern")
    });
    ID.captures(line).map(|found| found.extract()).map(|(_, [id, text])| (id, text))
}

/// A heading's words, without the number that it may have.
pub fn unnumbered(heading: &str) -> &str {
    let rest = heading.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    if rest.starts_with([' ', ')', '、']) { rest.trim_start_matches([' ', ')', '、']) } else { heading }
}

impl<'b> Page<'b> {
    pub fn new(source: &Source, blocks: &'b [Block], dialect: Dialect) -> Page<'b> {
        let mut open: Vec<usize> = Vec::new();
        let parent = |(at, block): (usize, &Block)| {
            let Some(level) = block.level() else { return open.last().copied() };
            open.retain(|above| blocks[*above].level() < Some(level));
            let parent = open.last().copied();
            open.push(at);
            parent
        };
        let parents = blocks.iter().enumerate().map(parent).collect();
        let title = blocks.iter().find(|block| block.level() == Some(1)).map(|block| block.text.as_str());
        let has_sections = blocks.iter().filter_map(Block::level).nth(1).is_some();
        Page {
            blocks,
            title,
            has_sections,
            reading: Reading::new(source, dialect),
            taken: vec![false; blocks.len()],
            parents,
        }
    }

    pub fn take(&mut self, blocks: Range<usize>) {
        self.taken[blocks].fill(true);
    }

    /// The headings that a block stands under, nearest first.
    pub fn headings(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[at], |above| self.parents[*above])
    }

    pub fn heading(&self, at: usize) -> Option<String> {
        self.parents[at].map(|above| tidy(unnumbered(&self.blocks[above].text)))
    }

    /// The blocks under a heading, up to the next one of its rank or one that `ends` it.
    pub fn section(&self, at: usize, ends: impl Fn(&Block) -> bool) -> Range<usize> {
        let rank = self.blocks[at].level();
        let is_inside = |block: &&Block| block.level().is_none_or(|level| Some(level) > rank && !ends(block));
        at + 1..at + 1 + self.blocks[at + 1..].iter().take_while(is_inside).count()
    }

    /// The blocks inside the item at `at`, or the list, table or code that its last words lead into.
    pub fn dependants(&self, at: usize, ends: impl Fn(&Block) -> bool) -> Range<usize> {
        let lead = &self.blocks[at];
        let leads_on = lead.text.ends_with([':', '：']);
        let belongs = |block: &&Block| {
            let is_inside =
                block.depth > lead.depth || (lead.is_item() && block.depth == lead.depth && !block.is_item());
            let follows = leads_on && !block.is_prose() && block.level().is_none();
            (follows || (is_inside && (lead.is_item() || leads_on))) && !ends(block)
        };
        at + 1..at + 1 + self.blocks[at + 1..].iter().take_while(belongs).count()
    }

    /// `text`, and after it these blocks, which are taken.
    pub fn joined(&mut self, text: &str, blocks: Range<usize>) -> String {
        self.take(blocks.clone());
        let mut text = tidy(text);
        self.blocks[blocks].iter().for_each(|block| append(&mut text, block));
        text
    }

    /// What the ids of a document begin with: the name of its file or folder if that says something, or else its title.
    pub fn scope(&self) -> String {
        let name = self.reading.source.name();
        let stem = places(name.rsplit('/').next().unwrap_or(name)).next();
        let is_generic = |title: &&str| title.to_lowercase().trim_end_matches(" document") == "requirements";
        let title = self.title.filter(|title| !is_generic(title)).map(|title| {
            let title = unnumbered(title.rsplit_once([':', '：']).map_or(title, |(_, name)| name).trim());
            title.trim_end_matches("Specification").to_owned()
        });
        let folder = self.reading.home.as_deref().and_then(|home| places(&format!("{home}.")).next());
        folder.or(stem).or(title).or_else(|| places(name).next()).unwrap_or_else(|| "REQ".to_owned())
    }

    /// Notes the folder if the source is where its tool keeps it, as `specs/NAME/FILE`.
    pub fn settle_in(&mut self, file: &str) {
        let name = self.reading.source.name();
        let folder = name.strip_suffix(file).and_then(|folder| folder.strip_suffix('/'));
        self.reading.home = folder.filter(|folder| format!("/{folder}").contains("/specs/")).map(str::to_owned);
        self.reading.scope = self.scope();
    }

    pub fn is_struck(&mut self, text: &str, span: Span) -> bool {
        // In `~~5~~ 10 retries`, only a word has been replaced.
        let is_whole = |(struck, rest): (&str, &str)| {
            let is_id = labelled_with_id(struck).is_some();
            !rest.contains("~~") && (is_id || !rest.trim_start().starts_with(char::is_alphanumeric))
        };
        let is_struck = text.strip_prefix("~~").and_then(|text| text.split_once("~~")).is_some_and(is_whole);
        if is_struck {
            self.reading.leave_out(span, opening(&tidy(text), 50), "it is struck through");
        }
        is_struck
    }

    pub fn finish(mut self) -> Reading {
        let dialect = self.reading.dialect;
        let rest: Vec<usize> =
            (0..self.blocks.len()).filter(|at| !self.taken[*at] && self.blocks[*at].level().is_none()).collect();
        for group in rest.chunk_by(|a, b| self.parents[*a] == self.parents[*b]) {
            let (first, blocks) = (&self.blocks[group[0]], group.iter().map(|at| &self.blocks[*at]));
            let what = match self.heading(group[0]) {
                Some(heading) => format!("text under “{}”", opening(&heading, 50)),
                None => format!("“{}”", opening(&tidy(&first.text), 50)),
            };
            let demands = |block: &&Block| block.kind != Kind::Code && has_keyword(&block.text);
            let Some(demanding) = blocks.clone().find(demands) else {
                self.reading.leave_out(first.span, what, &format!("it is no requirement in the {dialect} form"));
                continue;
            };
            let why = format!("it has a key word, but is no requirement in the {dialect} form");
            let warning = Diagnostic::warning("import-left-out", format!("{what} is left out: {why}"));
            let line = demanding.span.start..demanding.span.start + 1;
            self.reading.found.push(warning.at(line).help("if it is meant as one, write it as the others are"));
            self.reading.leave_out(first.span, what, &why);
        }
        self.reading
    }
}

/// Adds to `text` a block that belongs to it.
pub fn append(text: &mut String, block: &Block) {
    let is_closed = text.is_empty() || text.ends_with([':', '：', '.', '。', ';', '；', ',']);
    let joiner = if block.is_item() && !is_closed { "; " } else { " " };
    let quote = if block.kind == Kind::Code && !block.text.contains('`') { "`" } else { "" };
    text.extend([joiner, quote, &tidy(&block.text), quote]);
}

/// A block as the start of a text.
pub fn begun(block: &Block) -> String {
    let mut text = String::new();
    append(&mut text, block);
    text
}
