//! Removing old runs, beside live ones. Each removal is one transaction, which looks again at what it removes.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use intentc_base::Hash;
use rusqlite::{Row, params};

use crate::approvals::UNUSED;
use crate::{PATIENCE, RunId, RunStatus, Store, Stored, now, parsed};

/// How long pruning keeps others from writing.
const TURN: Duration = Duration::from_millis(400);
/// A process that waits to write tries every 100 ms, so it gets in during this.
const PAUSE: Duration = Duration::from_millis(120);
const PAGES_AT_ONCE: u32 = 1000;
const INCREMENTAL: u32 = 2;

/// What must stay, besides what the store can tell by itself.
pub struct Keep {
    /// All that was begun or touched at this time or later.
    pub since: String,
    pub runs: HashSet<RunId>,
    /// The evidence on this basis.
    pub basis: Option<Hash>,
}

/// Submissions, with their runs, that stay or go together: the rounds of one request, or the evidence on one basis.
/// Without its later rounds a request would be served again, and without later evidence an old pass would count.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Lineage {
    pub submissions: BTreeSet<Hash>,
    pub runs: Vec<RunId>,
}

/// The submissions next to `?1` in its lineage.
const NEIGHBOURS: &str = "
    SELECT runs.submission FROM earlier_rounds JOIN runs ON id = run WHERE earlier_rounds.submission = ?1
    UNION SELECT earlier_rounds.submission FROM earlier_rounds JOIN runs ON id = run WHERE runs.submission = ?1
    UNION SELECT other.submission FROM runs JOIN evidence AS own ON own.run = runs.number
        JOIN runs AS other ON other.number IN (
            (SELECT max(run) FROM evidence WHERE basis = own.basis AND run < own.run),
            (SELECT min(run) FROM evidence WHERE basis = own.basis AND run > own.run))
        WHERE runs.submission = ?1";

/// The runs of the submission `?1`, and whether each was touched since `?2`, has a write in doubt or is evidence on `?3`.
const RUNS: &str = "
    SELECT id, status, runs.at >= ?2
        OR coalesce((SELECT at FROM journal WHERE run = number ORDER BY position DESC LIMIT 1) >= ?2, false)
        OR EXISTS (SELECT 1 FROM rejections WHERE run = number AND rejections.at >= ?2)
        OR EXISTS (SELECT 1 FROM open_writes WHERE run = number)
        OR EXISTS (SELECT 1 FROM evidence WHERE run = number AND basis = ?3)
    FROM runs WHERE submission = ?1 ORDER BY number";

impl Store {
    /// Oldest first, what can go. Also gives how many runs stay although they began before `keep.since`.
    pub fn prunable(&self, keep: &Keep) -> Stored<(Vec<Lineage>, usize)> {
        let old = "SELECT hash FROM submissions WHERE at < ? ORDER BY number";
        let (mut seen, mut lineages) = (HashSet::new(), Vec::new());
        for submission in self.rows(old, [&keep.since], |row| parsed::<Hash>(row, "hash"))? {
            if !seen.contains(&submission) {
                let tied = self.tied_to(submission)?;
                seen.extend(tied.iter().copied());
                lineages.extend(self.unneeded(tied, keep)?);
            }
        }
        let old_runs: usize =
            self.connection.query_row("SELECT count(*) FROM runs WHERE at < ?", [&keep.since], |row| row.get(0))?;
        let kept = old_runs.saturating_sub(lineages.iter().map(|lineage| lineage.runs.len()).sum());
        Ok((lineages, kept))
    }

    fn tied_to(&self, submission: Hash) -> Stored<BTreeSet<Hash>> {
        let (mut tied, mut due) = (BTreeSet::from([submission]), vec![submission]);
        while let Some(next) = due.pop() {
            let neighbours = self.rows(NEIGHBOURS, [next.to_string()], |row| parsed(row, "submission"))?;
            due.extend(neighbours.into_iter().filter(|neighbour| tied.insert(*neighbour)));
        }
        Ok(tied)
    }

