//! The program that submitted a run as its backend. It takes each call from a desk, and brings the outcome back.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use intentc_ir::{Arguments, Effect};
use intentc_run::{Backend, Call, Failure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::limits::{Limits, Timeout, brief};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Seconds in which a call is to be taken, and as many again for its outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Timeout>,
}

impl Config {
    pub(crate) fn connect(&self, desk: Option<Arc<Desk>>) -> Result<Box<dyn Backend>, Failure> {
        let nobody = || Failure::unavailable("only a client of the HTTP API can make the calls of a `caller` backend");
        Ok(Box::new(Caller { desk: desk.ok_or_else(nobody)?, limits: Limits::new(self.timeout, None) }))
    }
}

#[derive(Clone, Debug)]
pub struct Offer {
    /// Different for each attempt, so that a late outcome is not taken for that of the next.
    pub id: String,
    pub op: String,
    pub effect: Effect,
    pub args: Arguments,
    pub idempotency_key: String,
}

struct Slot {
    offer: Offer,
    is_taken: bool,
    outcome: Option<Result<Value, Failure>>,
}

#[derive(Default)]
struct Slots {
    open: Vec<Slot>,
    is_closed: bool,
}

#[derive(Default)]
pub struct Desk {
    slots: Mutex<Slots>,
    changed: Condvar,
}

impl Slots {
    fn place(&self, id: &str) -> Option<usize> {
        self.open.iter().position(|slot| slot.offer.id == id)
    }

    fn holds(&self, id: &str, is_so: fn(&Slot) -> bool) -> bool {
        self.place(id).is_some_and(|place| is_so(&self.open[place]))
    }

    fn has_offers(&self) -> bool {
        self.open.iter().any(|slot| !slot.is_taken)
    }
}

impl Desk {
    /// Returns when a call is on offer, the desk has closed or `patience` is over.
    pub fn wait(&self, patience: Duration) {
        drop(self.wait_while(self.slots(), patience, |slots| !slots.has_offers() && !slots.is_closed));
    }

    /// Whether any call is on offer or out.
    pub fn is_waiting(&self) -> bool {
        !self.slots().open.is_empty()
    }

    pub fn is_closed(&self) -> bool {
        self.slots().is_closed
    }

    /// Each call is handed out once.
    pub fn take(&self) -> Vec<Offer> {
        let mut slots = self.slots();
        if slots.is_closed {
            return Vec::new();
        }
        let offered = slots
            .open
            .iter_mut()
            .filter_map(|slot| (!std::mem::replace(&mut slot.is_taken, true)).then(|| slot.offer.clone()));
        let taken = offered.collect();
        self.changed.notify_all();
        taken
    }

    /// False if no such call is out.
    pub fn give(&self, id: &str, outcome: Result<Value, Failure>) -> bool {
        let mut slots = self.slots();
        let is_out = |slot: &&mut Slot| slot.offer.id == id && slot.is_taken && slot.outcome.is_none();
        let given = slots.open.iter_mut().find(is_out).map(|slot| slot.outcome = Some(outcome));
        self.changed.notify_all();
        given.is_some()
    }

    /// Withdraws what has not been taken. Outcomes can still be given.
    pub fn close(&self) {
        self.slots().is_closed = true;
        self.changed.notify_all();
    }

    fn slots(&self) -> MutexGuard<'_, Slots> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while<'a>(
        &self,
        slots: MutexGuard<'a, Slots>,
        patience: Duration,
        waits: impl FnMut(&mut Slots) -> bool,
    ) -> MutexGuard<'a, Slots> {
        self.changed.wait_timeout_while(slots, patience, waits).unwrap_or_else(PoisonError::into_inner).0
    }
}

struct Caller {
    desk: Arc<Desk>,
    limits: Limits,
}

impl Backend for Caller {
    fn call(&self, call: &Call) -> Result<Value, Failure> {
        let (desk, patience) = (&self.desk, self.limits.timeout);
        let id = format!("c-{:016x}", getrandom::u64().map_err(Failure::unavailable)?);
        let offer = Offer {
            id: id.clone(),
            op: call.op.to_owned(),
            effect: call.operation.effect,
            args: call.args.clone(),
            idempotency_key: call.idempotency_key.to_owned(),
        };
        let mut slots = desk.slots();
        slots.open.push(Slot { offer, is_taken: false, outcome: None });
        desk.changed.notify_all();
        slots = desk.wait_while(slots, patience, |slots| !slots.is_closed && slots.holds(&id, |slot| !slot.is_taken));
        let is_out = |slot: &Slot| slot.is_taken && slot.outcome.is_none();
        slots = desk.wait_while(slots, patience, |slots| slots.holds(&id, is_out));
        match slots.place(&id).map(|place| slots.open.remove(place)) {
            Some(Slot { outcome: Some(outcome), .. }) => outcome.map_err(brief),
            Some(Slot { is_taken: false, .. }) => Err(Failure::unavailable("the caller did not come for the call")),
            _ => Err(Failure::unknown(format!("the caller {}", self.limits.too_slow()))),
        }
    }
}
