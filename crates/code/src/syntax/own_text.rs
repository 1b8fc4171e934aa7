//! What each definition of a file says itself, with layout and comments aside. Two versions are compared by it.

use std::cmp::Reverse;
use std::ops::Range;

use super::walk::Walk;
use super::{Binds, Language, is_minified, with_line_feeds};
use crate::Kind;

/// Between tokens. No token can pose as two, since one that holds this has it doubled.
const GAP: char = '\u{1f}';

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct OwnText {
    /// Without the definitions inside it.
    pub code: String,
    pub imports: String,
}

impl OwnText {
    pub fn tokens(&self) -> Vec<&str> {
        self.code.split(GAP).collect()
    }

    pub fn import_tokens(&self) -> Vec<&str> {
        self.imports.split(GAP).collect()
    }
}

/// In the order of the file's definitions.
pub(crate) fn own_texts(language: Language, path: &str, text: &str) -> Vec<OwnText> {
    if is_minified(language, text) {
        return vec![OwnText { code: text.to_owned(), imports: String::new() }];
    }
    let text = &*with_line_feeds(language, text);
    let tree = language.parse(path, text, &[]);
    let walk = Walk::over(language, path, text, &tree);
    let definitions = &walk.facts.definitions;
    let ranges: Vec<Range<usize>> =
        definitions.iter().map(|one| one.bytes.start as usize..one.bytes.end as usize).collect();
    let mut waiting: Vec<usize> = (1..ranges.len()).filter(|at| !ranges[*at].is_empty()).collect();
    waiting.sort_by_key(|at| (Reverse(ranges[*at].start), ranges[*at].end, Reverse(*at)));
    let mut imports = walk.import_bytes.iter().peekable();
    let (mut texts, mut open) = (vec![OwnText::default(); ranges.len()], vec![0]);
    let mut add = |byte: usize, token: &str| {
        while let Some(at) = waiting.pop_if(|at| ranges[*at].start <= byte) {
            // The order of a type's fields and variants is part of the type.
            if matches!(definitions[at].kind, Kind::Field | Kind::Variant) {
                texts[definitions[at].parent as usize].code += &format!("{}{GAP}", definitions[at].name);
            }
            open.push(at);
        }
        while open.len() > 1 && ranges[open[open.len() - 1]].end <= byte {
            open.pop();
        }
        while imports.next_if(|range| range.end <= byte).is_some() {}
        let own = &mut texts[open[open.len() - 1]];
        let own =
            if imports.peek().is_some_and(|range| range.start <= byte) { &mut own.imports } else { &mut own.code };
        own.push_str(&token.replace("\r\n", "\n").replace(GAP, "\u{1f}\u{1f}"));
        own.push(GAP);
    };

    let (mut cursor, mut done) = (tree.walk(), 0);
    'tree: loop {
        let node = cursor.node();
        let is_literal = ["string", "char", "regex"].iter().any(|word| node.kind().contains(word));
        let is_comment = node.kind().ends_with("comment") && !text[node.start_byte()..].starts_with("//go:");
        if !is_literal && !is_comment && cursor.goto_first_child() {
            continue;
        }
        // A grammar may give some tokens no node.
        for (start, end) in
            [(done, node.start_byte()), (node.start_byte(), if is_comment { 0 } else { node.end_byte() })]
        {
            let token = text.get(start..end).unwrap_or_default();
            if !token.trim().is_empty() {
                add(start + token.len() - token.trim_start().len(), token.trim());
            }
        }
        done = node.end_byte();
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                break 'tree;
            }
            // Where indentation or a line's end closes something, that is part of its meaning.
            let closed = cursor.node();
            if matches!(closed.kind(), "block" | "return_statement") && language != Language::Rust {
                let is_body = cursor.field_name() == Some("body") && holds_definitions(closed);
                if !is_body {
                    add(done.saturating_sub(1), "\n");
                }
            }
        }
    }
    // In Python, an import replaces what was defined under that name.
    for import in walk.facts.imports.iter().filter(|_| language == Language::Python) {
        for (definition, own) in definitions.iter().zip(&mut texts).skip(1) {
            let is_replaced = match &import.binds {
                Binds::Name(name) => *name == definition.name,
                binds => *binds == Binds::Everything && import.line > definition.line,
            };
            if is_replaced && definition.parent == import.scope {
                own.code += &format!("{:?}", (&import.module, &import.path));
            }
        }
    }
    // Names that share a statement share its text.
    for at in (2..ranges.len()).rev().filter(|at| ranges[*at] == ranges[at - 1] && !ranges[*at].is_empty()) {
        texts[at - 1] = texts[at].clone();
    }
    texts
}

/// The end of a class's or a function's body is known from the definitions, and must not count for the last one in it.
fn holds_definitions(body: tree_sitter::Node) -> bool {
    body.parent().is_some_and(|parent| parent.kind().ends_with("_definition"))
}
