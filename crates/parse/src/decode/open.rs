//! Strings and numbers, which the model writes a token at a time under a mask.

use intentc_ir::TextRules;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::start;

use super::outlook::copying;
use crate::ParseError;
use crate::answer::Answer;
use crate::numbers::{Stated, stated};

/// A string may be this many tokens longer than everything that it could be copied from.
const SPARE_TOKENS: usize = 200;
const LONGEST_NUMBER: usize = 40;

enum Verdict {
    Refused,
    Unfinished,
    /// The value is this many bytes long.
    Finished(usize),
}

pub(super) struct Written {
    /// As JSON.
    pub text: String,
    /// Before masking.
    pub probability: f64,
}

impl Answer<'_> {
    /// Writes a JSON string, unless the model has none in mind that obeys `rules`. `after` is what probably follows.
    pub(super) fn string(
        &mut self,
        rules: &TextRules,
        request: &str,
        after: &str,
    ) -> Result<Option<Written>, ParseError> {
        let outlook = |begun: &str| {
            let (rest, ends) = copying(request, begun.strip_prefix('"')?).unwrap_or((String::new(), true));
            (begun.len() > 1).then(|| if ends { format!("{rest}\"{after}") } else { rest })
        };
        let most_tokens = self.encode(request)?.len() + SPARE_TOKENS;
        let mut pattern = rules.pattern.as_ref().and_then(|pattern| Prefixes::new(&pattern.in_rust_syntax()));
        self.open("\"", most_tokens, &outlook, &mut |bytes| {
            let Some((content, end)) = string_so_far(bytes) else { return Verdict::Refused };
            let length = content.chars().count();
            let matches = || rules.pattern.as_ref().is_none_or(|pattern| pattern.finds(&content) == Ok(true));
            match end {
                _ if rules.max_length.is_some_and(|most| length > most) => Verdict::Refused,
                Some(end) if length >= rules.min_length.unwrap_or(0) && matches() => Verdict::Finished(end),
                None if pattern.as_mut().is_none_or(|pattern| pattern.admits(&content)) => Verdict::Unfinished,
                _ => Verdict::Refused,
            }
        })
    }

    /// Writes a JSON number. Bounds are no part of the mask: the nearest legal number is not what was asked for.
    pub(super) fn number(&mut self, is_whole: bool, request: &str, after: &str) -> Result<Option<Written>, ParseError> {
        let numbers: Vec<String> = stated(request).iter().map(Stated::spelling).collect();
        let outlook = |begun: &str| {
            let rest = numbers.iter().find_map(|number| number.strip_prefix(begun.trim_start_matches('-')));
            begun
                .ends_with(|c: char| c.is_ascii_digit() || c == '.')
                .then(|| [rest.unwrap_or_default(), after].concat())
        };
        self.open("", LONGEST_NUMBER, &outlook, &mut |bytes| {
            let is_part = |byte: &u8| byte.is_ascii_digit() || *byte == b'-' || (!is_whole && b".eE+".contains(byte));
            let length = bytes.iter().take_while(|byte| is_part(byte)).count();
            let is_number = |text: &[u8]| serde_json::from_slice::<serde_json::Number>(text).is_ok();
            match bytes.get(length) {
                Some(b',' | b']' | b'}' | b'\n') if is_number(&bytes[..length]) => Verdict::Finished(length),
                None if is_number(bytes) || is_number(&[bytes, b"0"].concat()) => Verdict::Unfinished,
                _ => Verdict::Refused,
            }
        })
    }

    /// Takes the likeliest token that `judge` allows until the value is finished. It starts one token back, so that the
    /// model may join the value's first bytes to what comes before.
    fn open(
        &mut self,
        opening: &str,
        most_tokens: usize,
        outlook: &dyn Fn(&str) -> Option<String>,
        judge: &mut dyn FnMut(&[u8]) -> Verdict,
    ) -> Result<Option<Written>, ParseError> {
        let mut tokens = self.encode(&[&self.text, opening].concat())?;
        self.read(&tokens)?;
        let fixed = tokens.pop().map(|token| self.bytes(token).to_vec()).unwrap_or_default();
        let lead = fixed.len().saturating_sub(opening.len());
        let (mut written, mut probability) = (Vec::<u8>::new(), 1.0);
        for _ in 0..most_tokens {
            let begun = String::from_utf8_lossy(written.get(lead..).unwrap_or_default());
            if let Some(rest) = outlook(&begun) {
                self.expect(&format!("{begun}{rest}"));
            }
            self.read(&tokens)?;
            let mut allowed = self.scores.after(tokens.len()).iter().filter_map(|&(token, probability)| {
                let longer = [&written, self.bytes(token)].concat();
                let verdict = match longer.len() {
                    length if length == written.len() => Verdict::Refused,
                    length if length <= fixed.len() && fixed.starts_with(&longer) => Verdict::Unfinished,
                    _ if longer.starts_with(&fixed) => judge(&longer[lead..]),
                    _ => Verdict::Refused,
                };
                (!matches!(verdict, Verdict::Refused)).then_some((token, probability, longer, verdict))
            });
            let Some((token, chance, longer, verdict)) = allowed.next() else { break };
            if let Verdict::Finished(length) = verdict {
                let value = &longer[lead..lead + length];
                let same = allowed.filter(|(.., other, verdict)| {
                    matches!(verdict, Verdict::Finished(end) if other[lead..lead + end] == *value)
                });
                probability *= same.fold(chance, |sum, (_, chance, ..)| sum + chance);
                let text = String::from_utf8_lossy(value).into_owned();
                self.write(&text);
                return Ok(Some(Written { text, probability: probability.min(1.0) }));
            }
            // The opening is fixed syntax, which was not the model's to choose.
            probability *= if longer.len() > fixed.len() { chance } else { 1.0 };
            tokens.push(token);
            written = longer;
        }
        Ok(None)
    }
}

