//! The model's answer as text that the compiler writes, with the model's opinion of any part of it.
//!
//! Writing costs nothing: the text is tokenised as a whole and fed with the next real question.

use std::ops::Range;

use crate::chat::{CALL, CALL_END, TURN_END};
use crate::scores::Scores;
use crate::{Choice, ParseError, Token};

/// In the text, a marker token is one control character, which JSON never holds bare.
const MARKERS: [(&str, &str); 3] = [(CALL, "\u{1}"), (CALL_END, "\u{2}"), (TURN_END, "\u{3}")];

/// An unusual spelling that is likelier than this is followed for one more token before it counts.
const WORTH_A_PASS: f64 = 0.1;

pub(crate) struct Answer<'a> {
    pub scores: Scores<'a>,
    pub text: String,
    /// What the whole text will probably come to be.
    expected: String,
    markers: Vec<(Token, &'static str)>,
}

/// The likeliest option. Probabilities are before masking, as far as the token that tells the options apart.
pub(crate) struct Pick {
    pub index: usize,
    pub probability: f64,
    pub runner_up: Option<(usize, f64)>,
}

impl Pick {
    pub fn choice(&self, about: String, names: &[&str]) -> Choice {
        let runner_up = self.runner_up.map(|(index, probability)| (names[index].to_owned(), probability));
        Choice { about, chosen: names[self.index].to_owned(), probability: self.probability, runner_up }
    }
}

