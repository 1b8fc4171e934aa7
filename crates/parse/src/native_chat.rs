//! A model's own tool-calling conversation, with nothing of the parser's in it. Evaluations use it for their baseline.

use intentc_ir::{Context, Vocabulary};
use serde_json::Value;

use crate::chat::{CALL, CALL_END, Chat, TURN_END};
use crate::rounds::{SHOWN_OF_ONE, shown};
use crate::tools::Tool;
use crate::{ChatFormat, Model, ModelError, Token};

/// The markers around a call.
pub const CALL_MARKERS: [&str; 2] = [CALL, CALL_END];

/// The markers after which the assistant's turn is over.
pub const END_MARKERS: [&str; 4] = [TURN_END, "<|im_start|>", "<|end_of_text|>", "<|endoftext|>"];

/// A parameter as [`signatures`] shows it.
pub struct ShownParam {
    pub name: String,
    /// An entity goes by the name of its id.
    pub shown: String,
    /// The other parameter, and the fields within it, that it is filled from if it is left out.
    pub filled_from: Option<(String, Vec<String>)>,
}

/// The function definitions that the parser shows for the vocabulary's operations.
pub fn signatures(vocabulary: &Vocabulary) -> Vec<Value> {
    Tool::all(vocabulary).iter().map(|tool| tool.signature(vocabulary)).collect()
}

/// Empty if there is no such operation.
pub fn shown_params(vocabulary: &Vocabulary, operation: &str) -> Vec<ShownParam> {
    let params = Tool::all(vocabulary).into_iter().filter(|tool| tool.name == operation).flat_map(|tool| tool.params);
    params
        .map(|param| ShownParam {
            name: param.name.to_owned(),
            shown: param.shown.to_owned(),
            filled_from: param.filled_from.map(|(source, path)| (source.to_owned(), path)),
        })
        .collect()
}

/// The system turn. Empty `instructions` stand for the template's own.
pub fn system(model: &dyn Model, instructions: &str, tools: &[Value]) -> Result<Vec<Token>, ModelError> {
    let instructions = match (instructions.trim_end(), model.format()) {
        ("", ChatFormat::SmolLm3) => "You are a helpful AI assistant named SmolLM, trained by Hugging Face.",
        ("", ChatFormat::ChatMl) => "You are a helpful AI assistant.",
        (given, _) => given,
    };
    Chat::new(model).system(instructions, &tools.iter().map(python).collect::<Vec<_>>())?.tokens()
}

/// The earlier turns and the request, up to where the assistant begins to write.
pub fn request(model: &dyn Model, request: &str, context: &Context) -> Result<Vec<Token>, ModelError> {
    Chat::new(model).conversation(request, context)?.assistant()?.tokens()
}

/// Ends the assistant's turn, gives the results of its calls, and opens its next turn.
pub fn responses(model: &dyn Model, results: &[Value]) -> Result<Vec<Token>, ModelError> {
    let mut chat = Chat::new(model).close()?;
    for result in results {
        chat = chat.response(&shown(result, SHOWN_OF_ONE).0)?;
    }
    chat.assistant()?.tokens()
}

/// The template prints each tool as Python prints a dictionary.
pub(crate) fn python(value: &Value) -> String {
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
