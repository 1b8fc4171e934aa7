//! Types and operations that have been read but not yet admitted.

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Source, Span, check_version, from_json, from_toml};
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};

use super::{Operation, TypeDef};

const CODE: &str = "bad-vocabulary";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Extension {
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    /// The backend of each operation that names none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
    pub types: IndexMap<String, TypeDef>,
    pub operations: IndexMap<String, Operation>,
    #[serde(skip)]
    pub source: Option<Source>,
}

impl Extension {
    pub fn new(types: IndexMap<String, TypeDef>, operations: IndexMap<String, Operation>) -> Extension {
        Extension { version: Some(VERSION), types, operations, ..Extension::default() }
    }

    /// Reads a vocabulary file: TOML, or the same thing as JSON.
    pub fn read(source: &Source) -> Result<Extension, Diagnostic> {
        check_version(source, "vocabulary", CODE, VERSION)?;
        let extension = if source.is_json() { from_json(source, CODE)? } else { from_toml(source, CODE)? };
        Ok(Extension { source: Some(source.clone()), ..extension })
    }

    /// Points `fault` at the key or item `path` of the file. A span that it has already is one inside that string.
    pub fn locate(&self, fault: Diagnostic, path: &[&str]) -> Diagnostic {
        let Some(source) = &self.source else { return fault };
        let place = DeTable::parse(source.text()).ok().and_then(|root| find(&DeValue::Table(root.into_inner()), path));
        let span = match (place, fault.span) {
            (Some(outer), Some(inner))
                if is_plain_string(&source.text()[outer.start..outer.end])
                    && outer.start + 1 + inner.end < outer.end =>
            {
                Span { start: outer.start + 1 + inner.start, end: outer.start + 1 + inner.end }
            }
            (place, _) => place.unwrap_or_default(),
        };
        fault.at(span).in_source(source)
    }
}

/// Whether offsets in the string's value are offsets in its spelling.
fn is_plain_string(spelling: &str) -> bool {
    spelling.starts_with(['"', '\''])
        && !spelling.contains(['\\', '\n'])
        && !spelling.starts_with("\"\"")
        && !spelling.starts_with("''")
}

/// The span of as much of `path` as exists: of a plain value, or else of its key.
fn find(value: &DeValue, path: &[&str]) -> Option<Span> {
    let (step, rest) = path.split_first()?;
    let (key_span, next) = match value {
        DeValue::Table(table) => {
            table.iter().find(|(key, _)| key.get_ref() == step).map(|(key, next)| (key.span(), next))?
        }
        DeValue::Array(items) => items.get(step.parse::<usize>().ok()?).map(|next| (next.span(), next))?,
        _ => return None,
    };
    find(next.get_ref(), rest).or(Some(if next.get_ref().is_table() { key_span } else { next.span() }.into()))
}