impl<'a> Answer<'a> {
    pub fn new(scores: Scores<'a>) -> Answer<'a> {
        let markers = MARKERS.iter().filter_map(|(name, sign)| Some((scores.model.marker(name)?, *sign))).collect();
        Answer { scores, text: String::new(), expected: String::new(), markers }
    }

    /// How to write the marker `name`.
    pub fn marker(&self, name: &'static str) -> &'static str {
        let sign = MARKERS.iter().find(|(known, _)| *known == name).map(|(_, sign)| *sign);
        sign.filter(|_| self.scores.model.marker(name).is_some()).unwrap_or(name)
    }

    pub fn write(&mut self, text: &str) -> Range<usize> {
        self.text.push_str(text);
        self.text.len() - text.len()..self.text.len()
    }

    /// Has the next pass take `following` along, if the text goes that way.
    pub fn expect(&mut self, following: &str) {
        self.expected = [&self.text, following].concat();
    }

    /// Makes the distribution after every prefix of `tokens` known.
    pub fn read(&mut self, tokens: &[Token]) -> Result<(), ParseError> {
        if self.scores.knows(tokens) {
            return Ok(());
        }
        let expected = self.encode(&self.expected)?;
        self.scores.read(tokens, expected.strip_prefix(tokens).unwrap_or_default())
    }

    pub fn bytes(&self, token: Token) -> &[u8] {
        match self.markers.iter().find(|(marker, _)| *marker == token) {
            Some((_, sign)) => sign.as_bytes(),
            None => &self.scores.model.token_bytes()[token as usize],
        }
    }

    pub fn encode(&self, mut text: &str) -> Result<Vec<Token>, ParseError> {
        let mut tokens = Vec::new();
        let first = |text: &str| self.markers.iter().filter_map(|(token, sign)| Some((text.find(sign)?, *token))).min();
        while let Some((at, marker)) = first(text) {
            tokens.extend(self.scores.model.encode(&text[..at])?);
            tokens.push(marker);
            text = &text[at + 1..];
        }
        tokens.extend(self.scores.model.encode(text)?);
        Ok(tokens)
    }

    /// Which of `options` the model would go on with. Nothing is written, and a lone option costs no pass.
    pub fn pick(&mut self, options: &[impl AsRef<str>]) -> Result<Pick, ParseError> {
        let texts: Vec<String> = options.iter().map(|option| [&self.text, option.as_ref()].concat()).collect();
        let spelt = texts.iter().map(|text| self.encode(text)).collect::<Result<Vec<_>, _>>()?;
        let mut live: Vec<usize> = (0..options.len()).collect();
        let mut pick = Pick { index: 0, probability: 1.0, runner_up: None };
        loop {
            pick.index = live[0];
            let first = &spelt[pick.index];
            let differs = |at: &usize| live.iter().any(|option| spelt[*option].get(*at) != first.get(*at));
            let Some(fork) = (0..=first.len()).find(differs) else { return Ok(pick) };
            self.read(&first[..fork])?;
            let offset: usize = first[..fork].iter().map(|token| self.bytes(*token).len()).sum();

            let mut branches: Vec<Branch> = Vec::new();
            for &option in &live {
                let token = spelt[option].get(fork).copied();
                match branches.iter_mut().find(|branch| branch.token == token) {
                    Some(branch) => branch.options.push(option),
                    None => branches.push(Branch { token, options: vec![option], own: 0.0, mass: 0.0 }),
                }
            }
            self.weigh(&mut branches, fork, |option| texts[option].as_bytes().get(offset..).unwrap_or_default());
            branches.sort_by(|a, b| b.mass.total_cmp(&a.mass));
            let second = (branches[1].options[0], pick.probability * branches[1].mass);
            pick.runner_up = pick.runner_up.filter(|(_, known)| *known >= second.1).or(Some(second));
            pick.probability *= branches[0].mass;
            live = branches.swap_remove(0).options;
        }
    }

    /// Counts every token that spells the start of a branch, not only the one that the tokeniser would use.
    fn weigh<'t>(&self, branches: &mut [Branch], fork: usize, rest: impl Fn(usize) -> &'t [u8]) {
        let mut others = Vec::new();
        for &(token, probability) in self.scores.after(fork) {
            match branches.iter_mut().find(|branch| branch.token == Some(token)) {
                Some(branch) => (branch.own, branch.mass) = (probability, probability),
                None => others.push((self.bytes(token), probability)),
            }
        }
        for (bytes, probability) in others {
            let fits = |branch: &&mut Branch| branch.options.iter().any(|option| agree(bytes, rest(*option)));
            let fitting: Vec<_> = branches.iter_mut().filter(fits).collect();
            let total: f64 = fitting.iter().map(|branch| branch.own + f64::EPSILON).sum();
            fitting.into_iter().for_each(|branch| branch.mass += probability * (branch.own + f64::EPSILON) / total);
        }
    }

    /// For each token that overlaps `span`, the probability that the model would have written the same bytes there.
    pub fn token_probabilities(&mut self, span: Range<usize>) -> Result<Vec<f64>, ParseError> {
        let tokens = self.encode(&self.text)?;
        let mut starts = Vec::new();
        let mut offset = 0;
        for (position, token) in tokens.iter().enumerate() {
            let end = offset + self.bytes(*token).len();
            starts.extend(Some((position, offset)).filter(|_| end > span.start && offset < span.end));
            offset = end;
        }
        let Some(&(last, _)) = starts.last() else { return Ok(Vec::new()) };
        self.read(&tokens[..last])?;
        let mut masses = Vec::new();
        let mut doubtful = Vec::new();
        for (position, offset) in starts {
            let wanted = &self.text.as_bytes()[offset..span.end];
            // A number ends with whatever follows it, but which mark that is belongs to the next question.
            let ends_number =
                wanted.len() == 1 && self.text.as_bytes()[..offset].last().is_some_and(u8::is_ascii_digit);
            let is_end = |bytes: &[u8]| bytes.first().is_some_and(|byte| b",]}".contains(byte));
            let fits = |bytes| if ends_number && is_end(wanted) { is_end(bytes) } else { agree(bytes, wanted) };
            let usual = self.bytes(tokens[position]).len().min(wanted.len());
            let mut mass = 0.0;
            for &(token, chance) in self.scores.after(position).iter().filter(|(token, _)| fits(self.bytes(*token))) {
                match self.bytes(token).len() {
                    length if length < usual && chance > WORTH_A_PASS => {
                        doubtful.push((masses.len(), position, token, chance, offset + length));
                    }
                    _ => mass += chance,
                }
            }
            masses.push(mass);
        }
        // A token that is shorter than the usual one may also begin something else.
        for (index, position, token, chance, offset) in doubtful {
            self.scores.read(&[&tokens[..position], &[token]].concat(), &[])?;
            let rest = &self.text.as_bytes()[offset..span.end];
            let onward = self.scores.after(position + 1).iter().filter(|(token, _)| agree(self.bytes(*token), rest));
            masses[index] += onward.map(|(_, next)| chance * next).sum::<f64>();
        }
        Ok(masses.into_iter().map(|mass| mass.min(1.0)).collect())
    }

    /// The probability of `span` before masking.
    pub fn probability(&mut self, span: Range<usize>) -> Result<f64, ParseError> {
        Ok(self.token_probabilities(span)?.into_iter().product())
    }
}

/// The options whose usual spelling goes on with one token.
struct Branch {
    token: Option<Token>,
    options: Vec<usize>,
    /// The probability of that token alone.
    own: f64,
    mass: f64,
}

/// Whether a token's bytes and `wanted` are the same as far as both go.
fn agree(token: &[u8], wanted: &[u8]) -> bool {
    !token.is_empty() && !wanted.is_empty() && (wanted.starts_with(token) || token.starts_with(wanted))
}
