//! Each run's events, and the writes whose outcome is not known.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use intentc_base::Hash;
use intentc_run::{Batch, Claim, Event, Journal, JournalError, Recorded};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::{RunId, RunLock, Store, Stored, now, parsed};

/// How long a run waits for a living one to finish the same write.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub at: String,
    #[serde(flatten)]
    pub event: Event,
}

/// The journal of a run that this process has locked.
pub struct RunJournal<'a> {
    store: &'a Store,
    run: i64,
    length: i64,
}

impl Store {
    pub fn entries(&self, run: &RunId) -> Stored<Vec<Entry>> {
        self.entries_from(run, 0)
    }

    pub fn has_journal(&self, run: &RunId) -> Stored<bool> {
        let sql = "SELECT 1 FROM journal JOIN runs ON run = number WHERE id = ? LIMIT 1";
        Ok(!self.rows(sql, [run.as_str()], |_| Ok(()))?.is_empty())
    }

    pub fn entries_from(&self, run: &RunId, position: u32) -> Stored<Vec<Entry>> {
        let sql = "SELECT journal.at, event FROM journal JOIN runs ON run = number
            WHERE id = ? AND position >= ? ORDER BY position";
        let rows =
            self.rows(sql, params![run.as_str(), position], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?;
        rows.into_iter().map(|(at, event)| Ok(Entry { at, event: serde_json::from_str(&event)? })).collect()
    }

    pub fn journal<'a>(&'a self, lock: &'a RunLock) -> Stored<RunJournal<'a>> {
        let sql = "SELECT number, (SELECT count(*) FROM journal WHERE run = number) FROM runs WHERE id = ?";
        let (run, length) =
            self.connection.query_row(sql, [lock.run.as_str()], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(RunJournal { store: self, run, length })
    }

    pub(crate) fn open_write(&self, run: i64, Claim { call, as_planned, as_sent }: &Claim) -> Stored<()> {
        let values = params![run, call.to_string(), as_planned.to_string(), as_sent.to_string()];
        self.execute("INSERT OR REPLACE INTO open_writes VALUES (?, ?, ?, ?)", values)
    }

    /// A run, other than `run` and not under way, that does not know the outcome of one of the `planned` writes.
    pub fn holder_of(&self, run: &RunId, planned: impl Iterator<Item = Hash>) -> Stored<Option<RunId>> {
        let sql = "SELECT id, as_planned FROM open_writes JOIN runs ON run = number WHERE id != ?";
        let open =
            self.rows(sql, [run.as_str()], |row| Ok((RunId(row.get(0)?), parsed::<Hash>(row, "as_planned")?)))?;
        let planned: HashSet<Hash> = if open.is_empty() { HashSet::new() } else { planned.collect() };
        for (holder, write) in open {
            if planned.contains(&write) && !self.is_alive(&holder)? {
                return Ok(Some(holder));
            }
        }
        Ok(None)
    }
}

impl RunJournal<'_> {
    /// Gives the run that holds the batch's claim, if one does.
    fn append(&mut self, batch: &Batch) -> Stored<Option<RunId>> {
        let connection = &self.store.connection;
        let transaction = self.store.transaction()?;
        for call in &batch.closes {
            connection
                .prepare_cached("DELETE FROM open_writes WHERE run = ? AND call = ?")?
                .execute(params![self.run, call.to_string()])?;
        }
        if let Some(claim) = &batch.opens {
            let as_sent = claim.as_sent.to_string();
            let sql = "SELECT id FROM open_writes JOIN runs ON run = number WHERE as_sent = ? AND run != ?";
            if let Some(holder) = self.store.rows(sql, params![as_sent, self.run], |row| row.get(0).map(RunId))?.pop() {
                return Ok(Some(holder));
            }
            self.store.open_write(self.run, claim)?;
        }
        let at = now();
        for (position, event) in (self.length..).zip(&batch.events) {
            let values = params![self.run, position, at, serde_json::to_string(event)?];
            connection.prepare_cached("INSERT INTO journal VALUES (?, ?, ?, ?)")?.execute(values)?;
        }
        transaction.commit()?;
        self.length += batch.events.len() as i64;
        Ok(None)
    }

    fn append_synced(&mut self, batch: &Batch) -> Stored<Option<RunId>> {
        let store = self.store;
        if batch.must_sync() { store.synced(|| self.append(batch)) } else { self.append(batch) }
    }
}

impl Journal for RunJournal<'_> {
    fn record(&mut self, batch: &Batch) -> Result<Recorded, JournalError> {
        let failed = |fault: crate::StoreError| JournalError(fault.to_string());
        let Some(holder) = self.append_synced(batch).map_err(failed)? else { return Ok(Recorded::All) };
        Ok(Recorded::HeldBy(holder.0))
    }
}

impl Store {
    /// Waits for the living run `holder` to learn the outcome of the writes that it has open now. False if it will not.
    pub fn outwait(&self, holder: &str) -> Stored<bool> {
        let sql = "SELECT call FROM open_writes JOIN runs ON run = number WHERE id = ?";
        let open = || self.rows(sql, [holder], |row| row.get::<_, String>(0));
        let (first, start) = (open()?, Instant::now());
        loop {
            let alive = self.is_alive(&RunId(holder.to_owned()))?;
            if first.is_empty() || open()? != first {
                return Ok(true);
            }
            if !alive || start.elapsed() > PATIENCE {
                return Ok(false);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}
