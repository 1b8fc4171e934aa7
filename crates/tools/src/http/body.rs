//! From operands to a request's body. A string is always content, and never the name of a file.

use std::io::Read;

use intentc_import::openapi::{Body, Encoding, Format};
use intentc_ir::Arguments;
use reqwest::blocking::multipart::{Form, Part};
use serde_json::Value;

use super::style::{Escape, Writer, query, text};

/// The media type and the bytes, unless the body is left out.
pub(super) fn write(body: &Body, args: &Arguments) -> Result<Option<(String, Vec<u8>)>, String> {
    let value = match &body.operand {
        Some(operand) => args.get(operand).cloned(),
        None => {
            let given = body.fields.iter().filter_map(|name| Some((name.clone(), args.get(name)?.clone())));
            Some(given.collect::<Arguments>()).filter(|given| body.required || !given.is_empty()).map(Value::Object)
        }
    };
    let Some(value) = value else { return Ok(None) };
    let content = match body.format {
        Format::Json => value.to_string(),
        Format::Text => text(&value),
        Format::Form => {
            let fields = fields(body, &value, Escape::Url)?.into_iter();
            query(&fields.map(|field| (field.name, field.content)).collect::<Vec<_>>())
        }
        Format::Multipart => return multipart(fields(body, &value, Escape::Nothing)?).map(Some),
    };
    Ok(Some((body.media_type.clone(), content.into_bytes())))
}

struct FormField {
    name: String,
    content: String,
    media_type: Option<String>,
    file: bool,
}

fn fields(body: &Body, value: &Value, escape: Escape) -> Result<Vec<FormField>, String> {
    let members = value.as_object().ok_or("the body is a form, so it must be a record")?;
    let usual = Encoding::default();
    let mut fields = Vec::new();
    for (name, value) in members.iter().filter(|(_, value)| !value.is_null()) {
        let &Encoding { style, explode, ref media_type, file } = body.encoding.get(name).unwrap_or(&usual);
        if let Some(style) = style.filter(|_| !file) {
            let pairs =
                Writer { style, explode, escape }.pairs(name, value).map_err(|cause| format!("`{name}`: {cause}"))?;
            for (key, content) in pairs {
                if key != *name && (body.fields.contains(&key) || members.contains_key(&key)) {
                    return Err(format!("`{name}`: its member `{key}` would be read as another field"));
                }
                fields.push(FormField { name: key, content, media_type: None, file });
            }
            continue;
        }
        let is_json = !file && media_type.as_deref().is_some_and(|declared| Format::of(declared) == Format::Json);
        let items = value.as_array().filter(|_| !is_json).map_or(std::slice::from_ref(value), Vec::as_slice);
        for item in items.iter().filter(|item| !item.is_null()) {
            let implied = match item {
                _ if file => Some("application/octet-stream"),
                Value::Array(_) | Value::Object(_) => Some("application/json"),
                _ => None,
            };
            let content = escape.apply(&if is_json { item.to_string() } else { text(item) });
            let media_type = media_type.as_deref().or(implied).map(str::to_owned);
            fields.push(FormField { name: name.clone(), content, media_type, file });
        }
    }
    Ok(fields)
}

fn multipart(fields: Vec<FormField>) -> Result<(String, Vec<u8>), String> {
    let mut form = Form::new().percent_encode_noop();
    for FormField { name, content, media_type, file } in fields {
        if name.contains(|c: char| c.is_control() || matches!(c, '"' | '\\')) {
            return Err(format!("{name:?} cannot be the name of a part"));
        }
        let mut part = Part::text(content);
        if let Some(media_type) = media_type {
            part = part.mime_str(&media_type).map_err(|_| format!("`{name}`: `{media_type}` is not a media type"))?;
        }
        form = form.part(name.clone(), if file { part.file_name(name) } else { part });
    }
    let media_type = format!("multipart/form-data; boundary={}", form.boundary());
    // Held whole, so that a failure to connect is not reported as a broken stream.
    let mut bytes = Vec::new();
    form.into_reader().read_to_end(&mut bytes).map_err(|cause| cause.to_string())?;
    Ok((media_type, bytes))
}
