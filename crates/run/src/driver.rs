//! The local runtime: journal first, then the effect.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::workers::Workers;
use crate::{Approved, Backend, Batch, Command, Event, Journal, JournalError, Machine, Recorded, Report};

/// Why [`drive`] returned before the machine had run out of things to do.
#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error("run {0} has made the same write, and its outcome is not known")]
    HeldBy(String),
    #[error("the journal cannot be written: {0}")]
    Journal(#[from] JournalError),
    #[error("the journal does not fit the plan: {0}")]
    Mismatch(String),
}

/// Takes a run from where `history` left it as far as it can go. `news` are a person's answers. Once `interrupt` is
/// set or the approval has expired, no call begins, and those under way are seen through.
pub fn drive(
    approved: &Approved,
    history: &[Event],
    news: Vec<Event>,
    backend: &dyn Backend,
    journal: &mut dyn Journal,
    interrupt: &AtomicBool,
) -> Result<Report, Stopped> {
    let machine = Machine::replay(approved.proposal, history).map_err(Stopped::Mismatch)?;
    let mut driver = Driver { machine, journal, batch: Batch::default(), held_by: None };
    opening(!history.is_empty(), news).try_for_each(|event| driver.take(event))?;
    std::thread::scope(|scope| {
        let mut workers = Workers::new(scope, approved, backend);
        loop {
            let must_stop = interrupt.load(Ordering::Relaxed) || approved.approval.has_expired();
            let room = if must_stop { 0 } else { workers.room() };
            let finished = workers.run(driver.start(room)?);
            if finished.is_empty() {
                return driver
                    .held_by
                    .take()
                    .map_or_else(|| Ok(driver.machine.report()), |run| Err(Stopped::HeldBy(run)));
            }
            finished.into_iter().try_for_each(|event| driver.take(event))?;
        }
    })
}

/// The events with which a run is taken up. A choice must be known before its step starts again, and an outcome is
/// unknown only once the run has resumed.
pub fn opening(has_begun: bool, news: Vec<Event>) -> impl Iterator<Item = Event> {
    let (choices, settlements): (Vec<_>, Vec<_>) =
        news.into_iter().partition(|event| matches!(event, Event::Chosen { .. }));
    let resumed = (has_begun || !choices.is_empty()).then_some(Event::Resumed);
    choices.into_iter().chain(resumed).chain(settlements)
}

struct Driver<'a> {
    machine: Machine<'a>,
    journal: &'a mut dyn Journal,
    /// Applied and not yet recorded. One call's end and the next one's start share a transaction.
    batch: Batch,
    held_by: Option<String>,
}

impl Driver<'_> {
    fn take(&mut self, event: Event) -> Result<(), Stopped> {
        self.machine.apply(&event).map_err(Stopped::Mismatch)?;
        self.batch.closes.extend(self.machine.closed_by(&event));
        self.batch.events.push(event);
        Ok(())
    }

    /// Up to `room` commands, each of them recorded as started, as is all that went before.
    fn start(&mut self, room: usize) -> Result<Vec<Command>, Stopped> {
        let mut commands = Vec::new();
        while commands.len() < room
            && self.held_by.is_none()
            && let Some(command) = self.machine.next().cloned()
        {
            let started = command.started();
            self.batch.opens = self.machine.claim(&command);
            self.batch.events.push(started.clone());
            if self.batch.opens.is_some()
                && let Recorded::HeldBy(run) = self.flush()?
            {
                self.batch.events.pop();
                (self.batch.opens, self.held_by) = (None, Some(run));
                break;
            }
            self.machine.apply(&started).map_err(Stopped::Mismatch)?;
            commands.push(command);
        }
        self.flush()?;
        Ok(commands)
    }

    fn flush(&mut self) -> Result<Recorded, JournalError> {
        let recorded = if self.batch.events.is_empty() { Recorded::All } else { self.journal.record(&self.batch)? };
        if recorded == Recorded::All {
            self.batch = Batch::default();
        }
        Ok(recorded)
    }
}
