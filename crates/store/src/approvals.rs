//! Approvals of proposals, each of which is good for one run, and rejections.

use std::time::Duration;

use intentc_base::Hash;
use intentc_run::{Approval, PROPOSAL_VERSION};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use crate::{RunId, Store, Stored, now, parsed, random_id, written};

/// Who approves, and for how long.
#[derive(Clone, Copy)]
pub struct Grant<'a> {
    pub by: &'a str,
    pub lifetime: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    pub by: String,
    pub at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

pub(crate) const UNUSED: &str = "renews IS NULL AND NOT EXISTS (SELECT 1 FROM runs WHERE approval = approvals.id)";

fn approval(row: &Row) -> rusqlite::Result<Approval> {
    Ok(Approval {
        id: row.get("id")?,
        proposal: parsed(row, "proposal")?,
        hash_version: row.get("hash_version")?,
        by: row.get("given_by")?,
        at: row.get("at")?,
        expires: row.get("expires")?,
        renewals: Vec::new(),
    })
}

impl Store {
    /// Approving twice before a run is one approval, on the later terms, and not two runs' worth.
    pub fn approve(&self, proposal: Hash, grant: Grant) -> Stored<Approval> {
        let transaction = self.transaction()?;
        let is_same = |old: &Approval| old.by == grant.by && old.expires.is_none() && grant.lifetime.is_none();
        let same = self.unused_approval(proposal)?.filter(is_same);
        let approval = same.map_or_else(|| self.replace_unused(proposal, grant), Ok)?;
        transaction.commit()?;
        Ok(approval)
    }

    fn replace_unused(&self, proposal: Hash, Grant { by, lifetime }: Grant) -> Stored<Approval> {
        let end = |lifetime| jiff::Timestamp::now().checked_add(lifetime).unwrap_or(jiff::Timestamp::MAX);
        let new = Approval {
            id: random_id("a", 16)?,
            proposal,
            hash_version: PROPOSAL_VERSION,
            by: by.to_owned(),
            at: now(),
            expires: lifetime.map(|lifetime: Duration| written(end(lifetime))),
            renewals: Vec::new(),
        };
        self.withdraw(proposal)?;
        let values = params![new.id, proposal.to_string(), new.hash_version, new.by, new.at, new.expires];
        self.execute("INSERT INTO approvals VALUES (?, ?, ?, ?, ?, ?, NULL)", values)?;
        Ok(new)
    }

    /// Of the approvals that no run has used.
    pub fn withdraw(&self, proposal: Hash) -> Stored<()> {
        self.execute(&format!("DELETE FROM approvals WHERE proposal = ? AND {UNUSED}"), [proposal.to_string()])
    }

    pub fn unused_approval(&self, proposal: Hash) -> Stored<Option<Approval>> {
        let unused = self.rows(
            &format!("SELECT * FROM approvals WHERE proposal = ? AND {UNUSED}"),
            [proposal.to_string()],
            approval,
        )?;
        Ok(unused.into_iter().rfind(|approval| !approval.has_expired()))
    }

    pub fn approval_of(&self, run: &RunId) -> Stored<Option<Approval>> {
        let sql = "SELECT approvals.* FROM approvals JOIN runs ON runs.approval = approvals.id WHERE runs.id = ?";
        let Some(first) = self.rows(sql, [run.as_str()], approval)?.pop() else { return Ok(None) };
        let renewals = self.rows("SELECT * FROM approvals WHERE renews = ? ORDER BY rowid", [&first.id], approval)?;
        Ok(Some(Approval { renewals, ..first }))
    }

    /// The approval that `run` has, unless it has expired, or else one that it now uses up: an unused one, or a new one
    /// if `given_by` names somebody. No two runs get the same one.
    pub fn use_approval(&self, run: &RunId, proposal: Hash, given_by: Option<&str>) -> Stored<Option<Approval>> {
        self.attach(run, || {
            let new = || given_by.map(|by| self.replace_unused(proposal, Grant { by, lifetime: None })).transpose();
            self.unused_approval(proposal)?.map_or_else(new, |unused| Ok(Some(unused)))
        })
    }

    /// Approves this run, and no other of the same proposal.
    pub fn approve_run(&self, run: &RunId, proposal: Hash, grant: Grant) -> Stored<Option<Approval>> {
        self.attach(run, || self.replace_unused(proposal, grant).map(Some))
    }

    fn attach(&self, run: &RunId, fresh: impl FnOnce() -> Stored<Option<Approval>>) -> Stored<Option<Approval>> {
        let transaction = self.transaction()?;
        let existing = self.approval_of(run)?;
        if existing.as_ref().is_some_and(|existing| !existing.has_expired()) {
            return Ok(existing);
        }
        let Some(fresh) = fresh()? else { return Ok(None) };
        match existing {
            Some(expired) => self.execute("UPDATE approvals SET renews = ? WHERE id = ?", [&expired.id, &fresh.id])?,
            None => self.execute("UPDATE runs SET approval = ? WHERE id = ?", [&fresh.id, run.as_str()])?,
        }
        let approval = self.approval_of(run)?;
        transaction.commit()?;
        Ok(approval)
    }

    /// An unused approval of the same proposal is withdrawn too: the later word counts.
    pub fn reject(&self, run: &RunId, proposal: Option<Hash>, Rejection { by, at, reason }: &Rejection) -> Stored<()> {
        proposal.map_or(Ok(()), |proposal| self.withdraw(proposal))?;
        let sql = "INSERT OR REPLACE INTO rejections SELECT number, ?, ?, ? FROM runs WHERE id = ?";
        self.execute(sql, params![by, at, reason, run.as_str()])
    }

    pub fn rejection_of(&self, run: &RunId) -> Stored<Option<Rejection>> {
        let sql = "SELECT given_by, rejections.at, reason FROM rejections JOIN runs ON run = number WHERE id = ?";
        let read = |row: &Row| Ok(Rejection { by: row.get(0)?, at: row.get(1)?, reason: row.get(2)? });
        Ok(self.rows(sql, [run.as_str()], read)?.pop())
    }
}
