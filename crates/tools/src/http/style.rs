//! A value as text, in each of OpenAPI's parameter styles.

use intentc_import::openapi::Style;
use percent_encoding::{AsciiSet, utf8_percent_encode};
use serde_json::Value;

use crate::network::url_encoded;

const RESERVED_IN_COOKIES: &AsciiSet =
    &percent_encoding::CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\').add(b'%');

#[derive(Clone, Copy)]
pub(super) enum Escape {
    Url,
    Cookie,
    Nothing,
}

impl Escape {
    pub fn apply(self, text: &str) -> String {
        match self {
            Escape::Url => url_encoded(text),
            Escape::Cookie => utf8_percent_encode(text, RESERVED_IN_COOKIES).to_string(),
            Escape::Nothing => text.to_owned(),
        }
    }
}

/// A string as it is, a number with no exponent or needless `.0`, and anything else as JSON.
pub(super) fn text(value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::String(text), _) => text.clone(),
        (_, Some(float)) if value.is_f64() => float.to_string(),
        _ => value.to_string(),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Writer {
    pub style: Style,
    pub explode: bool,
    pub escape: Escape,
}

impl Writer {
    /// For a query, a cookie or a form. The values are escaped, and the names are not.
    pub fn pairs(self, name: &str, value: &Value) -> Result<Vec<(String, String)>, String> {
        let pair = |name: &str, value: &Value| (name.to_owned(), self.escape.apply(&text(value)));
        Ok(match value {
            _ if self.style == Style::Json => vec![(name.to_owned(), self.escape.apply(&value.to_string()))],
            Value::Null => Vec::new(),
            _ if self.style == Style::DeepObject => {
                leaves(name.to_owned(), value)?.iter().map(|(name, leaf)| pair(name, leaf)).collect()
            }
            Value::Array(items) if self.explode => {
                items.iter().filter(|item| !item.is_null()).map(|item| pair(name, item)).collect()
            }
            Value::Object(members) if self.explode => {
                members.iter().filter(|(_, member)| !member.is_null()).map(|(key, member)| pair(key, member)).collect()
            }
            _ => vec![(name.to_owned(), self.joined(value)?)],
        })
    }

    /// For a path or a header.
    pub fn inline(self, name: &str, value: &Value) -> Result<String, String> {
        Ok(match self.style {
            Style::Json => self.escape.apply(&value.to_string()),
            Style::Label => format!(".{}", self.joined(value)?),
            Style::Matrix => {
                let parts = self.pairs(name, value)?.into_iter().map(|(name, value)| {
                    format!(";{}{}{value}", self.escape.apply(&name), if value.is_empty() { "" } else { "=" })
                });
                parts.collect()
            }
            _ => self.joined(value)?,
        })
    }

    fn joined(self, value: &Value) -> Result<String, String> {
        let separator = match self.style {
            Style::SpaceDelimited => self.escape.apply(" "),
            Style::PipeDelimited => self.escape.apply("|"),
            Style::TabDelimited => self.escape.apply("\t"),
            Style::Label if self.explode => ".".to_owned(),
            _ => ",".to_owned(),
        };
        let escaped = |value: &Value| self.escape.apply(&text(value));
        let items: Vec<String> = match value {
            Value::Array(items) => items.iter().filter(|item| !item.is_null()).map(escaped).collect(),
            Value::Object(members) => {
                let members = members.iter().filter(|(_, member)| !member.is_null());
                let members = members.map(|(key, member)| [self.escape.apply(key), escaped(member)]);
                if self.explode {
                    members.map(|member| member.join("=")).collect()
                } else {
                    members.flatten().collect()
                }
            }
            single => return Ok(escaped(single)),
        };
        match items.iter().any(|item| item.contains(&separator)) {
            true => Err(format!("an item holds the separator `{separator}`, and would be read as two")),
            false => Ok(items.join(&separator)),
        }
    }
}

/// `a[b]`, and below the one level that OpenAPI defines, `a[b][0][c]`.
fn leaves(name: String, value: &Value) -> Result<Vec<(String, &Value)>, String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Object(members) => members.iter().map(|(key, member)| (key.clone(), member)).collect(),
        leaf => return Ok(vec![(name, leaf)]),
    };
    let mut all = Vec::new();
    for (key, child) in children {
        if key.contains(['[', ']']) {
            return Err(format!("the key `{key}` has a bracket, and would be read as two"));
        }
        all.extend(leaves(format!("{name}[{key}]"), child)?);
    }
    Ok(all)
}

/// `name=value&…`, from what [`Writer::pairs`] gives.
pub(super) fn query(pairs: &[(String, String)]) -> String {
    pairs.iter().map(|(name, value)| format!("{}={value}", Escape::Url.apply(name))).collect::<Vec<_>>().join("&")
}
