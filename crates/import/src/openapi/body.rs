//! Request bodies.

use indexmap::IndexMap;
use intentc_base::Diagnostic;
use intentc_ir::{Field, Type};

use super::call::essence;
use super::parameters::{Declared, style};
use super::{Body, Draft, Encoding, Endpoint, Format, Importer, Location, Node, Version, unused};
use crate::schema::Direction;

/// A media type, and the schema of what is written in it.
pub(super) struct Content<'a> {
    pub media_type: &'a str,
    pub schema: Option<Node<'a>>,
    /// The Media Type Object, which 2.0 lacks.
    node: Option<Node<'a>>,
}

impl Content<'_> {
    pub fn format(&self) -> Format {
        match essence(self.media_type).as_str() {
            // Generators write these for JSON of no declared media type.
            "*/*" | "application/*" if self.schema.as_ref().is_some_and(|schema| !is_file(schema)) => Format::Json,
            _ => Format::of(self.media_type),
        }
    }
}

/// A body before its operands are named.
struct Offered {
    body: Body,
    whole: Field,
    /// Its schema welcomes fields that it does not name.
    open: bool,
}

pub(super) fn is_file(schema: &Node) -> bool {
    schema.resolved().is_ok_and(|schema| {
        schema.text("format") == Some("binary")
            || schema.text("type") == Some("file")
            || (schema.get("contentMediaType").is_some() && schema.get("contentEncoding").is_none())
    })
}

fn holds_files(ty: &Type) -> bool {
    match ty {
        Type::String(rules) => rules.format.as_deref() == Some("binary"),
        Type::List(item, _) => holds_files(item),
        Type::Union(alternatives) => alternatives.iter().any(holds_files),
        _ => false,
    }
}

fn unnamed(format: Format, media_type: &str, required: bool) -> Body {
    let media_type = match format {
        _ if !media_type.contains('*') => media_type,
        Format::Json => "application/json",
        _ if media_type.starts_with("text/") => "text/plain",
        _ => "application/octet-stream",
    };
    let media_type = media_type.to_owned();
    Body { format, media_type, required, operand: None, fields: Vec::new(), encoding: IndexMap::new() }
}

impl<'a> Importer<'a> {
    pub(super) fn body(
        &mut self,
        endpoint: &Endpoint<'a>,
        declared: &[Declared<'a>],
        draft: &mut Draft,
    ) -> Result<(), Diagnostic> {
        let in_form: Vec<&Declared> = declared.iter().filter(|parameter| parameter.location == "formData").collect();
        let holder = match self.version {
            Version::Two => {
                declared.iter().find(|parameter| parameter.location == "body").map(|body| body.node.clone())
            }
            Version::Three => endpoint.operation.get("requestBody").map(|body| body.resolved()).transpose()?,
        };
        let offered = match holder {
            Some(holder) if !in_form.is_empty() => {
                return Err(holder.fault("there cannot be both a body and `formData`"));
            }
            Some(holder) => self.described_body(endpoint, &holder)?,
            None if in_form.is_empty() => None,
            None => Some(self.form_data(endpoint, &in_form)?),
        };
        let Some(Offered { mut body, whole, open }) = offered else { return Ok(()) };
        let is_free = |name: &String| !draft.params.contains_key(name);
        match whole.ty {
            Type::Record { fields, rest }
                if !open && fields.keys().all(is_free) && (rest.is_none() || !fields.is_empty()) =>
            {
                body.fields = fields.keys().cloned().collect();
                draft.params.extend(fields);
            }
            _ => {
                let operand = unused("body".to_owned(), |name| draft.params.contains_key(name));
                draft.params.insert(operand.clone(), whole);
                body.operand = Some(operand);
            }
        }
        draft.call.body = Some(body);
        Ok(())
    }

    /// The best of the forms in which a body or a response comes. `key` is where 2.0 lists them.
    pub(super) fn content(
        &self,
        endpoint: &Endpoint<'a>,
        holder: &Node<'a>,
        key: &str,
    ) -> Result<Option<Content<'a>>, Diagnostic> {
        let offers: Vec<Content> = match (self.version, holder.get("schema")) {
            (Version::Two, None) => Vec::new(),
            (Version::Two, schema) => {
                let mut media_types = self.media_types(endpoint, key)?;
                if media_types.is_empty() {
                    media_types.push("*/*");
                }
                media_types
                    .into_iter()
                    .map(|media_type| Content { media_type, schema: schema.clone(), node: None })
                    .collect()
            }
            (Version::Three, _) => {
                let offers = holder.members("content")?.into_iter();
                offers
                    .map(|(media_type, node)| Content { media_type, schema: node.get("schema"), node: Some(node) })
                    .collect()
            }
        };
        Ok(offers.into_iter().min_by_key(|offer| (offer.format(), essence(offer.media_type) != "application/json")))
    }

