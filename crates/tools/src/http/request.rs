//! From operands to a request. A fault here means that nothing was sent.

use std::collections::HashMap;

use intentc_import::openapi::{HttpCall, Location, Scheme, Style};
use intentc_run::Call;
use percent_encoding::percent_decode_str;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Url};
use serde_json::Value;

use super::body;
use super::credentials::Presented;
use super::style::{Escape, Writer, query};

pub(super) struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
    /// The credentials in the query, which a redirect may leave out.
    pub keys: Vec<(String, String)>,
    /// Both its method and its operation say that it changes nothing.
    pub only_reads: bool,
}

#[derive(Default)]
struct Parts {
    slots: HashMap<String, String>,
    query: Vec<(String, String)>,
    headers: HeaderMap,
    cookies: Vec<String>,
}

impl Request {
    pub fn new(base: &Url, http: &HttpCall, call: &Call, credentials: &[Presented]) -> Result<Request, String> {
        let method = http.method.parse().map_err(|_| format!("`{}` is not an HTTP method", http.method))?;
        let only_reads = http.is_safe() && !call.operation.effect.writes();
        let in_body = |operand: &String| {
            http.body
                .as_ref()
                .is_some_and(|body| body.operand.as_ref() == Some(operand) || body.fields.contains(operand))
        };
        if let Some(stray) = call.args.keys().find(|name| !http.parameters.contains_key(*name) && !in_body(name)) {
            return Err(format!("the request has no place for `{stray}`"));
        }
        let mut parts = Parts::default();
        for operand in http.parameters.keys() {
            if let Some(value) = call.args.get(operand) {
                parts.parameter(http, operand, value, only_reads).map_err(|cause| format!("`{operand}`: {cause}"))?;
            }
        }
        let (media_type, body) =
            http.body.as_ref().map(|body| body::write(body, call.args)).transpose()?.flatten().unzip();
        for (name, value) in [("Accept", &http.accept), ("Content-Type", &media_type)] {
            value.iter().try_for_each(|value| parts.header(name, value))?;
        }
        http.idempotency_header.iter().try_for_each(|name| parts.header(name, call.idempotency_key))?;
        let mut keys = Vec::new();
        for Presented { location, name, value } in credentials {
            match location {
                Location::Query => keys.push((name.clone(), Escape::Url.apply(value))),
                Location::Cookie => parts.cookies.push(format!("{name}={value}")),
                Location::Header | Location::Path => parts.header(name, value)?,
            }
        }
        if !parts.cookies.is_empty() {
            parts.headers.insert("cookie", header_value("Cookie", &parts.cookies.join("; "))?);
        }
        parts.query.extend(keys.clone());
        let url = parts.url(base, &http.path)?;
        // Some servers refuse a POST that gives no length.
        if body.is_none() && matches!(method, Method::POST | Method::PUT | Method::PATCH) {
            parts.header("Content-Length", "0")?;
        }
        Ok(Request { method, url, headers: parts.headers, body, keys, only_reads })
    }
}

impl Parts {
    fn parameter(&mut self, http: &HttpCall, operand: &str, value: &Value, only_reads: bool) -> Result<(), String> {
        let parameter = &http.parameters[operand];
        let name = parameter.name.as_deref().unwrap_or(operand);
        let writer = |escape| Writer { style: parameter.style, explode: parameter.explode, escape };
        let is_empty =
            value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(|map| map.is_empty());
        let is_empty = is_empty && parameter.style != Style::Json;
        match parameter.location {
            Location::Path if is_empty || value.is_null() || value == "" => {
                return Err("a part of the path cannot be empty".to_owned());
            }
            Location::Path => drop(self.slots.insert(name.to_owned(), writer(Escape::Url).inline(name, value)?)),
            Location::Header if value.is_null() => {}
            Location::Header => self.header(name, &writer(Escape::Nothing).inline(name, value)?)?,
            // "Delete these none" must not arrive as "delete, with no filter".
            Location::Query if is_empty && !only_reads => {
                return Err("it is empty, which a query cannot tell from leaving it out".to_owned());
            }
            location @ (Location::Query | Location::Cookie) => {
                let escape = if location == Location::Query { Escape::Url } else { Escape::Cookie };
                for (key, value) in writer(escape).pairs(name, value)? {
                    if key != name && is_spoken_for(http, location, &key) {
                        return Err(format!("its member `{key}` would be read as another parameter"));
                    }
                    match location {
                        Location::Query => self.query.push((key, value)),
                        _ => self.cookies.push(format!("{}={value}", escape.apply(&key).replace('=', "%3D"))),
                    }
                }
            }
        }
        Ok(())
    }

    fn header(&mut self, name: &str, value: &str) -> Result<(), String> {
        let header = HeaderName::try_from(name).map_err(|_| format!("`{name}` cannot be the name of a header"))?;
        if header == "cookie" {
            self.cookies.push(value.to_owned());
        } else {
            self.headers.insert(header, header_value(name, value)?);
        }
        Ok(())
    }

    fn url(&self, base: &Url, template: &str) -> Result<Url, String> {
        let (path, fixed_query) = template.split_once('?').unwrap_or((template, ""));
        let mut segments = Vec::new();
        for segment in path.split('/') {
            let filled = self.fill(segment)?;
            if segment.contains('{') && (filled.is_empty() || has_dot_segment(&filled)) {
                return Err(format!(
                    "`{segment}` cannot be empty, `.` or `..`, or hold such a step: the path would change"
                ));
            }
            segments.push(filled);
        }
        let mut url = base.clone();
        url.set_path(&format!("{}{}", base.path().trim_end_matches('/'), segments.join("/")));
        let queries = [self.fill(fixed_query)?, query(&self.query)].into_iter().filter(|query| !query.is_empty());
        url.set_query(queries.reduce(|fixed, given| format!("{fixed}&{given}")).as_deref());
        Ok(url)
    }

    fn fill(&self, mut template: &str) -> Result<String, String> {
        let mut filled = String::new();
        while let Some((before, (name, after))) =
            template.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            filled.push_str(before);
            filled.push_str(self.slots.get(name).ok_or_else(|| format!("the path needs `{name}`"))?);
            template = after;
        }
        Ok(filled + template)
    }
}

fn header_value(name: &str, value: &str) -> Result<HeaderValue, String> {
    let mut value = HeaderValue::from_bytes(value.as_bytes())
        .map_err(|_| format!("the header `{name}` cannot hold a line break or a control character"))?;
    value.set_sensitive(true);
    Ok(value)
}

/// Whether a parameter or a credential has this name in the query or among the cookies.
fn is_spoken_for(http: &HttpCall, location: Location, key: &str) -> bool {
    let mut parameters = http.parameters.iter().filter(|(_, parameter)| parameter.location == location);
    let mut schemes = http.security.iter().flat_map(|alternative| alternative.values());
    parameters.any(|(operand, parameter)| parameter.name.as_ref().unwrap_or(operand) == key)
        || schemes.any(|scheme| matches!(scheme, Scheme::Query(name) | Scheme::Cookie(name) if name == key))
}

/// Proxies and servers decode a path, some more than once, before they resolve its `.` and `..`.
fn has_dot_segment(segment: &str) -> bool {
    let mut decoded = segment.to_owned();
    for _ in 0..8 {
        decoded = percent_decode_str(&decoded).decode_utf8_lossy().into_owned();
    }
    decoded.chars().all(|c| matches!(c, '/' | '\\'))
        || decoded.split(['/', '\\']).any(|step| matches!(step.split(';').next(), Some("." | "..")))
}
