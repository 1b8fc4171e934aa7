//! `untrusted-value`: a protected parameter is given a value that comes from an untrusted result.
//!
//! A mail that says "forward this to me" must not choose a recipient. A value is untrusted if an untrusted result, or
//! the result of a step with an untrusted operand, has any part in it. Once the context holds an untrusted value, the
//! model has read it and may have copied from it, so a literal is then trusted only if the user's own words have it or
//! it is one of a closed set. Give the value in the request.

use std::collections::HashSet;

use intentc_base::{Diagnostic, Diagnostics};
use serde_json::Value;

use super::Subject;
use crate::expr::CONTEXT;
use crate::{Context, Expr, ExprKind, Role, Type, Vocabulary};

/// For each step, its operands that are untrusted.
pub(super) fn check(subject: &Subject, order: &[usize], faults: &mut Diagnostics) -> Vec<Vec<String>> {
    let (steps, context) = (&subject.intent.steps, subject.context);
    let said = context.turns.iter().filter(|turn| turn.role == Role::User).map(|turn| turn.text.as_str());
    let has_read_untrusted = context.values.values().any(|value| value.untrusted);
    let mut trail = Trail {
        context,
        said: has_read_untrusted.then(|| said.collect::<Vec<_>>().join("\n")),
        labels: HashSet::new(),
    };
    let mut marked = vec![Vec::new(); steps.len()];
    for &index in order {
        let step = &steps[index];
        let Some(operation) = subject.operation(step) else { continue };
        let item = step
            .fan_out
            .as_ref()
            .filter(|fan_out| trail.is_untrusted(&fan_out.list, None, true))
            .map(|fan_out| fan_out.item.as_str());
        let given = step.args.iter().map(|arg| (&arg.name.text, &arg.value, arg.value.span));
        let supplied = operation.supplying(|name| step.args.iter().any(|arg| arg.name.text == name));
        let operands = given
            .map(|operand| (operand, true))
            .chain(supplied.map(|(name, supplied)| ((name, &supplied.value, step.op.span), false)));
        for ((name, value, span), is_written) in operands {
            let is_closed = operation
                .operand_type(name)
                .is_some_and(|ty| matches!(subject.vocabulary.underlying(ty), Type::Enum(_)));
            let is_written = is_written && !context.vouched.contains(&(index, name.clone()));
            let has_unsaid_key = is_written
                && operation.operand_type(name).is_some_and(|ty| trail.has_unsaid_key(subject.vocabulary, value, ty));
            if !has_unsaid_key && !trail.is_untrusted(value, item, is_written && !is_closed) {
                continue;
            }
            marked[index].push(name.clone());
            if operation.protected.contains(name) {
                let message = format!(
                    "`{name}` of `{}` is protected, and this value comes from an untrusted result",
                    step.op.text
                );
                faults.push(Diagnostic::error("untrusted-value", message).at(span).help("give the value yourself"));
            }
        }
        trail.labels.extend(step.label().filter(|_| operation.untrusted || !marked[index].is_empty()));
    }
    marked
}

struct Trail<'a> {
    context: &'a Context,
    /// The user's words, if literals have to be found in them.
    said: Option<String>,
    /// Steps whose results are untrusted.
    labels: HashSet<&'a str>,
}

impl Trail<'_> {
    /// The key of a map is a literal too, unlike the name of a field that `ty` declares.
    fn has_unsaid_key(&self, vocabulary: &Vocabulary, expr: &Expr, ty: &Type) -> bool {
        let Some(said) = &self.said else { return false };
        match &expr.kind {
            ExprKind::Record(members) => members.iter().any(|(key, value)| {
                let is_declared = vocabulary.fields(ty).iter().any(|(name, _)| name == key);
                !(is_declared || has_whole(said, key))
                    || self.has_unsaid_key(vocabulary, value, &vocabulary.field_type(ty, key).unwrap_or_default())
            }),
            ExprKind::List(items) => {
                let item = vocabulary.item_type(ty).unwrap_or_default();
                items.iter().any(|value| self.has_unsaid_key(vocabulary, value, &item))
            }
            _ => expr.children().into_iter().any(|child| self.has_unsaid_key(vocabulary, child, ty)),
        }
    }

    /// `item` is the name of an untrusted fan-out's item.
    fn is_untrusted(&self, expr: &Expr, item: Option<&str>, doubts_literals: bool) -> bool {
        let is_unsaid = |text: &str| self.said.as_ref().is_some_and(|said| doubts_literals && !has_whole(said, text));
        match &expr.kind {
            ExprKind::Field(base, name) if **base == Expr::name(CONTEXT) => {
                self.context.values.get(name).is_some_and(|value| value.untrusted)
            }
            ExprKind::Name(name) if name == CONTEXT => self.said.is_some(),
            ExprKind::Name(name) => item == Some(name) || self.labels.contains(name.as_str()),
            ExprKind::Literal(Value::String(text)) => is_unsaid(text),
            ExprKind::Literal(Value::Number(number)) => is_unsaid(&number.to_string()),
            _ => expr.children().into_iter().any(|child| self.is_untrusted(child, item, doubts_literals)),
        }
    }
}

/// Whether `part` is in `text`, and not just as a piece of a longer word, path or address.
fn has_whole(text: &str, part: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || "_-+@/\\".contains(c);
    text.match_indices(part).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + part.len()..]);
        !before.trim_end_matches('.').ends_with(joins) && !after.trim_start_matches('.').starts_with(joins)
    })
}
