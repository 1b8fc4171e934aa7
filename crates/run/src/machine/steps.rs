//! When a step begins, how it splits into tasks, and what its end sets free.

use intentc_ir::{Effect, EvalError};
use serde_json::Value;

use super::scope::StepScope;
use super::{Machine, Pause, Phase, Task, TaskState};
use crate::{CallId, Fault, Wait};

/// Why a step or a task cannot go on.
pub(super) enum Halt {
    Fail(Fault),
    Pause(Box<Pause>),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Halt {
        Halt::Fail(fault)
    }
}

impl From<Pause> for Halt {
    fn from(pause: Pause) -> Halt {
        Halt::Pause(Box::new(pause))
    }
}

impl Machine<'_> {
    /// Begins every step that is due, unless the run has stopped.
    pub(super) fn advance(&mut self) {
        while self.stopped == 0
            && let Some(step) = self.due.pop_front()
        {
            self.begin_step(step);
        }
    }

    fn begin_step(&mut self, index: usize) {
        if self.plan.steps[index].needs.iter().any(|needed| self.steps[*needed].phase != Phase::Succeeded) {
            return self.end_step(index, Phase::Skipped);
        }
        match self.items(index) {
            Ok(items) => {
                let state = &mut self.steps[index];
                state.tasks = items.into_iter().map(|item| Task { item, ..Task::default() }).collect();
                (state.phase, state.read_in) = (Phase::Active, None);
                self.continue_step(index);
            }
            Err(Halt::Fail(fault)) => self.fail_step(index, fault),
            Err(Halt::Pause(pause)) => {
                self.steps[index].pause = Some(*pause);
                self.stopped += 1;
            }
        }
    }

    fn items(&self, index: usize) -> Result<Vec<Value>, Halt> {
        let Some(fan_out) = &self.plan.steps[index].fan_out else { return Ok(vec![Value::Null]) };
        let call = CallId { step: index, item: 0, lookup: None };
        let list = &fan_out.list;
        match list.evaluate(&StepScope { machine: self, item: None }).map_err(|fault| self.halt_for(call, fault))? {
            Value::Array(items) if items.len() <= fan_out.max => Ok(items),
            Value::Array(items) => Err(Fault::new(
                "fan-out-exceeded",
                format!("`{list}` has {} items, and the bound is {}", items.len(), fan_out.max),
            )
            .into()),
            _ => Err(Fault::new("bad-operand", format!("`{list}` is not a list")).into()),
        }
    }

    pub(super) fn halt_for(&self, call: CallId, fault: EvalError) -> Halt {
        match fault {
            EvalError::Undecided { selection, matched, candidates }
                if !candidates.is_empty() && !self.choices.contains_key(&Wait::key_of(&candidates)) =>
            {
                Pause::Person(Wait::Choice { call, selection, matched, candidates }).into()
            }
            fault => Fault::new("bad-operand", fault).into(),
        }
    }

    /// Begins the tasks that may begin (a write's one at a time), and ends the step once all have finished.
    pub(super) fn continue_step(&mut self, index: usize) {
        let step = &self.plan.steps[index];
        let one_at_a_time = self.effect(&step.op).writes();
        loop {
            let state = &mut self.steps[index];
            if state.phase != Phase::Active
                || state.begun == state.tasks.len()
                || (one_at_a_time && state.begun > state.finished)
            {
                break;
            }
            state.begun += 1;
            let call = CallId { step: index, item: state.begun - 1, lookup: None };
            self.begin_task(call);
        }
        let state = &mut self.steps[index];
        if state.phase != Phase::Active || state.finished < state.tasks.len() {
            return;
        }
        let mut results = state.tasks.iter_mut().filter_map(|task| match &mut task.state {
            TaskState::Done(result) => Some(result.take()),
            _ => None,
        });
        let result = if step.fan_out.is_some() { Some(results.collect()) } else { results.next() };
        let phase = if result.is_some() { Phase::Succeeded } else { Phase::Skipped };
        state.result = result.unwrap_or_default();
        self.end_step(index, phase);
    }

    /// A gate that fails stops only the steps that need it. Any other failure stops the run.
    pub(super) fn fail_step(&mut self, index: usize, fault: Fault) {
        if matches!(self.steps[index].phase, Phase::Failed(_)) {
            return;
        }
        if self.effect(&self.plan.steps[index].op) == Effect::Check {
            self.end_step(index, Phase::Failed(fault));
        } else {
            self.steps[index].phase = Phase::Failed(fault);
            self.stopped += 1;
        }
    }

    fn end_step(&mut self, index: usize, phase: Phase) {
        self.steps[index].phase = phase;
        for &later in &self.dependents[index] {
            self.steps[later].unfinished_before -= 1;
            if self.steps[later].unfinished_before == 0 {
                self.due.push_back(later);
            }
        }
    }
}
