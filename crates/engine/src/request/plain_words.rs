//! A plan as sentences, for the person who approves it. Every operand is shown, whatever the vocabulary's wording.

use intentc_ir::{Arguments, Effect, Expr, ExprKind, PlanStep};
use intentc_run::Proposal;
use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PlainStep {
    pub label: String,
    pub op: String,
    pub effect: Effect,
    pub words: String,
    /// Its fan-out, guard and preconditions, and what to beware of in its operands.
    pub provisos: Vec<String>,
}

pub fn plain_words(proposal: &Proposal) -> Vec<PlainStep> {
    let mut given = proposal.bindings.inputs.clone();
    given.insert("context".to_owned(), proposal.bindings.context.clone().into());
    let steps = proposal.plan.steps.iter().map(|step| (step.label.as_str(), step)).collect();
    let teller = Teller { proposal, given, steps };
    proposal.plan.steps.iter().map(|step| teller.step(step)).collect()
}

struct Teller<'a> {
    proposal: &'a Proposal,
    given: Arguments,
    steps: std::collections::HashMap<&'a str, &'a PlanStep>,
}

impl Teller<'_> {
    fn step(&self, step: &PlanStep) -> PlainStep {
        let operation = self.proposal.plan.operation(step);
        let template = operation.says.as_deref().unwrap_or(&step.op);
        let mut pieces = template.split('{');
        let mut words = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (param, rest) = piece.split_once('}').unwrap_or(("", piece));
            words += &step.args.get(param).map_or_else(|| "(not given)".to_owned(), |operand| self.operand(operand));
            words += rest;
        }
        let unmentioned = step.args.iter().filter(|(name, _)| !template.contains(&format!("{{{name}}}")));
        let others: Vec<String> =
            unmentioned.map(|(name, operand)| format!("{name}: {}", self.operand(operand))).collect();
        if !others.is_empty() {
            words += &format!(" ({})", others.join(", "));
        }
        let fan_out = step
            .fan_out
            .iter()
            .map(|each| format!("for each `{}` in {}, at most {}", each.item, self.operand(&each.list), each.max));
        let guard = step.guard.iter().map(|guard| format!("only if `{guard}`"));
        let requires = operation.requires.iter().map(|condition| match &condition.otherwise {
            Some(otherwise) => format!("refused if {otherwise}"),
            None => format!("refused unless `{}`", condition.that),
        });
        let untrusted = step
            .untrusted
            .iter()
            .map(|name| format!("UNTRUSTED: {name} comes from a result that strangers may have written"));
        let plan = &self.proposal.plan;
        let pages = step
            .needs
            .iter()
            .map(|needed| &plan.steps[*needed])
            .filter(|source| super::paging::is_paged(plan.operation(source)));
        let pages = pages.map(|source| format!("`{}` may be just one page of a longer list", source.label));
        let provisos = fan_out.chain(guard).chain(requires).chain(untrusted).chain(pages).collect();
        PlainStep { label: step.label.clone(), op: step.op.clone(), effect: operation.effect, words, provisos }
    }

    fn operand(&self, expr: &Expr) -> String {
        if let Ok(value) = expr.evaluate(&self.given) {
            return value_in_words(&value);
        }
        match &expr.kind {
            ExprKind::Name(label) => self.entity(label).unwrap_or_else(|| format!("`{label}`")),
            ExprKind::Field(base, field) if base.is_reference() => format!("the {field} of {}", self.operand(base)),
            _ => format!("`{expr}`"),
        }
    }

    /// "order 4582", if `label` is the lookup of an id that is known now.
    fn entity(&self, label: &str) -> Option<String> {
        let step = self.steps.get(label)?;
        let operation =
            Some(self.proposal.plan.operation(step)).filter(|operation| operation.resolves && step.args.len() == 1)?;
        let id = step.args[0].evaluate(&self.given).ok()?;
        Some(format!("{} {}", operation.returns.to_string().to_lowercase(), value_in_words(&id)))
    }
}

/// Anything that could pass for part of the sentence is quoted.
fn value_in_words(value: &Value) -> String {
    let is_one_word =
        |text: &&str| !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.@".contains(c));
    value.as_str().filter(is_one_word).map_or_else(|| value.to_string(), str::to_owned)
}
