//! A model that gives the same scores sooner, for attempts that are not timed. Each pass takes along the tokens that
//! followed the last ones where they stood before, and their scores are kept in case the baseline writes them too.

use std::collections::VecDeque;

use intentc_parse::{ChatFormat, Model, ModelError, Token};

const LONGEST_MATCH: usize = 4;

pub struct Hastened<'a> {
    model: &'a mut dyn Model,
    /// Text that the baseline is likely to echo, though its prompt spells it otherwise.
    hints: Vec<Token>,
    sequence: Vec<Token>,
    /// Tokens that the model holds beyond `sequence`, each with the scores after it.
    ahead: VecDeque<(Token, Vec<f32>)>,
}

impl<'a> Hastened<'a> {
    pub fn new(model: &'a mut dyn Model, hints: Vec<Token>) -> Hastened<'a> {
        Hastened { model, hints, sequence: Vec::new(), ahead: VecDeque::new() }
    }

    /// The longer the match, the more is ventured.
    fn guess(&self) -> &[Token] {
        let after = |length: usize| {
            let last = &self.sequence[self.sequence.len().checked_sub(length)?..];
            [&self.sequence, &self.hints].into_iter().find_map(|text| {
                let at = text[..text.len().saturating_sub(1)].windows(length).rposition(|window| window == last)?;
                Some(&text[at + length..text.len().min(at + length + 2 * length)])
            })
        };
        (1..=LONGEST_MATCH).rev().find_map(after).unwrap_or_default()
    }
}

impl Model for Hastened<'_> {
    fn format(&self) -> ChatFormat {
        self.model.format()
    }

    fn capacity(&self) -> usize {
        self.model.capacity()
    }

    fn encode(&self, text: &str) -> Result<Vec<Token>, ModelError> {
        self.model.encode(text)
    }

    fn marker(&self, name: &str) -> Option<Token> {
        self.model.marker(name)
    }

    fn token_bytes(&self) -> &[Vec<u8>] {
        self.model.token_bytes()
    }

    fn prime(&mut self, prefix: &[Token]) -> Result<(), ModelError> {
        (self.sequence, self.ahead) = (prefix.to_vec(), VecDeque::new());
        self.model.prime(prefix)
    }

    fn feed(&mut self, tokens: &[Token], scored: usize) -> Result<Vec<Vec<f32>>, ModelError> {
        if let Some((token, scores)) = self.ahead.pop_front().filter(|(token, _)| tokens == [*token] && scored == 1) {
            self.sequence.push(token);
            return Ok(vec![scores]);
        }
        self.truncate(self.sequence.len());
        self.sequence.extend(tokens);
        let mut guess = self.guess().to_vec();
        guess.truncate(self.capacity().saturating_sub(self.sequence.len()));
        let mut rows = self.model.feed(&[tokens, &guess].concat(), scored + guess.len())?;
        self.ahead = guess.into_iter().zip(rows.split_off(scored)).collect();
        Ok(rows)
    }

    fn truncate(&mut self, length: usize) {
        self.sequence.truncate(length);
        self.ahead.clear();
        self.model.truncate(length);
    }
}
