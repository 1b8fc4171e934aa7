//! Guided decoding: the compiler writes the calls, and the model answers only real questions.

mod compound;
mod open;
mod results;
mod value;

use std::ops::Range;

use intentc_ir::{Expr, FanOut, Step, Vocabulary};
use serde_json::Value;

use crate::answer::Answer;
use crate::chat::{CALL, CALL_END, TURN_END};
use crate::grounding::{Ground, is_named_as_id};
use crate::steps::Steps;
use crate::tools::{Param, Tool};
use crate::{Choice, ParseError, Token};
use compound::key_text;
use value::Place;

/// How many values one call may hold, which ends lists and maps that would run away.
const VALUES_A_CALL: usize = 200;
/// A copied value that is less likely than this is not the one that the model had in mind.
const LEAST_COPY: f64 = 0.3;
/// The line break after a call may lead to prose. It is another call only if the whole opening is this likely.
const LEAST_OPENING: f64 = 0.25;

/// What can vouch for a value.
#[derive(Clone, PartialEq)]
pub(crate) enum Basis {
    /// It was copied from the conversation, the context or an earlier result.
    Copied,
    /// It is one of these.
    Set(Vec<Value>),
    /// A number, or text in a set format.
    Exact,
    /// Text that could be worded in many ways.
    Prose,
    /// There was nothing to choose from but its absence.
    Plain,
}

/// A scalar that the model gave.
pub(crate) struct Noted {
    pub choice: Choice,
    /// Of its parameter or field.
    pub name: String,
    pub basis: Basis,
    /// Where it is in the answer, until its probability has been read from there.
    span: Option<Range<usize>>,
}

pub(crate) struct Operand<'a> {
    pub param: &'a Param<'a>,
    /// None if the model had no value to give.
    pub expr: Option<Expr>,
    pub values: Vec<Noted>,
}

pub(crate) struct Call<'a> {
    pub tool: &'a Tool<'a>,
    pub operation: Choice,
    pub operands: Vec<Operand<'a>>,
    /// Whether to make another call after it.
    pub sequel: Choice,
    pub fan_out: Option<FanOut>,
    pub guard: Option<Expr>,
}

impl Call<'_> {
    /// With the operands that the compiler fills, in the vocabulary's order.
    pub fn step(&self) -> Step {
        let given = |name: &str| self.operands.iter().find(|operand| operand.param.name == name);
        let expr = |name: &str| match given(name) {
            Some(operand) => operand.expr.clone(),
            None => {
                let (source, path) = self.tool.params.iter().find(|param| param.name == name)?.filled_from.as_ref()?;
                Some(path.iter().fold(given(source)?.expr.clone()?, |base, field| base.field(field)))
            }
        };
        let args = self.tool.operation.params.keys().filter_map(|name| Some((name, expr(name)?)));
        Step { fan_out: self.fan_out.clone(), guard: self.guard.clone(), ..Step::new(self.tool.name, args) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    Stopped,
    /// The model began to repeat a write.
    Repeated,
    /// The model had more calls to make than it may.
    CutOff,
}

pub(crate) struct Draft<'a> {
    /// Whether to call anything at all.
    pub opening: Choice,
    /// The reads of earlier rounds.
    pub earlier: Vec<Call<'a>>,
    pub calls: Vec<Call<'a>>,
    /// The model said that something asked for has no operation.
    pub declined: Option<Choice>,
    pub ending: Ending,
    pub steps: Steps<'a>,
}

pub(crate) struct Decoder<'a, 'm> {
    answer: Answer<'m>,
    vocabulary: &'a Vocabulary,
    ground: &'a Ground<'a>,
    /// The request's tokens, from which strings are often copied.
    source: Vec<Token>,
    steps: Steps<'a>,
    noted: Vec<Noted>,
    fuel: usize,
}

