//! Where the model is in two minds, the request's own words decide: for a further call, an optional operand, or a number.

use intentc_ir::Type;
use serde_json::Value;

use super::{Basis, Decoder, Operand};
use crate::ParseError;
use crate::numbers::stated;
use crate::review::plain;
use crate::said::Said;
use crate::tools::Tool;
use crate::wording::stems;

/// An answer that is less likely than this is not one that the model has in mind, whatever the words say.
pub(super) const IN_MIND: f64 = 0.12;

impl Decoder<'_, '_> {
    /// Whether the request has a word of the name of `tool` that no call so far accounts for.
    pub(super) fn is_still_asked(&self, tool: &Tool, tools: &[Tool], last: &str) -> bool {
        let called = tools.iter().filter(|tool| tool.name == last || self.steps.has_called(tool.name));
        let spent: Vec<String> =
            called.flat_map(|tool| stems(&format!("{} {}", tool.name, tool.operation.description))).collect();
        stems(tool.name).iter().any(|stem| !spent.contains(stem) && self.affirmed.has(stem))
    }

    /// Whether the request names a member of the closed set that `ty` is, or is a list of.
    pub(super) fn names_member(&self, ty: &Type) -> bool {
        match self.vocabulary.underlying(ty) {
            Type::List(item, _) => matches!(self.vocabulary.underlying(item), Type::Enum(_)) && self.names_member(item),
            Type::Enum(members) => {
                members.iter().filter(|member| member.is_string()).any(|member| self.affirmed.quotes(&plain(member)))
            }
            _ => false,
        }
    }

    /// "4%" is 0.04 unless the parameter speaks of percentages. Where the model wrote 4, an action asks which is meant.
    pub(super) fn rescale(&mut self, tool: &Tool, operand: &mut Operand, start: usize) {
        let (param, ty) = (operand.param, &operand.param.field.ty);
        let ([value], Type::Float(_)) = (&mut operand.values[..], self.vocabulary.underlying(ty)) else { return };
        let Ok(figure) = value.choice.chosen.parse::<f64>() else { return };
        let sources: Vec<_> = stated(self.request).into_iter().filter(|number| number.is(figure)).collect();
        if figure == 0.0
            || sources.is_empty()
            || !sources.iter().all(|number| number.is_percentage && number.value == figure)
        {
            return;
        }
        let shown = &tool.signature(self.vocabulary)["parameters"]["properties"][param.shown];
        let told = format!("{} {} {shown}", param.name, tool.operation.description).to_lowercase();
        let Ok(fraction) = format!("{}e-2", value.choice.chosen).parse::<Value>() else { return };
        if ["percent", "pct", "%", "100"].iter().any(|sign| told.contains(sign))
            || self.vocabulary.conform(&fraction, ty).is_err()
        {
            return;
        }
        value.choice.chosen = fraction.to_string();
        self.answer.text.replace_range(start.., &value.choice.chosen);
        operand.expr = (!tool.acts).then(|| self.vocabulary.annotate(fraction.into(), ty));
    }

    /// Puts a stated number that the model also had in mind in the place of one that it worked out, as 399 for "under 400".
    pub(super) fn restate(&mut self, operand: &mut Operand, start: usize) -> Result<(), ParseError> {
        let ([value], Some(_)) = (&mut operand.values[..], &operand.expr) else { return Ok(()) };
        let (said, chosen) = (&self.ground.said, &value.choice.chosen);
        let is_number = value.basis == Basis::Exact && chosen.parse::<f64>().is_ok();
        if !is_number || value.choice.probability > 1.0 - IN_MIND || said.states(chosen) || said.measures(chosen) {
            return Ok(());
        }
        let used = Said::new(&self.answer.text[..start]);
        let numbers =
            stated(self.request).into_iter().filter(|number| number.is_in_digits).map(|number| number.spelling());
        let numbers: Vec<String> = numbers.filter(|number| !used.states(number)).collect();
        if numbers.is_empty() {
            return Ok(());
        }
        let written = self.answer.text.split_off(start);
        // Without the mark that ends it, a number would count every longer one that it begins.
        let ended: Vec<String> =
            numbers.iter().flat_map(|number| [format!("{number},"), format!("{number}}}")]).collect();
        let index = self.answer.pick(&ended)?.index;
        let (number, span) = (&numbers[index / 2], self.answer.write(&ended[index]));
        let probability = self.answer.probability(span)?;
        self.answer.text.pop();
        let ty = &operand.param.field.ty;
        match number.parse::<Value>().ok().filter(|number| self.vocabulary.conform(number, ty).is_ok()) {
            Some(restated) if probability >= IN_MIND => {
                value.choice.runner_up = Some((written, value.choice.probability));
                (value.choice.chosen, value.choice.probability) = (number.clone(), probability);
                operand.expr = Some(self.vocabulary.annotate(restated.into(), ty));
            }
            _ => self.answer.text.replace_range(start.., &written),
        }
        Ok(())
    }
}
