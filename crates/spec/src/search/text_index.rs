//! Ranks numbered texts by Okapi BM25, with its usual constants.

use rustc_hash::FxHashMap;

use super::words::Term;

const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;

#[derive(Default)]
pub struct TextIndex {
    /// Each text that has the term, by its place in `texts`, and how often.
    postings: FxHashMap<Term, Vec<(u32, u32)>>,
    /// The number that each was given, and its length.
    texts: Vec<(usize, usize)>,
    length: usize,
}

impl TextIndex {
    pub fn add(&mut self, number: usize, mut terms: Vec<Term>) {
        terms.sort_unstable();
        for same in terms.chunk_by(Term::eq) {
            self.postings.entry(same[0]).or_default().push((self.texts.len() as u32, same.len() as u32));
        }
        self.texts.push((number, terms.len()));
        self.length += terms.len();
    }

    /// The texts that share a term with the query, scaled so that the best has 1.
    pub fn scores(&self, query: &[Term]) -> FxHashMap<usize, f64> {
        let (count, mut query) = (self.texts.len() as f64, query.to_vec());
        query.sort_unstable();
        let mut scores: FxHashMap<usize, f64> = FxHashMap::default();
        for same in query.chunk_by(Term::eq) {
            let postings = self.postings.get(&same[0]).map_or(&[][..], Vec::as_slice);
            let rarity = (1.0 + (count - postings.len() as f64 + 0.5) / (postings.len() as f64 + 0.5)).ln();
            let weight = rarity * (1.0 + (same.len() as f64).ln());
            for &(at, times) in postings {
                let (number, length) = self.texts[at as usize];
                let relative = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length as f64 * count / self.length as f64;
                *scores.entry(number).or_default() +=
                    weight * f64::from(times) / (f64::from(times) + SATURATION * relative);
            }
        }
        let best = scores.values().copied().fold(f64::MIN_POSITIVE, f64::max);
        scores.values_mut().for_each(|score| *score /= best);
        scores
    }
}