    fn described_body(&mut self, endpoint: &Endpoint<'a>, holder: &Node<'a>) -> Result<Option<Offered>, Diagnostic> {
        let Some(content) = self.content(endpoint, holder, "consumes")? else {
            self.warnings.push(holder.warning("the body has no content, so none is sent"));
            return Ok(None);
        };
        let mut body = unnamed(content.format(), content.media_type, holder.flag("required")? == Some(true));
        let schema = content.schema.as_ref();
        let ty = schema.map(|schema| self.schemas.convert(schema.value, &schema.place, Direction::Sent)).transpose()?;
        let ty = match (body.format, ty.unwrap_or_default()) {
            (Format::Form | Format::Multipart, Type::Any) => Type::map(Type::Any),
            (
                Format::Text,
                ty @ (Type::String(_) | Type::Enum(_) | Type::Boolean | Type::Integer(_) | Type::Float(_)),
            ) => ty,
            (Format::Text, _) => Type::string(),
            (_, ty) => ty,
        };
        let schema = schema.and_then(|schema| schema.resolved().ok());
        if matches!(body.format, Format::Form | Format::Multipart) {
            body.encoding = encodings(&content, body.format, schema.as_ref(), &ty)?;
        }
        let open = matches!(&ty, Type::Record { rest: Some(rest), .. } if **rest != Type::Any)
            || schema
                .and_then(|schema| schema.get("additionalProperties"))
                .is_some_and(|others| *others.value != false);
        let description = match body.format {
            Format::Text => Some(format!("The content itself, as {}", body.media_type)),
            _ => holder.summary(),
        };
        Ok(Some(Offered { whole: Field { ty, optional: !body.required, default: None, description }, body, open }))
    }

    /// 2.0 describes a form one parameter at a time.
    fn form_data(&mut self, endpoint: &Endpoint<'a>, parameters: &[&Declared<'a>]) -> Result<Offered, Diagnostic> {
        let consumes: Vec<Format> = self.media_types(endpoint, "consumes")?.into_iter().map(Format::of).collect();
        let only_multipart = consumes.contains(&Format::Multipart) && !consumes.contains(&Format::Form);
        let mut body = match only_multipart || parameters.iter().any(|parameter| is_file(&parameter.node)) {
            true => unnamed(Format::Multipart, "multipart/form-data", false),
            false => unnamed(Format::Form, "application/x-www-form-urlencoded", false),
        };
        let mut fields = IndexMap::new();
        for &&Declared { name, ref node, .. } in parameters {
            let field = self.field(node)?;
            body.required |= !field.optional;
            if holds_files(&field.ty) {
                body.encoding.insert(name.to_owned(), Encoding { file: true, ..Encoding::default() });
            } else if node.text("type") == Some("array") {
                let (style, explode) = style(node, Location::Query, Version::Two)?;
                body.encoding.insert(name.to_owned(), Encoding { style: Some(style), explode, ..Encoding::default() });
            }
            fields.insert(name.to_owned(), field);
        }
        let whole = Field { optional: !body.required, ..Field::new(Type::Record { fields, rest: None }) };
        Ok(Offered { body, whole, open: false })
    }
}

fn encodings(
    content: &Content,
    format: Format,
    schema: Option<&Node>,
    ty: &Type,
) -> Result<IndexMap<String, Encoding>, Diagnostic> {
    let mut encodings: IndexMap<String, Encoding> = IndexMap::new();
    for (name, node) in content.node.as_ref().map(|node| node.members("encoding")).transpose()?.unwrap_or_default() {
        let encoding = encodings.entry(name.to_owned()).or_default();
        if node.get("style").or_else(|| node.get("explode")).is_some() {
            let (style, explode) = style(&node, Location::Query, Version::Three)?;
            (encoding.style, encoding.explode) = (Some(style), explode);
        }
        let mut media_types = node.text("contentType").unwrap_or_default().split(',').map(str::trim);
        encoding.media_type = media_types.find(|one| !one.is_empty() && !one.contains('*')).map(str::to_owned);
    }
    if let (Format::Multipart, Type::Record { fields, .. }) = (format, ty) {
        for (name, field) in fields {
            let property = schema.and_then(|schema| schema.get("properties")?.get(name)?.resolved().ok());
            let property = property.map(|property| property.get("items").unwrap_or(property));
            if holds_files(&field.ty) || property.as_ref().is_some_and(is_file) {
                let encoding = encodings.entry(name.clone()).or_default();
                let declared = property.and_then(|property| property.text("contentMediaType"));
                encoding.file = true;
                encoding.media_type = encoding.media_type.take().or(declared.map(str::to_owned));
            }
        }
    }
    Ok(encodings)
}
