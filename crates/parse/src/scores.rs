//! The model's probabilities along one sequence, fed only when they are needed and never twice.

use intentc_base::Diagnostic;

use crate::{Model, ModelError, ParseError, Token};

/// Tokens whose logit is this far below the best, about one in ten million, are dropped.
const NEGLIGIBLE: f32 = 16.0;

/// The tokens that may come next and their probabilities, likeliest first.
pub(crate) type Distribution = Vec<(Token, f64)>;

pub(crate) struct Scores<'a> {
    pub model: &'a mut dyn Model,
    /// Ends where the answer begins.
    lead: Vec<Token>,
    /// The length of the primed prefix.
    primed: usize,
    /// The answer's tokens that the model has seen.
    fed: Vec<Token>,
    /// What follows each prefix of `fed`, the empty one included. Empty until the first pass.
    after: Vec<Distribution>,
}

impl<'a> Scores<'a> {
    /// `lead` is not empty, and is fed in one pass with the first question.
    pub fn new(model: &'a mut dyn Model, fixed: &[Token], lead: Vec<Token>) -> Result<Scores<'a>, ParseError> {
        check_room(model, fixed.len() + lead.len())?;
        model.prime(fixed)?;
        Ok(Scores { model, lead, primed: fixed.len(), fed: Vec::new(), after: Vec::new() })
    }

    /// Makes the distribution after every prefix of `answer` known, in at most one pass. If there is a pass, it takes
    /// in `guess` too, which saves the next ones if the guess was right.
    pub fn read(&mut self, answer: &[Token], guess: &[Token]) -> Result<(), ParseError> {
        let shared = self.fed.iter().zip(answer).take_while(|(a, b)| a == b).count();
        let is_first = self.after.is_empty();
        if self.knows(answer) {
            return Ok(());
        }
        let start = self.primed + self.lead.len();
        check_room(self.model, start + answer.len())?;
        let guess = &guess[..guess.len().min(self.model.capacity() - start - answer.len())];
        let new = [&answer[shared..], guess].concat();
        let scored = new.len() + usize::from(is_first);
        let logits = if is_first {
            self.model.feed(&[&self.lead[..], &new].concat(), scored)?
        } else {
            self.model.truncate(start + shared);
            self.model.feed(&new, scored)?
        };
        let size = self.model.token_bytes().len();
        if logits.len() != scored || logits.iter().any(|row| row.len() != size) {
            return Err(ModelError("the model did not score every token at every position".to_owned()).into());
        }
        self.fed.truncate(shared);
        self.fed.extend(new);
        self.after.truncate(shared + 1);
        self.after.extend(logits.iter().map(|row| softmax(row)));
        Ok(())
    }

    pub fn knows(&self, answer: &[Token]) -> bool {
        !self.after.is_empty() && self.fed.starts_with(answer)
    }

    /// What follows the first `length` tokens of the answer that was last read.
    pub fn after(&self, length: usize) -> &Distribution {
        &self.after[length]
    }
}

fn check_room(model: &dyn Model, length: usize) -> Result<(), ParseError> {
    let capacity = model.capacity();
    if length <= capacity {
        return Ok(());
    }
    let message = format!(
        "the vocabulary, context, request and answer need {length} tokens or more, and the model holds {capacity}"
    );
    let help = "shorten the request or its context, or use fewer operations";
    Err(ParseError::Refused(Diagnostic::error("request-too-long", message).help(help)))
}

/// One look at each logit, with plain indexing, so that this is quick in unoptimised builds too.
fn softmax(logits: &[f32]) -> Distribution {
    let (mut best, mut kept) = (f32::NEG_INFINITY, Vec::new());
    let (mut token, size) = (0, logits.len());
    while token < size {
        let logit = logits[token];
        if logit > best - NEGLIGIBLE {
            best = best.max(logit);
            kept.push((token as Token, f64::from(logit)));
        }
        token += 1;
    }
    kept.retain(|(_, logit)| *logit > f64::from(best - NEGLIGIBLE));
    let total: f64 = kept.iter().map(|(_, logit)| (logit - f64::from(best)).exp()).sum();
    kept.iter_mut().for_each(|(_, score)| *score = (*score - f64::from(best)).exp() / total);
    kept.sort_by(|a, b| b.1.total_cmp(&a.1));
    kept
}
