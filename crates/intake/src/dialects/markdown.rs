//! A Markdown document as a flat list of blocks, without its markup, comments and front matter.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use intentc_base::{Diagnostic, Source, Span};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::table::Row;

#[derive(Clone, PartialEq)]
pub enum Kind {
    Heading(usize),
    Paragraph,
    /// The first paragraph of a list's item.
    Item {
        numbered: bool,
    },
    Code,
    Table(Vec<Row>),
}

#[derive(Clone)]
pub struct Block {
    pub kind: Kind,
    /// How many items of lists it is in, itself included.
    pub depth: usize,
    /// With the source's line breaks.
    pub text: String,
    pub span: Span,
}

impl Block {
    pub fn level(&self) -> Option<usize> {
        if let Kind::Heading(level) = self.kind { Some(level) } else { None }
    }

    pub fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Item { .. })
    }

    pub fn is_prose(&self) -> bool {
        self.is_item() || self.kind == Kind::Paragraph
    }

    /// Its text, cut before each line that `opens` something, with each part's place.
    pub fn parts(&self, source: &Source, opens: impl Fn(&str) -> bool) -> Vec<(String, Span)> {
        let mut raw = source.text()[self.span.start..self.span.end].split_inclusive('\n');
        let (mut parts, mut start): (Vec<(String, Span)>, _) = (Vec::new(), self.span.start);
        for line in self.text.lines() {
            let whole = raw.next().unwrap_or_default();
            match parts.last_mut() {
                Some((text, _)) if !opens(line) => text.extend(["\n", line]),
                _ => parts.push((line.to_owned(), (start..start + whole.trim_end().len()).into())),
            }
            start += whole.len();
        }
        parts
    }
}

/// How many bytes after a tag its closing one is looked for.
const FARTHEST_CLOSING: usize = 2000;

static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let tags = "a|b|i|u|p|br|em|strong|span|div|details|summary|sub|sup|img|ul|ol|li|table|tr|td|th|thead|tbody|center";
    Regex::new(&format!(r"(?is)<!--.*?-->|</?(?:{tags})(?:\s[^<>]*=[^<>]*)?\s*/?>")).expect("it is a pattern")
});

pub fn blocks(source: &Source) -> Result<Vec<Block>, Diagnostic> {
    let text = source.text();
    let start = front_matter_length(text);
    let mut reader = Reader { text, blocks: Vec::new(), open: None, lists: Vec::new(), item: None, rows: Vec::new() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    for (event, range) in Parser::new_ext(&text[start..], options).into_offset_iter() {
        reader.take(event, range.start + start..range.end + start).map_err(|fault| fault.in_source(source))?;
    }
    reader.close();
    Ok(reader.blocks.into_iter().flat_map(|block| with_tight_headings(block, source)).collect())
}

fn front_matter_length(text: &str) -> usize {
    let is_entry = |line: &str| line.split_once(':').is_some_and(|(key, _)| !key.contains([' ', '*']));
    let inside = text.strip_prefix("---\n").filter(|rest| rest.lines().next().is_some_and(is_entry));
    inside.and_then(|rest| rest.find("\n---")).map_or(0, |end| end + "---\n\n---".len())
}

/// `###Name` is a heading to its writer, if not to Markdown.
fn with_tight_headings(block: Block, source: &Source) -> Vec<Block> {
    let level =
        |line: &str| Some(line.len() - line.trim_start_matches('#').len()).filter(|level| (2..=6).contains(level));
    if !block.is_prose() || !block.text.lines().any(|line| level(line).is_some()) {
        return vec![block];
    }
    let mut blocks = Vec::new();
    for (text, span) in block.parts(source, |line| level(line).is_some()) {
        let Some(level) = level(&text) else {
            blocks.push(Block { text, span, ..block.clone() });
            continue;
        };
        let (name, rest) = text[level..].split_once('\n').unwrap_or((&text[level..], ""));
        blocks.push(Block { kind: Kind::Heading(level), depth: 0, text: name.trim().to_owned(), span });
        blocks.extend((!rest.is_empty()).then(|| Block {
            kind: Kind::Paragraph,
            depth: 0,
            text: rest.to_owned(),
            span,
        }));
    }
    blocks
}

struct Reader<'a> {
    text: &'a str,
    blocks: Vec<Block>,
    open: Option<Block>,
    /// Whether each list around this place is numbered.
    lists: Vec<bool>,
    /// Where an item began that has no text yet.
    item: Option<usize>,
    rows: Vec<Row>,
}

