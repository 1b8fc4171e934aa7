//! What the parser needs from a model whose token scores are at hand.

/// An index into a model's table of tokens.
pub type Token = u32;

/// The model could not be fetched, loaded or run. The request is not at fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(pub String);

/// The chat and tool-call format that a model was trained on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChatFormat {
    /// ChatML with SmolLM3's system header and an empty thinking block.
    SmolLm3,
    /// Plain ChatML with `<tool_call>` blocks.
    ChatMl,
}

/// A language model with one sequence of attention state, which grows by [`feed`](Model::feed) and shrinks by
/// [`truncate`](Model::truncate).
pub trait Model {
    fn format(&self) -> ChatFormat;

    /// The most tokens that the sequence can hold.
    fn capacity(&self) -> usize;

    /// Tokenises plain text. Text that spells a marker such as `<|im_end|>` stays text.
    fn encode(&self, text: &str) -> Result<Vec<Token>, ModelError>;

    /// The single token for a marker such as `<|im_end|>` or `<tool_call>`, if the model has one.
    fn marker(&self, name: &str) -> Option<Token>;

    /// The bytes that each token stands for, indexed by token. Markers stand for no bytes.
    fn token_bytes(&self) -> &[Vec<u8>];

    /// Makes the sequence exactly `prefix`, from kept attention state where there is some, and keeps it for next time.
    fn prime(&mut self, prefix: &[Token]) -> Result<(), ModelError>;

    /// Appends `tokens` in one pass, and gives the logits of the token after each of the last `scored` of them.
    fn feed(&mut self, tokens: &[Token], scored: usize) -> Result<Vec<Vec<f32>>, ModelError>;

    /// Forgets all but the first `length` tokens.
    fn truncate(&mut self, length: usize);
}
