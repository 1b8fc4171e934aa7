//! Asking the model, unless the same has been asked before.

use intentc_base::{Diagnostic, Hash};
use intentc_ir::Context;
use intentc_models::{DEFAULT_MODEL, EndpointSettings};
use intentc_parse::{PARSER_VERSION, Parse};
use serde_json::json;

use super::{Answer, Request};
use crate::config::ModelConfig;
use crate::{Result, Workspace, embedded, files};

impl Workspace {
    pub(crate) fn model_name(&self) -> String {
        std::env::var("INTENTC_MODEL")
            .ok()
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| self.config.model.name.clone())
    }

    /// The hosted model, unless the embedded one is to be used.
    pub(crate) fn endpoint(&self) -> Result<Option<EndpointSettings>> {
        let ModelConfig { api, url, key_from, timeout, context, max_tokens, .. } = self.config.model.clone();
        let refuse = |message: &str, help: &str| Err(Diagnostic::error("bad-config", message).help(help).into());
        let model = self.model_name();
        match api {
            Some(_) if model.trim().is_empty() || (url.is_none() && model == DEFAULT_MODEL) => {
                refuse("[model] has `api`, but does not name one of the provider's models", "set `name`")
            }
            Some(api) => Ok(Some(EndpointSettings { api, model, url, key_from, timeout, context, max_tokens })),
            None if url.or(key_from).is_some() || timeout.is_some() || context.or(max_tokens).is_some() => refuse(
                "[model] has settings of a hosted model, but no `api`",
                r#"set `api` to "openai" or "anthropic""#,
            ),
            None => Ok(None),
        }
    }

    pub(super) fn parse(&self, words: &str, answers: Vec<Answer>, context: &Context) -> Result<Request> {
        let vocabulary = self.vocabulary()?;
        context.check(vocabulary).or(())?;
        // Before a model is fetched for it.
        intentc_parse::admit(words, context, vocabulary, &self.config.parse)?;
        let added = answers.iter().filter(|answer| answer.adds).map(|answer| answer.answer.as_str());
        let text = std::iter::once(words).chain(added).collect::<Vec<_>>().join("\n");
        let request = |model: String, parse: Parse| Request {
            words: words.to_owned(),
            answers,
            model,
            parse,
            confirmed: Vec::new(),
            rounds: Vec::new(),
        };
        if let Some(parser) = &self.parser {
            return Ok(request(parser.model.clone(), (parser.parse)(&text, context)?));
        }
        let endpoint = self.endpoint()?;
        let model = match &endpoint {
            Some(settings) => settings.identity()?,
            None => embedded::identity(&self.model_name(), &self.root)?,
        };
        let room = endpoint.as_ref().map(|settings| (settings.context, settings.max_tokens));
        let options = &self.options_with_examples()?;
        // The order of operations and values shapes the prompt, so the key is of their text and not of canonical JSON.
        let asked = json!([text, context, vocabulary, model, room, options]).to_string();
        let cached =
            self.cache_folder()?.join("parses").join(format!("{}.json", Hash::of("parse", PARSER_VERSION, &asked)));
        let parse = match std::fs::read(&cached).ok().and_then(|bytes| serde_json::from_slice::<Parse>(&bytes).ok()) {
            Some(parse) => parse,
            None => {
                let parse = if let Some(settings) = &endpoint {
                    intentc_parse::parse_hosted(&text, context, vocabulary, &settings.open()?, options)?
                } else {
                    self.with_embedded_model(|model| {
                        Ok(intentc_parse::parse_shortlisted(&text, context, vocabulary, model, options)?)
                    })?
                };
                // A hosted model that gave no plan may give one next time.
                if endpoint.is_none() || !parse.intent.steps.is_empty() {
                    files::write(&cached, &json!(parse).to_string())?;
                }
                parse
            }
        };
        Ok(request(model, parse))
    }
}
