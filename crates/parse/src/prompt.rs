//! What the model is told. A small model copies examples into its answers, so the only one calls no real operation.

use intentc_ir::{Context, Role, Type, Vocabulary};
use serde_json::{Value, json};

use crate::chat::{CALL, CALL_END, Chat};
use crate::grounding::json_text;
use crate::lists::gives_list;
use crate::rounds::Earlier;
use crate::tools::{Tool, introduces};
use crate::{Model, ModelError, Token};

const INSTRUCTIONS: &str = "Turn the user's request into function calls. Write all the calls now, one for each action \
that the user asks for, in order, and no others. Do not look something up just to act on it.";

const REFERENCES: &str = " To use a field of the result of call 1 as an argument, write \"$1.field\".";

const LISTS: &str = " If call 1 gives a list, write \"$1[*].field\" to act on each item, \"$1[name=value].field\" for \
the one item with that value, and \"$1.length\" for their number.";

/// Shows that each thing asked for gets its own call. Without it the model often stops after one.
const EXAMPLE: (&str, [&str; 2]) =
    ("Our neighbour would like a horse painted, and sing to her too.", ["paint a horse", "sing to her"]);

pub(crate) struct Prompt {
    /// The beginning of `fixed`, without the example.
    pub system: Vec<Token>,
    /// The same for every request.
    pub fixed: Vec<Token>,
    pub request: Vec<Token>,
}

impl Prompt {
    pub fn new(
        request: &str,
        context: &Context,
        earlier: &[Earlier],
        vocabulary: &Vocabulary,
        tools: &[Tool],
        model: &dyn Model,
    ) -> Result<Prompt, ModelError> {
        let mut signatures: Vec<_> = tools.iter().map(|tool| python(&tool.signature(vocabulary))).collect();
        signatures.push(python(&json!({
            "name": decline_name(vocabulary),
            "description": "Call this for any action that no other function performs.",
            "parameters": {"type": "object", "properties": {}},
        })));
        let has_lists = vocabulary.operations().values().any(|operation| gives_list(operation, vocabulary));
        let references = if has_lists || has_chains(vocabulary) { REFERENCES } else { "" };
        let instructions = [INSTRUCTIONS, references, if has_lists { LISTS } else { "" }].concat();
        let system = Chat::new(model).system(&instructions, &signatures)?.tokens()?;

        let mut example = Chat::new(model).user(EXAMPLE.0)?.assistant()?;
        for (action, separator) in EXAMPLE.1.into_iter().zip(["\n", ""]) {
            let call = format!(
                "\n{{\"name\": \"{}\", \"arguments\": {{\"action\": \"{action}\"}}}}\n",
                decline_name(vocabulary)
            );
            example = example.marker(CALL)?.text(&call).marker(CALL_END)?.text(separator);
        }
        let fixed = [system.clone(), example.close()?.tokens()?].concat();

        let mut chat = Chat::new(model);
        for turn in &context.turns {
            chat = match turn.role {
                Role::User => chat.user(&turn.text)?,
                Role::Assistant => chat.assistant()?.text(&turn.text).close()?,
            };
        }
        let given = context.values.iter().filter(|(_, typed)| typed.result_of.is_none());
        let given: serde_json::Map<_, _> = given.map(|(name, typed)| (name.clone(), typed.value.clone())).collect();
        let known = if given.is_empty() { String::new() } else { format!("Context: {}\n\n", Value::from(given)) };
        chat = chat.user(&(known + request))?;
        for read in earlier {
            chat =
                chat.exchange(&json_text(&json!({"name": read.operation, "arguments": read.arguments})), &read.shown)?;
        }
        Ok(Prompt { system, fixed, request: chat.assistant()?.tokens()? })
    }
}

/// The function that the model can call in place of the nearest legal thing.
pub(crate) fn decline_name(vocabulary: &Vocabulary) -> String {
    let mut name = "unsupported_action".to_owned();
    while vocabulary.operations().contains_key(&name) {
        name.push('_');
    }
    name
}

/// Whether one operation brings about a value that another needs.
fn has_chains(vocabulary: &Vocabulary) -> bool {
    let operations = || vocabulary.operations().values();
    let mut wanted: Vec<&Type> = Vec::new();
    for param in operations().flat_map(|operation| operation.params.values()) {
        if matches!(param.ty, Type::Named(_)) && !wanted.contains(&&param.ty) {
            wanted.push(&param.ty);
        }
    }
    operations().any(|operation| wanted.iter().any(|ty| introduces(vocabulary, operation, ty)))
}

/// The template prints each tool as Python prints a dictionary.
fn python(value: &Value) -> String {
    let quoted = |text: &str| {
        let quote = if text.contains('\'') && !text.contains('"') { "\"" } else { "'" };
        let escaped = text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"));
        format!("{quote}{}{quote}", escaped.replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t"))
    };
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => quoted(text),
        Value::Array(items) => format!("[{}]", items.iter().map(python).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => {
            let members: Vec<_> =
                members.iter().map(|(key, value)| format!("{}: {}", quoted(key), python(value))).collect();
            format!("{{{}}}", members.join(", "))
        }
    }
}