impl<'a, 'm> Decoder<'a, 'm> {
    pub fn new(answer: Answer<'m>, vocabulary: &'a Vocabulary, ground: &'a Ground<'a>, source: Vec<Token>) -> Self {
        Decoder {
            answer,
            vocabulary,
            ground,
            source,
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
        let mut next = self.operation(&names)?;
        let opening = binary("whether to act", ["act", "only reply"], self.answer.probability(span)?);
        let (mut calls, mut declined, mut repeats) = (Vec::<Call>::new(), None, 0);
        let reads = self.ground.earlier;
        let earlier = reads.iter().filter_map(|read| results::earlier_call(read, tools)).collect();
        let ending = loop {
            let (index, mut operation, span) = next;
            self.answer.write(", \"arguments\": {");
            let mut operands = tools.get(index).map_or(Ok(Vec::new()), |tool| self.operands(tool))?;
            self.answer.write(&format!("}}}}\n{}", self.answer.marker(CALL_END)));
            let (sequel, following) = self.sequel(&names)?;
            operation.probability = self.answer.probability(span)?;
            operands.iter_mut().try_for_each(|operand| self.settle(operand))?;
            if let Some(tool) = tools.get(index) {
                let fan_out = results::fan_out(&mut operands);
                let call = Call { tool, operation, operands, sequel, fan_out, guard: None };
                if self.steps.repeats(&call.step()) {
                    break if tool.operation.effect.writes() { Ending::Repeated } else { Ending::Stopped };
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

    /// The choice's probability is read later from its span, when the whole name has been fed at no extra cost.
    fn operation(&mut self, names: &[&str]) -> Result<Chosen, ParseError> {
        self.answer.write("\n{\"name\": ");
        let options: Vec<String> = names.iter().map(|name| Value::from(*name).to_string()).collect();
        let pick = self.answer.pick(&options)?;
        let span = self.answer.write(&options[pick.index]);
        Ok((pick.index, pick.choice("operation".to_owned(), names), span))
    }

    /// Asks whether to stop at the very token where the model would, and if it goes on, with which operation.
    fn sequel(&mut self, names: &[&str]) -> Result<(Choice, Option<Chosen>), ParseError> {
        const ABOUT: &str = "whether there is more to do";
        let opener = self.answer.marker(CALL);
        let options = [self.answer.marker(TURN_END).to_owned(), format!("\n{opener}"), opener.to_owned()];
        let pick = self.answer.pick(&options)?;
        if pick.index == 0 {
            let more = pick.runner_up.map_or(0.0, |(_, probability)| probability);
            let runner_up = Some(("go on".to_owned(), more));
            return Ok((Choice { runner_up, ..binary(ABOUT, ["stop", ""], pick.probability) }, None));
        }
        let span = self.answer.write(&options[pick.index]);
        let following = self.operation(names)?;
        let twin = pick.runner_up.filter(|(index, _)| *index != 0).map_or(0.0, |(_, probability)| probability);
        Ok(match (self.answer.probability(span)? + twin).min(1.0) {
            more if more < LEAST_OPENING => (binary(ABOUT, ["stop", "go on"], 1.0 - more), None),
            more => (binary(ABOUT, ["go on", "stop"], more), Some(following)),
        })
    }

    fn operands(&mut self, tool: &'a Tool<'a>) -> Result<Vec<Operand<'a>>, ParseError> {
        self.fuel = VALUES_A_CALL;
        let place = |param: &Param| {
            let about = format!("{}.{}", tool.name, param.name);
            Place { about, name: param.name.to_owned(), is_id: is_named_as_id(param.name), depth: 0 }
        };
        let (required, mut optional): (Vec<_>, Vec<_>) = tool.params.iter().partition(|param| param.is_required());
        let mut operands = Vec::new();
        for param in required {
            self.answer.write(&key_text(param.shown, operands.is_empty()));
            operands.push(self.operand(param, &place(param))?);
        }
        optional.retain(|param| {
            self.forms(&param.field.ty, &place(param)).iter().any(|form| param.field.optional || !form.is_result())
        });
        loop {
            let keys: Vec<&str> = optional.iter().map(|param| param.shown).collect();
            let Some(index) = self.optional_key(&keys, operands.is_empty())? else { return Ok(operands) };
            let param = optional.remove(index);
            operands.push(self.operand(param, &place(param))?);
        }
    }

    fn operand(&mut self, param: &'a Param<'a>, place: &Place) -> Result<Operand<'a>, ParseError> {
        let start = self.answer.text.len();
        let expr = self.value(&param.field.ty, place)?;
        if expr.is_none() {
            self.noted.clear();
            self.answer.text.truncate(start);
            self.answer.write("null");
        }
        Ok(Operand { param, expr, values: std::mem::take(&mut self.noted) })
    }

    /// Reads each value's probability, and takes back a copy that the mask forced on the model.
    fn settle(&mut self, operand: &mut Operand) -> Result<(), ParseError> {
        for value in &mut operand.values {
            if let Some(span) = value.span.take() {
                value.choice.probability = self.answer.probability(span)?;
            }
            if value.basis == Basis::Copied && value.choice.probability < LEAST_COPY {
                operand.expr = None;
            }
        }
        if operand.expr.is_none()
            && operand.param.is_required()
            && let Some(result) = self.steps.only_new_result(&operand.param.field.ty)
        {
            operand.expr = Some(result);
            operand.values.clear();
        }
        Ok(())
    }
}

/// An operation's index, the choice, and where its name is in the answer.
type Chosen = (usize, Choice, Range<usize>);

fn binary(about: &str, [chosen, other]: [&str; 2], probability: f64) -> Choice {
    let runner_up = Some((other.to_owned(), 1.0 - probability));
    Choice { about: about.to_owned(), chosen: chosen.to_owned(), probability, runner_up }
}
