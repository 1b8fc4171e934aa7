//! Runs whose steps are made elsewhere, and the copies of their records.

use intentc_base::Hash;
use intentc_run::{Approval, Claim};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use crate::{Entry, RunId, RunLock, RunStatus, Store, Stored};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub address: String,
    pub namespace: String,
    pub task_queue: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Custody {
    /// It has not been sent yet.
    Here,
    /// It was sent, or taken up, from this store. It is never sent again.
    Sent,
    /// Another machine sent it.
    Copied,
    /// Its place no longer has it, so the copy is all that is known.
    Lost,
}

impl Store {
    pub fn place_of(&self, run: &RunId) -> Stored<Option<(Place, Custody)>> {
        let sql = "SELECT address, namespace, task_queue, custody FROM places JOIN runs ON run = number WHERE id = ?";
        let read = |row: &Row| {
            Ok((
                Place { address: row.get(0)?, namespace: row.get(1)?, task_queue: row.get(2)? },
                row.get::<_, String>(3)?,
            ))
        };
        let found = self.rows(sql, [run.as_str()], read)?.pop();
        found.map(|(place, custody)| Ok((place, serde_json::from_value(custody.into())?))).transpose()
    }

    pub fn set_place(&self, run: &RunId, place: &Place, custody: Custody) -> Stored<()> {
        let (Place { address, namespace, task_queue }, custody) = (place, serde_json::to_value(custody)?);
        let sql = "INSERT OR REPLACE INTO places SELECT number, ?, ?, ?, ? FROM runs WHERE id = ?";
        self.synced(|| self.execute(sql, params![address, namespace, task_queue, custody.as_str(), run.as_str()]))
    }

    /// Adds the approval and its renewals, or sets when they expire.
    pub fn keep_approval(&self, approval: &Approval) -> Stored<()> {
        let sql = "INSERT INTO approvals VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET expires = ?6";
        std::iter::once(approval).chain(&approval.renewals).try_for_each(|one| {
            let (proposal, renews) = (one.proposal.to_string(), (one.id != approval.id).then_some(&approval.id));
            self.execute(sql, params![one.id, proposal, one.hash_version, one.by, one.at, one.expires, renews])
        })
    }

    /// Forgets the renewals that `approval` does not have.
    pub fn replace_approval(&self, approval: &Approval) -> Stored<()> {
        let transaction = self.transaction()?;
        self.execute("DELETE FROM approvals WHERE renews = ?", [&approval.id])?;
        self.keep_approval(approval)?;
        Ok(transaction.commit()?)
    }

    /// As they were sent, the writes in doubt that no cluster knows of.
    pub fn doubts(&self) -> Stored<Vec<(Hash, RunId)>> {
        let sql = "SELECT as_sent, id FROM open_writes JOIN runs ON open_writes.run = number
            LEFT JOIN places ON places.run = number WHERE custody IS NULL OR custody = 'lost'";
        self.rows(sql, [], |row| Ok((crate::parsed(row, "as_sent")?, RunId(row.get(1)?))))
    }

    /// False if another run here has that approval.
    pub fn add_copied_run(
        &self,
        id: &RunId,
        at: &str,
        submission: Hash,
        approval: &Approval,
        place: &Place,
    ) -> Stored<bool> {
        let transaction = self.transaction()?;
        self.keep_approval(approval)?;
        let values = params![id.as_str(), submission.to_string(), approval.id, RunStatus::Running.to_string(), at];
        self.execute(
            "INSERT OR IGNORE INTO runs (id, submission, approval, status, at) VALUES (?, ?, ?, ?, ?)",
            values,
        )?;
        let sql = "INSERT OR IGNORE INTO places SELECT number, ?, ?, ?, 'copied' FROM runs WHERE id = ?";
        self.execute(sql, params![place.address, place.namespace, place.task_queue, id.as_str()])?;
        transaction.commit()?;
        Ok(self.place_of(id)?.is_some())
    }

    /// Adds `entries` from the position `first`. `open` are all the writes whose outcome is then not known.
    pub fn copy_entries<'a>(
        &self,
        lock: &RunLock,
        first: usize,
        entries: &[Entry],
        mut open: impl Iterator<Item = &'a Claim>,
    ) -> Stored<()> {
        let transaction = self.transaction()?;
        let run: i64 =
            self.connection.query_row("SELECT number FROM runs WHERE id = ?", [lock.run.as_str()], |row| row.get(0))?;
        for (position, Entry { at, event }) in (first as i64..).zip(entries) {
            self.execute(
                "INSERT INTO journal VALUES (?, ?, ?, ?)",
                params![run, position, at, serde_json::to_string(event)?],
            )?;
        }
        self.execute("DELETE FROM open_writes WHERE run = ?", [run])?;
        open.try_for_each(|claim| self.open_write(run, claim))?;
        Ok(transaction.commit()?)
    }
}
