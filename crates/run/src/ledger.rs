//! A machine that also keeps account of its writes whose outcome is not known.

use std::collections::BTreeMap;

use crate::{CallId, Claim, Command, Event, Machine, Proposal};

pub struct Ledger<'a> {
    pub machine: Machine<'a>,
    open: BTreeMap<CallId, Claim>,
}

impl<'a> Ledger<'a> {
    pub fn new(proposal: &'a Proposal) -> Ledger<'a> {
        Ledger { machine: Machine::new(proposal), open: BTreeMap::new() }
    }

    /// Gives the claim that the event closes, unless the run has the same write open in another call.
    pub fn apply(&mut self, event: &Event) -> Result<Option<Claim>, String> {
        self.machine.apply(event)?;
        if let Event::Started { call, op, args } = event {
            let command = Command { call: *call, op: op.clone(), args: args.clone(), failures: 0 };
            self.open.extend(self.machine.claim(&command).map(|claim| (*call, claim)));
        }
        let closed = self.machine.closed_by(event).and_then(|call| self.open.remove(&call));
        Ok(closed.filter(|closed| self.open().all(|open| open.as_sent != closed.as_sent)))
    }

    pub fn open(&self) -> impl Iterator<Item = &Claim> {
        self.open.values()
    }
}
