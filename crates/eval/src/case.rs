//! A suite, in the one form that every kind of suite is read into.

use std::sync::Arc;

use intentc_base::Diagnostics;
use intentc_ir::{Context, Intent, Limits, Role, Turn, ValidIntent, Vocabulary, validate};
use intentc_run::Backend;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub struct Suite {
    pub name: String,
    pub cases: Vec<Case>,
    /// What a reader of its figures must know, such as how they differ from published ones.
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub struct Case {
    /// Unique in its suite, and the same in every run.
    pub id: String,
    /// Figures are given for each group, and a sample takes evenly from them.
    pub group: String,
    pub request: String,
    pub context: Context,
    pub vocabulary: Arc<Vocabulary>,
    pub expected: Expected,
    /// A public suite's own scoring, which then decides what is right.
    pub rules: Option<Arc<dyn Rules>>,
    /// Where its plans run. Without `rules`, the final state then decides what is right if no intent is expected.
    pub world: Option<Arc<dyn World>>,
    /// What the baseline is shown, if not the vocabulary's own signatures.
    pub native: Option<Native>,
    pub free_text: FreeText,
}

/// Parameters whose wording is not compared, each as `OPERATION.PARAMETER`.
#[derive(Clone, Default)]
pub struct FreeText(pub Vec<String>);

impl FreeText {
    pub(crate) fn has(&self, op: &str, param: &str) -> bool {
        self.0.iter().any(|named| named.strip_prefix(op).and_then(|rest| rest.strip_prefix('.')) == Some(param))
    }
}

impl Case {
    /// Validates `intent` as a parse of this request would be, with no lookups.
    pub(crate) fn validate(&self, intent: &Intent) -> Result<ValidIntent, Diagnostics> {
        let mut context = self.context.clone();
        context.turns.push(Turn { role: Role::User, text: self.request.clone() });
        validate(intent.clone().annotated(&self.vocabulary), &self.vocabulary, &context, &[], &Limits::default())
    }

    /// Puts a workspace's values before its own, less any of a type that its vocabulary lacks.
    pub(crate) fn start_context_with(&mut self, standing: &Context) {
        let mut values = standing.values.clone();
        values.retain(|_, typed| typed.ty.names().iter().all(|name| self.vocabulary.types().contains_key(*name)));
        values.extend(std::mem::take(&mut self.context.values));
        self.context.values = values;
    }
}

#[derive(Clone)]
pub enum Expected {
    Intent(Intent),
    /// The request cannot be served as it stands.
    Question,
    /// Only the final state is known: that of a fresh world after these calls, passing over any that fail.
    StateAfter(Vec<ToolCall>),
}

/// A call as a model with no compiler writes it. In a string, `$var2.field$` refers to the second call's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub name: String,
    pub arguments: Map<String, Value>,
}

pub trait Rules: Send + Sync {
    /// Says what is wrong with `calls`, if anything.
    fn judge(&self, calls: &[ToolCall]) -> Result<(), String>;
}

/// A system that can be made afresh for each case, so that measuring changes nothing real.
pub trait World: Send + Sync {
    fn fresh(&self) -> intentc_engine::Result<Arc<dyn Instance>>;
}

pub trait Instance: Backend {
    fn state(&self) -> intentc_engine::Result<Value>;
}

#[derive(Clone)]
pub struct Native {
    /// Function definitions, as their source wrote them.
    pub tools: Vec<Value>,
    /// Empty for the template's own.
    pub instructions: String,
}
