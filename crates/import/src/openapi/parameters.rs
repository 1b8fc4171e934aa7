//! Path, query, header and cookie parameters.

use indexmap::IndexMap;
use intentc_base::Diagnostic;
use intentc_ir::{Field, Type};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Draft, Endpoint, Format, HttpCall, Importer, Location, Node, Parameter, Scheme, Style, Version, unused};
use crate::schema::Direction;

/// Headers that the backend writes. A value in one of them could change where a request goes or where it ends.
const MANAGED: [&str; 6] = ["accept", "content-type", "content-length", "transfer-encoding", "connection", "host"];

pub(super) struct Declared<'a> {
    pub name: &'a str,
    /// As the document spells it, which in 2.0 may be `body` or `formData`.
    pub location: &'a str,
    pub node: Node<'a>,
}

/// The path's parameters and the operation's, which override them.
pub(super) fn declared<'a>(endpoint: &Endpoint<'a>) -> Result<Vec<Declared<'a>>, Diagnostic> {
    let mut all = IndexMap::new();
    for owner in endpoint.items.iter().rev().chain([&endpoint.operation]) {
        for node in owner.items("parameters")? {
            let node = node.resolved()?;
            let new = Declared { name: node.needed_text("name")?, location: node.needed_text("in")?, node };
            let name = match new.location {
                "body" => String::new(),
                "header" => new.name.to_ascii_lowercase(),
                _ => new.name.to_owned(),
            };
            all.insert((new.location, name), new);
        }
    }
    Ok(all.into_values().collect())
}

/// `style` and `explode`, or 2.0's `collectionFormat`.
pub(super) fn style(node: &Node, location: Location, version: Version) -> Result<(Style, bool), Diagnostic> {
    let is_named = matches!(location, Location::Query | Location::Cookie);
    let usual = if is_named { Style::Form } else { Style::Simple };
    if version == Version::Two {
        return match node.text("collectionFormat").unwrap_or("csv") {
            "csv" => Ok((usual, false)),
            "ssv" => Ok((Style::SpaceDelimited, false)),
            "tsv" => Ok((Style::TabDelimited, false)),
            "pipes" => Ok((Style::PipeDelimited, false)),
            "multi" if is_named => Ok((Style::Form, true)),
            other => Err(node.fault(format!("`collectionFormat: {other}` is not allowed here"))),
        };
    }
    let style = match (node.text("style"), location) {
        (None, _) | (Some("simple"), Location::Path | Location::Header) => usual,
        (Some("form"), Location::Query | Location::Cookie) => usual,
        (Some("label"), Location::Path) => Style::Label,
        (Some("matrix"), Location::Path) => Style::Matrix,
        (Some("spaceDelimited"), Location::Query) => Style::SpaceDelimited,
        (Some("pipeDelimited"), Location::Query) => Style::PipeDelimited,
        (Some("deepObject"), Location::Query) => Style::DeepObject,
        (Some(other), _) => return Err(node.fault(format!("`style: {other}` is not allowed here"))),
    };
    Ok((style, node.flag("explode")?.unwrap_or(style == Style::Form)))
}

/// Whether a security scheme fills this parameter, so that its value must not be an operand.
fn is_credential(call: &HttpCall, location: Location, name: &str) -> bool {
    call.security.iter().flatten().any(|(_, scheme)| match (scheme, location) {
        (Scheme::Bearer | Scheme::Basic, Location::Header) => name.eq_ignore_ascii_case("authorization"),
        (Scheme::Header(key), Location::Header) => key.eq_ignore_ascii_case(name),
        (Scheme::Query(key), Location::Query) | (Scheme::Cookie(key), Location::Cookie) => key == name,
        _ => false,
    })
}

