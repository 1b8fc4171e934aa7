//! Guided decoding: the compiler writes the calls, and the model answers only real questions.

mod chain;
mod compound;
mod draft;
mod open;
mod operands;
mod outlook;
mod results;
mod second_thought;
mod value;

use std::ops::Range;

use intentc_ir::Vocabulary;
use serde_json::Value;

use crate::answer::Answer;
use crate::chat::{CALL, CALL_END, TURN_END};
use crate::grounding::Ground;
use crate::said::Said;
use crate::steps::Steps;
use crate::tools::Tool;
use crate::wording::affirmed;
use crate::{Choice, ParseError};
pub(crate) use draft::{Basis, Call, Draft, Ending, Noted, Operand};
use draft::{SEQUEL, binary, certain};
use outlook::Outlook;
use second_thought::IN_MIND;

/// The line break after a call may lead to prose. It is another call only if the whole opening is this likely.
const LEAST_OPENING: f64 = 0.25;
/// An operation that is less likely than this was forced on the model.
const LEAST_OPERATION: f64 = 0.15;

pub(crate) struct Decoder<'a, 'm> {
    answer: Answer<'m>,
    vocabulary: &'a Vocabulary,
    ground: &'a Ground<'a>,
    request: &'a str,
    affirmed: Said,
    outlook: Outlook<'a>,
    /// What probably follows the operand that is being written.
    after_operand: String,
    shape: Vec<Choice>,
    steps: Steps<'a>,
    noted: Vec<Noted>,
    fuel: usize,
}

impl<'a, 'm> Decoder<'a, 'm> {
    pub fn new(answer: Answer<'m>, vocabulary: &'a Vocabulary, ground: &'a Ground<'a>, request: &'a str) -> Self {
        Decoder {
            outlook: Outlook::new(request, vocabulary, ground, closing(&answer)),
            answer,
            vocabulary,
            ground,
            request,
            affirmed: Said::new(&affirmed(request)),
            after_operand: String::new(),
            shape: Vec::new(),
            steps: Steps::new(vocabulary, ground.earlier),
            noted: Vec::new(),
            fuel: 0,
        }
    }

