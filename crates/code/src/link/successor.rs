//! What a symbol that has vanished has become.

use intentc_spec::contract::Symbol as Declared;
use rustc_hash::FxHashMap;

use super::Binder;
use crate::{Change, How, Node, SymbolChange};

/// The share of tokens that two symbols must have in common to be one under two names.
const LEAST_LIKENESS: f64 = 0.6;

impl Change<'_> {
    /// Of the symbols that were added, the one that is most like what `declared` was.
    pub fn successor(&self, declared: &Declared) -> Option<Node> {
        let node = *Binder::new(&self.before).candidates(declared).first()?;
        let (old, tokens) = (&self.before[node], self.tokens(SymbolChange { how: How::Removed, node }));
        let added = self.symbols.iter().filter(|new| new.how == How::Added && self.now[new.node].kind == old.kind);
        let scored = added.map(|new| {
            let symbol = &self.now[new.node];
            let renamed =
                self.tokens(*new).into_iter().map(|token| if token == symbol.name { &old.name } else { token });
            let is_in_place = self.now.file_of(new.node).path == self.before.file_of(node).path;
            let bonus = if symbol.name == old.name { 0.5 } else { 0.0 } + if is_in_place { 0.1 } else { 0.0 };
            (likeness(&tokens, renamed) + bonus, new.node)
        });
        scored.filter(|(score, _)| *score >= LEAST_LIKENESS).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, node)| node)
    }
}

/// Dice's coefficient of the words. Punctuation is much the same in any two functions.
fn likeness<'a>(old: &[&'a str], new: impl Iterator<Item = &'a str>) -> f64 {
    let is_word = |token: &&str| token.contains(char::is_alphanumeric);
    let (mut left, mut total, mut shared) = (FxHashMap::<&str, usize>::default(), 0, 0);
    for token in old.iter().copied().filter(is_word) {
        *left.entry(token).or_default() += 1;
        total += 1;
    }
    for token in new.filter(is_word) {
        total += 1;
        if let Some(count) = left.get_mut(token).filter(|count| **count > 0) {
            (*count, shared) = (*count - 1, shared + 2);
        }
    }
    f64::from(shared) / f64::from(total.max(1))
}
