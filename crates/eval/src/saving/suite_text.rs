//! Adds cases to a suite's file, and leaves its comments and layout as they are.

use std::path::Path;

use intentc_base::{Diagnostic, Source, from_toml, shorten};
use intentc_engine::{Result, Workspace, files};
use intentc_ir::{Context, Intent};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

use crate::suite_file::{self, CODE, VERSION};

pub(crate) struct Entry<'a> {
    pub id: Option<&'a str>,
    pub request: &'a str,
    pub context: &'a Context,
    pub expected: Option<&'a Intent>,
}

/// What tells cases apart. Their intents are not read, so that one which has gone stale can be replaced.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Outline {
    #[serde(rename = "version")]
    _version: Option<IgnoredAny>,
    #[serde(rename = "vocabulary")]
    _vocabulary: Option<IgnoredAny>,
    #[serde(rename = "free_text")]
    _free_text: Option<IgnoredAny>,
    #[serde(rename = "backends")]
    _backends: Option<IgnoredAny>,
    #[serde(default)]
    cases: Vec<Known>,
}

#[derive(Deserialize)]
struct Known {
    id: Option<String>,
    request: String,
    #[serde(default)]
    context: Context,
}

pub(crate) struct SuiteText<'a> {
    path: &'a Path,
    source: Source,
    document: DocumentMut,
    known: Vec<Known>,
}

impl<'a> SuiteText<'a> {
    /// The file need not exist.
    pub fn open(path: &'a Path) -> Result<SuiteText<'a>> {
        let fresh = || Source::new(path.to_string_lossy(), format!("version = {VERSION}\n"));
        let source = if path.exists() { files::read(path)? } else { fresh() };
        let refuse = |message: String| Diagnostic::error(CODE, message).in_source(&source);
        suite_file::check_version(&source)?;
        let outline: Outline = from_toml(&source, CODE)?;
        let mut document: DocumentMut = source.text().parse().map_err(|fault| refuse(format!("{fault}")))?;
        if document.get("cases").is_some_and(|cases| !cases.is_array_of_tables()) {
            if !outline.cases.is_empty() {
                let inline = refuse("cases cannot be added to an inline list".to_owned());
                return Err(inline.help("write each case under `[[cases]]`").into());
            }
            document.remove("cases");
        }
        Ok(SuiteText { path, source, document, known: outline.cases })
    }

    /// Writes the file, and gives how many cases were replaced: those with an entry's id, or with its request and context.
    pub fn put(mut self, entries: &[Entry], workspace: &Workspace) -> Result<usize> {
        let (mut all, mut added, mut replaced) = (String::new(), String::new(), 0);
        let standing = workspace.standing_context();
        for entry in entries {
            let table = entry.table(&standing)?;
            let text = format!("\n[[cases]]\n{table}");
            all += &text;
            let is_same = |known: &&Known| match entry.id {
                Some(id) => known.id.as_deref() == Some(id),
                None => {
                    known.request == entry.request && own(&known.context, &standing) == own(entry.context, &standing)
                }
            };
            let cases = self.document.get_mut("cases").and_then(Item::as_array_of_tables_mut);
            let tables = self.known.iter().zip(cases.into_iter().flat_map(|cases| cases.iter_mut()));
            let same: Vec<&mut Table> = tables.filter(|(known, _)| is_same(known)).map(|(_, old)| old).collect();
            if same.is_empty() {
                added += &text;
            }
            for old in same {
                let keys = if entry.id.is_some() { &["request", "context", "expected"][..] } else { &["expected"] };
                keys.iter().for_each(|key| replace(old, key, table.get(key)));
                replaced += 1;
            }
        }
        // The suite may have a vocabulary of its own, which the new cases must fit.
        let own = self.document.get("vocabulary").map(|path| format!("vocabulary = {path}\n")).unwrap_or_default();
        let new = Source::new(format!("{} (new cases)", self.source.name()), own + &all);
        suite_file::read(&new, self.path, workspace)?;

        let mut text = self.document.to_string().replace("\r\n", "\n");
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text += &added;
        let had_returns = std::fs::read(self.path).is_ok_and(|old| old.windows(2).any(|pair| pair == b"\r\n"));
        files::write(self.path, &if had_returns { text.replace('\n', "\r\n") } else { text })?;
        Ok(replaced)
    }
}

/// Keeps the comments around the old value.
fn replace(table: &mut Table, key: &str, new: Option<&Item>) {
    match (table.get_mut(key), new.and_then(Item::as_value)) {
        (Some(Item::Value(old)), Some(new)) => {
            let decor = old.decor().clone();
            *old = new.clone();
            *old.decor_mut() = decor;
        }
        (_, Some(new)) => drop(table.insert(key, new.clone().into())),
        (_, None) => drop(table.remove(key)),
    }
}

/// Without what the workspace gives every case anyway.
fn own(context: &Context, standing: &Context) -> Context {
    let mut own = context.clone();
    own.values.retain(|name, value| standing.values.get(name) != Some(value));
    own
}

impl Entry<'_> {
    fn table(&self, standing: &Context) -> Result<Table> {
        let mut table = Table::new();
        table.extend(self.id.map(|id| ("id", id)));
        table["request"] = self.request.into();
        let context = own(self.context, standing);
        if context != Context::default() {
            let lossy = || {
                let about = shorten(self.request, 80);
                Diagnostic::error("unsavable", format!("the context of “{about}” has a null or a very large integer"))
                    .help("TOML has neither, so make the request again without it")
            };
            table["context"] = in_toml(&json!(context)).ok_or_else(lossy)?.into();
        }
        if let Some(intent) = self.expected {
            let text = format!("{}\n", intent.to_string().trim_end());
            let literal = format!("'''\n{text}'''").parse::<toml_edit::Value>().ok();
            table["expected"] = literal.filter(|literal| literal.as_str() == Some(&text)).unwrap_or(text.into()).into();
        }
        Ok(table)
    }
}

fn in_toml(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(truth) => (*truth).into(),
        Value::Number(number) if number.is_f64() => number.as_f64()?.into(),
        Value::Number(number) => number.as_i64()?.into(),
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(in_toml).collect::<Option<toml_edit::Array>>()?.into(),
        Value::Object(members) => {
            let members = members.iter().map(|(key, value)| Some((key.as_str(), in_toml(value)?)));
            members.collect::<Option<toml_edit::InlineTable>>()?.into()
        }
    })
}
