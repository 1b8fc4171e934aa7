//! The operands of one call: which are given, and whether the model meant each.

use intentc_ir::Type;

use super::compound::key_text;
use super::value::Place;
use super::{Basis, Decoder, Noted, Operand};
use crate::ParseError;
use crate::grounding::is_named_as_id;
use crate::said::is_reference;
use crate::tools::{Param, Tool};

/// How many values one call may hold, which ends lists and maps that would run away.
const VALUES_A_CALL: usize = 200;
/// A copied value that is less likely than this is not the one that the model had in mind.
pub(super) const LEAST_COPY: f64 = 0.3;

impl<'a> Decoder<'a, '_> {
    pub(super) fn operands(&mut self, tool: &'a Tool<'a>) -> Result<Vec<Operand<'a>>, ParseError> {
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
    pub(super) fn read_probabilities(&mut self, operand: &mut Operand) -> Result<(), ParseError> {
        for value in &mut operand.values {
            if let Some(span) = value.span.take_if(|span| span.end <= self.answer.text.len()) {
                value.choice.probability = self.answer.probability(span)?;
            }
        }
        Ok(())
    }

    /// Reads each value's probability, and takes back a copy that the mask forced on the model.
    pub(super) fn settle(&mut self, operand: &mut Operand) -> Result<(), ParseError> {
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
