//! What every other crate shares: content hashes, source text and diagnostics. Pure.

mod diagnostic;
mod document;
mod hash;
mod source;
mod suggest;
mod text;

pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use document::{check_version, from_json, from_toml};
pub use hash::{Hash, canonical_json};
pub use source::{Source, Span};
pub use suggest::{did_you_mean, nearest, quoted_list};
pub use text::{counted, decode, decode_as, printable, shell_word, shorten, word_for};