/// The whole characters in the beginning of a JSON string, and its length if it is closed. None if it cannot be one.
fn string_so_far(bytes: &[u8]) -> Option<(String, Option<usize>)> {
    let text = match std::str::from_utf8(bytes) {
        Ok(text) => text,
        Err(fault) if fault.error_len().is_none() => std::str::from_utf8(&bytes[..fault.valid_up_to()]).ok()?,
        Err(_) => return None,
    };
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    match strings.next()? {
        Ok(content) => Some((content, Some(strings.byte_offset()))),
        Err(fault) if fault.is_eof() => {
            // An escape may be unfinished: at most a surrogate pair, less one byte.
            let closed = |cut| serde_json::from_str(&format!("{}\"", text.get(..text.len().checked_sub(cut)?)?)).ok();
            Some(((0..12).find_map(closed)?, None))
        }
        Err(_) => None,
    }
}

/// Tells whether a text can still grow into a match of a pattern.
struct Prefixes(DFA, Cache);

impl Prefixes {
    /// None for a pattern that no automaton can follow, such as one with look-around. It is checked at the closing quote.
    fn new(pattern: &str) -> Option<Prefixes> {
        let automaton = DFA::new(pattern).ok()?;
        let cache = automaton.create_cache();
        Some(Prefixes(automaton, cache))
    }

    fn admits(&mut self, text: &str) -> bool {
        let Prefixes(automaton, cache) = self;
        let anchored = automaton.get_nfa().is_always_start_anchored();
        let config = start::Config::new().anchored(if anchored {
            regex_automata::Anchored::Yes
        } else {
            regex_automata::Anchored::No
        });
        let Ok(mut state) = automaton.start_state(cache, &config) else { return true };
        for byte in text.bytes() {
            match automaton.next_state(cache, state, byte) {
                Ok(next) if next.is_dead() => return false,
                Ok(next) if !next.is_match() && !next.is_quit() => state = next,
                _ => break,
            }
        }
        true
    }
}
