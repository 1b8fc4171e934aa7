//! What is wrong with a workspace's requirements, contracts and records.

use std::fs::File;

use intentc_base::{Diagnostic, Diagnostics, decode};
use intentc_spec::Corpus;
use intentc_spec::governance::{self, Action, Records, Subject};

use crate::{Result, Workspace, files};

impl Workspace {
    /// Everything that is wrong without looking at code.
    pub fn lint(&self, corpus: &Corpus) -> Result<Diagnostics> {
        self.lint_since(corpus, &Records::default())
    }

    /// The `trusted` entries need no signature.
    pub(super) fn lint_since(&self, corpus: &Corpus, trusted: &Records) -> Result<Diagnostics> {
        let unread = [&corpus.knowledge.diagnostics, &corpus.contracts.diagnostics, &corpus.records.diagnostics];
        let mut faults: Diagnostics = unread.into_iter().flat_map(|faults| faults.iter().cloned()).collect();
        faults.extend(intentc_spec::lint::lint(corpus));
        faults.extend(intentc_spec::contract::lint(corpus, &self.config.code.provider_names()));
        faults.extend(self.config.verify.check());
        faults.extend(vanished(corpus));
        faults.extend(self.source_faults());
        faults.extend(self.lost_records(corpus)?);
        faults.extend(self.unsigned(corpus, trusted)?);
        faults.sort_by_key(|fault| fault.severity);
        Ok(faults)
    }

    /// A record only grows: whatever git history has of it must still be there.
    fn lost_records(&self, corpus: &Corpus) -> Result<Diagnostics> {
        let committed =
            self.repository()?.map(|repository| repository.ever_committed(governance::FOLDER)).transpose()?;
        let loss = |(path, versions): (String, Vec<Vec<u8>>)| {
            let subject = Subject::of_path(&path)?;
            let what = match (std::fs::read(self.root.join(&path)), corpus.records.get(&subject)) {
                (Err(_), _) => "is gone",
                (Ok(now), Some(record)) => {
                    let rewritten = versions
                        .iter()
                        .filter(|then| !now.starts_with(then))
                        .filter_map(|then| decode(&path, then).ok());
                    let mut earlier = rewritten.flat_map(|then| Records::read(vec![then]).by_subject.into_values());
                    earlier.find(|then| then.entries.iter().any(|entry| !record.entries.contains(entry)))?;
                    "has lost entries that were committed"
                }
                (Ok(_), None) => return None,
            };
            let lost = Diagnostic::error(
                "record-removed",
                format!("the governance record of {subject} is in git history, but {path} {what}"),
            );
            Some(lost.help(format!("restore it; `git log -- {path}` shows the commits that have it")))
        };
        Ok(committed.into_iter().flatten().filter_map(loss).collect())
    }

    /// The corpus for a command that adds to the records. Nobody else can add to them until the file is dropped.
    pub(super) fn corpus_to_govern(&self) -> Result<(Corpus, File)> {
        let path = self.private_folder()?.join("governance.lock");
        let lock = File::create(&path).and_then(|file| file.lock().map(|()| file));
        let (lock, corpus) = (lock.map_err(|fault| files::unwritable(&path, &fault))?, self.corpus());
        // To add to a history that is missing or cannot be read would start it afresh.
        let faults = corpus.records.diagnostics.iter().cloned().chain(self.lost_records(&corpus)?);
        Ok(faults.collect::<Diagnostics>().or((corpus, lock))?)
    }
}

fn vanished(corpus: &Corpus) -> impl Iterator<Item = Diagnostic> {
    corpus.records.by_subject.iter().filter_map(|(subject, record)| {
        let help = match subject {
            Subject::Requirement(id) if !corpus.knowledge.requirements.contains_key(id) && !corpus.knowledge.faulty.contains(id) => {
                "restore its document; a requirement is ended by rejecting, deprecating or superseding it, and stays readable".to_owned()
            }
            Subject::Contract(id) if !corpus.contracts.contracts.contains_key(id) && !corpus.contracts.faulty.contains_key(id) => {
                record.latest().filter(|entry| entry.action != Action::Withdrawn)?;
                format!("restore its file, or end it with `intentc contract withdraw {id}`")
            }
            _ => return None,
        };
        Some(Diagnostic::error("subject-removed", format!("{subject} has a governance record, but its file is missing")).help(help))
    })
}
