//! The threads that make calls side by side.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::Scope;

use crate::{Approved, Backend, Call, Command, Event, MOST_SIDE_BY_SIDE};

pub(crate) struct Workers<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    approved: &'env Approved<'env>,
    backend: &'env dyn Backend,
    commands: (Sender<Command>, Arc<Mutex<Receiver<Command>>>),
    events: (Sender<Event>, Receiver<Event>),
    threads: usize,
    busy: usize,
}

impl<'scope, 'env> Workers<'scope, 'env> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, approved: &'env Approved, backend: &'env dyn Backend) -> Self {
        let (sender, receiver) = channel();
        Workers {
            scope,
            approved,
            backend,
            commands: (sender, Arc::new(Mutex::new(receiver))),
            events: channel(),
            threads: 0,
            busy: 0,
        }
    }

    pub fn room(&self) -> usize {
        MOST_SIDE_BY_SIDE - self.busy
    }

    /// Starts `commands` and waits for at least one call to finish. Gives nothing once all calls have.
    pub fn run(&mut self, commands: Vec<Command>) -> Vec<Event> {
        if let ([only], 0) = (&commands[..], self.busy) {
            return vec![make(self.approved, self.backend, only)];
        }
        self.busy += commands.len();
        while self.threads < self.busy {
            self.threads += 1;
            let (approved, backend, commands, events) =
                (self.approved, self.backend, self.commands.1.clone(), self.events.0.clone());
            let next = move || commands.lock().ok()?.recv().ok();
            self.scope.spawn(move || {
                std::iter::from_fn(next).try_for_each(|command| events.send(make(approved, backend, &command)).ok())
            });
        }
        for command in commands {
            self.commands.0.send(command).expect("the receiver is held here too");
        }
        let first = (self.busy > 0).then(|| self.events.1.recv().expect("a sender is held here too"));
        let finished: Vec<Event> = first.into_iter().chain(self.events.1.try_iter()).collect();
        self.busy -= finished.len();
        finished
    }
}

fn make(approved: &Approved, backend: &dyn Backend, command: &Command) -> Event {
    std::thread::sleep(command.back_off());
    let Command { call, op, args, .. } = command;
    let operation = &*approved.proposal.plan.vocabulary.on_the_wire(op);
    let (outcome, micros) =
        Call { op, operation, args, idempotency_key: &approved.approval.key_of(*call) }.make(backend);
    Event::Finished { call: *call, outcome, micros }
}
