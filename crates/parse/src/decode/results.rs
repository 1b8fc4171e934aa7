//! Calls that build on results: the reads of earlier rounds, fan-out, and text that holds references.

use intentc_ir::{Expr, ExprKind, FanOut, Function, Macro, Type};

use super::{Basis, Call, Decoder, Noted, Operand, certain};
use crate::lists::{EACH, List, MOST_ITEMS};
use crate::review::plain;
use crate::rounds::Earlier;
use crate::tools::Tool;

/// A read of an earlier round, as the review would have seen it then.
pub(super) fn earlier_call<'a>(read: &Earlier, tools: &'a [Tool<'a>]) -> Option<Call<'a>> {
    let tool = tools.iter().find(|tool| tool.name == read.operation && !tool.operation.effect.writes())?;
    let operands = tool.params.iter().filter_map(|param| {
        let value = read.arguments.get(param.name)?;
        let choice = certain(param.name, &plain(value));
        let noted = Noted { choice, name: param.name.to_owned(), basis: Basis::Plain, span: None };
        Some(Operand { param, expr: Some(value.clone().into()), values: vec![noted] })
    });
    Some(Call::given(tool, operands.collect()))
}

/// Turns the operands that take from each item of a list into a fan-out. One over a second list is left without a value.
pub(super) fn fan_out(operands: &mut [Operand]) -> Option<FanOut> {
    let mut over: Option<Expr> = None;
    for operand in operands {
        if let Some(Expr { kind: ExprKind::Each { how: Macro::Map, list, body, .. }, .. }) = operand.expr.clone() {
            operand.expr = (*over.get_or_insert_with(|| (*list).clone()) == *list).then_some(*body);
        }
    }
    over.map(|list| FanOut { item: EACH.to_owned(), list, max: MOST_ITEMS })
}

impl Decoder<'_, '_> {
    /// `text(…)`, if `written` holds references to fields of results. A bare `$1` may be a price, so it stays text.
    pub(super) fn with_references(&self, written: &str) -> Option<Expr> {
        let scalars = [Type::string(), Type::float(), Type::Boolean];
        let fields = scalars.iter().flat_map(|ty| self.steps.results(ty));
        let references: Vec<(String, Expr)> = (fields.chain(self.steps.lists().iter().map(List::size)))
            .filter_map(|candidate| Some((serde_json::from_str::<String>(&candidate.spelling).ok()?, candidate.expr)))
            .filter(|(spelling, _)| spelling.contains('.'))
            .collect();
        let literal = |text: &str| (!text.is_empty()).then(|| Expr::from(serde_json::Value::from(text)));
        let (mut parts, mut start) = (Vec::new(), 0);
        for (at, _) in written.match_indices('$') {
            let ends_word = |rest: &str| {
                !rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_alphanumeric() || c == '_')
            };
            let found = references
                .iter()
                .find(|(spelling, _)| written[at..].strip_prefix(spelling.as_str()).is_some_and(ends_word));
            let Some((spelling, expr)) = found.filter(|_| at >= start) else { continue };
            parts.extend(literal(&written[start..at]).into_iter().chain([expr.clone()]));
            start = at + spelling.len();
        }
        parts.extend(literal(&written[start..]));
        (start > 0).then(|| ExprKind::Call(Function::Text, parts).into())
    }
}
