//! The walk over a syntax tree that every language shares. A language says only which nodes mean what.

use std::ops::Range;

use intentc_base::shorten;
use rustc_hash::FxHashSet;
use tree_sitter::{Node, Tree};

use super::at::{At, Frame, Lead, line_of};
use super::mentions::{Chain, Role};
use super::spelling::{first_sentence, without_spaces};
use super::{Binds, Definition, Facts, Form, Import, Language, Mention};
use crate::{Kind, Lines};

/// Anything nested more deeply is part of what holds it, so that paths stay short.
const DEEPEST_DEFINITION: usize = 32;
/// A second parser is asked only about code that nests less than this, since it recurses.
const DEEPEST_TO_ASK: usize = 160;
/// How many names of one statement get its mentions.
const MOST_SHARERS: usize = 64;

pub(super) struct Grammar {
    pub visit: fn(&mut Walk, At) -> Step,
    pub role: fn(At, &str) -> Role,
    /// The nodes at whose end a local name lapses.
    pub scopes: &'static [&'static str],
    /// Whether a node with this many named children is part of the definition inside it, as `export` is.
    pub wraps: fn(&str, usize) -> bool,
}

#[derive(PartialEq)]
pub(super) enum Step {
    Into,
    Over,
}

pub(super) struct Walk<'s> {
    pub language: Language,
    pub path: &'s str,
    text: &'s str,
    pub facts: Facts,
    /// The Rust attributes just before this node.
    pub attributes: Vec<&'s str>,
    /// Where the statements that only import are.
    pub import_bytes: Vec<Range<usize>>,
    /// How many macros' bodies the walk is in.
    pub macro_depth: usize,
    /// In a group of Go's constants, how many there have been and the last value that was written out.
    pub constants: (usize, &'s str),
    open: Vec<u32>,
    /// Where the names that are being defined begin. They mention nothing.
    defining: FxHashSet<usize>,
    chain: Chain<'s>,
    lead: Option<Lead>,
    /// In a TypeScript class, a method's decorators stand beside it.
    decorators: Option<Lead>,
    last_row: Option<usize>,
    is_all_in_doubt: bool,
    /// The most that the file may nest, counting each token that an error covers as a level.
    depth: usize,
}

