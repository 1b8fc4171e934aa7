//! The facts of one file. They depend on its path and text alone, so they can be kept.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Kind, Lines};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Facts {
    /// The first is the file's own module. Each comes after the one that holds it.
    pub definitions: Vec<Definition>,
    pub imports: Vec<Import>,
    pub mentions: Vec<Mention>,
    pub submodules: Vec<Submodule>,
    /// What a Go or Java file says that its package is.
    pub package: String,
    /// The line of the first syntax error.
    pub broken_at: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Definition {
    pub name: String,
    pub kind: Kind,
    pub parent: u32,
    /// With its attributes and its comment.
    pub bytes: Range<u32>,
    pub lines: Lines,
    /// The line of its name.
    pub line: u32,
    /// What tells it from a namesake: its trait, or its parameters' types.
    pub qualifier: String,
    /// The type that it belongs to without standing inside it, as a mention's path.
    pub subject: String,
    /// What decides its meaning from outside its own text, and that of all inside it: a `cfg`, a place after `iota`.
    pub setting: String,
    pub summary: String,
    /// It runs before the tests around it, without being named.
    pub is_set_up: bool,
    pub is_public: bool,
    pub is_test_code: bool,
    /// Whether a syntax error may have changed how it was read.
    pub is_in_doubt: bool,
}

impl Definition {
    pub fn new(name: &str, kind: Kind, lines: Lines) -> Definition {
        Definition {
            name: name.to_owned(),
            kind,
            parent: 0,
            bytes: 0..0,
            lines,
            line: lines.start,
            qualifier: String::new(),
            subject: String::new(),
            setting: String::new(),
            summary: String::new(),
            is_set_up: false,
            is_public: true,
            is_test_code: false,
            is_in_doubt: false,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Import {
    /// The definition that it stands in.
    pub scope: u32,
    pub line: u32,
    /// The module as it is written. With none, `path` starts in `scope`.
    pub module: Option<String>,
    pub path: Vec<String>,
    pub binds: Binds,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Binds {
    Name(String),
    Everything,
    Nothing,
}

/// A use of a name.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Mention {
    pub owner: u32,
    /// Names joined by `:` for Rust's `::`, and by `.`. A leading `.` stands for a value whose type is not known.
    pub path: String,
    pub form: Form,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Form {
    Use,
    Call,
    MacroCall,
    /// It names a supertype, or the trait of an `impl`.
    Extends,
}

/// Rust's `mod name;`.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Submodule {
    pub scope: u32,
    pub name: String,
    /// What its `#[path]` attributes say. With `cfg_attr` there may be several.
    pub paths: Vec<String>,
    /// False if a `#[path]` holds whatever the configuration.
    pub has_usual_place: bool,
    pub setting: String,
    pub is_public: bool,
    pub is_test_code: bool,
}
