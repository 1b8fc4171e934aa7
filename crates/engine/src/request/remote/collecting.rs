//! Copying runs from a cluster, whichever machine sent them.

use intentc_store::{Custody, RunId, RunStatus};

use super::{Cluster, Listed, Place};
use crate::request::resting::status_of;
use crate::request::running::damaged;
use crate::{Result, Workspace};

impl Workspace {
    /// Copies the runs that `id` may name, or all of them. Gives those that are under way.
    pub fn collect(&self, id: Option<&str>) -> Result<Vec<RunId>> {
        let Some(place) = self.place() else { return Ok(Vec::new()) };
        let cluster = self.cluster_at(place)?;
        // A step or a question is named after its run. A hash may be of any.
        let run = id.filter(|id| id.starts_with("r-")).and_then(|id| id.split(['/', '.']).next()).unwrap_or_default();
        let (all, mut under_way) = (cluster.list()?, Vec::new());
        let mut wanted: Vec<&Listed> = all.iter().filter(|listed| listed.run.as_str().starts_with(run)).collect();
        while let Some(listed) = wanted.pop() {
            let is_new = self.run_named(listed.run.as_str())?.is_none();
            if is_new && !self.copy_job(&*cluster, place, listed)? {
                continue;
            }
            under_way.extend(self.refresh(place, listed)?.then(|| listed.run.clone()));
            if is_new {
                let submission = self.submission(self.existing_run(listed.run.as_str())?.submission)?;
                let before = submission.rounds().last();
                wanted.extend(before.and_then(|round| all.iter().find(|earlier| earlier.run == round.run)));
            }
        }
        Ok(under_way)
    }

    fn copy_job(&self, cluster: &dyn Cluster, place: &Place, listed: &Listed) -> Result<bool> {
        let Some(job) = cluster.job(&listed.approval)? else { return Ok(false) };
        job.check_version()?;
        let is_well_named =
            job.run == listed.run && job.run.as_str().chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        if !is_well_named
            || job.submission.runnable().is_none_or(|compiled| job.approval.covering(&compiled.proposal).is_none())
        {
            return Err(damaged(format!("the workflow of approval {} is not an approved run", listed.approval)));
        }
        self.record(&job.submission)?;
        Ok(self.store()?.add_copied_run(&job.run, &job.at, job.submission.hash(), &job.approval, place)?)
    }

    /// Says whether it is under way.
    fn refresh(&self, place: &Place, listed: &Listed) -> Result<bool> {
        let (store, row) = (self.store()?, self.existing_run(listed.run.as_str())?);
        let is_ours_to_close = listed.is_open && matches!(store.place_of(&row.id)?, Some((_, Custody::Sent)));
        if store.is_alive(&row.id)? || (row.status.is_over() && !is_ours_to_close) {
            return Ok(false);
        }
        // Its server may have another address now.
        if let Some((_, custody)) = store.place_of(&row.id)?.filter(|(recorded, _)| recorded != place) {
            store.set_place(&row.id, place, custody)?;
        }
        let mut run = self.take_run(row.id.as_str())?;
        let standing = run.standing.borrow().clone();
        match standing {
            _ if row.status.is_over() => run.close_remotely()?,
            Some(standing) if !standing.is_at_rest => {
                store.set_status(&row.id, RunStatus::Running, None, None)?;
                return Ok(true);
            }
            Some(standing) if standing.rejection.is_some() => drop(run.end_as_on_cluster()?),
            Some(standing) => {
                let report = run.report_so_far()?;
                let status = report.as_ref().map(|report| status_of(report, &standing.approval));
                run.rest(status.unwrap_or(RunStatus::Interrupted), report)?;
            }
            None => {}
        }
        Ok(false)
    }
}
