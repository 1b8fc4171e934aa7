//! The journals of agents' attempts at work units.

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{RunId, RunLock, Store, Stored, now, random_id};

impl Store {
    pub fn new_attempt_id(&self) -> Stored<String> {
        random_id("a", 12)
    }

    /// `None` if another process is at work on the unit, whose id must be fit for a file's name.
    pub fn lock_unit(&self, unit: &str) -> Stored<Option<RunLock>> {
        self.lock(&RunId(unit.to_owned()))
    }

    pub fn add_attempt_event(&self, attempt: &str, unit: &str, event: &impl Serialize) -> Stored<()> {
        let sql = "INSERT INTO attempt_events VALUES (NULL, ?, ?, ?, ?)";
        self.connection.execute(sql, params![attempt, unit, now(), serde_json::to_string(event)?])?;
        Ok(())
    }

    /// Each unit, with the id of its latest attempt.
    pub fn latest_attempts(&self) -> Stored<Vec<(String, String)>> {
        let sql = "SELECT unit, attempt, max(number) FROM attempt_events GROUP BY unit";
        self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// Oldest first.
    pub fn attempt_events<T: DeserializeOwned>(&self, attempt: &str) -> Stored<Vec<T>> {
        let sql = "SELECT event FROM attempt_events WHERE attempt = ? ORDER BY number";
        let events: Vec<String> = self.rows(sql, [attempt], |row| row.get(0))?;
        Ok(events.iter().map(|event| serde_json::from_str(event)).collect::<Result<_, _>>()?)
    }
}
