//! Turns prose and code into the same terms, so that `rejects_heavy_parcel` meets "a heavy parcel is rejected".

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

/// They are rare in code, so they would count for much if they were kept.
const FILLERS: &str = "a an and any are as at be been but by can each every for from given has have if in into is it its \
                       may must no not of on only or shall should so than that the their then there these they this to \
                       was when where which while will with without";

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub u32);

pub struct Lexicon {
    stemmer: Stemmer,
    terms: FxHashMap<String, Term>,
    /// The terms of each word that has been met.
    words: FxHashMap<String, Vec<Term>>,
}

/// Chinese and Japanese letters. Unlike for layout, full-width Latin ones are not among them: they make words.
fn is_taken_in_pairs(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
}

impl Default for Lexicon {
    fn default() -> Lexicon {
        Lexicon::new()
    }
}

impl Lexicon {
    pub fn new() -> Lexicon {
        Lexicon {
            stemmer: Stemmer::create(Algorithm::English),
            terms: FxHashMap::default(),
            words: FxHashMap::default(),
        }
    }

    pub fn terms(&mut self, text: &str) -> Vec<Term> {
        let mut terms = Vec::new();
        for word in
            text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-')).filter(|word| !word.is_empty())
        {
            if !self.words.contains_key(word) {
                let own = self.stems(word).into_iter().map(|stem| {
                    let next = Term(self.terms.len() as u32);
                    *self.terms.entry(stem).or_insert(next)
                });
                let own = own.collect();
                self.words.insert(word.to_owned(), own);
            }
            terms.extend(&self.words[word]);
        }
        terms
    }

    /// Its parts and, if it has several, the whole. Text without spaces is taken in pairs of characters.
    fn stems(&self, word: &str) -> Vec<String> {
        let chars: Vec<char> = word.chars().collect();
        let is_joined = |a: &char, b: &char| {
            a.is_alphanumeric()
                && b.is_alphanumeric()
                && is_taken_in_pairs(*a) == is_taken_in_pairs(*b)
                && !(a.is_lowercase() && b.is_uppercase())
        };
        let (mut stems, mut pairs) = (Vec::new(), Vec::new());
        for part in chars.chunk_by(is_joined).filter(|part| part.len() > 1) {
            let text = part.iter().collect::<String>().to_lowercase();
            if is_taken_in_pairs(part[0]) {
                pairs.extend(part.windows(2).map(String::from_iter));
            } else if !FILLERS.split_whitespace().any(|filler| filler == text) {
                stems.push(self.stemmer.stem(&text).into_owned());
            }
        }
        stems.extend((stems.len() > 1 && pairs.is_empty()).then(|| stems.join("_")));
        stems.append(&mut pairs);
        stems
    }
}
