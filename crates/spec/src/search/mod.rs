//! Finds the texts that speak of the same things as another.

mod text_index;
mod words;

pub use text_index::TextIndex;
pub use words::{Lexicon, Term};
