//! What one file says, read with tree-sitter and with no other file in view.

mod at;
mod facts;
mod go;
mod java;
mod mentions;
mod own_text;
mod python;
mod rust;
mod script;
mod script_modules;
mod spelling;
mod stubs;
mod walk;

use std::borrow::Cow;

pub(crate) use facts::{Binds, Definition, Facts, Form, Import, Mention};
pub(crate) use own_text::{OwnText, own_texts};
pub(crate) use spelling::qualifier;
pub(crate) use stubs::stubbed;
use tree_sitter::{Parser, Range, Tree};
use walk::{Grammar, Walk};

use intentc_spec::contract::symbol_providers as providers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    Rust,
    Python,
    /// TypeScript and JavaScript, which import each other.
    Script,
    Go,
    Java,
}

impl Language {
    pub const ALL: [Language; 5] = [Language::Rust, Language::Python, Language::Script, Language::Go, Language::Java];

    pub fn of(path: &str) -> Option<Language> {
        Some(match path.rsplit_once('.')?.1 {
            "rs" => Language::Rust,
            "py" | "pyi" => Language::Python,
            "js" if path.ends_with(".min.js") => return None,
            "ts" | "mts" | "cts" | "tsx" | "js" | "mjs" | "cjs" | "jsx" => Language::Script,
            "go" => Language::Go,
            "java" => Language::Java,
            _ => return None,
        })
    }

    pub fn provider(self) -> &'static str {
        match self {
            Language::Rust => providers::RUST,
            Language::Python => providers::PYTHON,
            Language::Script => providers::TYPESCRIPT,
            Language::Go => providers::GO,
            Language::Java => providers::JAVA,
        }
    }

    fn grammar(self) -> &'static Grammar {
        match self {
            Language::Rust => &rust::GRAMMAR,
            Language::Python => &python::GRAMMAR,
            Language::Script => &script::GRAMMAR,
            Language::Go => &go::GRAMMAR,
            Language::Java => &java::GRAMMAR,
        }
    }

    /// With no `ranges`, all of the text.
    fn parse(self, path: &str, text: &str, ranges: &[Range]) -> Tree {
        let language = match self {
            Language::Rust => tree_sitter_rust::LANGUAGE,
            Language::Python => tree_sitter_python::LANGUAGE,
            Language::Script if path.ends_with(".tsx") => tree_sitter_typescript::LANGUAGE_TSX,
            Language::Script if path.ends_with("ts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Language::Script => tree_sitter_javascript::LANGUAGE,
            Language::Go => tree_sitter_go::LANGUAGE,
            Language::Java => tree_sitter_java::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&language.into()).expect("the grammars are built for this tree-sitter");
        parser.set_included_ranges(ranges).expect("a single range is in order");
        // In JSX the grammar takes any `&` for the start of an entity. `|` can stand wherever that can, and tokens are read
        // from the true text.
        let text = if self == Language::Script { Cow::Owned(text.replace('&', "|")) } else { Cow::Borrowed(text) };
        parser.parse(&*text, None).expect("nothing cancels a parse")
    }
}

pub(crate) fn read(language: Language, path: &str, text: &str) -> Facts {
    let text = &*with_line_feeds(language, if is_minified(language, text) { "" } else { text });
    Walk::over(language, path, text, &language.parse(path, text, &[])).finish()
}

/// Its names mean nothing to anyone, and it is large.
fn is_minified(language: Language, text: &str) -> bool {
    language == Language::Script && text.len() > 10_000 && text.len() > 500 * text.lines().count()
}

/// Where the language ends a line at a bare CR and its grammar does not. Every byte keeps its place.
fn with_line_feeds(language: Language, text: &str) -> Cow<'_, str> {
    match matches!(language, Language::Python | Language::Script | Language::Java) && text.contains('\r') {
        true => text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n").into(),
        false => text.into(),
    }
}
