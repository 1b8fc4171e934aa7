//! JSON and YAML documents as values, and places in them.

use std::collections::HashMap;

use granit_parser::{Event, Marker, Parser, ScalarStyle};
use intentc_base::{Diagnostic, Diagnostics, Source, Span};
use serde_json::{Map, Number, Value};

const CODE: &str = "bad-document";
/// As deep as JSON may be, and shallow enough to walk by recursion.
const DEEPEST: usize = 128;
/// Anchors and aliases may add this many nodes, and one more for each byte of the text.
const SPARE_NODES: usize = 200_000;

pub(crate) fn read(source: &Source) -> Result<Value, Diagnostic> {
    match source.text().trim_start().starts_with(['{', '[']) {
        true => intentc_base::from_json(source, CODE),
        false => yaml(source.text()).map_err(|fault| fault.in_source(source)),
    }
}

pub(crate) fn nodes(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(nodes).sum(),
        Value::Object(members) => members.values().map(nodes).sum(),
        _ => 0,
    }
}

/// `key` as one step of a JSON pointer.
pub(crate) fn pointer_step(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// Points each diagnostic at the first pointer that its message quotes, or at as much of that as `source` spells out.
pub(crate) fn locate(diagnostics: Diagnostics, source: &Source) -> Diagnostics {
    let mut spans: HashMap<String, Option<Span>> =
        diagnostics.iter().flat_map(|fault| places(&fault.message)).map(|pointer| (pointer.to_owned(), None)).collect();
    if !spans.is_empty() {
        find_spans(source.text(), &mut spans);
    }
    let located = diagnostics.into_iter().map(|fault| {
        let span = fault.span.or_else(|| places(&fault.message).find_map(|pointer| spans[pointer]));
        fault.at(span.unwrap_or_default()).in_source(source)
    });
    located.collect()
}

/// The first pointer in `message`, then each one that holds it.
fn places(message: &str) -> impl Iterator<Item = &str> {
    let quoted = message.split('`').skip(1).step_by(2);
    let first = quoted.map(|text| text.trim_start_matches('#')).find(|text| text.starts_with('/'));
    std::iter::successors(first, |pointer| Some(pointer.rsplit_once('/')?.0))
}

/// JSON is read as YAML here, because only that parser tells places. A member's place is its key.
fn find_spans(text: &str, spans: &mut HashMap<String, Option<Span>>) {
    struct Level {
        pointer_length: usize,
        is_map: bool,
        nodes: usize,
    }
    let mut pointer = String::new();
    let mut levels: Vec<Level> = Vec::new();
    for (event, place) in Parser::new_from_str(text).map_while(Result::ok) {
        if matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
            levels.pop();
        }
        if let Some(level) = levels.last_mut().filter(|_| event.is_node()) {
            let step = match level.is_map {
                true => event.scalar().filter(|_| level.nodes % 2 == 0).map(|(key, _)| pointer_step(key)),
                false => Some(level.nodes.to_string()),
            };
            level.nodes += 1;
            if let Some(step) = step {
                pointer.truncate(level.pointer_length);
                pointer.extend(["/", &step]);
                if let Some(span) = spans.get_mut(&pointer) {
                    *span = Some(Span { start: offset(&place.start), end: offset(&place.end) });
                }
            }
        }
        if matches!(event, Event::SequenceStart { .. } | Event::MappingStart { .. }) {
            let is_map = matches!(event, Event::MappingStart { .. });
            levels.push(Level { pointer_length: pointer.len(), is_map, nodes: 0 });
        }
    }
}

fn offset(marker: &Marker) -> usize {
    marker.byte_offset().unwrap_or_default()
}

/// A value, with what it would cost to copy.
#[derive(Clone)]
struct Node {
    value: Value,
    size: usize,
    height: usize,
}

/// A list or a map that has not ended yet.
struct Open {
    node: Node,
    anchor: Option<usize>,
    key: Option<Key>,
    /// What `<<` brings in, which the map's own keys override.
    merged: Map<String, Value>,
}

enum Key {
    Name(String, Span),
    Merge(Span),
}

fn fault(message: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error(CODE, message).at(span)
}

