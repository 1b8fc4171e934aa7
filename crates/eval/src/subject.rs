//! The model that is measured. It is loaded once, and only when its records lack an answer.

use std::path::Path;

use intentc_base::{Diagnostic, Hash};
use intentc_engine::{LoadedModel, Result};
use intentc_ir::Context;
use intentc_parse::{Options, PARSER_VERSION, Parse, parse_hosted, parse_shortlisted};
use intentc_run::Backend;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::metered::Cost;
use crate::record::Record;
use crate::worlds::Watched;
use crate::{Case, ToolCall, baseline};

/// Changes whenever the baseline may answer the same case differently.
const BASELINE_VERSION: u32 = 1;

pub struct Subject {
    pub(crate) identity: String,
    model: Lazy,
    parses: Record<Parsed>,
    attempts: Record<Attempted>,
}

struct Lazy {
    load: Box<dyn Fn() -> Result<LoadedModel>>,
    loaded: Option<LoadedModel>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Parsed {
    pub parse: Parse,
    pub cost: Cost,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Attempted {
    pub calls: Vec<ToolCall>,
    pub text: String,
    /// The calls as they reached its world, if it had one.
    pub sent: Vec<ToolCall>,
    pub cost: Cost,
    #[serde(default)]
    pub is_hastened: bool,
}

impl Lazy {
    fn get(&mut self) -> Result<&mut LoadedModel> {
        match &mut self.loaded {
            Some(loaded) => Ok(loaded),
            empty => Ok(empty.insert((self.load)()?)),
        }
    }
}

impl Subject {
    /// Its records are in the folder `out`.
    pub fn new(identity: String, load: impl Fn() -> Result<LoadedModel> + 'static, out: &Path) -> Result<Subject> {
        Ok(Subject {
            identity,
            model: Lazy { load: Box::new(load), loaded: None },
            parses: Record::open(&out.join("parses.jsonl"))?,
            attempts: Record::open(&out.join("baseline.jsonl"))?,
        })
    }

    /// One round of `case`. A later round has the results of earlier ones in its `context`.
    pub(crate) fn parse(&mut self, case: &Case, words: &str, context: &Context, options: &Options) -> Result<Parsed> {
        let vocabulary = &*case.vocabulary;
        // The order of operations and values shapes the prompt, so the key is of their text and not of canonical JSON.
        let asked = json!([words, context, vocabulary, self.identity, options]).to_string();
        self.parses.kept_or(Hash::of("measured parse", PARSER_VERSION, &asked), &case.id, || {
            let (parse, cost) = match self.model.get()? {
                LoadedModel::Embedded(model) => {
                    Cost::of(&mut **model, |model| parse_shortlisted(words, context, vocabulary, model, options))
                }
                LoadedModel::Hosted(model) => {
                    Cost::timed(|| parse_hosted(words, context, vocabulary, &**model, options))
                }
            };
            Ok(Parsed { parse: parse?, cost })
        })
    }

    pub(crate) fn attempt(&mut self, case: &Case, is_hastened: bool) -> Result<Attempted> {
        let shown = match &case.native {
            Some(native) => json!([native.tools, native.instructions]),
            None => json!(case.vocabulary),
        };
        let asked = json!([case.request, case.context, shown, case.world.is_some(), self.identity]).to_string();
        self.attempts.kept_or(Hash::of("baseline", BASELINE_VERSION, &asked), &case.id, || {
            let LoadedModel::Embedded(model) = self.model.get()? else { return Err(needs_embedded_model().into()) };
            let watched = case.world.as_deref().map(Watched::fresh).transpose()?;
            let backend = watched.as_ref().map(|watched| watched as &dyn Backend);
            let (attempt, cost) = Cost::of(&mut **model, |model| match is_hastened {
                true => baseline::hastened_attempt(case, model, backend),
                false => baseline::attempt(case, model, backend),
            });
            let sent = watched.iter().flat_map(Watched::received).map(|received| received.call).collect();
            attempt.map(|attempt| Attempted { calls: attempt.calls, text: attempt.text, sent, cost, is_hastened })
        })
    }
}

pub(crate) fn needs_embedded_model() -> Diagnostic {
    Diagnostic::error("no-baseline", "the baseline needs an embedded model, and this workspace's is hosted")
        .help("leave out --baseline")
}
