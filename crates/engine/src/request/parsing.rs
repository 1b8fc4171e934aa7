//! Asking the model, unless the same has been asked before.

use intentc_base::Hash;
use intentc_ir::Context;
use intentc_models::ModelSource;
use intentc_parse::{PARSER_VERSION, Parse};
use serde_json::json;

use super::{Answer, Request};
use crate::{Result, Workspace, files};

impl Workspace {
    pub(crate) fn model_name(&self) -> String {
        std::env::var("INTENTC_MODEL")
            .ok()
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| self.config.model.name.clone())
    }

    pub(super) fn parse(&self, words: &str, answers: Vec<Answer>, context: &Context) -> Result<Request> {
        let vocabulary = self.vocabulary()?;
        if words.trim().is_empty() {
            return Err(intentc_base::Diagnostic::error("empty-request", "the request is empty").into());
        }
        if vocabulary.operations().is_empty() {
            let empty = intentc_base::Diagnostic::error("empty-vocabulary", "the vocabulary has no operation");
            return Err(empty
                .help("`intentc vocab add FILE` adds some, and `intentc init --example shop` adds a shop to try")
                .into());
        }
        context.check(vocabulary).or(())?;
        let added = answers.iter().filter(|answer| answer.adds).map(|answer| answer.answer.as_str());
        let text = std::iter::once(words).chain(added).collect::<Vec<_>>().join("\n");
        let source = ModelSource::new(&self.model_name(), &self.root);
        let model = source.identity()?;
        // The order of operations and values shapes the prompt, so the key is of their text and not of canonical JSON.
        let asked = json!([text, context, vocabulary, model, self.config.parse]).to_string();
        let cached =
            self.cache_folder()?.join("parses").join(format!("{}.json", Hash::of("parse", PARSER_VERSION, &asked)));
        let parse = match std::fs::read(&cached).ok().and_then(|bytes| serde_json::from_slice::<Parse>(&bytes).ok()) {
            Some(parse) => parse,
            None => {
                let mut slot = self.model.borrow_mut();
                let loaded = match &mut *slot {
                    Some(loaded) => loaded,
                    empty => empty.insert(source.load(&self.cache_folder()?.join("attention"))?),
                };
                let parse = intentc_parse::parse(&text, context, vocabulary, loaded, &self.config.parse)?;
                files::write(&cached, &json!(parse).to_string())?;
                parse
            }
        };
        Ok(Request { words: words.to_owned(), answers, model, parse, confirmed: Vec::new() })
    }
}
