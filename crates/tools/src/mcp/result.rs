//! The value inside a `tools/call` result.

use intentc_base::{Source, from_json};
use intentc_ir::Type;
use intentc_run::Failure;
use serde_json::Value;

pub fn value(mut result: Value, returns: &Type) -> Result<Value, Failure> {
    let unreadable = || Failure::unknown("the server's reply is not the result of a tool");
    let members = result.as_object_mut().ok_or_else(unreadable)?;
    let (content, structured) = (members.remove("content"), members.remove("structuredContent"));
    let blocks = content.as_ref().and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let texts: Vec<&str> = blocks.iter().filter_map(text_of).collect();
    if result["isError"] == true {
        let said = Some(texts.join("\n")).filter(|text| !text.trim().is_empty());
        let said = said.or(structured.map(|structured| structured.to_string()));
        return Err(Failure::refused(said.as_deref().unwrap_or("the tool reported an error, and gave no reason")));
    }
    match result["resultType"].as_str() {
        None | Some("complete") => {}
        Some("input_required") => {
            return Err(Failure::refused("the tool asks for more input (`input_required`), which a plan cannot give"));
        }
        Some(other) => return Err(Failure::unknown(format!("the server answered `{other}` in place of a result"))),
    }
    if !matches!(result["isError"], Value::Null | Value::Bool(false))
        || !matches!(content, None | Some(Value::Null | Value::Array(_)))
    {
        return Err(unreadable());
    }
    let as_text = is_text(returns) && texts.len() == blocks.len();
    let lone_text = texts.first().filter(|_| blocks.len() == 1);
    Ok(match (structured.filter(|structured| !structured.is_null() || blocks.is_empty()), lone_text) {
        // The SDK has rounded a number that the text still spells in full.
        (Some(structured), Some(text)) if is_huge(&structured) && is_inexact_json(text) => (*text).into(),
        (Some(structured), _) if !as_text || structured.is_string() || texts.is_empty() => structured,
        _ if as_text => texts.join("\n").into(),
        _ => match blocks {
            [] => Value::Null,
            [block] => block_value(block, returns),
            _ => {
                let item = if let Type::List(item, _) = returns { item } else { &Type::Any };
                blocks.iter().map(|block| block_value(block, item)).collect()
            }
        },
    })
}

fn text_of(block: &Value) -> Option<&str> {
    block["text"].as_str().filter(|_| block["type"] == "text")
}

fn block_value(block: &Value, ty: &Type) -> Value {
    let Some(text) = text_of(block) else { return block.clone() };
    match exact_json(text).filter(|_| !is_text(ty)) {
        // Unless a type says otherwise, `1.10` or `12e3` may well be a version or an id.
        Some(Value::Number(number)) if *ty == Type::Any && number.to_string() != text.trim() => text.into(),
        Some(value) => value,
        None => text.into(),
    }
}

fn exact_json(text: &str) -> Option<Value> {
    from_json(&Source::new("result", text), "result").ok()
}

fn is_inexact_json(text: &str) -> bool {
    serde_json::from_str::<Value>(text).is_ok() && exact_json(text).is_none()
}

/// Whether it holds a float that may have been a whole number of more than 64 bits.
fn is_huge(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.is_f64() && number.as_f64().is_some_and(|float| float.abs() >= 2f64.powi(63)),
        Value::Array(items) => items.iter().any(is_huge),
        Value::Object(members) => members.values().any(is_huge),
        _ => false,
    }
}

fn is_text(ty: &Type) -> bool {
    match ty {
        Type::String(_) => true,
        Type::Enum(values) => values.iter().all(Value::is_string),
        Type::Union(alternatives) => alternatives.iter().all(|ty| *ty == Type::Null || is_text(ty)),
        _ => false,
    }
}
