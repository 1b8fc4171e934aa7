//! An index holds no hashes and a file's time proves nothing, so a document is fresh if all that it says fits the text.

use rustc_hash::FxHashMap;
use scip::types::descriptor::Suffix;
use scip::types::occurrence::{Typed_enclosing_range, Typed_range};
use scip::types::{Document, Occurrence, PositionEncoding, SymbolRole};

use crate::Graph;
use crate::syntax::{Binds, Definition, Language};

/// Words that stand for a symbol of another name.
const PRONOUNS: [&str; 9] = ["Self", "self", "super", "this", "cls", "crate", "default", "await", "new"];

/// An occurrence that fits the text.
pub(super) struct Found<'i> {
    pub symbol: &'i str,
    pub name: String,
    pub line: u32,
    pub byte: usize,
    pub is_definition: bool,
    pub is_called: bool,
}

pub(super) struct Fitter<'a> {
    /// The names that each is an import of, somewhere.
    aliases: FxHashMap<&'a str, Vec<&'a str>>,
    /// The name of each SCIP symbol that is written with one.
    names: FxHashMap<&'a str, Option<String>>,
}

fn defines(occurrence: &Occurrence) -> bool {
    occurrence.symbol_roles & SymbolRole::Definition as i32 != 0
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

fn name_of(symbol: &str) -> Option<String> {
    let last = scip::symbol::parse_symbol(symbol).ok()?.descriptors.pop()?;
    let is_named = matches!(last.suffix.enum_value(), Ok(Suffix::Type | Suffix::Term | Suffix::Method | Suffix::Macro));
    let name = last.name.trim_start_matches("r#");
    (is_named && name.chars().all(is_word) && !name.starts_with(char::is_numeric)).then(|| name.to_owned())
}

/// The first line and column, and the last.
fn range_of(occurrence: &Occurrence) -> Option<[usize; 4]> {
    let range = match (&occurrence.typed_range, &occurrence.range[..]) {
        (Some(Typed_range::SingleLineRange(one)), _) => [one.line, one.start_character, one.line, one.end_character],
        (Some(Typed_range::MultiLineRange(one)), _) => {
            [one.start_line, one.start_character, one.end_line, one.end_character]
        }
        (_, &[line, start, end]) => [line, start, line, end],
        (_, range) => range.try_into().ok()?,
    };
    Some(range.map(|number| number.max(0) as usize))
}

fn last_line_of(occurrence: &Occurrence) -> usize {
    let enclosing = match (&occurrence.typed_enclosing_range, &occurrence.enclosing_range[..]) {
        (Some(Typed_enclosing_range::MultiLineEnclosingRange(range)), _) => range.end_line,
        (_, &[_, _, line, _]) => line,
        _ => 0,
    };
    range_of(occurrence).map_or(0, |range| range[2]).max(enclosing.max(0) as usize)
}

fn byte_in(line: &str, column: usize, width: fn(char) -> usize) -> Option<usize> {
    let mut at = 0;
    let starts = line.char_indices().chain([(line.len(), ' ')]);
    for (byte, c) in starts {
        if at == column {
            return Some(byte);
        }
        at += width(c);
    }
    None
}

impl<'a> Fitter<'a> {
    pub fn new(graph: &'a Graph) -> Fitter<'a> {
        let imports = graph.sources.files.iter().flat_map(|file| &file.facts.imports);
        let mut aliases: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for import in imports {
            if let (Binds::Name(alias), Some(name)) = (&import.binds, import.path.last())
                && alias != name
            {
                aliases.entry(alias).or_default().push(name);
            }
        }
        Fitter { aliases, names: FxHashMap::default() }
    }

    /// `None` if the document is of another text.
    pub fn fit(&mut self, graph: &Graph, file: usize, document: &'a Document) -> Option<Vec<Found<'a>>> {
        let source = graph.text_of(file)?;
        let (text, language) = (source.text(), graph.sources.files[file].language);
        let known = document.occurrences.iter().map(last_line_of).max().unwrap_or(0);
        // An indexer may pass over what is nested under a condition that is false for it.
        let is_new = |one: &Definition| {
            one.lines.start as usize > known + 1
                && text.get(..one.bytes.start as usize).unwrap_or_default().ends_with('\n')
        };
        let has_grown = graph.sources.files[file].facts.definitions.iter().any(is_new);
        if has_grown || (!document.text.is_empty() && document.text != text) {
            return None;
        }
        let width: fn(char) -> usize = match (document.position_encoding.enum_value(), language) {
            (Ok(PositionEncoding::UTF32CodeUnitOffsetFromLineStart), _) => |_| 1,
            (Ok(PositionEncoding::UTF8CodeUnitOffsetFromLineStart), _) => char::len_utf8,
            (Ok(PositionEncoding::UnspecifiedPositionEncoding), Language::Rust | Language::Go) => char::len_utf8,
            _ => char::len_utf16,
        };
        let starts: Vec<usize> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mut found = Vec::new();
        for occurrence in document.occurrences.iter().filter(|one| !scip::symbol::is_local_symbol(&one.symbol)) {
            let Some(name) = self.names.entry(&occurrence.symbol).or_insert_with(|| name_of(&occurrence.symbol)) else {
                continue;
            };
            let [row, first, last_row, last] = range_of(occurrence)?;
            if row != last_row {
                continue;
            }
            let line = text[*starts.get(row)?..].split('\n').next()?;
            let (start, end) = (byte_in(line, first, width)?, byte_in(line, last, width)?);
            let written = line.get(start..end)?.trim_start_matches("r#").trim_matches(['"', '\'']);
            let is_whole = !line[..start].ends_with(is_word) && !line[end..].starts_with(is_word);
            let is_definition = defines(occurrence);
            let may_be = |word: &&str| word == name || PRONOUNS.contains(word);
            let is_alias = |word| {
                self.aliases.get(word).into_iter().flatten().any(|of| may_be(of) || self.aliases.contains_key(of))
            };
            let is_named = written.split(|c| !is_word(c)).any(|word| may_be(&word) || is_alias(word));
            // An operator is a reference to the method behind it, and to rust-analyzer so are the spaces beside it.
            let is_operator = !is_definition && !written.contains(is_word) && language == Language::Rust;
            // scip-python gives an attribute that it cannot place some other symbol. That is no edge, and no misfit.
            let is_attribute = language == Language::Python && !is_definition && line[..start].ends_with('.');
            match (is_named && is_whole || is_operator, is_attribute && is_whole) {
                (true, _) => {}
                (false, true) => continue,
                (false, false) => return None,
            }
            let is_called =
                is_operator || line[end..].trim_start().starts_with(['(', '<', '!']) || line[end..].starts_with("::<");
            let (symbol, name, byte) = (occurrence.symbol.as_str(), name.clone(), starts[row] + start);
            found.push(Found { symbol, name, line: row as u32 + 1, byte, is_definition, is_called });
        }
        Some(found)
    }
}
