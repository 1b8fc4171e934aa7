//! What decoding gives: the model's calls, with each choice that led to them.

use std::ops::Range;

use intentc_ir::{Expr, FanOut, Step};
use serde_json::Value;

use crate::Choice;
use crate::steps::Steps;
use crate::tools::{Param, Tool};

/// A member of a set that is less likely than this was forced on the model.
const LEAST_MEMBER: f64 = 0.05;
pub(super) const SEQUEL: &str = "whether there is more to do";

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
    pub(super) span: Option<Range<usize>>,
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
    pub(super) fn given(tool: &'a Tool<'a>, operands: Vec<Operand<'a>>) -> Call<'a> {
        let (operation, sequel) = (certain("operation", tool.name), certain(SEQUEL, "go on"));
        Call { tool, operation, operands, shape: Vec::new(), sequel, fan_out: None, guard: None, is_inserted: false }
    }

    /// Whether the mask gave it a value that the model did not have in mind. A model that meets this tends to try again.
    pub(super) fn was_forced(&self) -> bool {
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

pub(super) fn certain(about: &str, chosen: &str) -> Choice {
    Choice { about: about.to_owned(), chosen: chosen.to_owned(), probability: 1.0, runner_up: None }
}

pub(super) fn binary(about: &str, [chosen, other]: [&str; 2], probability: f64) -> Choice {
    let runner_up = Some((other.to_owned(), 1.0 - probability));
    Choice { about: about.to_owned(), chosen: chosen.to_owned(), probability, runner_up }
}
