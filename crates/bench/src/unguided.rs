//! The baseline: the same model writes its tool calls by itself, greedily, after the very prompt that the parser uses.

use intentc_ir::Vocabulary;
use intentc_parse::{ChatFormat, Model, ModelError, Options, Token, parse};

use crate::Result;
use crate::suite::Case;

/// Cuts a long reply short, which favours the baseline.
const MOST_TOKENS: usize = 200;

pub struct Prompt {
    fixed: Vec<Token>,
    request: Vec<Token>,
}

impl Prompt {
    /// Overhears the parser, up to where it begins to write the answer.
    pub fn of(case: &Case, vocabulary: &Vocabulary, model: &dyn Model) -> Result<Prompt> {
        let mut listener = Listener { model, prompt: Prompt { fixed: Vec::new(), request: Vec::new() } };
        drop(parse(&case.request, &case.context, vocabulary, &mut listener, &Options::default()));
        let mut prompt = listener.prompt;
        let opener = model.marker("<tool_call>").ok_or("the baseline needs a model with a <tool_call> token")?;
        let end = prompt.request.iter().position(|token| *token == opener).ok_or("the parser made no call")?;
        prompt.request.truncate(end);
        Ok(prompt)
    }

    /// Restores the kept state and makes one pass, which brings the weights into memory.
    pub fn warm(&self, model: &mut dyn Model) -> Result<()> {
        model.prime(&self.fixed)?;
        model.feed(&self.request[..1], 1)?;
        Ok(())
    }

    /// How many tokens the model wrote, and how many calls they hold.
    pub fn answer(&self, model: &mut dyn Model) -> Result<(usize, usize)> {
        let (end, opener) = (model.marker("<|im_end|>"), model.marker("<tool_call>"));
        model.prime(&self.fixed)?;
        let mut next = self.request.clone();
        let (mut tokens, mut calls) = (0, 0);
        while tokens < MOST_TOKENS && next.last().copied() != end {
            next = vec![likeliest(&model.feed(&next, 1)?[0])];
            tokens += 1;
            calls += usize::from(Some(next[0]) == opener);
        }
        Ok((tokens, calls))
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

/// Records the first pass and runs none.
struct Listener<'a> {
    model: &'a dyn Model,
    prompt: Prompt,
}

impl Model for Listener<'_> {
    fn format(&self) -> ChatFormat {
        self.model.format()
    }

    fn capacity(&self) -> usize {
        self.model.capacity()
    }

    fn encode(&self, text: &str) -> std::result::Result<Vec<Token>, ModelError> {
        self.model.encode(text)
    }

    fn marker(&self, name: &str) -> Option<Token> {
        self.model.marker(name)
    }

    fn token_bytes(&self) -> &[Vec<u8>] {
        self.model.token_bytes()
    }

    fn prime(&mut self, prefix: &[Token]) -> std::result::Result<(), ModelError> {
        self.prompt.fixed = prefix.to_vec();
        Ok(())
    }

    fn feed(&mut self, tokens: &[Token], _: usize) -> std::result::Result<Vec<Vec<f32>>, ModelError> {
        self.prompt.request = tokens.to_vec();
        Err(ModelError("only listening".to_owned()))
    }

    fn truncate(&mut self, _: usize) {}
}
