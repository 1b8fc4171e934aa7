//! What the model is told. A small model copies examples into its answers, so the only one calls no real operation.

use intentc_ir::{Context, Role, Type, Vocabulary};
use serde_json::{Value, json};

use crate::chat::{CALL, CALL_END, Chat};
use crate::tools::{Tool, introduces};
use crate::{Model, ModelError, Token};

const INSTRUCTIONS: &str = "Turn the user's request into function calls. Write all the calls now, one for each action \
that the user asks for, in order, and no others. Do not look something up just to act on it.";

const REFERENCES: &str = " To use a field of the result of call 1 as an argument, write \"$1.field\".";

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
        let instructions = [INSTRUCTIONS, if has_chains(vocabulary) { REFERENCES } else { "" }].concat();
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
        let known = if context.values.is_empty() { String::new() } else { format!("Context: {}\n\n", context.value()) };
        Ok(Prompt { system, fixed, request: chat.user(&(known + request))?.assistant()?.tokens()? })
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