    /// `None` if any of them, or of their runs, must stay.
    fn unneeded(&self, submissions: BTreeSet<Hash>, keep: &Keep) -> Stored<Option<Lineage>> {
        // `run HASH` finds an approved plan through its latest submission. `CASE` keeps the others from each going
        // through all of that plan's approvals.
        let is_needed = format!(
            "SELECT 1 FROM submissions AS own WHERE hash = ?1 AND CASE
                WHEN at >= ?2 THEN true
                WHEN number = (SELECT max(number) FROM submissions WHERE proposal = own.proposal) THEN EXISTS (
                    SELECT 1 FROM approvals WHERE proposal = own.proposal AND {UNUSED} AND coalesce(expires > ?3, true))
            END"
        );
        let read = |row: &Row| Ok((RunId(row.get(0)?), parsed::<RunStatus>(row, "status")?, row.get::<_, bool>(2)?));
        let (basis, mut runs) = (keep.basis.map(|basis| basis.to_string()), Vec::new());
        for hash in submissions.iter().map(Hash::to_string) {
            if !self.rows(&is_needed, [&hash, &keep.since, &now()], |_| Ok(()))?.is_empty() {
                return Ok(None);
            }
            for (run, status, is_needed) in self.rows(RUNS, params![hash, keep.since, basis], read)? {
                if is_needed || !status.is_over() || keep.runs.contains(&run) || self.is_alive(&run)? {
                    return Ok(None);
                }
                runs.push(run);
            }
        }
        Ok(Some(Lineage { submissions, runs }))
    }

    /// Removes those of `lineages` that are still as they were, and still not needed. Gives those.
    pub fn prune(&self, lineages: Vec<Lineage>, keep: &Keep) -> Stored<Vec<Lineage>> {
        let (mut due, mut removed) = (lineages.into_iter(), Vec::new());
        self.in_turns(|| {
            let Some(lineage) = due.next() else { return Ok(false) };
            let tied = lineage.submissions.first().map(|first| self.tied_to(*first)).transpose()?;
            if self.unneeded(tied.unwrap_or_default(), keep)?.as_ref() == Some(&lineage) {
                self.remove(&lineage)?;
                removed.push(lineage);
            }
            Ok(true)
        })?;
        for run in removed.iter().flat_map(|lineage| &lineage.runs) {
            drop(std::fs::remove_file(self.lock_path(run)));
        }
        Ok(removed)
    }

    fn remove(&self, Lineage { submissions, runs }: &Lineage) -> Stored<()> {
        for run in runs.iter().map(RunId::as_str) {
            for table in ["journal", "evidence", "rejections", "places"] {
                self.execute(
                    &format!("DELETE FROM {table} WHERE run = (SELECT number FROM runs WHERE id = ?)"),
                    [run],
                )?;
            }
            // An approval with no run would be an unused one.
            let approval: Vec<Option<String>> =
                self.rows("DELETE FROM runs WHERE id = ? RETURNING approval", [run], |row| row.get(0))?;
            for approval in approval {
                self.execute("DELETE FROM approvals WHERE id = ?1 OR renews = ?1", [approval])?;
            }
        }
        for hash in submissions.iter().map(Hash::to_string) {
            self.execute("DELETE FROM earlier_rounds WHERE submission = ?", [&hash])?;
            self.execute("DELETE FROM objects WHERE hash = ?", [&hash])?;
            let intent: Vec<Option<String>> =
                self.rows("DELETE FROM submissions WHERE hash = ? RETURNING intent", [&hash], |row| row.get(0))?;
            let sql =
                "DELETE FROM objects WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM submissions WHERE intent = ?1)";
            intent.iter().try_for_each(|intent| self.execute(sql, [intent]))?;
        }
        Ok(())
    }

    /// Gives the file's free pages back to the disk, and says how many bytes those were.
    pub fn shrink(&self) -> Stored<u64> {
        let setting = |name| self.connection.pragma_query_value(None, name, |row| row.get::<_, u32>(0));
        let free = u64::from(setting("freelist_count")?) * u64::from(setting("page_size")?);
        if setting("auto_vacuum")? == INCREMENTAL {
            // It frees one page for each row that is asked for.
            let sql = format!("PRAGMA incremental_vacuum({PAGES_AT_ONCE})");
            self.in_turns(|| Ok(!self.rows(&sql, [], |_| Ok(()))?.is_empty()))?;
        } else if free > 0 {
            self.connection.execute_batch("PRAGMA auto_vacuum = incremental; VACUUM")?;
        }
        // While this waits for a reader, nobody can write. If it gives up, a later checkpoint shortens the file.
        self.connection.busy_timeout(TURN)?;
        let emptied = self.rows("PRAGMA wal_checkpoint(truncate)", [], |_| Ok(()));
        self.connection.busy_timeout(PATIENCE)?;
        emptied.map(|_| free)
    }

    /// Repeats `step` until it gives false, in transactions that leave room for others between them.
    fn in_turns(&self, mut step: impl FnMut() -> Stored<bool>) -> Stored<()> {
        loop {
            let (transaction, start) = (self.transaction()?, Instant::now());
            while start.elapsed() < TURN {
                if !step()? {
                    return Ok(transaction.commit()?);
                }
            }
            transaction.commit()?;
            std::thread::sleep(PAUSE);
        }
    }
}
