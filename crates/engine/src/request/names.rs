//! From an id or the start of a hash, as a person types it, to the thing that it names.

use std::collections::BTreeSet;

use intentc_base::{Diagnostic, Hash, quoted_list};
use intentc_store::{RunRow, SubmissionRow};

use super::Submission;
use crate::{Result, Workspace};

const SHORTEST: usize = 4;

fn unknown(id: &str) -> Diagnostic {
    Diagnostic::error("unknown-id", format!("nothing here is called `{id}`"))
        .help(format!("`intentc runs` lists the runs; give at least {SHORTEST} digits of a hash"))
}

fn ambiguous(id: &str, names: impl IntoIterator<Item = impl std::fmt::Display>) -> Diagnostic {
    Diagnostic::error("ambiguous-id", format!("`{id}` could be {}", quoted_list(names)))
        .help("give one of them in full")
}

/// Where a command takes a file or an id: whether `name` is meant as a file.
pub fn is_file(name: &str) -> bool {
    let looks_like_id = name.strip_prefix("r-").unwrap_or(name).chars().all(|c| c.is_ascii_hexdigit());
    !looks_like_id || std::path::Path::new(name).is_file()
}

impl Workspace {
    /// The run with this id or provenance hash, if there is one.
    pub(super) fn run_named(&self, id: &str) -> Result<Option<RunRow>> {
        let mut runs = if id.len() < SHORTEST { Vec::new() } else { self.store()?.runs_named(&id.to_lowercase())? };
        if runs.len() > 1 { Err(ambiguous(id, runs.iter().map(|run| &run.id)).into()) } else { Ok(runs.pop()) }
    }

    /// Whether `id` is the start of a run's id, or of the hash of anything that was submitted.
    pub(crate) fn has_recorded(&self, id: &str) -> Result<bool> {
        let (store, prefix) = (self.store()?, id.to_lowercase());
        Ok(id.len() >= SHORTEST && !(store.runs_named(&prefix)?.is_empty() && store.submissions(&prefix)?.is_empty()))
    }

    pub(super) fn existing_run(&self, id: &str) -> Result<RunRow> {
        Ok(self.run_named(id)?.ok_or_else(|| unknown(id))?)
    }

    /// Newest first, the submissions of the one intent, plan, proposal or step whose hash begins with `id`.
    pub(super) fn submissions_named(&self, id: &str) -> Result<Vec<SubmissionRow>> {
        let prefix = id.to_lowercase();
        if prefix.len() < SHORTEST || !prefix.chars().all(|c| c.is_ascii_hexdigit()) {
            return Err(unknown(id).into());
        }
        let rows = self.store()?.submissions(&prefix)?;
        let hashes = rows.iter().flat_map(|row| [Some(row.hash), row.intent, row.plan, row.proposal]).flatten();
        let matching: BTreeSet<String> =
            hashes.map(|hash| hash.to_string()).filter(|hash| hash.starts_with(&prefix)).collect();
        match matching.len() {
            0 => Err(unknown(id).into()),
            1 => Ok(rows),
            _ => Err(ambiguous(id, matching).into()),
        }
    }

    /// The submission that `run` or `approve` means by `id`. An intent or a plan that was submitted with different
    /// inputs or contexts is not guessed at, because an approval covers those.
    pub fn submission_named(&self, id: &str) -> Result<Submission> {
        if let Some(run) = self.run_named(id)? {
            return self.submission(run.submission);
        }
        let rows = self.submissions_named(id)?;
        let store = self.store()?;
        let mut proposals: Vec<Hash> =
            rows.iter().filter_map(|row| row.proposal).collect::<BTreeSet<_>>().into_iter().collect();
        if proposals.len() > 1 {
            // Those whose latest submission has been run are done with.
            let mut pending = Vec::new();
            for proposal in &proposals {
                let latest = rows.iter().find(|row| row.proposal == Some(*proposal)).unwrap_or(&rows[0]);
                if store.runs_of(latest.hash)?.iter().all(|run| !run.status.is_over()) {
                    pending.push(*proposal);
                }
            }
            if pending.len() != 1 {
                let message = format!("`{id}` was submitted with different inputs, contexts or backends");
                let help = format!(
                    "name one of its proposals: {}; `intentc why HASH` shows each",
                    quoted_list(proposals.iter().map(Hash::short))
                );
                return Err(Diagnostic::error("ambiguous-id", message).help(help).into());
            }
            proposals = pending;
        }
        // A run that waits for this proposal keeps its own words.
        let waiting =
            proposals.first().map(|proposal| store.runs_awaiting(*proposal)).transpose()?.into_iter().flatten().next();
        let latest = rows.iter().find(|row| row.proposal == proposals.first().copied()).unwrap_or(&rows[0]);
        self.submission(waiting.map_or(latest.hash, |run| run.submission))
    }
}
