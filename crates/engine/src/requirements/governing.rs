//! The human gate for requirements. Only what is here moves a status.

use std::collections::HashSet;

use intentc_base::{Diagnostic, Diagnostics, Severity};
use intentc_spec::contract::Shelf;
use intentc_spec::governance::{Action, Entry, Move, Record, Subject, check_move, check_replacement};
use intentc_spec::requirement::{Requirement, Status};
use intentc_spec::{Corpus, RequirementId};
use serde::Serialize;

use super::corpus::{errors_in, requirement};
use super::overview::check_shown;
use crate::{Result, Workspace, files};

#[derive(Debug, Serialize)]
pub struct Moved {
    pub id: RequirementId,
    pub from: Status,
    pub to: Status,
    pub hash: intentc_base::Hash,
    /// False if it stood there already.
    pub changed: bool,
    /// Whether a contract claims it.
    #[serde(skip)]
    pub has_contract: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Adopted {
    pub requirements: usize,
    pub contracts: usize,
    /// What could not be adopted, and why.
    #[serde(skip)]
    pub faults: Diagnostics,
}

/// Text that is not understood cannot be accepted, and an id that two files have names neither.
fn check_readable(corpus: &Corpus, requirement: &Requirement) -> Result<()> {
    let knowledge = &corpus.knowledge;
    if !knowledge.faulty.contains(&requirement.id) {
        return Ok(());
    }
    let mut faults = errors_in(&knowledge.diagnostics, requirement.source.name());
    if faults.is_empty() {
        let all = knowledge.diagnostics.iter().cloned().chain(intentc_spec::lint::lint(corpus));
        faults.extend(
            all.filter(|fault| fault.severity == Severity::Error && fault.message.contains(requirement.id.as_str())),
        );
    }
    faults.push(Diagnostic::error(
        "bad-transition",
        format!("the status of {} cannot move while its document is at fault", requirement.id),
    ));
    Err(faults.into())
}

impl Workspace {
    /// Moves all of `ids` or none. `shown` is the hash of the text that the person read, if that is known.
    pub fn transition(
        &self,
        ids: &[String],
        to: Move,
        reason: Option<&str>,
        shown: Option<&str>,
    ) -> Result<Vec<Moved>> {
        if to == Move::To(Status::Superseded) {
            let needs_one = Diagnostic::error("bad-transition", "a superseded requirement needs its replacement");
            return Err(needs_one.help("use `intentc requirements supersede ID --by ID`").into());
        }
        let (corpus, _lock) = self.corpus_to_govern()?;
        let (mut faults, mut moves, mut seen) = (Diagnostics::default(), Vec::new(), HashSet::new());
        for id in ids.iter().flat_map(|name| self.movable(&corpus, name, to)) {
            let checked = id.and_then(|requirement| {
                check_readable(&corpus, requirement)?;
                check_shown(requirement.id.as_str(), requirement.hash(), shown)?;
                Ok((requirement, check_move(&corpus, requirement, to.status())?))
            });
            match checked {
                Ok(checked) => moves.extend(seen.insert(&checked.0.id).then_some(checked)),
                Err(error) => faults.extend(error.diagnostics),
            }
        }
        faults.or(())?;
        let (by, at, mut records) = (self.person(), intentc_store::now(), corpus.records.clone());
        let make = |(requirement, from): (&Requirement, Status)| {
            let entry = Entry::new(to.action(), requirement.hash(), &by, &at, reason);
            self.move_status(&corpus, &mut records, requirement, from, to.status(), entry)
        };
        moves.into_iter().map(make).collect()
    }

