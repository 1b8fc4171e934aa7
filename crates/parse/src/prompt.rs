//! What the model is told. A small model copies examples into its answers, so the only one calls no real operation.

use intentc_ir::{Context, Type, Vocabulary};
use serde_json::json;

use crate::chat::Chat;
use crate::examples::Shown;
use crate::grounding::json_text;
use crate::lists::gives_list;
use crate::native_chat::python;
use crate::rounds::Earlier;
use crate::tools::{Tool, introduces};
use crate::{Model, ModelError, Token};

const INSTRUCTIONS: &str = "Turn the user's request into function calls. Write all the calls now, one for each action \
that the user asks for, in order, and no others. Do not look something up just to act on it.";

const REFERENCES: &str = " To use a field of the result of call 1 as an argument, write \"$1.field\".";

const LISTS: &str = " If call 1 gives a list, write \"$1[*].field\" to act on each item, \"$1[name=value].field\" for \
the one item with that value, and \"$1.length\" for their number.";

/// Shows that each thing asked for gets its own call. Without it the model often stops after one.
const EXAMPLE: (&str, [&str; 2]) = (
    "Our neighbour would like a horse painted, and sing to her too.",
    [r#"{"action": "paint a horse"}"#, r#"{"action": "sing to her"}"#],
);

/// Also shows a result being passed on.
const CHAIN_EXAMPLE: (&str, [&str; 2]) = (
    "Have a horse painted for our neighbour, and then frame the picture in oak.",
    [r#"{"action": "paint a horse"}"#, r#"{"action": "frame", "picture": "$1.picture", "wood": "oak"}"#],
);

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
        examples: &[Shown],
        model: &dyn Model,
    ) -> Result<Prompt, ModelError> {
        let mut signatures: Vec<_> = tools.iter().map(|tool| python(&tool.signature(vocabulary))).collect();
        signatures.push(python(&json!({
            "name": decline_name(vocabulary),
            "description": "Call this for any action that no other function performs.",
            "parameters": {"type": "object", "properties": {}},
        })));
        let has_lists = vocabulary.operations().values().any(|operation| gives_list(operation, vocabulary));
        let has_fields = tools.iter().any(|tool| !tool.results.is_empty());
        let references = if has_lists || has_fields || has_chains(vocabulary) { REFERENCES } else { "" };
        let instructions = [INSTRUCTIONS, references, if has_lists { LISTS } else { "" }].concat();
        let system = Chat::new(model).system(&instructions, &signatures)?.tokens()?;

        let (words, arguments) = if has_fields { CHAIN_EXAMPLE } else { EXAMPLE };
        let calls = arguments
            .map(|arguments| format!(r#"{{"name": "{}", "arguments": {arguments}}}"#, decline_name(vocabulary)));
        let fixed = [system.clone(), Chat::new(model).user(words)?.calls(&calls)?.tokens()?].concat();

        let mut chat = Chat::new(model);
        for example in examples {
            chat = chat.user(&example.request)?.calls(&example.calls)?;
        }
        chat = chat.conversation(request, context)?;
        for read in earlier {
            let call = json_text(&json!({"name": read.operation, "arguments": read.arguments}));
            chat = chat.calls(&[call])?.response(&read.shown)?;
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
