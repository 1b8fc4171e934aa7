//! Models whose scores a test decides, over a tokeniser with every byte and some longer tokens.

use intentc_parse::{ChatFormat, Model, ModelError, Token};

const MARKERS: [&str; 4] = ["<|im_start|>", "<|im_end|>", "<tool_call>", "</tool_call>"];
const MERGED: [&str; 16] =
    ["{\"", "\":", " \"", "\",", "\"}}\n", "}}\n", "\"}", " {\"", " [", " [\"", "\"]", "loan", "lost", "re", "12", "é"];

/// Gives logits for the token after a text, in which markers are spelt out.
type Scorer = Box<dyn FnMut(&[u8], &[Vec<u8>]) -> Vec<f32>>;

pub struct Fake {
    bytes: Vec<Vec<u8>>,
    spellings: Vec<Vec<u8>>,
    pub sequence: Vec<Token>,
    pub passes: usize,
    pub capacity: usize,
    scorer: Scorer,
}

impl Fake {
    pub fn new(scorer: Scorer) -> Fake {
        let plain = || (0..=255).map(|byte| vec![byte]).chain(MERGED.map(|text| text.as_bytes().to_vec()));
        Fake {
            bytes: plain().chain(MARKERS.map(|_| Vec::new())).collect(),
            spellings: plain().chain(MARKERS.map(|name| name.as_bytes().to_vec())).collect(),
            sequence: Vec::new(),
            passes: 0,
            capacity: usize::MAX,
            scorer,
        }
    }

    pub fn text(&self) -> Vec<u8> {
        self.sequence.iter().map(|token| &self.spellings[*token as usize][..]).collect::<Vec<_>>().concat()
    }
}

impl Model for Fake {
    fn format(&self) -> ChatFormat {
        ChatFormat::ChatMl
    }

    fn capacity(&self) -> usize {
        self.capacity
    }

    fn encode(&self, text: &str) -> Result<Vec<Token>, ModelError> {
        let (mut rest, mut tokens) = (text.as_bytes(), Vec::new());
        while let Some(&byte) = rest.first() {
            let fitting = (256..256 + MERGED.len())
                .filter(|token| self.bytes[*token][0] == byte && rest.starts_with(&self.bytes[*token]));
            let token = fitting.max_by_key(|token| self.bytes[*token].len()).unwrap_or(byte.into());
            rest = &rest[self.bytes[token].len()..];
            tokens.push(token as Token);
        }
        Ok(tokens)
    }

    fn marker(&self, name: &str) -> Option<Token> {
        MARKERS.iter().position(|known| *known == name).map(|index| (256 + MERGED.len() + index) as Token)
    }

    fn token_bytes(&self) -> &[Vec<u8>] {
        &self.bytes
    }

    fn prime(&mut self, prefix: &[Token]) -> Result<(), ModelError> {
        self.sequence = prefix.to_vec();
        Ok(())
    }

    fn feed(&mut self, tokens: &[Token], scored: usize) -> Result<Vec<Vec<f32>>, ModelError> {
        self.passes += 1;
        let (unscored, scored) = tokens.split_at(tokens.len() - scored);
        self.sequence.extend(unscored);
        let mut text = self.text();
        self.sequence.extend(scored);
        let score = |token: &Token| {
            text.extend(&self.spellings[*token as usize]);
            (self.scorer)(&text, &self.spellings)
        };
        Ok(scored.iter().map(score).collect())
    }

    fn truncate(&mut self, length: usize) {
        self.sequence.truncate(length);
    }
}

/// What a model would write if it were left alone: for each cue, continuations with their weights.
#[derive(Default)]
pub struct Script {
    lines: Vec<(String, String, f32)>,
    /// Whether a fifth of each token's probability goes to spelling its first byte alone.
    splits_tokens: bool,
}

impl Script {
    /// Each call is a name, a space and its arguments as JSON.
    pub fn calls(calls: &[&str]) -> Script {
        Script::default().or_calls(1.0, calls)
    }

    pub fn or_calls(self, weight: f32, calls: &[&str]) -> Script {
        let written = calls.iter().map(|call| {
            let (name, arguments) = call.split_once(' ').unwrap();
            format!("<tool_call>\n{{\"name\": \"{name}\", \"arguments\": {arguments}}}\n</tool_call>")
        });
        self.or_reply(weight, &written.collect::<Vec<_>>().join("\n"))
    }

    pub fn or_reply(mut self, weight: f32, text: &str) -> Script {
        self.lines.push(("<|im_start|>assistant\n".to_owned(), format!("{text}<|im_end|>"), weight));
        self
    }

    /// The grammatical kind that the model gives a phrase.
    pub fn reads(mut self, phrase: &str, kind: &str) -> Script {
        self.lines.push((format!("\"{phrase}\" =>"), format!(" {kind}\n"), 1.0));
        self
    }

    /// The operation that the model would call for a phrase alone, which follows the system's turn directly.
    pub fn takes(mut self, phrase: &str, operation: &str) -> Script {
        let cue = format!("\n\n<|im_end|>\n<|im_start|>user\n{phrase}<|im_end|>\n<|im_start|>assistant\n");
        self.lines.push((cue, format!("<tool_call>\n{{\"name\": \"{operation}\","), 1e6));
        self.reads(phrase, "wish")
    }

    /// The model finds that no operation does just what the phrase asks.
    pub fn rejects(mut self, phrase: &str) -> Script {
        self.lines.push((format!("\"{phrase}\" =>"), " unsupported\n".to_owned(), 9.0));
        self
    }

    /// The option that the model picks when it is asked what the request gives.
    pub fn finds(mut self, option: &str) -> Script {
        self.lines.push(("unknown):".to_owned(), format!(" {option}\n"), 1.0));
        self
    }

    pub fn splitting_tokens(self) -> Script {
        Script { splits_tokens: true, ..self }
    }

    pub fn model(self) -> Fake {
        Fake::new(Box::new(move |text, spellings| {
            let mut weights = vec![0.0f32; spellings.len()];
            for (cue, line, weight) in &self.lines {
                let Some(rest) = rest_of(line.as_bytes(), cue.as_bytes(), text) else { continue };
                let fitting = (0..spellings.len()).filter(|token| rest.starts_with(&spellings[*token]));
                let Some(token) = fitting.max_by_key(|token| spellings[*token].len()) else { continue };
                let split = if self.splits_tokens && rest[0] != b'<' { 0.2 } else { 0.0 };
                weights[token] += weight * (1.0 - split);
                weights[usize::from(rest[0])] += weight * split;
            }
            // Off its script, the model ends the call, and then its turn.
            if weights.iter().all(|weight| *weight == 0.0) {
                let end: &[u8] = if text.ends_with(b"</tool_call>") { b"<|im_end|>" } else { b"}" };
                weights[spellings.iter().position(|spelling| spelling == end).unwrap()] = 1.0;
            }
            weights.into_iter().map(|weight| weight.max(1e-20).ln()).collect()
        }))
    }
}

/// What is left of `line`, if `text` ends with `cue` and a beginning of it.
fn rest_of<'a>(line: &'a [u8], cue: &[u8], text: &[u8]) -> Option<&'a [u8]> {
    let tail = &text[text.len().saturating_sub(cue.len() + line.len())..];
    let start = tail.windows(cue.len()).rposition(|window| window == cue)?;
    line.strip_prefix(&tail[start + cue.len()..])
}
