//! TOML and JSON files, with faults at their place.

use std::collections::HashSet;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::{Diagnostic, Source};

/// Refuses a TOML or JSON document whose `version` is not `known`. It goes before reading, which would stop at a newer
/// format's first new key and blame that.
pub fn check_version(source: &Source, what: &str, code: &str, known: u32) -> Result<(), Diagnostic> {
    #[derive(Deserialize)]
    struct Versioned<T> {
        version: T,
    }
    let found = match source.is_json() {
        true => serde_json::from_str(source.text()).ok().map(|Versioned::<u64> { version }| (version, 0..0)),
        false => toml::from_str(source.text())
            .ok()
            .map(|Versioned::<toml::Spanned<u64>> { version }| (*version.get_ref(), version.span())),
    };
    let Some((other, span)) = found.filter(|(version, _)| *version != u64::from(known)) else { return Ok(()) };
    let fault = Diagnostic::error(code, format!("this {what} has format version {other}, and only {known} is known"));
    Err(fault.at(span).in_source(source).help("upgrade intentc"))
}

pub fn from_toml<T: DeserializeOwned>(source: &Source, code: &str) -> Result<T, Diagnostic> {
    toml::from_str(source.text()).map_err(|fault| {
        let span = fault.span().unwrap_or_default();
        let fault = Diagnostic::error(code, fault.message().trim_end()).at(span.clone()).in_source(source);
        let line = source.text().split('\n').nth(source.line(span.start) - 1).unwrap_or_default();
        match hidden_cause(line) {
            Some(help) => fault.help(help),
            None => fault,
        }
    })
}

/// What editors and chat windows put in a line, and the eye does not see there.
fn hidden_cause(line: &str) -> Option<&'static str> {
    if line.trim_start().starts_with("```") {
        return Some("this is a Markdown code fence; remove it");
    }
    line.trim_end_matches('\r').chars().find_map(|c| match c {
        '“' | '”' | '‘' | '’' => Some("this line has curly quotes; use straight ones: \""),
        '\u{ff01}'..='\u{ff5e}' => Some("this line has full-width characters; use their ASCII forms"),
        '\r' => Some("lines end in a bare carriage return; save the file with LF or CRLF"),
        c if c.is_whitespace() && !c.is_ascii() => Some("this line has a non-breaking or wide space; use a plain one"),
        _ => None,
    })
}

/// Refuses what a JSON reader would silently change: a repeated key, or a whole number too large for 64 bits.
pub fn from_json<T: DeserializeOwned>(source: &Source, code: &str) -> Result<T, Diagnostic> {
    let text = source.text();
    let value =
        serde_json::from_str::<NoRepeatedKey>(text).and_then(|_| serde_json::from_str(text)).map_err(|fault| {
            let message = fault.to_string();
            let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
            let span = source.span_at(fault.line(), fault.column());
            let is_comment =
                ["//", "/*"].iter().any(|mark| text.get(span.start..).is_some_and(|at| at.starts_with(mark)));
            Diagnostic::error(code, if is_comment { "JSON has no comments" } else { message })
                .at(span)
                .in_source(source)
        })?;
    match oversized_integer(text) {
        Some(range) => Err(Diagnostic::error(code, format!("`{}` does not fit in 64 bits", &text[range.clone()]))
            .at(range)
            .in_source(source)
            .help("if it is an id, put it in quotes")),
        None => Ok(value),
    }
}

/// The first whole number in valid `json` that would be rounded to a float.
fn oversized_integer(json: &str) -> Option<std::ops::Range<usize>> {
    let bytes = json.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        let start = at;
        at += 1;
        if bytes[start] == b'"' {
            while bytes[at] != b'"' {
                at += if bytes[at] == b'\\' { 2 } else { 1 };
            }
            at += 1;
        } else if matches!(bytes[start], b'-' | b'0'..=b'9') {
            at += bytes[at..]
                .iter()
                .take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-'))
                .count();
            let number = &json[start..at];
            if !number.contains(['.', 'e', 'E']) && number.parse::<i64>().is_err() && number.parse::<u64>().is_err() {
                return Some(start..at);
            }
        }
    }
    None
}

struct NoRepeatedKey;

impl<'de> Deserialize<'de> for NoRepeatedKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<NoRepeatedKey, D::Error> {
        deserializer.deserialize_any(NoRepeatedKey)
    }
}

macro_rules! accept {
    ($($method:ident($($ty:ty)?)),*) => {
        $(fn $method<E: de::Error>(self $(, _: $ty)?) -> Result<NoRepeatedKey, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for NoRepeatedKey {
    type Value = NoRepeatedKey;

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<NoRepeatedKey, A::Error> {
        while items.next_element::<NoRepeatedKey>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<NoRepeatedKey, A::Error> {
        let mut keys = HashSet::new();
        while let Some(key) = members.next_key::<String>()? {
            if let Some(key) = keys.replace(key) {
                return Err(de::Error::custom(format!("the key `{key}` is given twice")));
            }
            members.next_value::<NoRepeatedKey>()?;
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(json: &str) -> Result<serde_json::Value, String> {
        from_json(&Source::new("f", json), "test").map_err(|fault| fault.message.clone())
    }

    #[test]
    fn an_invisible_cause_is_named() {
        let fault = from_toml::<toml::Table>(&Source::new("f", "a = 1\r\nb\u{a0}= 2\r\n"), "test").unwrap_err();
        assert!(fault.help.as_ref().unwrap().contains("non-breaking"));
    }

    #[test]
    fn another_version_is_named_wherever_it_stands() {
        for text in ["new = 1\nversion = 2", r#"{"new": 1, "version": 2}"#] {
            let fault = check_version(&Source::new("f", text), "file", "test", 1).unwrap_err();
            assert_eq!(fault.message, "this file has format version 2, and only 1 is known");
            assert!(check_version(&Source::new("f", text), "file", "test", 2).is_ok());
        }
    }

    #[test]
    fn nothing_is_silently_changed() {
        assert_eq!(read(r#"[{"a": 1, "a": 2}]"#).unwrap_err(), "the key `a` is given twice");
        assert_eq!(read("[18446744073709551616]").unwrap_err(), "`18446744073709551616` does not fit in 64 bits");
        assert!(read(r#"["\"18446744073709551616", 18446744073709551615, 1e30, -5]"#).is_ok());
    }
}
