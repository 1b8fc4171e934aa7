//! `examples.toml`: requests with the intents that a person says are right, for the parser to follow. It has the form of
//! a suite.

use std::path::PathBuf;

use intentc_base::{Diagnostic, Diagnostics, Source, check_version, from_toml, shorten};
use intentc_ir::{Context, Intent};
use intentc_parse::{Example, Options};
use serde::Deserialize;
use toml::Spanned;

use crate::{Result, Workspace};

const FILE: &str = "examples.toml";
const CODE: &str = "bad-examples";
const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    #[serde(rename = "id")]
    _id: Option<String>,
    #[serde(rename = "group")]
    _group: Option<String>,
    request: Spanned<String>,
    #[serde(default)]
    context: Context,
    expected: String,
}

/// A model is shown only an example's words. If the intent rests on earlier turns or results, it would learn to make
/// their values up.
pub fn stands_alone(context: &Context) -> bool {
    context.turns.is_empty() && context.values.values().all(|value| value.result_of.is_none())
}

impl Workspace {
    pub fn examples_path(&self) -> PathBuf {
        self.root.join(FILE)
    }

    /// Those that a model may be shown. One that is no longer valid is an error, since it would teach a wrong plan.
    pub fn examples(&self) -> Result<Vec<Example>> {
        if !self.examples_path().exists() {
            return Ok(Vec::new());
        }
        self.vocabulary()?;
        let source = self.read(FILE)?;
        let (mut examples, mut faults) = (Vec::new(), Diagnostics::default());
        for case in read(&source)?.cases {
            let request = case.request.get_ref();
            match self.intent_of(&case) {
                Ok(intent) if stands_alone(&case.context) => {
                    examples.push(Example { request: request.clone(), intent })
                }
                Ok(_) => {}
                Err(error) => faults.extend(error.diagnostics.into_iter().map(|cause| {
                    let message =
                        format!("the example “{}” in {FILE} is not valid: {}", shorten(request, 80), cause.message);
                    Diagnostic::error(CODE, message).at(case.request.span()).help("correct it, or remove it")
                })),
            }
        }
        Ok(faults.in_source(&source).or(examples)?)
    }

    fn intent_of(&self, case: &Case) -> Result<Intent> {
        if case.request.get_ref().trim().is_empty() {
            return Err(Diagnostic::error(CODE, "its request is empty").into());
        }
        let intent = Intent::parse(&Source::new("expected", case.expected.as_str()))?;
        let mut context = self.standing_context();
        context.turns.clone_from(&case.context.turns);
        context.values.extend(case.context.values.clone());
        Ok(self.validate_unrecorded(intent, case.request.get_ref(), &context)?.intent().clone())
    }

    /// The `[parse]` table, with the examples.
    pub(crate) fn options_with_examples(&self) -> Result<Options> {
        Ok(Options { examples: self.examples()?, ..self.config.parse.clone() })
    }
}

fn read(source: &Source) -> std::result::Result<File, Diagnostic> {
    check_version(source, "file", CODE, VERSION).and_then(|()| from_toml(source, CODE))
}