impl<'s> Walk<'s> {
    pub fn over(language: Language, path: &'s str, text: &'s str, tree: &Tree) -> Walk<'s> {
        let lines = Lines { start: 1, end: text.lines().count().max(1) as u32 };
        let module = Definition { bytes: 0..text.len() as u32, ..Definition::new("", Kind::Module, lines) };
        let mut walk = Walk {
            language,
            path,
            text,
            facts: Facts { definitions: vec![module], ..Facts::default() },
            attributes: Vec::new(),
            import_bytes: Vec::new(),
            macro_depth: 0,
            constants: (0, ""),
            decorators: None,
            open: vec![0],
            defining: FxHashSet::default(),
            chain: Chain::default(),
            lead: None,
            last_row: None,
            is_all_in_doubt: false,
            depth: 0,
        };
        walk.through(tree);
        walk
    }

    pub fn finish(mut self) -> Facts {
        self.chain.end(Form::Use, &mut self.facts.mentions);
        self.facts.mentions.sort_unstable();
        self.share_mentions();
        self.facts.mentions.dedup_by(|a, b| (a.owner, a.form, &a.path) == (b.owner, b.form, &b.path));
        self.facts.mentions.shrink_to_fit();
        if self.is_all_in_doubt {
            self.facts.definitions.iter_mut().for_each(|definition| definition.is_in_doubt = true);
        } else if self.language == Language::Rust && self.facts.broken_at.is_some() && self.depth < DEEPEST_TO_ASK {
            super::rust::clear_doubts(&mut self.facts, self.text);
        }
        self.facts
    }

    /// In `a, b = f()`, each name depends on all that the statement mentions.
    fn share_mentions(&mut self) {
        let Facts { definitions, mentions, .. } = &mut self.facts;
        let (mut first, sorted) = (0, mentions.len());
        for group in definitions.chunk_by(|a, b| a.bytes == b.bytes && a.kind == b.kind && !a.bytes.is_empty()) {
            let last = first + group.len() as u32 - 1;
            let own = mentions[..sorted].partition_point(|one| one.owner < last)
                ..mentions[..sorted].partition_point(|one| one.owner <= last);
            for (owner, at) in (first..last).take(MOST_SHARERS).flat_map(|owner| own.clone().map(move |at| (owner, at)))
            {
                mentions.push(Mention { owner, path: mentions[at].path.clone(), ..mentions[at] });
            }
            first = last + 1;
        }
        mentions.sort_unstable();
    }

    /// It keeps its own stack, since a file may nest as deeply as it likes.
    pub fn through(&mut self, tree: &Tree) {
        let (mut cursor, mut frames, is_broken) = (tree.walk(), Vec::new(), tree.root_node().has_error());
        loop {
            let node = cursor.node();
            let kind = node.kind();
            let field = if kind.ends_with("identifier") { cursor.field_name() } else { None };
            frames.push(Frame { node, kind, field, lead: None });
            if self.enter(&mut frames, is_broken) == Step::Into && cursor.goto_first_child() {
                continue;
            }
            frames.pop();
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                frames.pop();
            }
        }
    }

    fn enter(&mut self, frames: &mut [Frame], is_broken: bool) -> Step {
        let last = frames.len() - 1;
        let Frame { node, kind, .. } = frames[last];
        let start = node.start_byte();
        while self.open.len() > 1 && self.inside().bytes.end as usize <= start {
            self.open.pop();
        }
        if is_broken {
            self.depth = self.depth.max(frames.len() + if node.is_error() { node.descendant_count() } else { 0 });
            if node.is_error() || node.is_missing() {
                self.note_error(node);
            }
        }
        if kind.ends_with("comment") || kind == "attribute_item" {
            self.add_to_lead(node, kind);
            return Step::Over;
        }
        let row = node.start_position().row;
        frames[last].lead = self.lead.take().filter(|lead| lead.rows.end + 1 >= row || !self.attributes.is_empty());
        if At(frames).above(1) == "class_body" {
            let lead = self.decorators.take().or(frames[last].lead.take());
            match kind {
                "decorator" => self.decorators = lead.or(Some(Lead { byte: start, rows: row..row, comment: None })),
                _ => frames[last].lead = lead,
            }
        }
        let (at, grammar) = (At(frames), self.language.grammar());
        let step = (grammar.visit)(self, at);
        self.attributes.clear();
        if step == Step::Over {
            self.chain.end(Form::Use, &mut self.facts.mentions);
            self.last_row = Some(node.end_position().row);
        } else if node.child_count() == 0 {
            self.last_row = Some(row);
            let is_defined = self.defining.contains(&start);
            let (token, owner) = (self.text_of(node), self.scope());
            self.chain.feed(at, token, is_defined, owner, grammar, &mut self.facts.mentions);
        }
        step
    }

    /// An error inside a function's body leaves the rest of the file as it was.
    fn note_error(&mut self, node: Node) {
        self.facts.broken_at.get_or_insert(line_of(node));
        let is_contained = |at: &u32| self.facts.definitions[*at as usize].kind.is_callable();
        self.is_all_in_doubt |= !self.open.iter().any(is_contained);
        for at in self.open.iter().skip(1) {
            self.facts.definitions[*at as usize].is_in_doubt = true;
        }
    }

    fn add_to_lead(&mut self, node: Node, kind: &str) {
        let (text, row) = (self.text_of(node), node.start_position().row);
        let is_comment = kind != "attribute_item";
        if is_comment && self.last_row == Some(row) && self.attributes.is_empty() {
            return;
        }
        if text.starts_with("//go:build") {
            self.facts.definitions[0].setting += text.trim_end();
        }
        if text.starts_with("//!") || text.starts_with("/*!") {
            let following = self.text[node.start_byte()..].split_inclusive('\n').take(8);
            let length: usize = following.take_while(|line| line.trim_start().starts_with("//!")).map(str::len).sum();
            return self.summarise(&self.text[node.start_byte()..][..length.max(text.len())]);
        }
        let last_row = row + text.trim_end().matches('\n').count();
        let earlier = self.lead.take().filter(|lead| lead.rows.end + 1 >= row || !self.attributes.is_empty());
        let mut lead = earlier.unwrap_or(Lead { byte: node.start_byte(), rows: row..row, comment: None });
        lead.rows.end = last_row;
        match is_comment {
            true if self.attributes.is_empty() || lead.comment.is_none() => {
                lead.comment.get_or_insert(node.byte_range()).end = node.end_byte()
            }
            true => {}
            false => self.attributes.push(text),
        }
        self.lead = Some(lead);
    }

    /// Takes the first sentence of a comment or a docstring as the summary of the definition that the walk is in.
    pub fn summarise(&mut self, text: &str) {
        let at = self.scope() as usize;
        if self.facts.definitions[at].summary.is_empty() {
            self.facts.definitions[at].summary = first_sentence(text);
        }
    }

    pub fn text_of(&self, node: Node) -> &'s str {
        let text = self.text.get(node.byte_range()).unwrap_or_default();
        if node.kind().ends_with("identifier") { text.trim_start_matches("r#") } else { text }
    }

    pub fn source(&self) -> &'s str {
        self.text
    }

    pub fn file_name(&self) -> &'s str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The place among the definitions of the one that the walk is in.
    pub fn scope(&self) -> u32 {
        self.open[self.open.len() - 1]
    }

    pub fn inside(&self) -> &Definition {
        &self.facts.definitions[self.scope() as usize]
    }

    /// Defines what the node `name` says, over the whole of `at`, and goes inside it.
    pub fn define(&mut self, at: At, name: Option<Node>, kind: Kind) -> Option<&mut Definition> {
        self.define_each(at, &[name?], kind).last_mut()
    }

    /// The names share the node.
    pub fn define_each(&mut self, at: At, names: &[Node], kind: Kind) -> &mut [Definition] {
        let first = self.facts.definitions.len();
        for name in names.iter().filter(|name| !name.byte_range().is_empty()) {
            self.defining.insert(name.start_byte());
            let text = self.text_of(*name).trim_matches(['"', '\'', '`']);
            self.add(at, text, line_of(*name), kind);
        }
        self.enter_last(first);
        &mut self.facts.definitions[first..]
    }

    /// The same for something whose name is no node's text.
    pub fn define_as(&mut self, at: At, name: &str, kind: Kind) -> Option<&mut Definition> {
        let first = self.facts.definitions.len();
        self.add(at, name, line_of(at.node()), kind);
        self.enter_last(first);
        self.facts.definitions.get_mut(first)
    }

    fn add(&mut self, at: At, name: &str, line: u32, kind: Kind) {
        if self.open.len() > DEEPEST_DEFINITION {
            return;
        }
        let wraps = self.language.grammar().wraps;
        let wrappers = at.0.iter().rev().skip(1).take_while(|frame| wraps(frame.kind, frame.node.named_child_count()));
        let outer = wrappers.last().unwrap_or(&at.0[at.0.len() - 1]);
        let (node, lead) = (outer.node, outer.lead.as_ref());
        let end = node.end_position();
        let lines = Lines {
            start: lead.map_or(line_of(node), |lead| lead.rows.start as u32 + 1),
            end: (end.row as u32 + u32::from(end.column > 0)).max(line),
        };
        let comment = lead.and_then(|lead| self.text.get(lead.comment.clone()?));
        self.facts.definitions.push(Definition {
            parent: self.scope(),
            bytes: lead.map_or(node.start_byte(), |lead| lead.byte) as u32..node.end_byte() as u32,
            line,
            summary: comment.map(first_sentence).unwrap_or_default(),
            is_test_code: self.inside().is_test_code || matches!(kind, Kind::Test | Kind::Suite),
            ..Definition::new(&shorten(name, 200), kind, lines)
        });
    }

    fn enter_last(&mut self, first: usize) {
        let (parent, last) = (self.scope(), self.facts.definitions.len() - 1);
        if last < first {
            return;
        }
        self.chain.end(Form::Use, &mut self.facts.mentions);
        // A decorator is met before what it decorates.
        let Definition { lines, line, kind, .. } = self.facts.definitions[last];
        let is_ahead = |mention: &&mut Mention| {
            mention.owner == parent
                && mention.form != Form::Extends
                && (lines.start..=line).contains(&mention.line)
                && (mention.line < line || kind == Kind::Method)
        };
        self.facts.mentions.iter_mut().rev().take_while(is_ahead).for_each(|mention| mention.owner = last as u32);
        self.open.push(last as u32);
    }

    pub fn import(&mut self, at: At, module: Option<&str>, path: &[&str], binds: Binds) {
        self.facts.imports.push(Import {
            scope: self.scope(),
            line: line_of(at.node()),
            module: module.map(str::to_owned),
            path: path.iter().map(|name| (*name).to_owned()).collect(),
            binds,
        });
    }

    /// Leaves a statement that does nothing but import.
    pub fn imported(&mut self, at: At) -> Step {
        self.import_bytes.push(at.node().byte_range());
        Step::Over
    }

    /// The type that `node` names, without its arguments, as a mention's path.
    pub fn type_path(&self, node: Node) -> String {
        let head = self.text_of(node).split(['<', '(', '[']).next().unwrap_or_default();
        without_spaces(head).replace("::", ":").trim_matches([':', '*']).to_owned()
    }

    /// For a name that stands where no token shows it.
    pub fn mention(&mut self, path: &str, line: u32) {
        self.facts.mentions.push(Mention { owner: self.scope(), path: path.replace("::", ":"), form: Form::Use, line });
    }

    /// Says that the definition that the walk is in extends or implements `supertype`.
    pub fn extend(&mut self, supertype: Node) {
        let (owner, path) = (self.scope(), self.type_path(supertype));
        self.facts.mentions.push(Mention { owner, path, form: Form::Extends, line: line_of(supertype) });
    }
}
