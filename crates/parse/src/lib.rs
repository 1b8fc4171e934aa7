//! Turns a request into an intent. The model answers questions; the compiler writes everything else.

mod answer;
mod chat;
mod decode;
mod examples;
mod grounding;
mod hosted;
mod labelling;
mod lists;
mod model;
pub mod native_chat;
mod numbers;
mod outcome;
mod prompt;
mod questions;
mod review;
mod rounds;
mod said;
mod scores;
mod shortlist;
mod steps;
mod tools;
mod verdict;
mod wording;

use intentc_base::Diagnostic;
use intentc_ir::{Context, Role, Vocabulary};

use answer::Answer;
use decode::Decoder;
use grounding::Ground;
pub use hosted::{Completion, HostedModel, parse_hosted};
pub use labelling::{Labelling, label_lines};
pub use model::{ChatFormat, Model, ModelError, Token};
pub use outcome::{Choice, Example, Options, Parse, ParseError, Question, QuestionKind};
use prompt::Prompt;
use rounds::Earlier;
use scores::Scores;
pub use shortlist::parse_shortlisted;
use tools::Tool;
pub use wording::{split_name, spoken};

/// Changes whenever the same request, context, vocabulary and model may parse differently.
pub const PARSER_VERSION: u32 = 4;

/// The request as a model is shown it, unless no model could be asked about it.
pub fn admit(
    request: &str,
    context: &Context,
    vocabulary: &Vocabulary,
    options: &Options,
) -> Result<String, Diagnostic> {
    let refuse = |code, message: &str, help: &str| Err(Diagnostic::error(code, message).help(help));
    let request = request.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    if request.is_empty() {
        return refuse("empty-request", "the request is empty", "say what you want done");
    }
    if vocabulary.operations().is_empty() {
        let help = "`intentc vocab add FILE` adds some, and `intentc init --example shop` adds a shop to try";
        return refuse("empty-vocabulary", "the vocabulary has no operation", help);
    }
    if !(0.0..=1.0).contains(&options.threshold) || options.max_calls == 0 {
        let help = "under [parse], `threshold` is from 0 to 1 and `max_calls` is at least 1";
        return refuse("bad-options", "an option of the parser is out of range", help);
    }
    context.check(vocabulary).into_iter().next().map_or(Ok(request), Err)
}

/// Gives the best guess at what `request` means, and what must be asked before acting on it. Unless a value is missing
/// or no operation fits, the guess is well typed.
pub fn parse(
    request: &str,
    context: &Context,
    vocabulary: &Vocabulary,
    model: &mut dyn Model,
    options: &Options,
) -> Result<Parse, ParseError> {
    let request = admit(request, context, vocabulary, options).map_err(ParseError::Refused)?;
    let tools = Tool::all(vocabulary);
    let earlier = Earlier::all(context);
    let ground = Ground::new(&request, context, &earlier, vocabulary);
    let examples = examples::closest(&request, &options.examples, vocabulary);
    let prompt = Prompt::new(&request, context, &earlier, vocabulary, &tools, &examples, model)?;
    let answer = Answer::new(Scores::new(model, &prompt.fixed, prompt.request)?);
    let decoder = Decoder::new(answer, vocabulary, &ground, &request);
    let mut draft = decoder.run(&tools, &prompt::decline_name(vocabulary), options.max_calls)?;
    let review = review::review(&mut draft, &request, context, &earlier, vocabulary, &prompt.system, model)?;
    let has_talked = !earlier.is_empty() || context.turns.iter().any(|turn| turn.role == Role::Assistant);
    Ok(verdict::verdict(draft, review, &request, has_talked, vocabulary, options))
}
