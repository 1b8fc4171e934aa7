//! Finds the calls in what a model wrote. It forgives whatever has one plain meaning, so that the baseline is strong.

use intentc_parse::native_chat::CALL_MARKERS;
use serde_json::{Map, Value};

use crate::ToolCall;

/// The calls in `<tool_call>` blocks or, if there is no block, those that stand bare in the text.
pub fn calls_in(text: &str) -> Vec<ToolCall> {
    let [opener, closer] = CALL_MARKERS;
    let mut calls = Vec::new();
    if !text.contains(opener) {
        literals(text, false).iter().for_each(|value| collect(value, false, &mut calls));
    }
    for block in text.split(opener).skip(1) {
        let (block, is_whole) = block.split_once(closer).map_or((block, false), |(inside, _)| (inside, true));
        literals(block, is_whole).iter().for_each(|value| collect(value, true, &mut calls));
    }
    calls
}

/// Respells `$lookup.field`, `$var1.field` and `var1.field` as `$var1.field$`. `earlier` names the calls before.
pub(super) fn respell_references(value: &mut Value, earlier: &[&str]) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| respell_references(item, earlier)),
        Value::Object(members) => members.values_mut().for_each(|member| respell_references(member, earlier)),
        Value::String(text) => {
            for (index, name) in earlier.iter().enumerate().rev() {
                let label = format!("var{}", index + 1);
                *text = text.replace(&format!("${name}."), &format!("${label}."));
                let path = text.trim_start_matches('$').strip_prefix(&label);
                if let Some(path) = path.filter(|path| path.starts_with('.') && !path.contains('$')) {
                    *text = format!("${label}{path}$");
                }
            }
        }
        _ => {}
    }
}

/// Whether `text` ends inside a call.
pub(super) fn is_in_call(text: &str) -> bool {
    let [opener, closer] = CALL_MARKERS;
    let since = text.rsplit(closer).next().unwrap_or(text);
    since.contains(opener) || (since.contains("name") && since.matches('{').count() > since.matches('}').count())
}

/// Outside a block, an object with only a `name` is more likely data than a call.
fn collect(value: &Value, in_block: bool, calls: &mut Vec<ToolCall>) {
    if let Value::Array(items) = value {
        return items.iter().for_each(|item| collect(item, in_block, calls));
    }
    let value = value.get("function").filter(|inner| inner.is_object()).unwrap_or(value);
    let arguments = match value.get("arguments").or_else(|| value.get("parameters")) {
        Some(Value::String(text)) => literals(text, true).pop().and_then(|inner| inner.as_object().cloned()),
        Some(Value::Object(arguments)) => Some(arguments.clone()),
        _ => None,
    };
    if let (Some(name), Some(arguments)) = (value["name"].as_str(), arguments.or(in_block.then(Map::new))) {
        calls.push(ToolCall { name: name.to_owned(), arguments });
    }
}

/// Each object or list in `text`. Brackets left open are closed only if the text `is_whole`, and was not cut short.
fn literals(mut text: &str, is_whole: bool) -> Vec<Value> {
    let mut values = Vec::new();
    while let Some(start) = text.find(['{', '[']) {
        let (json, rest) = as_json(&text[start..], is_whole);
        match serde_json::from_str(&json) {
            Ok(value) => {
                values.push(value);
                text = rest;
            }
            // What is inside a broken list may be whole, but what is inside a broken call is only its arguments.
            Err(_) if text[start..].starts_with('[') => text = &text[start + 1..],
            Err(_) => text = rest,
        }
    }
    values
}

/// Respells the JSON or Python literal that `text` begins with, and gives what follows it.
fn as_json(text: &str, is_whole: bool) -> (String, &str) {
    let (mut json, mut open, mut characters) = (String::new(), Vec::new(), text.chars());
    while let Some(character) = characters.next() {
        match character {
            '{' | '[' | '(' => {
                json.push(if character == '{' { '{' } else { '[' });
                open.push(if character == '{' { '}' } else { ']' });
            }
            '}' | ']' | ')' => {
                json.truncate(json.trim_end().trim_end_matches(',').len());
                json.extend(open.pop());
                if open.is_empty() {
                    break;
                }
            }
            '"' | '\'' => quoted(character, &mut characters, &mut json),
            _ => {
                json.push(character);
                for (python, word) in [("True", "true"), ("False", "false"), ("None", "null")] {
                    if json.ends_with(python) {
                        json.replace_range(json.len() - python.len().., word);
                    }
                }
            }
        }
    }
    json.extend(open.into_iter().rev().filter(|_| is_whole));
    (json, characters.as_str())
}

fn quoted(quote: char, characters: &mut std::str::Chars, json: &mut String) {
    json.push('"');
    while let Some(character) = characters.next() {
        match character {
            _ if character == quote => return json.push('"'),
            '\\' => match characters.next() {
                Some('\'') => json.push('\''),
                Some(known @ ('"' | '\\' | '/' | 'b' | 'f' | 'n' | 'r' | 't' | 'u')) => json.extend(['\\', known]),
                other => json.extend(['\\', '\\'].into_iter().chain(other)),
            },
            '"' => json.push_str("\\\""),
            _ if character < ' ' => json.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => json.push(character),
        }
    }
}
