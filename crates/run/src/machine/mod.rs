//! The scheduler: a plan and events in, commands out. It does no I/O, and its work for an event does not grow with
//! the plan.

mod claim;
mod scope;
mod steps;
mod summary;
mod tasks;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::Duration;

use intentc_base::Hash;
use intentc_ir::{Arguments, Effect, Plan};
use serde_json::Value;

use crate::{CallId, Event, Fault, Judgement, Proposal, Wait};

pub const MOST_SIDE_BY_SIDE: usize = 16;
const FIRST_BACK_OFF: Duration = Duration::from_millis(200);

/// A call that may be made now.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub call: CallId,
    pub op: String,
    pub args: Arguments,
    /// How many attempts have just failed, for the back-off.
    pub failures: u32,
}

impl Command {
    pub fn started(&self) -> Event {
        Event::Started { call: self.call, op: self.op.clone(), args: self.args.clone() }
    }

    pub fn back_off(&self) -> Duration {
        self.failures.checked_sub(1).map_or(Duration::ZERO, |doublings| FIRST_BACK_OFF * 2u32.pow(doublings))
    }
}

pub struct Machine<'a> {
    proposal: &'a Proposal,
    plan: &'a Plan,
    context: Value,
    labels: HashMap<&'a str, usize>,
    dependents: Vec<Vec<usize>>,
    steps: Vec<StepState>,
    /// Steps that wait for nothing and have not begun.
    due: VecDeque<usize>,
    ready: BTreeMap<CallId, Command>,
    in_flight: BTreeMap<CallId, Flight>,
    /// Moves on whenever the world may have changed. A read is fresh in the epoch that it started in.
    epoch: u64,
    /// How many steps have failed or are paused. While any has, nothing new begins.
    stopped: usize,
    choices: HashMap<Hash, Option<usize>>,
}

struct Flight {
    command: Command,
    epoch: u64,
}

#[derive(Default)]
struct StepState {
    phase: Phase,
    unfinished_before: usize,
    tasks: Vec<Task>,
    begun: usize,
    finished: usize,
    result: Value,
    read_in: Option<u64>,
    conditions: Vec<Judgement>,
    micros: u64,
    /// Why the step cannot even be split into tasks.
    pause: Option<Pause>,
}

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Pending,
    Active,
    Succeeded,
    Skipped,
    Failed(Fault),
}

/// One item of a fan-out, or the whole of a step that has none.
#[derive(Default)]
struct Task {
    item: Value,
    args: Arguments,
    /// Entities that its conditions see, and that are not sent.
    seen: Arguments,
    state: TaskState,
    attempts: u32,
    /// An attempt may have taken effect, so preconditions are not judged again.
    in_doubt: bool,
}

#[derive(Default)]
enum TaskState {
    #[default]
    NotBegun,
    Calling,
    Paused(Pause),
    Done(Value),
    Skipped,
    Failed,
}

enum Pause {
    Unavailable(Fault),
    Person(Wait),
}

impl<'a> Machine<'a> {
    pub fn new(proposal: &'a Proposal) -> Machine<'a> {
        let plan = &proposal.plan;
        let mut dependents = vec![Vec::new(); plan.steps.len()];
        let mut steps = Vec::with_capacity(plan.steps.len());
        for (index, step) in plan.steps.iter().enumerate() {
            step.needs.iter().chain(&step.follows).for_each(|earlier| dependents[*earlier].push(index));
            steps.push(StepState { unfinished_before: step.needs.len() + step.follows.len(), ..StepState::default() });
        }
        let mut machine = Machine {
            proposal,
            plan,
            context: proposal.bindings.context.clone().into(),
            labels: plan.steps.iter().enumerate().map(|(index, step)| (step.label.as_str(), index)).collect(),
            dependents,
            due: (0..steps.len()).filter(|index| steps[*index].unfinished_before == 0).collect(),
            steps,
            ready: BTreeMap::new(),
            in_flight: BTreeMap::new(),
            epoch: 0,
            stopped: 0,
            choices: HashMap::new(),
        };
        machine.advance();
        machine
    }

    /// The machine after `events`, or how the first one that it would not have caused differs.
    pub fn replay<'e>(
        proposal: &'a Proposal,
        events: impl IntoIterator<Item = &'e Event>,
    ) -> Result<Machine<'a>, String> {
        let mut machine = Machine::new(proposal);
        for (index, event) in events.into_iter().enumerate() {
            machine.apply(event).map_err(|difference| format!("journal entry {}: {difference}", index + 1))?;
        }
        Ok(machine)
    }

    /// The first call that may be made now. It stays first until its `Started` is applied.
    pub fn next(&self) -> Option<&Command> {
        self.ready.values().next().filter(|_| self.stopped == 0).or_else(|| {
            // An attempt that may have taken effect is seen through, even when nothing new may begin.
            self.ready.values().find(|command| self.in_doubt(command.call))
        })
    }

    fn effect(&self, op: &str) -> Effect {
        self.plan.vocabulary.operations()[op].effect
    }

    /// Whether `call` is a write that may have taken effect without its outcome being known.
    fn in_doubt(&self, call: CallId) -> bool {
        call.lookup.is_none() && self.task(call).in_doubt
    }

    /// The write whose outcome is known now that `event` has been applied.
    pub(crate) fn closed_by(&self, event: &Event) -> Option<CallId> {
        let (Event::Finished { call, .. } | Event::Settled { call, .. }) = *event else { return None };
        let is_write = call.lookup.is_none() && self.effect(&self.plan.steps[call.step].op).writes();
        (is_write && !self.in_doubt(call)).then_some(call)
    }

    pub fn apply(&mut self, event: &Event) -> Result<(), String> {
        match event {
            Event::Started { call, op, args } => self.started(*call, op, args)?,
            Event::Finished { call, outcome, micros } => {
                let flight =
                    self.in_flight.remove(call).ok_or_else(|| format!("call {call} finished, but had not started"))?;
                self.steps[call.step].micros = self.steps[call.step].micros.saturating_add(*micros);
                self.epoch += u64::from(self.effect(&flight.command.op).writes());
                self.finished(flight, outcome);
            }
            Event::Resumed => self.resumed(),
            Event::Settled { call, settlement, .. } => self.settled(*call, settlement)?,
            Event::Chosen { candidates, index, .. } => drop(self.choices.insert(*candidates, *index)),
        }
        self.advance();
        Ok(())
    }

    fn started(&mut self, call: CallId, op: &str, args: &Arguments) -> Result<(), String> {
        let recorded = || format!("{op}({})", Value::from(args.clone()));
        let command = self
            .ready
            .remove(&call)
            .ok_or_else(|| format!("{} was called, but the plan does not call it then", recorded()))?;
        if command.op != op || command.args != *args {
            return Err(format!(
                "{} was called, but the plan gives {}({})",
                recorded(),
                command.op,
                Value::from(command.args)
            ));
        }
        self.epoch += u64::from(self.effect(op).writes());
        self.task_mut(call).attempts += u32::from(call.lookup.is_none());
        self.in_flight.insert(call, Flight { command, epoch: self.epoch });
        Ok(())
    }

    fn task(&self, call: CallId) -> &Task {
        &self.steps[call.step].tasks[call.item]
    }

    fn task_mut(&mut self, call: CallId) -> &mut Task {
        &mut self.steps[call.step].tasks[call.item]
    }
}