    /// The first call is made even if the model would rather talk, to learn what stands in its way.
    pub fn run(mut self, tools: &'a [Tool<'a>], decline: &str, max_calls: usize) -> Result<Draft<'a>, ParseError> {
        let names: Vec<&str> = tools.iter().map(|tool| tool.name).chain([decline]).collect();
        let opener = self.answer.marker(CALL);
        let span = self.answer.write(opener);
        let mut next = self.operation(tools, &names)?;
        let opening = binary("whether to act", ["act", "only reply"], self.answer.probability(span)?);
        let (mut calls, mut declined, mut repeats) = (Vec::<Call>::new(), None, 0);
        let reads = self.ground.earlier;
        let earlier = reads.iter().filter_map(|read| results::earlier_call(read, tools)).collect();
        let ending = loop {
            let (index, mut operation, span) = next;
            let name_start = self.answer.text.len() - Value::from(names[index]).to_string().len();
            self.answer.write(", \"arguments\": {");
            self.expect_operands(tools.get(index));
            if let Some(span) = span {
                operation.probability = self.answer.probability(span)?;
            }
            if operation.probability < LEAST_OPERATION && index < tools.len() && reads.is_empty() {
                // The model had a function of its own in mind, and whatever follows would build on the nearest legal one.
                declined = Some(binary("operation", [decline, &operation.chosen], 1.0 - operation.probability));
                break Ending::Stopped;
            }
            let mut operands = tools.get(index).map_or(Ok(Vec::new()), |tool| self.operands(tool))?;
            if let Some(tool) = tools.get(index).filter(|_| calls.len() + 1 < max_calls)
                && let Some(provider) = self.provider(tool, &operands, tools)
            {
                self.answer.text.truncate(name_start);
                calls.push(self.inserted(&tools[provider])?);
                self.answer.write(&format!("\n{opener}\n{{\"name\": {}", Value::from(tool.name)));
                next = (index, operation, None);
                continue;
            }
            self.answer.write(&closing(&self.answer));
            let shape = std::mem::take(&mut self.shape);
            let (sequel, following) = self.sequel(tools, &names, names[index])?;
            operands.iter_mut().try_for_each(|operand| self.settle(operand))?;
            if let Some(tool) = tools.get(index) {
                let fan_out = results::fan_out(&mut operands);
                let call = Call { operation, shape, sequel, fan_out, ..Call::given(tool, operands) };
                let is_retry =
                    call.was_forced() && calls.iter().any(|made| made.tool.name == tool.name && made.was_forced());
                if self.steps.repeats(&call.step()) || is_retry {
                    break if tool.acts || is_retry { Ending::Repeated } else { Ending::Stopped };
                }
                let has_written = calls.iter().any(|call| call.tool.operation.effect.writes());
                if has_written || !reads.iter().any(|read| read.is(&call.step(), self.ground.context)) {
                    self.steps.push(call.step());
                    calls.push(call);
                } else if repeats == reads.len() {
                    break Ending::Stopped;
                } else {
                    repeats += 1;
                }
            } else if declined.replace(operation).is_some() {
                break Ending::Stopped;
            }
            next = match following {
                None => break Ending::Stopped,
                Some(_) if calls.len() >= max_calls => break Ending::CutOff,
                Some(following) => following,
            };
        };
        Ok(Draft { opening, earlier, calls, declined, ending, steps: self.steps })
    }

    /// Writes a call of `tool`, from its name on, that the model did not choose.
    fn inserted(&mut self, tool: &'a Tool<'a>) -> Result<Call<'a>, ParseError> {
        self.shape.clear();
        self.answer.write(&format!("{}, \"arguments\": {{", Value::from(tool.name)));
        let mut operands = self.operands(tool)?;
        self.answer.write(&closing(&self.answer));
        operands.iter_mut().try_for_each(|operand| self.settle(operand))?;
        let fan_out = results::fan_out(&mut operands);
        let call = Call { shape: std::mem::take(&mut self.shape), fan_out, ..Call::given(tool, operands) };
        self.steps.push(call.step());
        Ok(Call { is_inserted: true, ..call })
    }

    /// The choice's probability is read later from its span, when the whole name has been fed at no extra cost.
    fn operation(&mut self, tools: &[Tool], names: &[&str]) -> Result<Chosen, ParseError> {
        self.answer.write("\n{\"name\": ");
        self.answer.expect(&self.outlook.call(tools, &self.answer.text));
        let options: Vec<String> = names.iter().map(|name| Value::from(*name).to_string()).collect();
        let pick = self.answer.pick(&options)?;
        let span = self.answer.write(&options[pick.index]);
        Ok((pick.index, pick.choice("operation".to_owned(), names), Some(span)))
    }

    /// Asks whether to stop at the very token where the model would, and if it goes on, with which operation.
    fn sequel(&mut self, tools: &[Tool], names: &[&str], last: &str) -> Result<(Choice, Option<Chosen>), ParseError> {
        let opener = self.answer.marker(CALL);
        let options = [self.answer.marker(TURN_END).to_owned(), format!("\n{opener}"), opener.to_owned()];
        let pick = self.answer.pick(&options)?;
        if pick.index == 0 {
            let (onward, more) = pick.runner_up.unwrap_or((1, 0.0));
            if more >= IN_MIND && tools.iter().any(|tool| self.is_still_asked(tool, tools, last)) {
                let start = self.answer.write(&options[onward]).start;
                let following = self.operation(tools, names)?;
                if tools.get(following.0).is_some_and(|tool| self.is_still_asked(tool, tools, last)) {
                    return Ok((binary(SEQUEL, ["go on", "stop"], more), Some(following)));
                }
                self.answer.text.truncate(start);
            }
            let runner_up = Some(("go on".to_owned(), more));
            return Ok((Choice { runner_up, ..binary(SEQUEL, ["stop", ""], pick.probability) }, None));
        }
        let span = self.answer.write(&options[pick.index]);
        let following = self.operation(tools, names)?;
        let twin = pick.runner_up.filter(|(index, _)| *index != 0).map_or(0.0, |(_, probability)| probability);
        Ok(match (self.answer.probability(span)? + twin).min(1.0) {
            more if more < LEAST_OPENING => (binary(SEQUEL, ["stop", "go on"], 1.0 - more), None),
            more => (binary(SEQUEL, ["go on", "stop"], more), Some(following)),
        })
    }

    fn expect_operands(&mut self, tool: Option<&Tool>) {
        let rest = tool.map(|tool| self.outlook.operands(tool, &Vec::from_iter(&tool.params), &self.answer.text));
        self.answer.expect(&rest.unwrap_or_else(|| closing(&self.answer)));
    }
}

fn closing(answer: &Answer) -> String {
    format!("}}}}\n{}", answer.marker(CALL_END))
}

/// An operation's index, the choice, and where its name is in the answer until its probability has been read.
type Chosen = (usize, Choice, Option<Range<usize>>);
