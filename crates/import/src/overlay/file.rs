//! An overlay as it is written.

use indexmap::IndexMap;
use intentc_ir::{Condition, Effect, Type, TypeDef};
use serde::Deserialize;
use serde_json::Value;

pub(super) const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Overlay {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub only: Option<Vec<String>>,
    pub types: IndexMap<String, TypeDef>,
    /// The type of every parameter of each name.
    pub params: IndexMap<String, Type>,
    pub operations: IndexMap<String, Entry>,
}

/// What an overlay says of one operation.
#[derive(Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Entry {
    pub description: Option<String>,
    pub says: Option<String>,
    pub effect: Option<Effect>,
    pub returns: Option<Type>,
    pub resolves: Option<bool>,
    pub untrusted: Option<bool>,
    pub requires: Vec<Condition>,
    pub ensures: Vec<Condition>,
    pub sees: IndexMap<String, String>,
    pub protected: Vec<String>,
    pub independent_of: Vec<String>,
    pub params: IndexMap<String, Type>,
    pub required: Vec<String>,
    pub without: Vec<String>,
    /// A string is an expression, and anything else is a literal.
    pub fixed: IndexMap<String, Value>,
    pub defaults: IndexMap<String, Value>,
    pub hidden: Option<bool>,
    pub split: Option<String>,
}

impl Entry {
    pub fn only_hides(&self) -> bool {
        *self == Entry { hidden: Some(true), ..Entry::default() }
    }
}
