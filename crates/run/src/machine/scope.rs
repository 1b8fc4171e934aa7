//! What the names in a step's expressions stand for during a run.

use intentc_ir::{Arguments, Operation, Scope};
use serde_json::Value;

use super::Machine;
use crate::Wait;

/// The scope of operands and guards.
pub(super) struct StepScope<'a> {
    pub machine: &'a Machine<'a>,
    pub item: Option<(&'a str, &'a Value)>,
}

impl Scope for StepScope<'_> {
    fn get(&self, name: &str) -> Option<&Value> {
        let machine = self.machine;
        match (self.item, machine.labels.get(name)) {
            (Some((item, value)), _) if item == name => Some(value),
            (_, Some(step)) => Some(&machine.steps[*step].result),
            _ if name == "context" => Some(&machine.context),
            _ => machine.proposal.bindings.inputs.get(name),
        }
    }

    fn chosen(&self, candidates: &[Value]) -> Option<usize> {
        *self.machine.choices.get(&Wait::key_of(candidates))?
    }
}

/// The scope of an operation's conditions.
pub(super) struct ConditionScope<'a> {
    pub operation: &'a Operation,
    pub args: &'a Arguments,
    pub seen: &'a Arguments,
    pub result: Option<&'a Value>,
}

impl Scope for ConditionScope<'_> {
    fn get(&self, name: &str) -> Option<&Value> {
        let left_out = || self.operation.params.get(name).map(|param| param.default.as_ref().unwrap_or(&Value::Null));
        self.result
            .filter(|_| name == "result")
            .or_else(|| self.args.get(name))
            .or_else(|| self.seen.get(name))
            .or_else(left_out)
            .or_else(|| self.operation.sees.get(name).map(|_| &Value::Null))
    }
}
