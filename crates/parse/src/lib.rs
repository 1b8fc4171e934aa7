//! Turns a request into an intent. The model answers questions; the compiler writes everything else.

mod model;
mod outcome;

use intentc_ir::{Context, Vocabulary};

pub use model::{ChatFormat, Model, ModelError, Token};
pub use outcome::{Choice, Options, Parse, ParseError, Question, QuestionKind};

/// Changes whenever the same request, context, vocabulary and model may parse differently.
pub const PARSER_VERSION: u32 = 0;

pub fn parse(_: &str, _: &Context, _: &Vocabulary, _: &mut dyn Model, _: &Options) -> Result<Parse, ParseError> {
    Err(ModelError("guided decoding is not built yet".to_owned()).into())
}
