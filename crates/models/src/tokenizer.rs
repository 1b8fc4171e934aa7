//! Byte-level BPE from a GGUF file's metadata.
//!
//! The `tokenizers` crate takes longer to build its tables than everything else at start-up together. It checks this
//! one in the tests.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use candle_core::quantized::gguf_file::Value;
use fancy_regex::Regex;
use intentc_parse::{ModelError, Token};
use rustc_hash::FxHashMap;

use crate::failure::{Result, fail};
use crate::gguf::Metadata;

pub(crate) const LLAMA3_WORDS: &str = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";
/// GPT-2's pattern, applied after each digit is set apart.
const SMOLLM_WORDS: &str = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+|\s+(?![^\s\p{N}])|\s+";
/// GGUF's type for a token that stands for text.
pub(crate) const ORDINARY: i32 = 1;

pub(crate) struct Tokenizer {
    words: Regex,
    /// Whether a word that is itself a token skips merging.
    whole_words: bool,
    /// The character that spells each byte in tokens and merges.
    alphabet: [char; 256],
    ordinary: FxHashMap<String, Token>,
    markers: FxHashMap<String, Token>,
    /// "left right" to its rank.
    merges: FxHashMap<String, usize>,
    pub(crate) bytes: Vec<Vec<u8>>,
}

impl Tokenizer {
    pub(crate) fn read(metadata: &mut Metadata) -> Result<Self> {
        let model = metadata.required("tokenizer.ggml.model", Value::to_string)?;
        let splitter = metadata.optional("tokenizer.ggml.pre", Value::to_string)?.map_or("default", String::as_str);
        let (pattern, whole_words) = match (model.as_str(), splitter) {
            // llama.cpp's converter knows SmolLM3's tokenizer as smaug-bpe.
            ("gpt2", "llama-bpe" | "llama3" | "llama-v3" | "smaug-bpe") => (LLAMA3_WORDS, true),
            ("gpt2", "smollm") => (SMOLLM_WORDS, false),
            _ => fail!("its tokenizer ({model:?}, {splitter:?}) is not supported; Llama 3's and SmolLM's are"),
        };
        let spellings = metadata.take_strings("tokenizer.ggml.tokens")?;
        let merges = metadata.take_strings("tokenizer.ggml.merges")?;
        let kinds = metadata.required("tokenizer.ggml.token_type", Value::to_vec)?;
        if kinds.len() != spellings.len() || kinds.is_empty() {
            fail!("it has {} tokens and {} token types", spellings.len(), kinds.len());
        }

        let alphabet = alphabet();
        let byte_of: FxHashMap<char, u8> = alphabet.into_iter().zip(0..=u8::MAX).collect();
        let mut ordinary = FxHashMap::with_capacity_and_hasher(spellings.len(), Default::default());
        let mut markers = FxHashMap::default();
        let mut bytes = Vec::with_capacity(spellings.len());
        for ((spelling, kind), token) in spellings.into_iter().zip(kinds).zip(0..) {
            if matches!(kind, Value::I32(ORDINARY)) {
                let Some(decoded) = spelling.chars().map(|letter| byte_of.get(&letter).copied()).collect() else {
                    fail!("its token {token}, {spelling:?}, does not spell bytes");
                };
                bytes.push(decoded);
                ordinary.insert(spelling, token);
            } else {
                bytes.push(Vec::new());
                markers.insert(spelling, token);
            }
        }
        let merges = merges.into_iter().enumerate().map(|(rank, merge)| (merge, rank)).collect();
        let words = Regex::new(pattern).expect("the patterns are constants");
        Ok(Self { words, whole_words, alphabet, ordinary, markers, merges, bytes })
    }

    pub(crate) fn marker(&self, name: &str) -> Option<Token> {
        self.markers.get(name).copied()
    }

    pub(crate) fn encode(&self, text: &str) -> Result<Vec<Token>> {
        let mut tokens = Vec::new();
        for word in self.words.find_iter(text) {
            let word = word.map_err(|cause| ModelError(format!("cannot split the text into words: {cause}")))?;
            let spelling: String = word.as_str().bytes().map(|byte| self.alphabet[usize::from(byte)]).collect();
            if let Some(&token) = self.ordinary.get(&spelling).filter(|_| self.whole_words) {
                tokens.push(token);
                continue;
            }
            for piece in self.merge(&spelling) {
                let Some(&token) = self.ordinary.get(piece) else {
                    fail!("the model has no token for a character in {:?}", word.as_str());
                };
                tokens.push(token);
            }
        }
        Ok(tokens)
    }

    /// Joins neighbouring pieces, lowest rank first and then leftmost, until no merge applies.
    fn merge<'a>(&self, word: &'a str) -> Vec<&'a str> {
        let candidate = |start: usize, middle: usize, end: usize| {
            let rank = self.merges.get(&[&word[start..middle], &word[middle..end]].join(" "))?;
            Some(Reverse((*rank, start, middle, end)))
        };
        let letters: Vec<usize> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
        let mut queue: BinaryHeap<_> = letters.windows(3).filter_map(|at| candidate(at[0], at[1], at[2])).collect();
        let mut cuts: std::collections::BTreeSet<usize> = letters.into_iter().collect();
        while let Some(Reverse((_, start, middle, end))) = queue.pop() {
            if [start, middle, end].iter().all(|cut| cuts.contains(cut)) {
                cuts.remove(&middle);
                queue.extend(cuts.range(..start).next_back().and_then(|&before| candidate(before, start, end)));
                queue.extend(cuts.range(end + 1..).next().and_then(|&after| candidate(start, end, after)));
            }
        }
        cuts.iter().zip(cuts.iter().skip(1)).map(|(&start, &end)| &word[start..end]).collect()
    }
}

/// Visible Latin-1 characters spell themselves, and the other bytes take the characters from U+0100 in order.
fn alphabet() -> [char; 256] {
    let mut stand_ins = '\u{100}'..;
    std::array::from_fn(|byte| match byte as u8 {
        byte @ (b'!'..=b'~' | 0xa1..=0xac | 0xae..=0xff) => char::from(byte),
        _ => stand_ins.next().expect("the range has no end"),
    })
}
