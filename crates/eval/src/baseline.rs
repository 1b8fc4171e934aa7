//! The same model and runtime calling tools directly, in its native template.

mod hastened;
mod ledger;
mod reading;

use intentc_engine::Result;
use intentc_parse::native_chat::{self, CALL_MARKERS, END_MARKERS};
use intentc_parse::{Model, Token};
use intentc_run::Backend;
use serde_json::Value;

use crate::{Case, ToolCall};
use hastened::Hastened;
use ledger::Ledger;
pub use reading::calls_in;

/// A turn ends after this many tokens in a row outside a call.
const MOST_PROSE: usize = 80;
const MOST_TOKENS_OF_A_TURN: usize = 600;
const MOST_TURNS: usize = 8;

pub struct Attempt {
    /// With the lookups that an entity's id stands for.
    pub calls: Vec<ToolCall>,
    /// What the model wrote.
    pub text: String,
}

/// With a `backend`, each turn's calls are made and their results shown to the model, until it calls nothing more.
pub fn attempt(case: &Case, model: &mut dyn Model, backend: Option<&dyn Backend>) -> Result<Attempt> {
    let mut context = case.context.clone();
    let system = match &case.native {
        Some(native) => {
            // The parser has no place for a system message but a turn.
            context.turns.retain(|turn| turn.text != native.instructions);
            native_chat::system(model, &native.instructions, &native.tools)?
        }
        None => native_chat::system(model, "", &native_chat::signatures(&case.vocabulary))?,
    };
    model.prime(&system)?;

    let pending = native_chat::request(model, &case.request, &context)?;
    let mut sequence = Sequence { model, length: system.len(), pending };
    let (mut ledger, mut turns, mut earlier) = (Ledger::new(case, backend), Vec::new(), Vec::new());
    loop {
        let text = sequence.write_turn()?;
        let written = calls_in(&text);
        turns.push(text);
        let repeats = written.iter().any(|call| earlier.contains(call));
        let new = written.iter().filter(|call| !earlier.contains(*call));
        let results = new.map(|call| ledger.enter(call.clone())).collect::<Result<Vec<_>>>()?;
        if backend.is_none() || results.is_empty() || repeats || turns.len() == MOST_TURNS {
            break;
        }
        earlier.extend(written);
        sequence.pending.extend(native_chat::responses(sequence.model, &results)?);
        if sequence.is_full() {
            break;
        }
    }
    Ok(Attempt { calls: ledger.calls, text: turns.join("\n") })
}

/// The same attempt in fewer passes.
pub fn hastened_attempt(case: &Case, model: &mut dyn Model, backend: Option<&dyn Backend>) -> Result<Attempt> {
    let mut hints = Vec::new();
    for tool in
        case.native.as_ref().map_or_else(|| native_chat::signatures(&case.vocabulary), |native| native.tools.clone())
    {
        let operand = |(name, schema): (&String, &Value)| {
            format!("{}: {}", Value::from(&**name), if schema["type"] == "string" { "\"?\"" } else { "0" })
        };
        let operands: Vec<String> =
            tool["parameters"]["properties"].as_object().into_iter().flatten().map(operand).collect();
        hints.extend(model.marker(CALL_MARKERS[0]));
        hints.extend(model.encode(&format!(
            "\n{{\"name\": {}, \"arguments\": {{{}}}}}\n",
            tool["name"],
            operands.join(", ")
        ))?);
        hints.extend(model.marker(CALL_MARKERS[1]));
    }
    attempt(case, &mut Hastened::new(model, hints), backend)
}

struct Sequence<'a> {
    model: &'a mut dyn Model,
    /// How many tokens the model holds.
    length: usize,
    /// What it has yet to be fed.
    pending: Vec<Token>,
}

impl Sequence<'_> {
    fn is_full(&self) -> bool {
        self.length + self.pending.len() > self.model.capacity()
    }

    /// The assistant's turn, with the markers of calls spelt out.
    fn write_turn(&mut self) -> Result<String> {
        let ends = END_MARKERS.map(|name| self.model.marker(name));
        let spellings = CALL_MARKERS.map(|name| (self.model.marker(name), name.as_bytes()));
        let (mut bytes, mut prose) = (Vec::new(), 0);
        for _ in 0..MOST_TOKENS_OF_A_TURN {
            let fed = std::mem::take(&mut self.pending);
            let token = likeliest(&self.model.feed(&fed, 1)?[0]);
            self.length += fed.len();
            if ends.contains(&Some(token)) {
                break;
            }
            self.pending.push(token);
            bytes.extend_from_slice(match spellings.iter().find(|(marker, _)| *marker == Some(token)) {
                Some((_, spelling)) => spelling,
                None => &self.model.token_bytes()[token as usize],
            });
            prose = if reading::is_in_call(&String::from_utf8_lossy(&bytes)) { 0 } else { prose + 1 };
            if prose == MOST_PROSE || self.is_full() {
                break;
            }
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// Plain indexing, so that an unoptimised build does not slow the baseline.
fn likeliest(logits: &[f32]) -> Token {
    let (mut best, mut token, size) = (0, 1, logits.len());
    while token < size {
        if logits[token] > logits[best] {
            best = token;
        }
        token += 1;
    }
    best as Token
}
