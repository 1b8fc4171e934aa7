//! Has a model whose scores are at hand give each of some numbered lines a label, and after some labels a sentence.
//! The numbers are written for it, so no line is skipped and none is made up.

use crate::chat::Chat;
use crate::scores::Scores;
use crate::{Model, ParseError, Token};

/// How many tokens of a line are fed ahead, on the guess that the sentence goes on as the line does.
const GUESS: usize = 6;
/// How many tokens more than its line a sentence may have.
const SLACK: usize = 40;

pub struct Labelling<'a> {
    pub instructions: &'a str,
    /// A question and its right reply.
    pub example: (&'a str, &'a str),
    /// Each label, and whether a sentence follows it. They differ in their first tokens.
    pub labels: &'a [(&'a str, bool)],
    pub question: &'a str,
    /// The lines that the question numbers, from 1.
    pub lines: &'a [String],
}

/// The reply, as lines of `NUMBER. LABEL: sentence`.
pub fn label_lines(task: &Labelling, model: &mut dyn Model) -> Result<String, ParseError> {
    let fixed = Chat::new(model).instructions(task.instructions)?.close()?.user(task.example.0)?;
    let fixed = fixed.assistant()?.text(task.example.1).close()?.tokens()?;
    let lead = Chat::new(model).user(task.question)?.assistant()?.tokens()?;
    let labels =
        task.labels.iter().map(|(label, _)| model.encode(&format!(" {label}"))).collect::<Result<Vec<_>, _>>()?;
    let mut scores = Scores::new(model, &fixed, lead)?;
    let mut reply = String::new();
    for (number, line) in (1..).zip(task.lines) {
        reply += &format!("{number}.");
        let answer = scores.model.encode(&reply)?;
        scores.read(&answer, &[])?;
        let next = scores.after(answer.len());
        let rank =
            |at: &usize| next.iter().position(|(token, _)| labels[*at].first() == Some(token)).unwrap_or(usize::MAX);
        let (label, has_sentence) = task.labels[(0..labels.len()).rev().min_by_key(rank).unwrap_or(0)];
        reply += &format!(" {label}");
        if has_sentence {
            reply.push(':');
            let (answer, line) = (scores.model.encode(&reply)?, scores.model.encode(&format!(" {line}"))?);
            reply += &sentence(&mut scores, answer, &line)?;
        }
        reply.push('\n');
    }
    Ok(reply)
}

/// The likeliest text up to the end of the line, or nothing if that does not come.
fn sentence(scores: &mut Scores, mut answer: Vec<Token>, line: &[Token]) -> Result<String, ParseError> {
    let mut bytes = Vec::new();
    for _ in 0..line.len() + SLACK {
        let copied = line.iter().position(|token| answer.last() == Some(token)).map_or(&[][..], |at| &line[at + 1..]);
        scores.read(&answer, &copied[..copied.len().min(GUESS)])?;
        let Some(&(token, _)) = scores.after(answer.len()).first() else { break };
        let more = &scores.model.token_bytes()[token as usize];
        bytes.extend(more.iter().take_while(|byte| **byte != b'\n'));
        if more.is_empty() || more.contains(&b'\n') {
            return Ok(String::from_utf8(bytes).unwrap_or_default());
        }
        answer.push(token);
    }
    Ok(String::new())
}
