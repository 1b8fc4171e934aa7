//! Chat templates, as tokens. Only the template writes markers: what a user or a vocabulary says stays text.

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

    /// The system turn. SmolLM3's template also gives today's date, which would spoil the kept attention state.
    pub fn system(self, instructions: &str, tools: &[String]) -> Result<Self, ModelError> {
        let header = match self.model.format() {
            ChatFormat::SmolLm3 => {
                "## Metadata\n\nKnowledge Cutoff Date: June 2025\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n"
            }
            ChatFormat::ChatMl => "",
        };
        let mut chat = self.open("system")?.text(header).text(instructions).text("\n\n### Tools\n\n");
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

    /// A call that the assistant made, and the tool's response.
    pub fn exchange(self, call: &str, response: &str) -> Result<Self, ModelError> {
        let chat = self.assistant()?.marker(CALL)?.text("\n").text(call).text("\n").marker(CALL_END)?.close()?;
        let chat = chat.open("user")?.marker("<tool_response>")?.text("\n").text(response).text("\n");
        chat.marker("</tool_response>")?.close()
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
