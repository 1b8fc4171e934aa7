//! Which runs are evidence, and for what.

use intentc_base::Hash;
use rusqlite::params;

use crate::{RunId, Store, Stored};

pub struct EvidenceRow {
    pub run: RunId,
    /// The state of version control when it ran.
    pub commit: Option<String>,
}

impl Store {
    pub fn add_evidence(&self, run: &RunId, basis: Hash, commit: Option<&str>) -> Stored<()> {
        let sql = "INSERT INTO evidence SELECT number, ?, ? FROM runs WHERE id = ?";
        self.connection.execute(sql, params![basis.to_string(), commit, run.as_str()])?;
        Ok(())
    }

    /// Newest first, the runs on `basis` or, with none, on any.
    pub fn evidence(&self, basis: Option<Hash>, limit: u32) -> Stored<Vec<EvidenceRow>> {
        let sql = "SELECT id, version_control FROM evidence JOIN runs ON run = number WHERE ?1 IS NULL OR basis = ?1 ORDER BY run DESC LIMIT ?2";
        self.rows(sql, params![basis.map(|basis| basis.to_string()), limit], |row| {
            Ok(EvidenceRow { run: RunId(row.get(0)?), commit: row.get(1)? })
        })
    }
}
