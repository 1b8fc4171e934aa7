//! Approvals of proposals. Each is good for one run.

use intentc_base::Hash;
use intentc_run::{Approval, PROPOSAL_VERSION};
use rusqlite::{Row, Transaction, TransactionBehavior, params};

use crate::{RunId, Store, Stored, now, parsed, random_id};

fn approval(row: &Row) -> rusqlite::Result<Approval> {
    Ok(Approval {
        id: row.get("id")?,
        proposal: parsed(row, "proposal")?,
        hash_version: row.get("hash_version")?,
        by: row.get("given_by")?,
        at: row.get("at")?,
    })
}

impl Store {
    /// Approving twice before a run is one approval, not two runs' worth.
    pub fn approve(&self, proposal: Hash, by: &str) -> Stored<Approval> {
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let approval = self.unused_approval(proposal)?.map_or_else(|| self.add_approval(proposal, by), Ok)?;
        transaction.commit()?;
        Ok(approval)
    }

    fn add_approval(&self, proposal: Hash, by: &str) -> Stored<Approval> {
        let new = Approval {
            id: random_id("a", 16)?,
            proposal,
            hash_version: PROPOSAL_VERSION,
            by: by.to_owned(),
            at: now(),
        };
        let values = params![new.id, proposal.to_string(), new.hash_version, new.by, new.at];
        self.connection.execute("INSERT INTO approvals VALUES (?, ?, ?, ?, ?)", values)?;
        Ok(new)
    }

    pub fn unused_approval(&self, proposal: Hash) -> Stored<Option<Approval>> {
        let sql = "SELECT * FROM approvals WHERE proposal = ? AND NOT EXISTS (SELECT 1 FROM runs WHERE approval = approvals.id)";
        Ok(self.rows(sql, [proposal.to_string()], approval)?.pop())
    }

    pub fn approval_of(&self, run: &RunId) -> Stored<Option<Approval>> {
        let sql = "SELECT approvals.* FROM approvals JOIN runs ON runs.approval = approvals.id WHERE runs.id = ?";
        Ok(self.rows(sql, [run.as_str()], approval)?.pop())
    }

    /// The approval that `run` has, or else one that it now uses up: an unused one, or a new one if `given_by` names
    /// somebody. No two runs get the same one.
    pub fn use_approval(&self, run: &RunId, proposal: Hash, given_by: Option<&str>) -> Stored<Option<Approval>> {
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let existing = self.approval_of(run)?.or(self.unused_approval(proposal)?);
        let approval = existing.map(Ok).or_else(|| given_by.map(|by| self.add_approval(proposal, by))).transpose()?;
        if let Some(approval) = &approval {
            self.connection.execute("UPDATE runs SET approval = ? WHERE id = ?", [&approval.id, run.as_str()])?;
        }
        transaction.commit()?;
        Ok(approval)
    }
}
