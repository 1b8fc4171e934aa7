//! MCP tool lists and function definitions.

use std::collections::HashSet;

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics, Hash};
use intentc_ir::{Effect, Extension, Field, Operation, Type};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::schema::{Direction, Schemas, either};
use crate::{Dialect, Import};

/// Where MCP, Anthropic and OpenAI each put the schema of the arguments.
const INPUTS: [&str; 3] = ["inputSchema", "input_schema", "parameters"];

/// The `call` of an operation that came from a tool list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct McpCall {
    /// In the server's own spelling.
    pub tool: String,
    /// Of the tool as it was imported.
    pub fingerprint: Hash,
}

impl McpCall {
    /// `tool` is one item of a `tools/list` result. Only what bears on a call counts, so that a list in a file and the
    /// same list from the server agree.
    pub fn of(tool: &Value) -> McpCall {
        let hints = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"]
            .map(|hint| &tool["annotations"][hint]);
        let described = (&tool["name"], &tool["description"], &tool["inputSchema"], &tool["outputSchema"], hints);
        McpCall {
            tool: tool["name"].as_str().unwrap_or_default().to_owned(),
            fingerprint: Hash::of("tool", 1, &described),
        }
    }
}

/// The tools that a live server listed.
pub fn import_tools(tools: &[Value], name: &str) -> Result<Import, Diagnostics> {
    import_list(tools, "#/tools", name, Dialect::Mcp)
}

pub(crate) fn import(document: &Value, name: &str) -> Result<Import, Diagnostics> {
    let found = ["", "/tools", "/result/tools", "/functions"]
        .into_iter()
        .find_map(|pointer| Some((pointer, document.pointer(pointer)?.as_array()?)));
    let Some((pointer, tools)) = found else {
        let fault = match document["error"]["message"].as_str() {
            Some(message) => bad_tools("#/error", &format!("this reply is an error, not a list of tools: {message}")),
            None => Diagnostic::error("bad-tools", "this is neither a list of tools nor an OpenAPI document"),
        };
        return Err(fault
            .help("give `{\"tools\": […]}`, a list of functions, or a document with `openapi` or `swagger`")
            .into());
    };
    let is_mcp = tools.is_empty() || tools.iter().any(|tool| tool.get("inputSchema").is_some());
    let dialect = if is_mcp { Dialect::Mcp } else { Dialect::Functions };
    let mut import = import_list(tools, &format!("#{pointer}"), name, dialect)?;
    let cursor = format!("{}/nextCursor", pointer.trim_end_matches("/tools"));
    if document.pointer(&cursor).is_some_and(|cursor| !cursor.is_null()) {
        let message = format!("at `#{cursor}`: this is one page of a longer list, so some tools are missing");
        let help = "import from the server itself, or join the pages into one list";
        import.warnings.push(Diagnostic::warning("partial-list", message).help(help));
    }
    Ok(import)
}

fn import_list(tools: &[Value], place: &str, name: &str, dialect: Dialect) -> Result<Import, Diagnostics> {
    let mut schemas = Schemas::new(&Value::Null, name);
    let mut operations = IndexMap::new();
    let mut names = HashSet::new();
    let (mut faults, mut warnings) = (Diagnostics::default(), Diagnostics::default());
    for (index, item) in tools.iter().enumerate() {
        let (definition, place) = match item.get("function").filter(|function| function.is_object()) {
            Some(function) => (function, format!("{place}/{index}/function")),
            None => (item, format!("{place}/{index}")),
        };
        let Some(own_name) = definition["name"].as_str().filter(|name| !name.is_empty()) else {
            faults.push(bad_tools(&place, "a tool must be an object with a `name`"));
            continue;
        };
        if !names.insert(own_name) {
            faults.push(bad_tools(&format!("{place}/name"), &format!("two tools are named `{own_name}`")));
            continue;
        }
        let tool = Tool { definition, place, prefix: format!("{name} {own_name}") };
        let about_tool = |mut diagnostic: Diagnostic| {
            diagnostic.message = format!("{own_name}: {}", diagnostic.message);
            diagnostic
        };
        let mut own_warnings = Vec::new();
        match tool.operation(&mut schemas, &mut own_warnings) {
            Ok(operation) => operations.extend([(own_name.to_owned(), operation)]),
            Err(fault) => faults.push(about_tool(fault)),
        }
        warnings.extend(own_warnings.into_iter().chain(schemas.take_warnings()).map(about_tool));
    }
    let (types, _) = schemas.finish();
    faults.or(Import { dialect, extension: Extension::new(types, operations), service: None, warnings })
}

struct Tool<'a> {
    definition: &'a Value,
    place: String,
    /// Of the names of its types.
    prefix: String,
}

