//! A workspace for measuring: the real stages and a real store, but a given vocabulary, parser and backend.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use intentc_ir::{Context, Vocabulary};
use intentc_parse::{HostedModel, Model, Options, Parse};
use intentc_run::Backend;
use intentc_store::{Store, Syncing};
use intentc_tools::BackendConfig;

use crate::backends::Backends;
use crate::config::Config;
use crate::{Result, Workspace, embedded};

/// Takes the place of the model and of the cache of its parses.
pub struct Parser {
    /// The name under which its parses are recorded.
    pub model: String,
    pub parse: Box<ParseFn>,
}

type ParseFn = dyn Fn(&str, &Context) -> Result<Parse>;

pub enum LoadedModel {
    Embedded(Box<dyn Model>),
    Hosted(Box<dyn HostedModel>),
}

impl Workspace {
    /// The workspace that `folder` is in, or else `folder` with every setting at its default.
    pub fn find_or_default(folder: &Path) -> Result<Workspace> {
        match Workspace::root_of(folder) {
            Some(root) => Workspace::find(root),
            None => Ok(Workspace::new(folder, Config::default())),
        }
    }

    /// A workspace in the empty `folder` with this one's limits. It knows none of this one's backends, and sends every
    /// call to `backend`.
    pub fn scratch(
        &self,
        folder: &Path,
        vocabulary: Vocabulary,
        parser: Parser,
        backend: Arc<dyn Backend>,
    ) -> Result<Workspace> {
        let mut scratch = Workspace::new(folder, Config::default());
        scratch.config.limits = self.config.limits.clone();
        scratch.backends = Backends::only(backend);
        scratch.vocabulary = vocabulary.into();
        scratch.parser = Some(parser);
        scratch.store = Store::open(&scratch.private_folder()?, Syncing::Off)?.into();
        Ok(scratch)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn backend_config(&self, name: &str) -> Option<&BackendConfig> {
        self.config.backends.get(name)
    }

    /// Where measurements are kept unless another folder is named.
    pub fn evaluations_folder(&self) -> Result<PathBuf> {
        Ok(self.private_folder()?.join("eval"))
    }

    /// The `[parse]` table, with those of the examples that mean the same in `vocabulary`.
    pub fn parse_options(&self, vocabulary: &Vocabulary) -> Result<Options> {
        let mut options = self.options_with_examples()?;
        if !options.examples.is_empty() {
            let own = self.vocabulary()?.operations();
            let is_shared = |op: &String| vocabulary.operations().get(op) == own.get(op);
            options.examples.retain(|example| example.intent.steps.iter().all(|step| is_shared(&step.op.text)));
        }
        Ok(options)
    }

    pub fn has_hosted_model(&self) -> Result<bool> {
        Ok(self.endpoint()?.is_some())
    }

    /// Differs between any two models that may answer differently. Nothing is loaded.
    pub fn model_identity(&self) -> Result<String> {
        let Some(settings) = self.endpoint()? else {
            return embedded::identity(&self.model_name(), &self.root);
        };
        let room = [("context", settings.context), ("max_tokens", settings.max_tokens)];
        let room = room.into_iter().filter_map(|(name, tokens)| Some(format!(", {name} {}", tokens?)));
        Ok(settings.identity()? + &room.collect::<String>())
    }

    pub fn load_model(&self) -> Result<LoadedModel> {
        Ok(match self.endpoint()? {
            Some(settings) => LoadedModel::Hosted(Box::new(settings.open()?)),
            None => LoadedModel::Embedded(self.load_embedded_model()?),
        })
    }
}