impl<'a> Importer<'a> {
    pub(super) fn parameters(
        &mut self,
        endpoint: &Endpoint,
        declared: &[Declared<'a>],
        draft: &mut Draft,
    ) -> Result<(), Diagnostic> {
        let path = draft.call.path.clone();
        let slots = path.split('{').skip(1).map(|rest| Some(rest.split_once('}')?.0)).collect::<Option<Vec<&str>>>();
        let slots = slots.ok_or_else(|| endpoint.operation.fault("a `{` in the path is never closed"))?;
        for &slot in &slots {
            let is_declared = declared.iter().any(|other| other.location == "path" && other.name == slot);
            if !is_declared && draft.params.insert(slot.to_owned(), Field::new(Type::string())).is_none() {
                let cause = format!("no parameter describes `{{{slot}}}`, so it is taken to be a string");
                self.warnings.push(endpoint.operation.warning(cause));
                let parameter =
                    Parameter { location: Location::Path, name: None, style: Style::Simple, explode: false };
                draft.call.parameters.insert(slot.to_owned(), parameter);
            }
        }
        for &Declared { name, location: spelt, ref node } in declared {
            if self.version == Version::Two && matches!(spelt, "body" | "formData") {
                continue;
            }
            let location = Location::deserialize(Value::from(spelt))
                .map_err(|_| node.fault(format!("a parameter cannot be `in: {spelt}`")))?;
            match (location, name.to_ascii_lowercase().as_str()) {
                _ if is_credential(&draft.call, location, name) => {}
                (Location::Header, header) if MANAGED.contains(&header) => {}
                (Location::Header, "idempotency-key") => draft.call.idempotency_header = Some(name.to_owned()),
                (Location::Header, "authorization") => {
                    let warning = node.warning("`Authorization` holds a secret, so it is not a parameter");
                    self.warnings.push(warning.help("`headers` in the backend's settings can send it"));
                }
                (Location::Path, _) if !slots.contains(&name) => {
                    self.warnings.push(node.warning(format!("`{name}` is left out: `{path}` has no place for it")));
                }
                _ => {
                    let operand = match draft.params.contains_key(name) {
                        false => name.to_owned(),
                        true => unused(format!("{spelt}_{name}"), |other| {
                            draft.params.contains_key(other) || declared.iter().any(|declared| declared.name == other)
                        }),
                    };
                    let (style, explode) = match node.members("content")?.first() {
                        Some((media_type, _)) if Format::of(media_type) == Format::Json => (Style::Json, false),
                        _ => style(node, location, self.version)?,
                    };
                    let mut field = self.field(node)?;
                    field.optional &= location != Location::Path;
                    let name = Some(name.to_owned()).filter(|name| *name != operand);
                    draft.call.parameters.insert(operand.clone(), Parameter { location, name, style, explode });
                    draft.params.insert(operand, field);
                }
            }
        }
        Ok(())
    }

    pub(super) fn field(&mut self, parameter: &Node<'a>) -> Result<Field, Diagnostic> {
        let content = parameter.members("content")?.into_iter().next();
        let schema = parameter.get("schema").or_else(|| content?.1.get("schema"));
        let ty = match &schema {
            Some(schema) => self.schemas.convert(schema.value, &schema.place, Direction::Sent)?,
            None => self.schemas.convert(&inline_schema(parameter.value), &parameter.place, Direction::Sent)?,
        };
        let mut sources = vec![parameter.clone()];
        sources.extend(schema.and_then(|schema| schema.chain().ok()).unwrap_or_default());
        let optional = parameter.flag("required")? != Some(true);
        let default = sources.iter().find_map(|source| source.get("default")).filter(|_| optional);
        let description = sources.iter().find_map(Node::summary);
        Ok(Field { ty, optional, default: default.map(|default| default.value.clone()), description })
    }
}

/// In 2.0 a parameter is its own schema, but for the keywords that mean something else there.
fn inline_schema(parameter: &Value) -> Value {
    if parameter["type"] == "file" {
        return json!({ "type": "string", "format": "binary" });
    }
    let own =
        ["name", "in", "required", "description", "collectionFormat", "allowEmptyValue", "style", "explode", "content"];
    let members = parameter.as_object().into_iter().flatten().filter(|(key, _)| !own.contains(&key.as_str()));
    members.map(|(key, value)| (key.clone(), value.clone())).collect()
}
