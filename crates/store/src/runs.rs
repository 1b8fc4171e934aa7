//! Runs: each attempt to act, whether or not it got as far as a step.

use std::fmt;
use std::str::FromStr;

use intentc_base::Hash;
use intentc_run::Report;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use crate::{RunLock, Store, Stored, now, parsed, parsed_option, random_id};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunId(pub(crate) String);

impl RunId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// For an approval or an answer.
    Waiting,
    Running,
    /// Its process ended before it did. It can be resumed.
    Interrupted,
    /// A tool could not be reached. It can be resumed.
    Unavailable,
    Succeeded,
    Failed,
    /// It did not pass validation or compilation, so no step ran.
    Refused,
    /// A person said no.
    Declined,
}

impl RunStatus {
    pub fn is_over(self) -> bool {
        matches!(self, RunStatus::Succeeded | RunStatus::Failed | RunStatus::Refused | RunStatus::Declined)
    }
}

impl fmt::Display for RunStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for RunStatus {
    type Err = String;

    fn from_str(text: &str) -> Result<RunStatus, String> {
        serde_json::from_value(text.into()).map_err(|fault| fault.to_string())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RunRow {
    #[serde(rename = "run")]
    pub id: RunId,
    pub status: RunStatus,
    pub at: String,
    /// The request's words, or the file's name.
    pub origin: String,
    #[serde(skip)]
    pub submission: Hash,
    pub provenance: Option<Hash>,
}

const SELECT: &str =
    "SELECT id, status, runs.at, origin, submission, provenance FROM runs JOIN submissions ON submission = hash";

fn run(row: &Row) -> rusqlite::Result<RunRow> {
    Ok(RunRow {
        id: RunId(row.get("id")?),
        status: parsed(row, "status")?,
        at: row.get("at")?,
        origin: row.get("origin")?,
        submission: parsed(row, "submission")?,
        provenance: parsed_option(row, "provenance")?,
    })
}

impl Store {
    /// The run is locked before any other process can see it.
    pub fn add_run(&self, submission: Hash) -> Stored<RunLock> {
        let id = RunId(random_id("r", 12)?);
        let lock = self.lock(&id)?.ok_or_else(|| std::io::Error::other(format!("the id {id} is taken")))?;
        let sql = "INSERT INTO runs (id, submission, status, at) VALUES (?, ?, ?, ?)";
        self.connection
            .execute(sql, [id.as_str(), &submission.to_string(), &RunStatus::Waiting.to_string(), &now()])?;
        Ok(lock)
    }

    /// Points a run that has no approval yet at a later submission.
    pub fn resubmit(&self, run: &RunId, submission: Hash) -> Stored<()> {
        let sql = "UPDATE runs SET submission = ?, provenance = NULL WHERE id = ? AND approval IS NULL";
        self.connection.execute(sql, [&submission.to_string(), run.as_str()])?;
        Ok(())
    }

    pub fn set_status(
        &self,
        run: &RunId,
        status: RunStatus,
        report: Option<&Report>,
        provenance: Option<Hash>,
    ) -> Stored<()> {
        let report = report.map(serde_json::to_string).transpose()?;
        let values = params![status.to_string(), report, provenance.map(|hash| hash.to_string()), run.as_str()];
        self.connection.execute("UPDATE runs SET status = ?, report = ?, provenance = ? WHERE id = ?", values)?;
        Ok(())
    }

    /// The report as it stood when the run last stopped in good order.
    pub fn report(&self, run: &RunId) -> Stored<Option<Report>> {
        let text: Option<String> =
            self.connection.query_row("SELECT report FROM runs WHERE id = ?", [run.as_str()], |row| row.get(0))?;
        Ok(text.as_deref().map(serde_json::from_str).transpose()?)
    }

    fn runs_where(&self, condition: &str, params: impl rusqlite::Params, limit: usize) -> Stored<Vec<RunRow>> {
        let limit = limit.min(i64::MAX as usize);
        let mut rows =
            self.rows(&format!("{SELECT} WHERE {condition} ORDER BY runs.number DESC LIMIT {limit}"), params, run)?;
        for row in rows.iter_mut().filter(|row| row.status == RunStatus::Running) {
            if !self.is_alive(&row.id)? {
                // It may have come to rest since it was read.
                let now = self.rows(&format!("{SELECT} WHERE id = ?"), [row.id.as_str()], run)?.pop();
                let interrupted = || RunRow { status: RunStatus::Interrupted, ..row.clone() };
                *row = now.filter(|now| now.status != RunStatus::Running).unwrap_or_else(interrupted);
            }
        }
        Ok(rows)
    }

    /// Newest first.
    pub fn runs(&self, limit: usize) -> Stored<Vec<RunRow>> {
        self.runs_where("true", [], limit)
    }

    /// Newest first, those that began before the run `before`. With `only_open`, those that are not over.
    pub fn runs_before(&self, before: Option<&RunId>, only_open: bool, limit: usize) -> Stored<Vec<RunRow>> {
        let earlier = "runs.number < coalesce((SELECT number FROM runs WHERE id = ?), 9223372036854775807)";
        let open = if only_open { " AND status IN ('waiting', 'running', 'interrupted', 'unavailable')" } else { "" };
        self.runs_where(&format!("{earlier}{open}"), [before.map(RunId::as_str)], limit)
    }

    /// The runs whose id or provenance hash begins with `prefix`.
    pub fn runs_named(&self, prefix: &str) -> Stored<Vec<RunRow>> {
        self.runs_where("id BETWEEN ?1 AND ?2 OR provenance BETWEEN ?1 AND ?2", [prefix, &format!("{prefix}g")], 20)
    }

    pub fn runs_of(&self, submission: Hash) -> Stored<Vec<RunRow>> {
        self.runs_where("submission = ?", [submission.to_string()], usize::MAX)
    }

    /// The runs of `proposal` that have no approval and are not over.
    pub fn runs_awaiting(&self, proposal: Hash) -> Stored<Vec<RunRow>> {
        self.runs_where("proposal = ? AND approval IS NULL AND status = 'waiting'", [proposal.to_string()], usize::MAX)
    }
}
