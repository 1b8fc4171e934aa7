//! The plumbing of chains whose values have no domain types. A small model tends to invent the value that an earlier call
//! would give, to misname its field, or to leave that call out. The compiler takes such a value back, and links the
//! operand or inserts the call.

use super::operands::LEAST_COPY;
use super::value::Place;
use super::{Basis, Decoder, Noted, Operand, certain};
use crate::grounding::{Candidate, looks_like_id};
use crate::said::is_reference;
use crate::tools::{Param, Tool, is_plain};
use crate::wording::{split_name, stems};
use crate::{Choice, ParseError};

/// Text that is in no word of the request is the model's own knowledge, such as a currency's code, if it is this likely.
const KNOWN: f64 = 0.35;
/// Words by which a request points at a result.
const POINTERS: &str = "result value output generated calculated previous returned found obtained first top";

impl Decoder<'_, '_> {
    /// Replaces an invented value, which begins at `start`, by the field of an earlier result that it stands for.
    pub(super) fn link(
        &mut self,
        tool: &Tool,
        operand: &mut Operand,
        start: usize,
        place: &Place,
    ) -> Result<(), ParseError> {
        let param = operand.param;
        let mut fields = self.steps.plain_results(&param.field.ty);
        if fields.is_empty() {
            return Ok(());
        }
        self.answer.expect(&self.after_operand);
        self.read_probabilities(operand)?;
        let has_namesake = fields.iter().any(|field| is_namesake(&field.spelling, param));
        let is_unrelated = is_known(operand, &fields) || (tool.acts && !means_result(operand, &fields));
        if self.is_given(tool, operand, &fields) || (!has_namesake && is_unrelated) {
            return Ok(());
        }
        if param.field.optional && !has_namesake {
            if operand.expr.as_ref().is_some_and(|expr| expr.constant().is_none()) {
                operand.expr = None;
            }
            return Ok(());
        }
        fields.retain(|field| !has_namesake || is_namesake(&field.spelling, param));
        self.answer.text.truncate(start);
        // Of two results with the field, the later is meant unless the model says otherwise.
        fields.reverse();
        let (mut index, mut probability) = self.field_by_name(&fields)?;
        let twins: Vec<usize> = (0..fields.len()).filter(|twin| path(&fields[*twin]) == path(&fields[index])).collect();
        let is_choice = tool.acts && twins.len() > 1;
        if is_choice {
            let pick = self.answer.pick(&twins.iter().map(|twin| &fields[*twin].spelling).collect::<Vec<_>>())?;
            (index, probability) = (twins[pick.index], probability * pick.probability);
        }
        let field = fields.swap_remove(index);
        self.answer.write(&field.spelling);
        let choice = Choice { probability, ..certain(&place.about, field.spelling.trim_matches('"')) };
        let noted = Noted { choice, name: place.name.clone(), basis: Basis::Linked, span: None };
        (operand.expr, operand.values) =
            (Some(field.expr), Vec::from_iter((is_choice || !has_namesake).then_some(noted)));
        Ok(())
    }

    /// Which field the model would name, whatever number it gave its call. It is apt to write `$1` for any.
    fn field_by_name(&mut self, fields: &[Candidate]) -> Result<(usize, f64), ParseError> {
        let opening = fields[0].spelling.strip_suffix(&path(&fields[0])).unwrap_or_default();
        let start = self.answer.write(opening).start;
        let pick = self.answer.pick(&fields.iter().map(path).collect::<Vec<_>>())?;
        self.answer.text.truncate(start);
        Ok((pick.index, pick.probability))
    }

    /// Whether the operand is a reference that the model meant, or a value that the request gives.
    fn is_given(&self, tool: &Tool, operand: &Operand, fields: &[Candidate]) -> bool {
        let Some(expr) = &operand.expr else { return false };
        let [value] = &operand.values[..] else { return true };
        let (chosen, said) = (&value.choice.chosen, &self.ground.said);
        match value.basis {
            Basis::Linked => false,
            Basis::Plain | Basis::Set(_) => true,
            Basis::Copied if expr.constant().is_none() => value.choice.probability >= LEAST_COPY,
            // Every word of the request is offered as an id. A name is seldom one, but an action must not be turned from it.
            Basis::Copied => looks_like_id(chosen) || (tool.acts && value.choice.probability >= LEAST_COPY),
            Basis::Exact => said.states(chosen) || said.measures(chosen),
            Basis::Prose => expr.constant().is_none() || (said.states(chosen) && !points_at(value, fields)),
        }
    }

    /// An operation that only tells, has not been called, and gives what a call of `tool` had to invent.
    pub(super) fn provider(&self, tool: &Tool, operands: &[Operand], tools: &[Tool]) -> Option<usize> {
        let invented =
            operands.iter().filter(|operand| operand.param.is_required() && !self.is_given(tool, operand, &[]));
        let lacking: Vec<&Param> = invented.map(|operand| operand.param).collect();
        let gives = |other: &Tool, param: &Param| {
            let needs_it = other.params.iter().any(|own| own.is_required() && is_namesake(own.name, param));
            is_plain(self.vocabulary, &param.field.ty)
                && !needs_it
                && other.results.iter().any(|field| is_namesake(field, param))
        };
        let candidates = tools.iter().enumerate().filter(|(_, other)| {
            other.name != tool.name && !other.acts && lacking.iter().any(|param| gives(other, param))
        });
        let candidates: Vec<(usize, &Tool)> = candidates.collect();
        if candidates.iter().any(|(_, other)| self.steps.has_called(other.name)) {
            return None;
        }
        // The operations of one service share the words of their names.
        let kinship = |other: &Tool| stems(other.name).iter().filter(|stem| stems(tool.name).contains(stem)).count();
        candidates.into_iter().rev().max_by_key(|(_, other)| kinship(other)).map(|(index, _)| index)
    }
}

fn path(field: &Candidate) -> &str {
    field.spelling.split_once('.').map_or("", |(_, path)| path)
}

/// Whether the model tried to refer to a result.
fn means_result(operand: &Operand, fields: &[Candidate]) -> bool {
    operand.values.iter().any(|value| is_reference(&value.choice.chosen) || points_at(value, fields))
}

fn is_known(operand: &Operand, fields: &[Candidate]) -> bool {
    matches!(&operand.values[..], [value] if value.basis == Basis::Prose
        && value.choice.probability >= KNOWN
        && !value.choice.chosen.contains(['$', '{', '<'])
        && !points_at(value, fields))
}

/// Whether the field that `path` ends in has the name of `param`.
fn is_namesake(path: &str, param: &Param) -> bool {
    let field = path.trim_matches('"').rsplit('.').next().unwrap_or_default();
    split_name(field) == split_name(param.name)
}

/// Whether the value only describes a result, as "the lyrics" or "BMI value" do.
fn points_at(value: &Noted, fields: &[Candidate]) -> bool {
    let names: Vec<String> = fields.iter().flat_map(|field| stems(&field.expr.to_string())).collect();
    let (words, pointers) = (stems(&value.choice.chosen), stems(POINTERS));
    !fields.is_empty() && !words.is_empty() && words.iter().all(|stem| names.contains(stem) || pointers.contains(stem))
}
