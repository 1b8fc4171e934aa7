//! Guided decoding: the compiler writes the calls, and the model answers only real questions.

mod chain;
mod compound;
mod open;
mod outlook;
mod results;
mod second_thought;
mod value;

use std::ops::Range;

use intentc_ir::{Expr, FanOut, Step, Type, Vocabulary};
use serde_json::Value;

use crate::answer::Answer;
use crate::chat::{CALL, CALL_END, TURN_END};
use crate::grounding::{Ground, is_named_as_id};
use crate::said::{Said, is_reference};
use crate::steps::Steps;
use crate::tools::{Param, Tool};
use crate::wording::affirmed;
use crate::{Choice, ParseError};
use compound::key_text;
use outlook::Outlook;
use second_thought::IN_MIND;
use value::Place;

/// How many values one call may hold, which ends lists and maps that would run away.
const VALUES_A_CALL: usize = 200;
/// A copied value that is less likely than this is not the one that the model had in mind.
const LEAST_COPY: f64 = 0.3;
/// The line break after a call may lead to prose. It is another call only if the whole opening is this likely.
const LEAST_OPENING: f64 = 0.25;

/// An operation that is less likely than this was forced on the model, and so was such a member of a set.
const LEAST_OPERATION: f64 = 0.15;
const LEAST_MEMBER: f64 = 0.05;
const SEQUEL: &str = "whether there is more to do";

/// What can vouch for a value.
#[derive(Clone, PartialEq)]
pub(crate) enum Basis {
    /// It was copied from the conversation, the context or an earlier result.
    Copied,
    /// The compiler took it from an earlier result, in place of one that the model invented.
    Linked,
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

impl Operand<'_> {
    /// Whether the call means the same without it.
    pub fn is_default(&self) -> bool {
        let field = &self.param.field;
        field.optional && field.default.is_some() && self.expr.as_ref().and_then(Expr::constant) == field.default
    }
}

pub(crate) struct Call<'a> {
    pub tool: &'a Tool<'a>,
    pub operation: Choice,
    pub operands: Vec<Operand<'a>>,
    /// Which optional operands and fields it has, and where its lists end.
    pub shape: Vec<Choice>,
    /// Whether to make another call after it.
    pub sequel: Choice,
    pub fan_out: Option<FanOut>,
    pub guard: Option<Expr>,
    /// The compiler put it in, for a value that the next call needs.
    pub is_inserted: bool,
}

impl<'a> Call<'a> {
    /// A call about whose operation the model had no choice.
    fn given(tool: &'a Tool<'a>, operands: Vec<Operand<'a>>) -> Call<'a> {
        let (operation, sequel) = (certain("operation", tool.name), certain(SEQUEL, "go on"));
        Call { tool, operation, operands, shape: Vec::new(), sequel, fan_out: None, guard: None, is_inserted: false }
    }

    /// Whether the mask gave it a value that the model did not have in mind. A model that meets this tends to try again.
    fn was_forced(&self) -> bool {
        let mut values = self.operands.iter().flat_map(|operand| &operand.values);
        values.any(|value| matches!(value.basis, Basis::Set(_)) && value.choice.probability < LEAST_MEMBER)
    }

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

    fn operands(&mut self, tool: &'a Tool<'a>) -> Result<Vec<Operand<'a>>, ParseError> {
        self.fuel = VALUES_A_CALL;
        let place = |param: &Param| {
            let about = format!("{}.{}", tool.name, param.name);
            Place { about, name: param.name.to_owned(), is_id: is_named_as_id(param.name), depth: 0 }
        };
        let (required, mut optional): (Vec<_>, Vec<_>) = tool.params.iter().partition(|param| param.is_required());
        optional.retain(|param| {
            self.forms(&param.field.ty, &place(param)).iter().any(|form| param.field.optional || !form.is_result())
        });
        let mut operands = Vec::new();
        for (index, param) in required.iter().enumerate() {
            let left = [&required[index..], &optional].concat();
            self.answer.expect(&self.outlook.operands(tool, &left, &self.answer.text));
            self.answer.write(&key_text(param.shown, operands.is_empty()));
            operands.push(self.operand(tool, param, &left[1..], &place(param))?);
        }
        loop {
            self.answer.expect(&self.outlook.operands(tool, &optional, &self.answer.text));
            let start = self.answer.text.len();
            let keys: Vec<(&str, &Type)> = optional.iter().map(|param| (param.shown, &param.field.ty)).collect();
            let Some(index) = self.optional_key(&keys, operands.is_empty())? else { return Ok(operands) };
            let param = optional.remove(index);
            let operand = self.operand(tool, param, &optional, &place(param))?;
            // An optional operand that only a forced reference could fill is left out, unless it may narrow an action.
            if operand.expr.is_none() && !operand.values.is_empty() && !tool.acts {
                self.answer.text.truncate(start);
                continue;
            }
            operands.push(operand);
        }
    }

    /// `left` may follow `param`.
    fn operand(
        &mut self,
        tool: &'a Tool<'a>,
        param: &'a Param<'a>,
        left: &[&Param],
        place: &Place,
    ) -> Result<Operand<'a>, ParseError> {
        let start = self.answer.text.len();
        self.after_operand = self.outlook.after(tool, param, left, &self.answer.text);
        let expr = self.value(&param.field.ty, place)?;
        if expr.is_none() {
            self.noted.clear();
            self.answer.text.truncate(start);
            self.answer.write("null");
        }
        let mut operand = Operand { param, expr, values: std::mem::take(&mut self.noted) };
        self.link(tool, &mut operand, start, place)?;
        if !tool.acts {
            self.restate(&mut operand, start)?;
        }
        self.rescale(tool, &mut operand, start);
        self.outlook.note(tool, param, &self.answer.text[start..]);
        Ok(operand)
    }

    /// A number's span ends with the mark that follows it, so it waits until that is written.
    fn read_probabilities(&mut self, operand: &mut Operand) -> Result<(), ParseError> {
        for value in &mut operand.values {
            if let Some(span) = value.span.take_if(|span| span.end <= self.answer.text.len()) {
                value.choice.probability = self.answer.probability(span)?;
            }
        }
        Ok(())
    }

    /// Reads each value's probability, and takes back a copy that the mask forced on the model.
    fn settle(&mut self, operand: &mut Operand) -> Result<(), ParseError> {
        self.read_probabilities(operand)?;
        let is_literal = operand.expr.as_ref().is_some_and(|expr| expr.constant().is_some());
        let is_forced = |Noted { basis, choice, .. }: &Noted| match basis {
            Basis::Copied => choice.probability < LEAST_COPY,
            // A reference to nothing would be sent as text.
            _ => is_literal && is_reference(&choice.chosen) && !self.ground.said.quotes(&choice.chosen),
        };
        if operand.values.iter().any(is_forced) {
            operand.expr = None;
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

fn closing(answer: &Answer) -> String {
    format!("}}}}\n{}", answer.marker(CALL_END))
}

/// An operation's index, the choice, and where its name is in the answer until its probability has been read.
type Chosen = (usize, Choice, Option<Range<usize>>);

fn certain(about: &str, chosen: &str) -> Choice {
    Choice { about: about.to_owned(), chosen: chosen.to_owned(), probability: 1.0, runner_up: None }
}

fn binary(about: &str, [chosen, other]: [&str; 2], probability: f64) -> Choice {
    let runner_up = Some((other.to_owned(), 1.0 - probability));
    Choice { about: about.to_owned(), chosen: chosen.to_owned(), probability, runner_up }
}
