//! The model as the parser sees it.

use std::path::Path;
use std::sync::Arc;

use candle_core::Device;
use intentc_parse::{ChatFormat, Model, Token};
use memmap2::Mmap;

use crate::device::{self, DeviceCopy};
use crate::explain::first_line;
use crate::failure::{Result, fail};
use crate::gguf::Gguf;
use crate::kept_state::{KeptStates, shared_length};
use crate::progress::{self, Progress};
use crate::tokenizer::Tokenizer;
use crate::transformer::{Architecture, Sequence, Shape, Transformer};

/// Longer passes are no cheaper a token, because their inputs outgrow the first-level cache.
const LONGEST_PASS: usize = 48;
/// A prefix that takes long enough to compute for a person to wonder.
const LONG_PREFIX: usize = 200;

/// The parts of a GGUF file, checked against each other.
pub(crate) struct Network {
    tokenizer: Tokenizer,
    transformer: Transformer,
}

impl Network {
    pub(crate) fn read(file: Arc<Mmap>) -> Result<Self> {
        let mut file = Gguf::read(file)?;
        let shape = Shape::read(&file.metadata)?;
        let tokenizer = Tokenizer::read(&mut file.metadata)?;
        if tokenizer.marker("<|im_start|>").and(tokenizer.marker("<|im_end|>")).is_none() {
            fail!("it has no <|im_start|> and <|im_end|> tokens, and only models trained on ChatML are supported");
        }
        let transformer = Transformer::new(file, shape, tokenizer.bytes.len())?;
        Ok(Self { tokenizer, transformer })
    }
}

/// A model that runs in this process, on all cores, or on a GPU if the build has a back end for one.
///
/// On the CPU, logits depend only on the tokens: not on how they were split into passes, nor on where their state came
/// from.
pub struct EmbeddedModel {
    tokenizer: Tokenizer,
    transformer: Transformer,
    sequence: Sequence,
    kept: KeptStates,
    /// If there is one, it holds the attention state, and `sequence` only the tokens.
    device: Option<DeviceCopy>,
}

impl EmbeddedModel {
    /// `weights` must differ whenever the file's weights do.
    pub(crate) fn new(Network { tokenizer, transformer }: Network, weights: &str, state_cache: &Path) -> Self {
        let sequence = transformer.empty_sequence();
        let mut model =
            Self { tokenizer, transformer, sequence, kept: KeptStates::new(state_cache, weights), device: None };
        if let Some((name, device)) = device::open() {
            match device.and_then(|device| model.run_on(Some(device))) {
                Ok(()) => progress::note(format_args!("Running the model with {name}")),
                Err(cause) => {
                    progress::note(format_args!("warning: using the CPU, since {name} failed: {}", first_line(cause)))
                }
            }
        }
        model
    }

    /// Starts an empty sequence on one of candle's devices, or with the native pass.
    pub(crate) fn run_on(&mut self, device: Option<Device>) -> candle_core::Result<()> {
        self.device = device.map(|device| DeviceCopy::new(&self.transformer, device)).transpose()?;
        self.truncate(0);
        Ok(())
    }

    fn admit(&self, length: usize, tokens: &[Token]) -> Result<()> {
        if length > self.capacity() {
            fail!("the prompt needs {length} tokens, but the model holds at most {}", self.capacity());
        }
        match tokens.iter().find(|&&token| token as usize >= self.tokenizer.bytes.len()) {
            Some(token) => fail!("the model has no token {token}"),
            None => Ok(()),
        }
    }

    fn run(&mut self, tokens: &[Token], scored: usize, progress: Option<&Progress>) -> Result<Vec<f32>> {
        let mut logits = Vec::new();
        let mut left = tokens.len();
        let passes = left.div_ceil(LONGEST_PASS).max(1);
        for pass in tokens.chunks(left.div_ceil(passes).max(1)) {
            left -= pass.len();
            let scored = scored.saturating_sub(left).min(pass.len());
            logits.extend(self.pass(pass, scored)?);
            progress.inspect(|progress| progress.advance(pass.len() as u64));
        }
        Ok(logits)
    }

    fn pass(&mut self, tokens: &[Token], scored: usize) -> Result<Vec<f32>> {
        let Some(device) = &mut self.device else {
            // Inside the pool, the hundreds of parallel steps of a pass start without waking this thread.
            return Ok(rayon::scope(|_| self.transformer.pass(&mut self.sequence, tokens, scored)));
        };
        match device.pass(&self.transformer, self.sequence.tokens.len(), tokens, scored) {
            Ok(logits) => {
                self.sequence.tokens.extend_from_slice(tokens);
                Ok(logits)
            }
            Err(cause) => fail!("the GPU could not run the model: {}", first_line(cause)),
        }
    }
}

impl Model for EmbeddedModel {
    fn format(&self) -> ChatFormat {
        match self.transformer.shape.architecture {
            Architecture::SmolLm3 => ChatFormat::SmolLm3,
            Architecture::Llama => ChatFormat::ChatMl,
        }
    }

    fn capacity(&self) -> usize {
        self.transformer.shape.capacity()
    }

    fn encode(&self, text: &str) -> Result<Vec<Token>> {
        self.tokenizer.encode(text)
    }

    fn marker(&self, name: &str) -> Option<Token> {
        self.tokenizer.marker(name)
    }

    fn token_bytes(&self) -> &[Vec<u8>] {
        &self.tokenizer.bytes
    }

    fn prime(&mut self, prefix: &[Token]) -> Result<()> {
        self.admit(prefix.len(), prefix)?;
        self.truncate(shared_length(&self.sequence.tokens, prefix));
        if self.device.is_some() {
            return self.run(&prefix[self.sequence.tokens.len()..], 0, None).map(drop);
        }
        self.kept.restore(prefix, &mut self.sequence);
        let rest = &prefix[self.sequence.tokens.len()..];
        let progress = (rest.len() >= LONG_PREFIX)
            .then(|| Progress::tokens("Reading the prompt, which is kept for next time", rest.len() as u64));
        self.run(rest, 0, progress.as_ref())?;
        drop(progress);
        if let Err(cause) = self.kept.save(prefix, &mut self.sequence) {
            progress::note(format_args!("warning: the next start will be slower: {cause}"));
        }
        Ok(())
    }

    fn feed(&mut self, tokens: &[Token], scored: usize) -> Result<Vec<Vec<f32>>> {
        self.admit(self.sequence.tokens.len() + tokens.len(), tokens)?;
        if scored > tokens.len() {
            fail!("cannot score {scored} positions of {} tokens", tokens.len());
        }
        let logits = self.run(tokens, scored, None)?;
        if !logits.iter().all(|logit| logit.is_finite()) {
            fail!("the model gave scores that are not numbers, so its weights are probably damaged");
        }
        Ok(logits.chunks(self.tokenizer.bytes.len()).map(<[f32]>::to_vec).collect())
    }

    fn truncate(&mut self, length: usize) {
        self.sequence.tokens.truncate(length);
    }
}
