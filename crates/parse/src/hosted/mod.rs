//! Parsing with a model that only gives text. It writes the whole plan, and nothing in it is taken on trust.

mod catalogue;
mod grounding;
mod prompt;
mod reply;
mod verdict;

use intentc_ir::{Context, Role, Turn, Vocabulary};
use serde_json::Value;

use crate::shortlist::{self, Budget};
use crate::{ModelError, Options, Parse, ParseError};
use reply::{Reader, Strictness};

const REPAIRS: usize = 2;
/// Fewer than most text has, since the model's tokenizer is not at hand.
const BYTES_PER_TOKEN: usize = 3;
/// How many times a prompt that the provider finds too long is halved.
const HALVINGS: usize = 4;

/// A model behind a chat API.
pub trait HostedModel {
    /// How many tokens a prompt may have.
    fn room(&self) -> usize;

    /// A refusal, or a reply that was cut off, is an error.
    fn complete(&self, system: &str, turns: &[Turn], schema: Option<&Value>) -> Result<Completion, ModelError>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Completion {
    Text(String),
    /// The provider will not enforce this schema, and says why.
    SchemaRefused(String),
    /// The prompt does not fit the model's context.
    TooLong(String),
}

/// Gives the best guess at what `request` means, and what must be asked before acting on it. The guess has passed
/// validation, but for operands that a question asks for.
pub fn parse_hosted(
    request: &str,
    context: &Context,
    vocabulary: &Vocabulary,
    model: &dyn HostedModel,
    options: &Options,
) -> Result<Parse, ParseError> {
    let request = crate::admit(request, context, vocabulary, options).map_err(ParseError::Refused)?;
    let reader = Reader::new(&request, context, vocabulary, options);
    let closest = crate::examples::resembling(&request, &options.examples, vocabulary);
    let mut exchange = Exchange { model, strictness: Strictness::Named };
    let mut room = model.room().saturating_mul(BYTES_PER_TOKEN);
    let mut refused: Option<(usize, String)> = None;
    for _ in 0..=HALVINGS {
        let asked = prompt::request(&request, context, room / 3);
        // An eighth is left for repairs.
        let left = (room - room / 8).saturating_sub(prompt::INSTRUCTIONS.len() + asked.len());
        let describe = |names: &[&str]| catalogue::describe(vocabulary, names, context);
        let budget = Budget { whole: left, shortlist: left };
        let shown = shortlist::choose(&request, context, vocabulary, budget, |names| describe(names).len());
        let system = format!("{}\n{}", prompt::INSTRUCTIONS, describe(&shown));
        // Examples take no operation's place.
        let examples = prompt::examples(&closest, &shown);
        let fits = system.len() + examples.len() + asked.len() <= room - room / 8;
        let asked = if fits { examples + &asked } else { asked };
        let size = system.len() + asked.len();
        if refused.as_ref().is_some_and(|(longer, _)| size >= *longer) {
            break;
        }
        match exchange.converse(&system, asked, &shown, &reader)? {
            Ok(parse) if shown.len() == vocabulary.operations().len() => return Ok(parse),
            Ok(parse) => return Ok(Parse { shortlist: shown.into_iter().map(str::to_owned).collect(), ..parse }),
            Err(TooLong(why)) => (room, refused) = (size / 2, Some((size, why))),
        }
    }
    let why = refused.map(|(_, why)| why).unwrap_or_default();
    Err(ModelError(format!("the request does not fit the model's context, even with a shortlist: {why}")).into())
}

struct TooLong(String);

struct Exchange<'a> {
    model: &'a dyn HostedModel,
    /// It only ever loosens, so a schema that was refused is not sent again.
    strictness: Strictness,
}

impl Exchange<'_> {
    fn converse(
        &mut self,
        system: &str,
        asked: String,
        shown: &[&str],
        reader: &Reader,
    ) -> Result<Result<Parse, TooLong>, ModelError> {
        self.strictness = self.strictness.max(Strictness::most_for(shown));
        let mut turns = vec![Turn { role: Role::User, text: asked }];
        let mut replies = 0;
        loop {
            let text = match self.model.complete(system, &turns, self.strictness.schema(shown).as_ref())? {
                Completion::Text(text) => text,
                Completion::TooLong(why) => return Ok(Err(TooLong(why))),
                Completion::SchemaRefused(why) => {
                    let refusal =
                        || ModelError(format!("the provider refuses the request, even with no schema: {why}"));
                    self.strictness = self.strictness.looser().ok_or_else(refusal)?;
                    continue;
                }
            };
            replies += 1;
            let draft = reader.read(&text);
            let complaints = draft.complaints();
            if complaints.is_empty() || replies > REPAIRS {
                return Ok(Ok(verdict::verdict(draft, replies, reader)));
            }
            // Only the latest attempt is shown, which bounds the prompt. Anthropic refuses an empty turn.
            turns.truncate(1);
            let text = if text.trim().is_empty() { "{}".to_owned() } else { text };
            turns.push(Turn { role: Role::Assistant, text });
            turns.push(Turn { role: Role::User, text: prompt::repair(&complaints) });
        }
    }
}
