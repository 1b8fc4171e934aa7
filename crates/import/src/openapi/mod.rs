//! OpenAPI 2.0, 3.0 and 3.1.

mod body;
mod call;
mod node;
mod parameters;
mod responses;
mod service;

use std::collections::HashSet;

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics};
use intentc_ir::{Effect, Extension, Field, Operation};
use serde_json::{Value, json};

use crate::document::nodes;
use crate::schema::Schemas;
use crate::{Dialect, Import};
pub use call::{Body, Encoding, Format, HttpCall, Location, Parameter, Scheme, Style};
use node::Node;
pub use service::Service;

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];
/// Any number of paths can share one long list of parameters. The calls may have this many nodes, and four more for each
/// of the document's.
const SPARE_NODES: usize = 200_000;

#[derive(Clone, Copy, PartialEq)]
enum Version {
    Two,
    Three,
}

/// One method under one path.
struct Endpoint<'a> {
    method: &'a str,
    path: &'a str,
    operation: Node<'a>,
    /// The path item, and those that its `$ref` leads to.
    items: Vec<Node<'a>>,
}

/// An operation as it is put together.
struct Draft {
    params: IndexMap<String, Field>,
    call: HttpCall,
}

struct Importer<'a> {
    root: Node<'a>,
    version: Version,
    schemas: Schemas<'a>,
    service: Service,
    /// The server of the operations that name none of their own.
    server: Option<String>,
    warnings: Diagnostics,
}

pub(crate) fn import(document: &Value, name: &str) -> Result<Import, Diagnostics> {
    let root = Node::root(document);
    let version = version(&root)?;
    let endpoints = endpoints(&root)?;
    let mut importer = Importer {
        root,
        version,
        schemas: Schemas::new(document, name),
        service: Service::default(),
        server: None,
        warnings: Diagnostics::default(),
    };
    importer.find_server(&endpoints)?;

    let declared: HashSet<String> = endpoints.iter().filter_map(Endpoint::id).collect();
    let mut operations = IndexMap::new();
    let mut faults = Diagnostics::default();
    let mut spare = SPARE_NODES + 4 * nodes(document);
    for endpoint in &endpoints {
        let is_taken = |name: &str| declared.contains(name) || operations.contains_key(name);
        let name = endpoint.id().unwrap_or_else(|| unused(endpoint.made_up_name(), is_taken));
        let operation = match operations.contains_key(&name) {
            true => Err(endpoint.operation.fault("an earlier operation has the same `operationId`")),
            false => importer.operation(endpoint),
        };
        match operation {
            Ok(operation) => {
                let too_far = || endpoint.operation.fault("the references expand too far");
                spare = spare.checked_sub(operation.call.as_ref().map_or(0, nodes)).ok_or_else(too_far)?;
                operations.insert(name, operation);
            }
            Err(mut fault) => {
                fault.message = format!("{name}: {}", fault.message);
                faults.push(fault);
            }
        }
    }
    let (types, mut warnings) = importer.schemas.finish();
    let mut seen = HashSet::new();
    warnings.extend(importer.warnings.into_iter().filter(|warning| seen.insert(warning.message.clone())));
    let extension = Extension::new(types, operations);
    faults.or(Import { dialect: Dialect::OpenApi, extension, service: Some(importer.service), warnings })
}

fn version(root: &Node) -> Result<Version, Diagnostic> {
    let node = root.get("openapi").or_else(|| root.get("swagger"));
    let node = node.ok_or_else(|| root.fault("the document has no `openapi` or `swagger` version"))?;
    let spelling = spelling(node.value);
    match spelling.split('.').take(2).collect::<Vec<_>>()[..] {
        ["2"] | ["2", "0"] => Ok(Version::Two),
        ["3"] | ["3", "0" | "1"] => Ok(Version::Three),
        _ => Err(node.fault(format!("version {spelling} is not one of 2.0, 3.0 and 3.1"))),
    }
}

/// Unquoted in YAML, what is meant as text may have been read as a number.
fn spelling(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn endpoints<'a>(root: &Node<'a>) -> Result<Vec<Endpoint<'a>>, Diagnostic> {
    let mut endpoints: Vec<Endpoint> = Vec::new();
    for (path, item) in root.members("paths")? {
        if path.starts_with("x-") || item.value.is_null() {
            continue;
        }
        if !path.starts_with('/') {
            return Err(item.fault("a path must begin with `/`"));
        }
        let items = item.chain()?;
        let mut methods = HashSet::new();
        for item in &items {
            for (method, operation) in item.own_members()? {
                if METHODS.contains(&method.to_ascii_lowercase().as_str()) && methods.insert(method) {
                    let operation = operation.resolved()?;
                    operation.own_members()?;
                    endpoints.push(Endpoint { method, path, operation, items: items.clone() });
                }
            }
        }
    }
    if endpoints.is_empty() { Err(root.fault("the document has no operations under `paths`")) } else { Ok(endpoints) }
}

/// `name`, with a number after it if it is taken.
fn unused(name: String, is_taken: impl Fn(&str) -> bool) -> String {
    let (mut candidate, mut number) = (name.clone(), 1);
    while is_taken(&candidate) {
        number += 1;
        candidate = format!("{name}_{number}");
    }
    candidate
}

impl Endpoint<'_> {
    fn id(&self) -> Option<String> {
        self.operation.get("operationId").map(|id| spelling(id.value)).filter(|id| !id.trim().is_empty())
    }

    fn made_up_name(&self) -> String {
        let words = self.path.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.fold(self.method.to_ascii_lowercase(), |name, word| format!("{name}_{word}"))
    }
}

impl<'a> Importer<'a> {
    fn operation(&mut self, endpoint: &Endpoint<'a>) -> Result<Operation, Diagnostic> {
        let call = HttpCall {
            method: endpoint.method.to_ascii_uppercase(),
            // A fragment only tells two entries of `paths` apart, and is never sent.
            path: endpoint.path.split('#').next().unwrap_or_default().to_owned(),
            server: self.own_server(endpoint)?,
            security: self.security(endpoint)?,
            ..HttpCall::default()
        };
        let mut draft = Draft { params: IndexMap::new(), call };
        let declared = parameters::declared(endpoint)?;
        self.parameters(endpoint, &declared, &mut draft)?;
        self.body(endpoint, &declared, &mut draft)?;
        let returns = self.returns(endpoint, &mut draft.call)?;
        let effect = match &draft.call {
            call if call.is_safe() => Effect::Read,
            HttpCall { idempotency_header: Some(_), .. } => Effect::Idempotent,
            _ => Effect::Write,
        };
        let summary = [&endpoint.operation].into_iter().chain(&endpoint.items).find_map(Node::summary);
        Ok(Operation {
            description: summary.unwrap_or_else(|| format!("{} {}", draft.call.method, endpoint.path)),
            effect,
            params: draft.params,
            returns,
            untrusted: true,
            call: Some(json!(draft.call)),
            ..Operation::default()
        })
    }

    /// 2.0's `consumes` or `produces`: the operation's, or else the document's.
    fn media_types(&self, endpoint: &Endpoint<'a>, key: &str) -> Result<Vec<&'a str>, Diagnostic> {
        let owner = if endpoint.operation.get(key).is_some() { &endpoint.operation } else { &self.root };
        let text = |item: &Node<'a>| item.value.as_str().ok_or_else(|| item.fault("this must be a media type"));
        owner.items(key)?.iter().map(text).collect()
    }
}