impl Reader<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) -> Result<(), Diagnostic> {
        let raw = &self.text[range.clone()];
        let unclosed = |what: &str| {
            let message = format!("this {what} is never closed, so it hides the rest of the file");
            Diagnostic::error("import-unclosed-block", message).at(range.start..range.start + 3)
        };
        match event {
            // A sentence above a rule of dashes is not meant as a heading.
            Event::Start(Tag::Heading { .. }) if !raw.starts_with('#') && is_underlined_prose(raw) => self.close(),
            Event::Start(Tag::Heading { level, .. }) => self.begin(Kind::Heading(level as usize), range),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                let mark = raw.trim_start().get(..3).unwrap_or("```");
                let is_closed = raw.trim_end().lines().skip(1).last().is_some_and(|last| last.ends_with(mark));
                if !is_closed && self.lists.is_empty() && self.text[range.end..].trim().is_empty() {
                    return Err(unclosed("code fence"));
                }
                self.begin(Kind::Code, range);
            }
            Event::Start(Tag::HtmlBlock) if raw.trim_start().starts_with("<!--") && !raw.contains("-->") => {
                return Err(unclosed("comment"));
            }
            Event::Start(Tag::HtmlBlock) => {
                self.close();
                self.push(&MARKUP.replace_all(&raw.replace("<sup>", "^").replace("<sub>", "_"), ""), range);
            }
            Event::Start(Tag::List(first)) => {
                self.close();
                self.lists.push(first.is_some());
            }
            Event::End(TagEnd::List(_)) => drop(self.lists.pop()),
            Event::Start(Tag::Item) => self.item = Some(range.start),
            Event::End(TagEnd::Item) => {
                self.close();
                self.item = None;
            }
            Event::Start(Tag::Table(_)) => self.begin(Kind::Table(Vec::new()), range),
            Event::Start(Tag::TableHead | Tag::TableRow) => {
                let span = (range.start..range.start + raw.trim_end().len()).into();
                self.rows.push(Row { cells: Vec::new(), span });
            }
            Event::End(TagEnd::TableCell) => {
                let cell = self.open.as_mut().map(|table| std::mem::take(&mut table.text));
                self.rows.last_mut().into_iter().zip(cell).for_each(|(row, cell)| row.cells.push(cell));
            }
            Event::End(TagEnd::TableRow) => self.rows.last_mut().into_iter().for_each(|row| row.keep_surplus(raw)),
            Event::End(TagEnd::Table) => {
                if let Some(table) = &mut self.open {
                    table.text = self.rows.iter().map(|row| format!("| {} |\n", row.cells.join(" | "))).collect();
                    table.kind = Kind::Table(std::mem::take(&mut self.rows));
                }
                self.close();
            }
            Event::Start(Tag::Paragraph | Tag::CodeBlock(_))
            | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::HtmlBlock)
            | Event::Rule => self.close(),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => self.emphasis(2, range),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => self.emphasis(1, range),
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => {
                self.push(if raw.starts_with("~~") { "~~" } else { "~" }, range);
            }
            Event::Text(text) => self.push(&text, range),
            Event::Code(_) => self.push(&raw.split_whitespace().collect::<Vec<_>>().join(" "), range),
            Event::InlineHtml(html) if html.to_lowercase().starts_with("<br") => self.push("\n", range),
            Event::InlineHtml(html) => self.push(&inline_html(&html, &self.text[range.end..]), range),
            Event::SoftBreak | Event::HardBreak => self.push("\n", range),
            _ => {}
        }
        Ok(())
    }

    /// The marks stay where they are likelier to be text: `2*3*4`, `**/src/**`, `__init__`.
    fn emphasis(&mut self, width: usize, range: Range<usize>) {
        let raw = &self.text[range.clone()];
        let is_name = raw.starts_with("__") && raw.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        let is_inside = self.text[..range.start].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '/');
        let is_text = is_name || is_inside || raw[width..].starts_with(['/', '.']);
        self.push(if is_text { &raw[..width] } else { "" }, range);
    }

    fn begin(&mut self, kind: Kind, range: Range<usize>) {
        self.close();
        self.open = Some(Block { kind, depth: self.lists.len(), text: String::new(), span: range.into() });
    }

    fn push(&mut self, text: &str, range: Range<usize>) {
        if self.open.is_none() {
            let item = self.item.take();
            let kind = item.map_or(Kind::Paragraph, |_| Kind::Item { numbered: self.lists.last() == Some(&true) });
            self.begin(kind, item.unwrap_or(range.start)..range.end);
        }
        if let Some(block) = &mut self.open {
            block.text.push_str(text);
            block.span.end = block.span.end.max(range.end);
        }
    }

    fn close(&mut self) {
        let Some(mut block) = self.open.take() else { return };
        block.text = block.text.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n");
        block.span.end = block.span.start + self.text[block.span.start..block.span.end].trim_end().len();
        self.blocks.extend((!block.text.is_empty()).then_some(block));
    }
}

/// A bare tag that its paragraph never closes is one that the writer speaks of.
fn inline_html<'a>(tag: &'a str, rest: &str) -> Cow<'a, str> {
    let name = tag.trim_matches(['<', '>']).to_ascii_lowercase();
    let rest = &rest[..rest.floor_char_boundary(FARTHEST_CLOSING)];
    let is_closed =
        || rest.split("\n\n").next().is_some_and(|rest| rest.to_ascii_lowercase().contains(&format!("</{name}>")));
    match name.as_str() {
        bare if bare.chars().all(|c| c.is_ascii_alphabetic()) && !["li", "p"].contains(&bare) && !is_closed() => {
            tag.into()
        }
        "sup" => "^".into(),
        "sub" => "_".into(),
        "s" | "/s" | "del" | "/del" | "strike" | "/strike" => "~~".into(),
        _ => MARKUP.replace_all(tag, ""),
    }
}

fn is_underlined_prose(raw: &str) -> bool {
    let text = raw.trim_end().trim_end_matches(['-', '=']).trim_end();
    text.contains('\n') || text.ends_with(['.', '。']) || intentc_spec::requirement::english_strength(text).is_some()
}
