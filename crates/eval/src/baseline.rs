//! The same model and runtime calling tools directly, in its native template.

use intentc_engine::Result;
use intentc_parse::Model;
use intentc_run::Backend;

use crate::{Case, ToolCall};

pub struct Attempt {
    pub calls: Vec<ToolCall>,
    /// What the model wrote.
    pub text: String,
    /// Without computing the attention state of the tools, which is kept.
    pub seconds: f64,
}

/// With a `backend`, each turn's calls are made and their results shown to the model, until it calls nothing more.
pub fn attempt(_case: &Case, _model: &mut dyn Model, _backend: Option<&dyn Backend>) -> Result<Attempt> {
    todo!()
}
