//! Content-addressed objects, and the index from intents, plans and proposals to the submissions that gave them.

use intentc_base::Hash;
use rusqlite::{Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Store, Stored, parsed, parsed_option};

#[derive(Clone, Debug, PartialEq, Serialize)]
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

    pub fn add_submission(&self, row: &SubmissionRow) -> Stored<()> {
        let [intent, plan, proposal] =
            [row.intent, row.plan, row.proposal].map(|hash| hash.map(|hash| hash.to_string()));
        let sql = "INSERT OR IGNORE INTO submissions VALUES (NULL, ?, ?, ?, ?, ?, ?)";
        self.connection.execute(sql, params![row.hash.to_string(), row.origin, intent, plan, proposal, row.at])?;
        Ok(())
    }

    /// Newest first, the submissions whose own hash, intent, plan or proposal begins with the hexadecimal `prefix`.
    pub fn submissions(&self, prefix: &str) -> Stored<Vec<SubmissionRow>> {
        let sql = "SELECT * FROM submissions
            WHERE hash BETWEEN ?1 AND ?2 OR intent BETWEEN ?1 AND ?2 OR plan BETWEEN ?1 AND ?2 OR proposal BETWEEN ?1 AND ?2
            ORDER BY number DESC";
        self.rows(sql, [prefix, &format!("{prefix}g")], submission)
    }

    /// Newest first, the submissions with a `member`, at any depth, whose text begins with `prefix`. It reads them all.
    pub fn submissions_holding(&self, member: &str, prefix: &str) -> Stored<Vec<SubmissionRow>> {
        let sql =
            "SELECT submissions.* FROM submissions JOIN objects USING (hash) WHERE instr(body, ?) ORDER BY number DESC";
        self.rows(sql, [format!("\"{member}\":\"{prefix}")], submission)
    }
}