fn yaml(text: &str) -> Result<Value, Diagnostic> {
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: HashMap<usize, Node> = HashMap::new();
    let mut spare = SPARE_NODES + text.len();
    let mut document = Value::Null;
    for event in Parser::new_from_str(text) {
        let (event, place) = event.map_err(|error| {
            let at = offset(error.marker());
            fault(format!("this is neither JSON nor YAML: {}", error.info()), Span { start: at, end: at })
        })?;
        let span = Span { start: offset(&place.start), end: offset(&place.end) };
        let too_deep = || fault(format!("this is nested more than {DEEPEST} deep"), span);
        let wants_key = open.last().is_some_and(|open| open.node.value.is_object() && open.key.is_none());
        let mut anchor = event.anchor_id();
        let mut merges = false;
        let node = match &event {
            Event::Scalar { value, style, .. } => {
                let tag = event.tag().map(|tag| tag.core_suffix());
                let is_typed =
                    tag.map_or(matches!(style, ScalarStyle::Plain { .. }), |tag| tag.is_some_and(|tag| tag != "str"));
                merges = is_typed && value == "<<";
                // A key such as `200` or `1.10` stays as it is written.
                let scalar = if is_typed && !wants_key { scalar(value, span)? } else { Value::from(&**value) };
                Node { value: scalar, size: 1 + value.len() / 64, height: 0 }
            }
            Event::Alias { anchor_id, .. } => {
                let node = anchors.get(anchor_id).ok_or_else(|| fault("this alias is inside what it names", span))?;
                spare = spare.checked_sub(node.size).ok_or_else(|| fault("the aliases expand too far", span))?;
                node.clone()
            }
            Event::SequenceStart { .. } | Event::MappingStart { .. } if open.len() == DEEPEST => return Err(too_deep()),
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                let is_map = matches!(event, Event::MappingStart { .. });
                let value = if is_map { Value::Object(Map::new()) } else { Value::Array(Vec::new()) };
                open.push(Open { node: Node { value, size: 1, height: 1 }, anchor, key: None, merged: Map::new() });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(ended) = open.pop() else { continue };
                anchor = ended.anchor;
                ended.close()
            }
            _ => continue,
        };
        if open.len() + node.height > DEEPEST {
            return Err(too_deep());
        }
        if let Some(anchor) = anchor {
            spare = spare.checked_sub(node.size).ok_or_else(|| fault("the anchors expand too far", span))?;
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(holder) => holder.add(node, merges, span)?,
            None if document.is_null() => document = node.value,
            None if node.value.is_null() => {}
            None => return Err(fault("this file holds more than one YAML document", span).help("import one at a time")),
        }
    }
    Ok(document)
}

impl Open {
    fn add(&mut self, node: Node, merges: bool, span: Span) -> Result<(), Diagnostic> {
        self.node.size += node.size;
        self.node.height = self.node.height.max(node.height + 1);
        match (&mut self.node.value, self.key.take(), node.value) {
            (Value::Array(items), _, item) => items.push(item),
            (Value::Object(members), Some(Key::Name(name, at)), value) => {
                if members.insert(name.clone(), value).is_some() {
                    return Err(fault(format!("the key `{name}` is given twice"), at));
                }
            }
            (_, Some(Key::Merge(at)), value) => {
                for map in if let Value::Array(maps) = value { maps } else { vec![value] } {
                    let Value::Object(members) = map else {
                        return Err(fault("`<<` takes a map or a list of maps", at));
                    };
                    for (name, value) in members {
                        self.merged.entry(name).or_insert(value);
                    }
                }
            }
            (_, _, Value::Array(_) | Value::Object(_)) => return Err(fault("a key cannot be a list or a map", span)),
            _ if merges => self.key = Some(Key::Merge(span)),
            (_, _, Value::String(name)) => self.key = Some(Key::Name(name, span)),
            (_, _, other) => self.key = Some(Key::Name(other.to_string(), span)),
        }
        Ok(())
    }

    fn close(mut self) -> Node {
        if let Value::Object(members) = &mut self.node.value
            && !self.merged.is_empty()
        {
            self.merged.append(members);
            *members = self.merged;
        }
        self.node
    }
}

/// An unquoted scalar by YAML 1.2's core schema, which OpenAPI prescribes: `no` and `2024-01-01` are text.
fn scalar(text: &str, span: Span) -> Result<Value, Diagnostic> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let in_radix = |mark: &str, radix: u32| u64::from_str_radix(text.strip_prefix(mark)?, radix).ok();
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ if !unsigned.is_empty() && unsigned.bytes().all(|byte| byte.is_ascii_digit()) => {
            let too_large =
                || fault(format!("`{text}` does not fit in 64 bits"), span).help("if it is an id, put it in quotes");
            text.parse().ok().and_then(Number::from_i128).ok_or_else(too_large)?.into()
        }
        _ => (in_radix("0x", 16).or_else(|| in_radix("0o", 8)).map(Number::from))
            .or_else(|| Number::from_f64(text.parse().ok()?))
            .map_or_else(|| text.into(), Value::Number),
    })
}
