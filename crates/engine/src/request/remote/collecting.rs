//! Copying runs from a cluster, whichever machine sent them.

use intentc_store::{Custody, RunId, RunStatus};

use super::{Cluster, Listed};
use crate::request::running::{damaged, status_of};
use crate::{Result, Workspace};

impl Workspace {
    /// Copies the runs that `id` may name, or all of them. Gives those that are under way.
    pub fn collect(&self, id: Option<&str>) -> Result<Vec<RunId>> {
        let Some(cluster) = self.cluster()? else { return Ok(Vec::new()) };
        // A step or a question is named after its run. A hash may be of any.
        let run = id.filter(|id| id.starts_with("r-")).and_then(|id| id.split(['/', '.']).next()).unwrap_or_default();
        let (all, remote, mut under_way) = (cluster.list()?, self.remote.borrow().clone(), Vec::new());
        let mut wanted: Vec<&Listed> = all.iter().filter(|listed| listed.run.as_str().starts_with(run)).collect();
        while let Some(listed) = wanted.pop() {
            let is_new = self.run_named(listed.run.as_str())?.is_none();
            if is_new && !self.copy_job(&*cluster, listed)? {
                continue;
            }
            under_way.extend(self.refresh(listed)?.then(|| listed.run.clone()));
            // Taking a run up makes its place the current one.
            self.remote.replace(remote.clone());
            if is_new {
                let submission = self.submission(self.existing_run(listed.run.as_str())?.submission)?;
                let before = submission.request().and_then(|request| request.rounds.last());
                wanted.extend(before.and_then(|round| all.iter().find(|earlier| earlier.run == round.run)));
            }
        }
        Ok(under_way)
    }

    fn copy_job(&self, cluster: &dyn Cluster, listed: &Listed) -> Result<bool> {
        let place = self.remote.borrow().place.clone();
        let Some((job, place)) = cluster.job(&listed.approval)?.zip(place) else { return Ok(false) };
        job.check_version()?;
        let is_well_named =
            job.run == listed.run && job.run.as_str().chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        if !is_well_named
            || job.submission.runnable().is_none_or(|compiled| job.approval.covering(&compiled.proposal).is_none())
        {
            return Err(damaged(format!("the workflow of approval {} is not an approved run", listed.approval)));
        }
        self.record(&job.submission)?;
        Ok(self.store()?.add_copied_run(&job.run, &job.at, job.submission.hash(), &job.approval, &place)?)
    }

    /// Says whether it is under way.
    fn refresh(&self, listed: &Listed) -> Result<bool> {
        let (store, row) = (self.store()?, self.existing_run(listed.run.as_str())?);
        let is_ours_to_close = listed.is_open && matches!(store.place_of(&row.id)?, Some((_, Custody::Sent)));
        if store.is_alive(&row.id)? || (row.status.is_over() && !is_ours_to_close) {
            return Ok(false);
        }
        // Its server may have another address now.
        let named = self.remote.borrow().place.clone().zip(store.place_of(&row.id)?);
        if let Some((place, (_, custody))) = named.filter(|(named, (recorded, _))| named != recorded) {
            store.set_place(&row.id, &place, custody)?;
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
