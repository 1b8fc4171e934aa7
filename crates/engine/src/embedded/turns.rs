//! A fair queue: clients take turns, so one that sends many prompts holds another up by one at most.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub(super) struct Turns {
    queue: Mutex<Queue>,
    moved: Condvar,
}

#[derive(Default)]
struct Queue {
    /// Each client's tickets. The first of the first has the turn.
    lines: VecDeque<(String, VecDeque<u64>)>,
    issued: u64,
}

impl Queue {
    fn join(&mut self, client: &str) -> u64 {
        self.issued += 1;
        match self.lines.iter_mut().find(|(name, _)| name == client) {
            Some((_, tickets)) => tickets.push_back(self.issued),
            None => self.lines.push_back((client.to_owned(), [self.issued].into())),
        }
        self.issued
    }

    fn current(&self) -> Option<u64> {
        self.lines.front()?.1.front().copied()
    }

    fn advance(&mut self) {
        let Some((client, mut tickets)) = self.lines.pop_front() else { return };
        tickets.pop_front();
        self.lines.extend((!tickets.is_empty()).then_some((client, tickets)));
    }
}

pub(super) struct Turn<'a>(&'a Turns);

impl Turns {
    pub fn take(&self, client: &str) -> Turn<'_> {
        let mut queue = self.queue();
        let ticket = queue.join(client);
        drop(self.moved.wait_while(queue, |queue| queue.current() != Some(ticket)));
        Turn(self)
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.queue().advance();
        self.0.moved.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::Queue;

    #[test]
    fn clients_alternate_and_each_keeps_its_own_order() {
        let mut queue = Queue::default();
        ["busy", "busy", "busy", "quiet", "busy", "other", "quiet"].iter().for_each(|client| _ = queue.join(client));
        let served = std::iter::from_fn(|| queue.current().inspect(|_| queue.advance()));
        assert_eq!(served.collect::<Vec<_>>(), [1, 4, 6, 2, 7, 3, 5]);
    }
}
