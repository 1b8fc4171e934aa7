//! Removing old runs that nothing needs any more.

use std::collections::HashSet;
use std::time::Duration;

use intentc_store::{Keep, Lineage, RunId, ago};
use intentc_verify::Conclusion;

use crate::implementing::Attempt;
use crate::{Result, Workspace};

/// What can be removed, or what has been.
pub struct Pruning {
    /// Nothing that was touched at this time or later is in it.
    pub before: String,
    lineages: Vec<Lineage>,
    /// How many runs stay although they began before then.
    pub kept: usize,
}

impl Pruning {
    pub fn runs(&self) -> impl Iterator<Item = &RunId> {
        self.lineages.iter().flat_map(|lineage| &lineage.runs)
    }

    pub fn submissions(&self) -> usize {
        self.lineages.iter().map(|lineage| lineage.submissions.len()).sum()
    }
}

impl Workspace {
    pub fn prunable(&self, age: Duration) -> Result<Pruning> {
        let keep = self.keep(ago(age))?;
        let (lineages, kept) = self.store()?.prunable(&keep)?;
        Ok(Pruning { before: keep.since, lineages, kept })
    }

    /// Removes what was `shown`, except what has come to be needed since. Also gives the bytes that the disk got back.
    pub fn prune(&self, shown: Pruning) -> Result<(Pruning, u64)> {
        let (store, old_runs) = (self.store()?, shown.kept + shown.runs().count());
        let keep = self.keep(shown.before)?;
        let lineages = store.prune(shown.lineages, &keep)?;
        let mut removed = Pruning { before: keep.since, lineages, kept: old_runs };
        removed.kept -= removed.runs().count();
        Ok((removed, store.shrink()?))
    }

    fn keep(&self, since: String) -> Result<Keep> {
        let (store, mut runs) = (self.store()?, HashSet::new());
        // A unit's latest attempt can be taken up again until it has passed.
        for (unit, id) in store.latest_attempts()? {
            let attempt = Attempt { events: store.attempt_events(&id)?, id, unit };
            if attempt.conclusion() != Some(Conclusion::Passed) {
                runs.extend(attempt.judgements().filter_map(|judgement| judgement.run.clone()));
            }
        }
        Ok(Keep { since, runs, basis: self.present_basis()? })
    }
}
