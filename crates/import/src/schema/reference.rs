//! What a `$ref` names. Nothing outside the document is ever fetched.

use std::cell::OnceCell;
use std::collections::HashMap;

use intentc_base::Diagnostic;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{Converted, Part};
use crate::document::pointer_step;

pub struct Root<'a> {
    value: &'a Value,
    place: String,
    /// Before JSON Schema 2019-09 and OpenAPI 3.1, keywords beside a `$ref` are ignored.
    pub siblings_apply: bool,
    /// The pointer of each `$id` and `#anchor`.
    labels: OnceCell<HashMap<String, String>>,
}

impl<'a> Root<'a> {
    pub fn new(value: &'a Value, place: &str) -> Root<'a> {
        let text = |key: &str| value[key].as_str().unwrap_or_default();
        let old =
            value.get("swagger").is_some() || text("openapi").starts_with("3.0") || text("$schema").contains("draft-0");
        Root { value, place: place.to_owned(), siblings_apply: !old, labels: OnceCell::new() }
    }

    /// The schema that `reference` names, and a word for it.
    pub fn resolve(&self, reference: &Part) -> Converted<(Part<'a>, String)> {
        let text = reference.schema.as_str().ok_or_else(|| reference.must_be("a string"))?;
        let refuse = |cause: &str| {
            Diagnostic::error("bad-reference", format!("at `{}`: the reference `{text}` {cause}", reference.place))
        };
        let (address, fragment) = text.split_once('#').unwrap_or((text, ""));
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let base = match address {
            "" => "",
            _ => self.labelled(address).ok_or_else(|| {
                refuse("is to another document")
                    .help("bundle the documents into one, in which each `$ref` begins with `#`")
            })?,
        };
        let dangling = || refuse("names nothing").help(format!("references here start from `{}`", self.place));
        let pointer = match fragment.is_empty() || fragment.starts_with('/') {
            true => format!("{base}{fragment}"),
            false => self.labelled(&format!("#{fragment}")).ok_or_else(dangling)?.to_owned(),
        };
        let schema = self.value.pointer(&pointer).ok_or_else(dangling)?;
        let word = pointer.rsplit('/').next().unwrap_or_default().replace("~1", "/").replace("~0", "~");
        Ok((Part { schema, place: format!("{}{pointer}", self.place).into(), in_root: true }, word))
    }

    fn labelled(&self, label: &str) -> Option<&str> {
        let labels = self.labels.get_or_init(|| {
            let mut labels = HashMap::new();
            collect_labels(self.value, "", &mut labels);
            labels
        });
        labels.get(label).map(String::as_str)
    }
}

fn collect_labels(value: &Value, pointer: &str, labels: &mut HashMap<String, String>) {
    for (keyword, mark) in [("$id", ""), ("id", ""), ("$anchor", "#"), ("$dynamicAnchor", "#")] {
        if let Some(label) = value[keyword].as_str() {
            labels.entry(format!("{mark}{}", label.trim_end_matches('#'))).or_insert_with(|| pointer.to_owned());
        }
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        if !matches!(key.as_str(), "example" | "examples") {
            collect_labels(member, &format!("{pointer}/{}", pointer_step(key)), labels);
        }
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        collect_labels(item, &format!("{pointer}/{index}"), labels);
    }
}
