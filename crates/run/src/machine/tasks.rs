//! One call's life: guard, operands, lookups, preconditions, the call, its result and its postconditions.

use intentc_base::shorten;
use intentc_ir::{Arguments, Condition, Effect, Expr, Type};
use serde_json::Value;

use super::scope::{ConditionScope, StepScope};
use super::steps::Halt;
use super::{Command, Flight, Machine, Pause, Phase, TaskState};
use crate::{CallId, Failure, FailureKind, Fault, Judgement, Outcome, Settlement, Wait};

/// How often a read or an idempotent step is tried before the run stops.
const ATTEMPTS: u32 = 4;

impl Machine<'_> {
    fn scope(&self, call: CallId) -> StepScope<'_> {
        let item =
            self.plan.steps[call.step].fan_out.as_ref().map(|fan_out| (fan_out.item.as_str(), &self.task(call).item));
        StepScope { machine: self, item }
    }

    fn operands<'e>(
        &self,
        call: CallId,
        op: &str,
        args: impl IntoIterator<Item = (&'e String, &'e Expr)>,
    ) -> Result<Arguments, Halt> {
        let (vocabulary, scope) = (&self.plan.vocabulary, self.scope(call));
        let operand = |(name, expr): (&String, &Expr)| {
            let value = expr.evaluate(&scope).map_err(|fault| self.halt_for(call, fault))?;
            let fits = vocabulary.conform(&value, vocabulary.operations()[op].operand_type(name).unwrap_or(&Type::Any));
            fits.map_err(|misfit| Fault::new("bad-operand", misfit.explain(name)))?;
            Ok((name.clone(), value))
        };
        args.into_iter().map(operand).collect()
    }

    pub(super) fn begin_task(&mut self, call: CallId) {
        let step = &self.plan.steps[call.step];
        let wanted = step.guard.as_ref().map_or(Ok(true), |guard| guard.holds(&self.scope(call)));
        let begun = match wanted {
            Ok(true) => self.operands(call, &step.op, &step.args).and_then(|args| {
                self.task_mut(call).args = args;
                self.look_up_from(call, 0)
            }),
            Ok(false) => return self.finish_task(call, TaskState::Skipped),
            Err(fault) => Err(self.halt_for(call, fault)),
        };
        begun.unwrap_or_else(|halt| self.halt(call, halt));
    }

    /// Asks for the next lookup that is needed or, when none is, judges the preconditions and asks for the call.
    fn look_up_from(&mut self, call: CallId, first: usize) -> Result<(), Halt> {
        let step = &self.plan.steps[call.step];
        let needed = step.lookups.iter().enumerate().skip(first).find(|(_, lookup)| {
            let fresh = lookup.unless_fresh.is_some_and(|read| self.steps[read].read_in == Some(self.epoch));
            !fresh && self.task(call).args.get(&lookup.name) != Some(&Value::Null)
        });
        let (lookup, op, args) = match needed {
            Some((index, lookup)) => (Some(index), &lookup.op, self.operands(call, &lookup.op, &lookup.args)?),
            None => {
                self.judge(call, "requires", &self.plan.operation(step).requires, None)?;
                (None, &step.op, self.task(call).args.clone())
            }
        };
        self.ask_for(Command { call: CallId { lookup, ..call }, op: op.clone(), args, failures: 0 });
        Ok(())
    }

    fn ask_for(&mut self, command: Command) {
        self.task_mut(command.call).state = TaskState::Calling;
        self.ready.insert(command.call, command);
    }

    /// A condition that cannot be evaluated does not hold.
    fn judge(
        &mut self,
        call: CallId,
        keyword: &str,
        conditions: &[Condition],
        result: Option<&Value>,
    ) -> Result<(), Fault> {
        let operation = self.plan.operation(&self.plan.steps[call.step]);
        for Condition { that, otherwise } in conditions {
            let verdict = that.holds(&ConditionScope {
                operation,
                args: &self.task(call).args,
                seen: &self.task(call).seen,
                result,
            });
            let judgement = Judgement { condition: format!("{keyword} {that}"), held: verdict == Ok(true) };
            let judged = &mut self.steps[call.step].conditions;
            judged.extend(Some(judgement).filter(|judgement| !judged.contains(judgement)));
            let cause = match verdict {
                Ok(true) => continue,
                Ok(false) => otherwise
                    .as_ref()
                    .map_or_else(|| "does not hold".to_owned(), |otherwise| format!("does not hold: {otherwise}")),
                Err(fault) => format!("cannot be judged: {fault}"),
            };
            let kind = if result.is_some() { "postcondition" } else { "precondition" };
            return Err(Fault::new(&format!("{kind}-failed"), format!("the {kind} `{that}` {cause}")));
        }
        Ok(())
    }

    pub(super) fn finished(&mut self, Flight { command, epoch }: Flight, outcome: &Outcome) {
        let call = command.call;
        let went_on = match outcome {
            Outcome::Result(result) => {
                self.steps[call.step].read_in = Some(epoch);
                self.take_result(call, &command.op, result)
            }
            Outcome::Failure(failure) => self.take_failure(command, failure),
        };
        went_on.unwrap_or_else(|halt| self.halt(call, halt));
        self.continue_step(call.step);
    }

    fn take_result(&mut self, call: CallId, op: &str, result: &Value) -> Result<(), Halt> {
        let (plan, step) = (self.plan, &self.plan.steps[call.step]);
        let operation = &plan.vocabulary.operations()[op];
        self.task_mut(call).in_doubt = false;
        let mut checked = plan
            .vocabulary
            .conform(result, &operation.returns)
            .map_err(|misfit| Fault::new("bad-result", misfit.explain("result")));
        if let Some(index) = call.lookup {
            checked?;
            let (name, task) = (&step.lookups[index].name, self.task_mut(call));
            if step.args.contains_key(name) { &mut task.args } else { &mut task.seen }
                .insert(name.clone(), result.clone());
            return self.look_up_from(CallId { lookup: None, ..call }, index + 1);
        }
        checked = checked.and_then(|()| self.judge(call, "ensures", &operation.ensures, Some(result)));
        if let Err(mut fault) = checked {
            if operation.effect.writes() {
                fault.message.push_str("; the write was made");
            }
            self.steps[call.step].result = result.clone();
            return Err(fault.into());
        }
        self.finish_task(call, TaskState::Done(result.clone()));
        Ok(())
    }

    fn take_failure(&mut self, command: Command, failure: &Failure) -> Result<(), Halt> {
        let effect = self.effect(&command.op);
        let call = command.call;
        let in_doubt = self.in_doubt(call) || (effect.writes() && failure.kind == FailureKind::Unknown);
        self.task_mut(call).in_doubt = in_doubt;
        let may_retry = matches!(effect, Effect::Read | Effect::Idempotent) && failure.kind != FailureKind::Refused;
        if may_retry && command.failures + 1 < ATTEMPTS {
            self.ask_for(Command { failures: command.failures + 1, ..command });
            return Ok(());
        }
        let message = format!("`{}`: {}", command.op, shorten(&failure.message, 2000));
        Err(match failure.kind {
            _ if in_doubt => Halt::from(self.unknown_outcome(command, &failure.message)),
            FailureKind::Refused => Fault::new("tool-error", message).into(),
            _ if effect == Effect::Check => Fault::new("tool-unavailable", message).into(),
            _ => Halt::from(Pause::Unavailable(Fault::new("tool-unavailable", message))),
        })
    }

    fn unknown_outcome(&self, Command { call, op, args, .. }: Command, cause: &str) -> Pause {
        Pause::Person(Wait::UnknownOutcome {
            call,
            attempt: self.task(call).attempts,
            op,
            args,
            cause: cause.to_owned(),
        })
    }

    fn finish_task(&mut self, call: CallId, state: TaskState) {
        self.task_mut(call).state = state;
        self.steps[call.step].finished += 1;
    }

    fn halt(&mut self, call: CallId, halt: Halt) {
        match halt {
            Halt::Pause(pause) => {
                self.task_mut(call).state = TaskState::Paused(*pause);
                self.stopped += 1;
            }
            Halt::Fail(mut fault) => {
                if self.plan.steps[call.step].fan_out.is_some() {
                    fault.message =
                        format!("item {} of {}: {}", call.item + 1, self.steps[call.step].tasks.len(), fault.message);
                }
                self.task_mut(call).state = TaskState::Failed;
                self.fail_step(call.step, fault);
            }
        }
    }

    /// A write in flight now has an unknown outcome. All else that was under way or paused starts again from its
    /// guard, so that its preconditions see the present.
    pub(super) fn resumed(&mut self) {
        self.epoch += 1;
        self.ready.clear();
        for (call, Flight { command, .. }) in std::mem::take(&mut self.in_flight) {
            if self.effect(&command.op).writes() {
                self.task_mut(call).in_doubt = true;
                self.halt(
                    call,
                    Halt::from(self.unknown_outcome(command, "the process ended before the tool answered")),
                );
            }
        }
        for index in 0..self.steps.len() {
            if self.steps[index].pause.take().is_some() {
                self.stopped -= 1;
                self.due.push_back(index);
            }
            if self.steps[index].phase == Phase::Active {
                (0..self.steps[index].begun).for_each(|item| self.restart(CallId { step: index, item, lookup: None }));
                self.continue_step(index);
            }
        }
    }

    fn restart(&mut self, call: CallId) {
        let op = &self.plan.steps[call.step].op;
        let task = self.task(call);
        match task.state {
            TaskState::Paused(_) if task.in_doubt && self.effect(op) == Effect::Write => return,
            TaskState::Paused(_) => self.stopped -= 1,
            TaskState::Calling => {}
            _ => return,
        }
        match self.task(call) {
            task if task.in_doubt => {
                self.ask_for(Command { call, op: op.clone(), args: task.args.clone(), failures: 0 })
            }
            _ => self.begin_task(call),
        }
    }

    pub(super) fn settled(&mut self, call: CallId, settlement: &Settlement) -> Result<(), String> {
        let task = self.steps.get(call.step).and_then(|step| step.tasks.get(call.item));
        if call.lookup.is_some() || !task.is_some_and(|task| task.in_doubt) || self.in_flight.contains_key(&call) {
            return Err(format!("call {call} was settled, but its outcome was not unknown"));
        }
        self.stopped -= usize::from(matches!(self.task(call).state, TaskState::Paused(_)));
        self.ready.remove(&call);
        self.task_mut(call).in_doubt = false;
        match settlement {
            Settlement::Done => self.finish_task(call, TaskState::Done(Value::Null)),
            Settlement::Result(result) => self
                .take_result(call, &self.plan.steps[call.step].op, result)
                .unwrap_or_else(|halt| self.halt(call, halt)),
            Settlement::Retry => self.begin_task(call),
            Settlement::Stop => self.halt(
                call,
                Fault::new("stopped", "a person said that the write was not made, and stopped the run").into(),
            ),
        }
        self.continue_step(call.step);
        Ok(())
    }
}
