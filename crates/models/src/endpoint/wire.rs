//! The two APIs' requests and replies.

use intentc_ir::Turn;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::failure::{Result, fail};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// Also Ollama, vLLM and llama.cpp's server.
    OpenAi,
    Anthropic,
}

/// OpenAI's reasoning models refuse `max_tokens` and `temperature`; other servers may ignore what replaced the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Compatible,
    Current,
}

pub(super) struct Prompt<'a> {
    pub model: &'a str,
    pub system: &'a str,
    pub turns: &'a [Turn],
    pub schema: Option<&'a Value>,
    pub max_tokens: usize,
}

impl Api {
    pub(super) fn home(self) -> &'static str {
        match self {
            Api::OpenAi => "https://api.openai.com/v1",
            Api::Anthropic => "https://api.anthropic.com/v1",
        }
    }

    pub(super) fn route(self) -> &'static str {
        match self {
            Api::OpenAi => "/chat/completions",
            Api::Anthropic => "/messages",
        }
    }

    pub(super) fn key_variable(self) -> &'static str {
        match self {
            Api::OpenAi => "OPENAI_API_KEY",
            Api::Anthropic => "ANTHROPIC_API_KEY",
        }
    }

    pub(super) fn body(self, prompt: &Prompt, dialect: Dialect) -> Value {
        let Prompt { model, system, turns, schema, max_tokens } = *prompt;
        let mut messages: Vec<Value> =
            turns.iter().map(|turn| json!({"role": turn.role, "content": turn.text})).collect();
        if self == Api::Anthropic {
            let mut body = json!({"model": model, "max_tokens": max_tokens, "system": system, "messages": messages});
            if let Some(schema) = schema {
                body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
            }
            return body;
        }
        messages.insert(0, json!({"role": "system", "content": system}));
        let mut body = match dialect {
            Dialect::Compatible => {
                json!({"model": model, "messages": messages, "max_tokens": max_tokens, "temperature": 0})
            }
            Dialect::Current => json!({"model": model, "messages": messages, "max_completion_tokens": max_tokens}),
        };
        if let Some(schema) = schema {
            body["response_format"] =
                json!({"type": "json_schema", "json_schema": {"name": "plan", "strict": true, "schema": schema}});
        }
        body
    }

    /// The text of a reply that the model finished. Half a plan may be valid JSON, so no other is read.
    pub(super) fn text(self, reply: &Value) -> Result<String> {
        let (ending, refusal, text) = match self {
            Api::OpenAi => {
                let choice = &reply["choices"][0];
                let text = choice["message"]["content"].as_str().unwrap_or_default().to_owned();
                (&choice["finish_reason"], choice["message"]["refusal"].as_str(), text)
            }
            Api::Anthropic => {
                let blocks = reply["content"].as_array().into_iter().flatten().filter(|block| block["type"] == "text");
                (&reply["stop_reason"], None, blocks.filter_map(|block| block["text"].as_str()).collect::<String>())
            }
        };
        match (ending.as_str(), refusal.filter(|why| !why.is_empty())) {
            (_, Some(why)) => fail!("the model refused the request: {}", excerpt(why)),
            (Some("stop" | "end_turn"), _) => Ok(text),
            (Some("refusal" | "content_filter"), _) => fail!("the model refused the request"),
            (Some("length" | "max_tokens" | "model_context_window_exceeded"), _) => {
                fail!("the model's reply was cut off; raise `model.max_tokens` or the model's context, or ask for less")
            }
            (Some(other), _) => fail!("the model stopped before it had finished: {}", excerpt(other)),
            (None, _) => fail!("the reply is not of the API that `model.api` names: {}", excerpt(&reply.to_string())),
        }
    }
}

/// A rejection that a different request may get past. Providers share no codes for these, so their words decide.
pub(super) enum Rejection {
    Length,
    Schema,
    Dialect,
}

impl Rejection {
    pub fn of(body: &str) -> Option<Rejection> {
        let body = body.to_lowercase().replace('_', " ");
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
        if says(&["context length", "context size", "context window", "prompt is too long", "request too large"]) {
            Some(Rejection::Length)
        } else if says(&["schema", "response format", "output config", "output format", "grammar", "structured output"])
        {
            Some(Rejection::Schema)
        } else {
            says(&["max completion tokens", "temperature"]).then_some(Rejection::Dialect)
        }
    }
}

/// A server's words, fit for one line of a terminal.
pub(super) fn excerpt(text: &str) -> String {
    text.trim().chars().take(300).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