    /// The requirement of that name or, if it names a source, those of it that have not been ended.
    fn movable<'c>(&self, corpus: &'c Corpus, name: &str, to: Move) -> Vec<Result<&'c Requirement>> {
        let named = requirement(corpus, name);
        let Some(record) = named.is_err().then(|| self.source_named(name).ok()).flatten() else { return vec![named] };
        let is_open = |one: &&Requirement| {
            [Status::Proposed, Status::Accepted, to.status()].contains(&corpus.standing(&one.id).governance)
        };
        super::sources::requirements_of(&record, corpus).into_iter().filter(is_open).map(Ok).collect()
    }

    pub fn supersede(&self, old: &str, new: &str, reason: Option<&str>) -> Result<(Moved, Status)> {
        let (corpus, _lock) = self.corpus_to_govern()?;
        let (old, new) = (requirement(&corpus, old)?, requirement(&corpus, new)?);
        check_readable(&corpus, old).and_then(|()| check_readable(&corpus, new))?;
        let from = check_move(&corpus, old, Status::Superseded)?;
        check_replacement(&corpus, &old.id, &new.id)?;
        // The key holds one id. The record names the replacement of any other.
        if new.supersedes.is_none() {
            files::write(&self.root.join(new.source.name()), &new.text_superseding(&old.id))?;
        }
        let entry = Entry::new(Action::Superseded, old.hash(), &self.person(), &intentc_store::now(), reason);
        let entry = Entry { replaced_by: Some(new.id.clone()), ..entry };
        let moved = self.move_status(&corpus, &mut corpus.records.clone(), old, from, Status::Superseded, entry)?;
        Ok((moved, corpus.standing(&new.id).governance))
    }

    fn move_status(
        &self,
        corpus: &Corpus,
        records: &mut intentc_spec::governance::Records,
        requirement: &Requirement,
        from: Status,
        to: Status,
        entry: Entry,
    ) -> Result<Moved> {
        let (id, hash, subject) = (requirement.id.clone(), entry.hash, Subject::Requirement(requirement.id.clone()));
        let is_same =
            |last: &Entry| last.action == entry.action && last.names(hash) && last.replaced_by == entry.replaced_by;
        let is_new = !records.get(&subject).and_then(Record::latest).is_some_and(is_same);
        if to == Status::Accepted {
            self.keep_accepted_text(&subject, hash, &requirement.text_with_status(to))?;
        }
        if is_new {
            self.append(records, &subject, [entry])?;
        }
        let is_misstated = requirement.status != Some(to);
        if is_misstated {
            files::write(&self.root.join(requirement.source.name()), &requirement.text_with_status(to))?;
        }
        let has_contract = corpus.contracts_of(&id).next().is_some();
        Ok(Moved { id, from, to, hash, changed: is_new || is_misstated, has_contract })
    }

    /// Records a person's word for what the files already say, but only of subjects that have never had a record.
    pub fn adopt(&self) -> Result<Adopted> {
        let (corpus, _lock) = self.corpus_to_govern()?;
        let (by, at, mut records) = (self.person(), intentc_store::now(), corpus.records.clone());
        let entry = |action, hash| Entry::new(action, hash, &by, &at, Some("adopted"));
        let is_new = |subject: &Subject| corpus.records.get(subject).is_none();
        let mut adopted = Adopted::default();
        for requirement in corpus
            .knowledge
            .requirements
            .values()
            .filter(|requirement| !corpus.knowledge.faulty.contains(&requirement.id))
        {
            let subject = Subject::Requirement(requirement.id.clone());
            if let Some(status) = requirement.status.filter(|status| *status != Status::Proposed && is_new(&subject)) {
                let noted = requirement.replacement_note.as_ref().filter(|_| status == Status::Superseded);
                let replaced_by = noted.map(|note| note.id.clone());
                self.append(
                    &mut records,
                    &subject,
                    [Entry { replaced_by, ..entry(Move::To(status).action(), requirement.hash()) }],
                )?;
                adopted.requirements += 1;
            }
        }
        let contracts = corpus.contracts.contracts.values().filter(|contract| contract.shelf != Shelf::Roadmap);
        let contracts: Vec<_> = contracts.filter(|contract| is_new(&Subject::Contract(contract.id.clone()))).collect();
        let base = if contracts.is_empty() { None } else { self.present_base(&corpus)? };
        for (contract, tests) in contracts.iter().zip(self.pins(&corpus, &contracts)?) {
            let scenarios = intentc_verify::scenarios_claimed(&corpus, contract);
            let accepted =
                Entry { base: base.clone(), scenarios, tests: tests.clone(), ..entry(Action::Accepted, contract.hash) };
            let archived =
                (contract.shelf == Shelf::Archive).then(|| Entry { tests, ..entry(Action::Archived, contract.hash) });
            self.append(&mut records, &Subject::Contract(contract.id.clone()), [accepted].into_iter().chain(archived))?;
            adopted.contracts += 1;
        }
        let policy = &self.config.verify;
        // Once contracts have been accepted under the default policy, another one is a change to be accepted as such.
        if corpus.records.by_subject.is_empty() && !policy.is_default() && !policy.check().has_errors() {
            self.append(&mut records, &Subject::Policy, [entry(Action::Accepted, policy.hash())])?;
        }
        let unread = corpus.knowledge.diagnostics.iter().chain(corpus.contracts.diagnostics.iter());
        adopted.faults = unread.filter(|fault| fault.severity == Severity::Error).cloned().collect();
        Ok(adopted)
    }
}