impl<'a> Tool<'a> {
    fn operation(&self, schemas: &mut Schemas<'a>, warnings: &mut Vec<Diagnostic>) -> Result<Operation, Diagnostic> {
        let definition = self.definition;
        let params = match INPUTS.into_iter().find(|key| !definition[key].is_null()) {
            Some(key) => {
                let place = format!("{}/{key}", self.place);
                let ty = schemas.convert_root(&definition[key], &place, &self.prefix, Direction::Sent)?;
                parameters(ty, &definition[key], &place, warnings)?
            }
            None => self.no_parameters()?,
        };
        let returns = match &definition["outputSchema"] {
            Value::Null => Type::Any,
            schema => {
                let place = format!("{}/outputSchema", self.place);
                schemas.convert_root(schema, &place, &self.prefix, Direction::Received)?
            }
        };
        let hints = &definition["annotations"];
        let effect = match (hints["readOnlyHint"].as_bool(), hints["idempotentHint"].as_bool()) {
            (Some(true), _) => Effect::Read,
            (_, Some(true)) => Effect::Idempotent,
            _ => Effect::Write,
        };
        let descriptions = [&definition["description"], &definition["title"], &hints["title"]];
        Ok(Operation {
            description: descriptions.into_iter().find_map(Value::as_str).unwrap_or_default().to_owned(),
            effect,
            effect_assumed: effect == Effect::Write
                && hints["readOnlyHint"].is_null()
                && hints["destructiveHint"] != true,
            params,
            returns,
            untrusted: hints["openWorldHint"] != false,
            call: Some(json!(McpCall::of(definition))),
            ..Operation::default()
        })
    }

    /// A function may leave its parameters out. But one that has them under an unknown key must not lose them.
    fn no_parameters(&self) -> Result<IndexMap<String, Field>, Diagnostic> {
        let harmless =
            |key: &str| matches!(key, "annotations" | "outputSchema" | "execution" | "_meta" | "cache_control");
        let mut members = self.definition.as_object().into_iter().flatten();
        if let Some((key, _)) = members.find(|(key, value)| value.is_object() && !harmless(key)) {
            let fault = bad_tools(&self.place, &format!("this tool has no schema for its arguments, but has `{key}`"));
            return Err(fault.help("the schema goes under `inputSchema`, `input_schema` or `parameters`"));
        }
        match self.definition["type"].as_str() {
            None | Some("function" | "custom") => Ok(IndexMap::new()),
            Some(kind) => {
                let cause = format!("`{kind}` is a provider's own tool, whose parameters are not written here");
                Err(bad_tools(&self.place, &cause).help("take it out of the list"))
            }
        }
    }
}

/// The fields of the object `ty`. Of a union of objects, a field is needed only if each of them needs it.
fn parameters(
    ty: Type,
    schema: &Value,
    place: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Result<IndexMap<String, Field>, Diagnostic> {
    let mut warn =
        |cause: &str| warnings.push(Diagnostic::warning("unchecked-schema", format!("at `{place}`: {cause}")));
    let alternatives = match ty {
        // With no keyword of a schema at all, its members can only be parameters written without `properties`.
        Type::Any
            if schema
                .as_object()
                .is_some_and(|members| members.values().any(|member| member.get("type").is_some())) =>
        {
            let fault = bad_tools(place, "these look like parameters, but not like a schema");
            return Err(fault.help("put them inside `{\"type\": \"object\", \"properties\": …}`"));
        }
        Type::Any => return Ok(IndexMap::new()),
        Type::Union(alternatives) => alternatives,
        single => vec![single],
    };
    let records: Vec<_> = (alternatives.into_iter())
        .filter_map(|ty| if let Type::Record { fields, .. } = ty { Some(fields) } else { None })
        .collect();
    let count = records.len();
    match count {
        0 => return Err(bad_tools(place, "the arguments of a tool must be an object")),
        1 => {}
        _ => warn("the arguments have several shapes, so which of them go together is left to the tool to check"),
    }
    let mut uses: IndexMap<String, Vec<Field>> = IndexMap::new();
    for (name, field) in records.into_iter().flatten() {
        uses.entry(name).or_default().push(field);
    }
    let others = &schema["additionalProperties"];
    if others.is_object() || (*others == true && uses.is_empty()) {
        warn("the tool takes arguments of any name, but an operation has only those under `properties`");
    }
    let joined = |fields: Vec<Field>| Field {
        optional: fields.len() < count || fields.iter().any(|field| field.optional),
        default: fields[0].default.clone().filter(|_| fields.iter().all(|field| field.default == fields[0].default)),
        description: fields.iter().find_map(|field| field.description.clone()),
        ty: either(fields.into_iter().map(|field| field.ty)).unwrap_or_default(),
    };
    Ok(uses.into_iter().map(|(name, fields)| (name, joined(fields))).collect())
}

fn bad_tools(place: &str, cause: &str) -> Diagnostic {
    Diagnostic::error("bad-tools", format!("at `{place}`: {cause}"))
}
