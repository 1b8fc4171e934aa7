//! Keys by which a client can send a submission again without its being run again.

use intentc_base::Hash;
use rusqlite::params;

use crate::{RunId, RunLock, Store, Stored, parsed};

pub struct SubmissionKey {
    pub client: String,
    pub key: String,
    /// Of what the client sent under it.
    pub content: Hash,
}

impl Store {
    /// The run under this client's key, even if it has been pruned, and the hash of what was sent for it.
    pub fn keyed_run(&self, SubmissionKey { client, key, .. }: &SubmissionKey) -> Stored<Option<(RunId, Hash)>> {
        let sql = "SELECT run, content FROM submission_keys WHERE client = ? AND key = ?";
        Ok(self.rows(sql, [client, key], |row| Ok((RunId(row.get(0)?), parsed(row, "content")?)))?.pop())
    }

    /// `None` if the key has a run already.
    pub fn add_keyed_run(&self, submission: Hash, key: &SubmissionKey) -> Stored<Option<RunLock>> {
        let transaction = self.transaction()?;
        if self.keyed_run(key)?.is_some() {
            return Ok(None);
        }
        let lock = self.add_run(submission)?;
        let sql = "INSERT INTO submission_keys VALUES (?, ?, ?, ?)";
        self.execute(sql, params![key.client, key.key, key.content.to_string(), lock.run().as_str()])?;
        transaction.commit()?;
        Ok(Some(lock))
    }
}
