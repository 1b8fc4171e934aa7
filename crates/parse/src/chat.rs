//! Chat templates, as tokens. Only the template writes markers: what a user or a vocabulary says stays text.

use intentc_ir::{Context, Role};
use serde_json::{Map, Value};

use crate::{ChatFormat, Model, ModelError, Token};

pub(crate) const CALL: &str = "<tool_call>";
pub(crate) const CALL_END: &str = "</tool_call>";
pub(crate) const TURN_END: &str = "<|im_end|>";

pub(crate) struct Chat<'a> {
    model: &'a dyn Model,
    tokens: Vec<Token>,
    /// Text since the last marker, which is tokenised in one piece.
    text: String,
}

impl<'a> Chat<'a> {
    pub fn new(model: &'a dyn Model) -> Chat<'a> {
        Chat { model, tokens: Vec::new(), text: String::new() }
    }

    pub fn text(mut self, text: &str) -> Self {
        self.text.push_str(text);
        self
    }

    pub fn marker(mut self, name: &str) -> Result<Self, ModelError> {
        let Some(marker) = self.model.marker(name) else { return Ok(self.text(name)) };
        self.tokens.extend(self.model.encode(&std::mem::take(&mut self.text))?);
        self.tokens.push(marker);
        Ok(self)
    }

    fn open(self, role: &str) -> Result<Self, ModelError> {
        Ok(self.marker("<|im_start|>")?.text(role).text("\n"))
    }

    pub fn close(self) -> Result<Self, ModelError> {
        Ok(self.marker(TURN_END)?.text("\n"))
    }

    /// Opens the system turn. SmolLM3's template also gives today's date, which would spoil the kept attention state.
    pub fn instructions(self, instructions: &str) -> Result<Self, ModelError> {
        let header = match self.model.format() {
            ChatFormat::SmolLm3 => {
                "## Metadata\n\nKnowledge Cutoff Date: June 2025\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n"
            }
            ChatFormat::ChatMl => "",
        };
        Ok(self.open("system")?.text(header).text(instructions).text("\n\n"))
    }

    /// The system turn, with tools.
    pub fn system(self, instructions: &str, tools: &[String]) -> Result<Self, ModelError> {
        let mut chat = self.instructions(instructions)?.text("### Tools\n\n");
        chat = chat.text("You may call one or more functions to assist with the user query.\n");
        chat = chat.text("You are provided with function signatures within <tools></tools> XML tags:\n\n<tools>\n");
        chat = tools.iter().fold(chat, |chat, tool| chat.text(tool).text("\n"));
        chat = chat
            .text("</tools>\n\nFor each function call, return a json object with function name and arguments within ");
        chat = chat.marker(CALL)?.marker(CALL_END)?.text(" XML tags:\n").marker(CALL)?;
        chat = chat.text("\n{\"name\": <function-name>, \"arguments\": <args-json-object>}\n").marker(CALL_END)?;
        chat.text("\n\n").close()
    }

    pub fn user(self, text: &str) -> Result<Self, ModelError> {
        self.open("user")?.text(text).close()
    }

    /// A turn in which the assistant made these calls.
    pub fn calls(self, calls: &[impl AsRef<str>]) -> Result<Self, ModelError> {
        let mut chat = self.assistant()?;
        for (index, call) in calls.iter().enumerate() {
            chat = chat.text(if index > 0 { "\n" } else { "" }).marker(CALL)?;
            chat = chat.text("\n").text(call.as_ref()).text("\n").marker(CALL_END)?;
        }
        chat.close()
    }

    /// What a tool gave.
    pub fn response(self, text: &str) -> Result<Self, ModelError> {
        let chat = self.open("user")?.marker("<tool_response>")?.text("\n").text(text).text("\n");
        chat.marker("</tool_response>")?.close()
    }

    /// The earlier turns, and the request after the values that the caller gave.
    pub fn conversation(mut self, request: &str, context: &Context) -> Result<Self, ModelError> {
        for turn in &context.turns {
            self = match turn.role {
                Role::User => self.user(&turn.text)?,
                Role::Assistant => self.assistant()?.text(&turn.text).close()?,
            };
        }
        let given = context.values.iter().filter(|(_, typed)| typed.result_of.is_none());
        let given: Map<_, _> = given.map(|(name, typed)| (name.clone(), typed.value.clone())).collect();
        let known = if given.is_empty() { String::new() } else { format!("Context: {}\n\n", Value::from(given)) };
        self.user(&(known + request))
    }

    /// Opens the assistant's turn, with thinking off.
    pub fn assistant(self) -> Result<Self, ModelError> {
        let chat = self.open("assistant")?;
        match chat.model.format() {
            ChatFormat::SmolLm3 => Ok(chat.marker("<think>")?.text("\n\n").marker("</think>")?.text("\n")),
            ChatFormat::ChatMl => Ok(chat),
        }
    }

    pub fn tokens(mut self) -> Result<Vec<Token>, ModelError> {
        self.tokens.extend(self.model.encode(&self.text)?);
        Ok(self.tokens)
    }
}
