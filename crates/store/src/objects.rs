//! Content-addressed objects, and the index from intents, plans and proposals to the submissions that gave them.

use intentc_base::Hash;
use rusqlite::{Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{RunId, Store, Stored, parsed, parsed_option};

#[derive(Clone, Debug, PartialEq)]
pub struct SubmissionRow {
    pub hash: Hash,
    /// The request's words, or the file's name.
    pub origin: String,
    pub intent: Option<Hash>,
    pub plan: Option<Hash>,
    pub proposal: Option<Hash>,
    pub at: String,
}

fn submission(row: &Row) -> rusqlite::Result<SubmissionRow> {
    Ok(SubmissionRow {
        hash: parsed(row, "hash")?,
        origin: row.get("origin")?,
        intent: parsed_option(row, "intent")?,
        plan: parsed_option(row, "plan")?,
        proposal: parsed_option(row, "proposal")?,
        at: row.get("at")?,
    })
}

impl Store {
    /// The first body stored under a hash stays.
    pub fn put(&self, hash: Hash, kind: &str, version: u32, body: &impl Serialize) -> Stored<()> {
        let sql = "INSERT OR IGNORE INTO objects VALUES (?, ?, ?, ?)";
        self.connection.execute(sql, params![hash.to_string(), kind, version, serde_json::to_string(body)?])?;
        Ok(())
    }

    pub fn get<T: DeserializeOwned>(&self, hash: Hash) -> Stored<T> {
        let body: String =
            self.connection
                .query_row("SELECT body FROM objects WHERE hash = ?", [hash.to_string()], |row| row.get(0))?;
        Ok(serde_json::from_str(&body)?)
    }

    /// An object of this kind whose hash begins with the hexadecimal `prefix`.
    pub fn find<T: DeserializeOwned>(&self, kind: &str, prefix: &str) -> Stored<Option<T>> {
        let sql = "SELECT body FROM objects WHERE hash BETWEEN ? AND ? AND kind = ? LIMIT 1";
        let bodies: Vec<String> = self.rows(sql, [prefix, &format!("{prefix}g"), kind], |row| row.get(0))?;
        Ok(bodies.first().map(|body| serde_json::from_str(body)).transpose()?)
    }

    /// `put` stores its objects, and `earlier_rounds` are the runs that it names. All of it is added, or none.
    pub fn add_submission<'a>(
        &self,
        row: &SubmissionRow,
        earlier_rounds: impl IntoIterator<Item = &'a RunId>,
        put: impl FnOnce() -> Stored<()>,
    ) -> Stored<()> {
        let (hash, transaction) = (row.hash.to_string(), self.transaction()?);
        put()?;
        let [intent, plan, proposal] =
            [row.intent, row.plan, row.proposal].map(|hash| hash.map(|hash| hash.to_string()));
        let sql = "INSERT OR IGNORE INTO submissions VALUES (NULL, ?, ?, ?, ?, ?, ?)";
        self.execute(sql, params![hash, row.origin, intent, plan, proposal, row.at])?;
        for run in earlier_rounds {
            self.execute("INSERT OR IGNORE INTO earlier_rounds VALUES (?, ?)", [&hash, run.as_str()])?;
        }
        Ok(transaction.commit()?)
    }

    /// Newest first, the submissions that name `run` as an earlier round.
    pub fn submissions_after(&self, run: &RunId) -> Stored<Vec<SubmissionRow>> {
        let sql = "SELECT submissions.* FROM submissions JOIN earlier_rounds ON submission = hash WHERE run = ?
            ORDER BY number DESC";
        self.rows(sql, [run.as_str()], submission)
    }

    /// Newest first, the submissions whose own hash, intent, plan or proposal begins with the hexadecimal `prefix`.
    pub fn submissions(&self, prefix: &str) -> Stored<Vec<SubmissionRow>> {
        let sql = "SELECT * FROM submissions
            WHERE hash BETWEEN ?1 AND ?2 OR intent BETWEEN ?1 AND ?2 OR plan BETWEEN ?1 AND ?2 OR proposal BETWEEN ?1 AND ?2
            ORDER BY number DESC";
        self.rows(sql, [prefix, &format!("{prefix}g")], submission)
    }

    /// Newest first, the submissions with a step whose hash begins with `prefix`. It reads them all.
    pub fn submissions_with_step(&self, prefix: &str) -> Stored<Vec<SubmissionRow>> {
        let sql =
            "SELECT submissions.* FROM submissions JOIN objects USING (hash) WHERE instr(body, ?) ORDER BY number DESC";
        self.rows(sql, [format!("\"hash\":\"{prefix}")], submission)
    }
}
