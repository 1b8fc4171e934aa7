//! Accepting and withdrawing contracts.

use std::path::Path;

use intentc_base::{Diagnostic, Diagnostics, Hash};
use intentc_spec::contract::{self, Contract};
use intentc_spec::governance::{Action, Base, ContractState, Entry, Record, Records, Subject};
use intentc_spec::requirement::Status;
use intentc_spec::{ContractId, Corpus};
use intentc_verify::{CONFIG_FILE, is_guarded, scenarios_claimed, tree};
use serde::Serialize;

use super::corpus::errors_in;
use super::overview::check_shown;
use super::pins::{Pins, repinned};
use super::signatures::vouching;
use crate::{Result, Workspace};

#[derive(Debug, Serialize)]
pub struct Accepted {
    pub file: String,
    pub hash: Hash,
    /// False if it was accepted already, as it is.
    pub changed: bool,
}

impl Workspace {
    /// Accepts all of `names` or none. `intentc.toml` stands for the verification policy. Warnings come with the result.
    /// `shown` is the hash of the text that the person read, if that is known.
    pub fn accept(
        &self,
        names: &[String],
        reason: Option<&str>,
        shown: Option<&str>,
    ) -> Result<(Vec<Accepted>, Diagnostics)> {
        let (corpus, _lock) = self.corpus_to_govern()?;
        let (policies, names): (Vec<_>, Vec<_>) =
            names.iter().cloned().partition(|name| self.name_of_typed(Path::new(name)) == CONFIG_FILE);
        let contracts = self.contracts_named(&corpus, &names)?;
        let policy = policies.first().map(|_| (CONFIG_FILE, self.config.verify.hash()));
        for (name, hash) in contracts.iter().map(|one| (one.source.name(), one.hash)).chain(policy) {
            check_shown(name, hash, shown)?;
        }
        let lints = contract::lint(&corpus, &self.config.code.provider_names());
        let mut faults = if policies.is_empty() { Diagnostics::default() } else { self.config.verify.check() };
        for contract in &contracts {
            faults.extend(
                errors_in(&lints, contract.source.name()).into_iter().chain(unaccepted_requirements(&corpus, contract)),
            );
        }
        faults.or(())?;

        let (by, at, mut records) = (self.person(), intentc_store::now(), corpus.records.clone());
        let entry = |action, hash| Entry::new(action, hash, &by, &at, reason);
        let mut accepted = Vec::new();
        let mut warnings = Diagnostics::default();
        if !policies.is_empty() {
            let (hash, unsigned) = (self.config.verify.hash(), self.awaiting_signature(&corpus.records)?);
            let changed = !unsigned.is_empty()
                || !records.get(&Subject::Policy).and_then(Record::acceptance).is_some_and(|last| last.names(hash));
            if changed {
                let vouches = unsigned.iter().map(|one| one.seal).collect();
                self.append(&mut records, &Subject::Policy, [Entry { vouches, ..entry(Action::Accepted, hash) }])?;
            }
            warnings.extend(vouching(&unsigned));
            accepted.push(Accepted { file: CONFIG_FILE.to_owned(), hash, changed });
        }
        let base = if contracts.is_empty() { None } else { self.present_base(&corpus)? };
        for (contract, pins) in contracts.iter().zip(self.pins(&corpus, &contracts)?) {
            warnings.extend(repinned(&corpus, contract, &pins));
            let changed = self.accept_contract(&corpus, &mut records, contract, base.as_ref(), pins, &entry)?;
            accepted.push(Accepted { file: contract.source.name().to_owned(), hash: contract.hash, changed });
        }
        let is_theirs = |fault: &Diagnostic| {
            contracts
                .iter()
                .any(|contract| fault.source.as_ref().is_some_and(|source| source.name() == contract.source.name()))
        };
        warnings.extend(lints.into_iter().filter(is_theirs));
        if base.is_none() && !contracts.is_empty() {
            let unbased = Diagnostic::warning(
                "no-base",
                "this is not a git repository, so `verify` will not be able to check boundaries",
            );
            warnings.push(unbased.help("run `git init`, and accept again"));
        }
        Ok((accepted, warnings))
    }

    fn accept_contract(
        &self,
        corpus: &Corpus,
        records: &mut Records,
        contract: &Contract,
        base: Option<&Base>,
        tests: Pins,
        entry: &dyn Fn(Action, Hash) -> Entry,
    ) -> Result<bool> {
        let subject = Subject::Contract(contract.id.clone());
        let record = records.get(&subject);
        let state = corpus.state(contract);
        let base =
            base.filter(|_| state != ContractState::Archived && record.and_then(Record::base).is_none()).cloned();
        let scenarios = scenarios_claimed(corpus, contract);
        let is_same = |last: &Entry| last.names(contract.hash) && last.scenarios == scenarios;
        let mut changed = base.is_some()
            || state == ContractState::Withdrawn
            || record.and_then(Record::pins) != Some(&tests)
            || !record.and_then(Record::acceptance).is_some_and(is_same);
        if changed {
            self.keep_accepted_text(&subject, contract.hash, contract.source.text())?;
            // New text has never passed, so it opens an archived contract again.
            let still_archived = (state == ContractState::Archived)
                .then(|| Entry { tests: tests.clone(), ..entry(Action::Archived, contract.hash) });
            let accepted = Entry { base, scenarios, tests, ..entry(Action::Accepted, contract.hash) };
            self.append(records, &subject, [accepted].into_iter().chain(still_archived))?;
        }
        for requirement in contract.satisfies.iter().filter_map(|link| corpus.knowledge.requirements.get(&link.id)) {
            let subject = Subject::Requirement(requirement.id.clone());
            if records.get(&subject).and_then(Record::latest).is_some_and(|last| last.action == Action::Backlogged) {
                self.append(records, &subject, [entry(Action::Started, requirement.hash())])?;
                changed = true;
            }
        }
        Ok(changed)
    }

    /// Ends a contract without its work being done. Its file may then be deleted, or may have been already.
    pub fn withdraw(&self, name: &str, reason: Option<&str>) -> Result<ContractId> {
        let (mut corpus, _lock) = self.corpus_to_govern()?;
        let id = ContractId::of_path(name).unwrap_or_else(|| ContractId::new(name));
        let subject = Subject::Contract(id.clone());
        let unknown = || {
            Diagnostic::error("unknown-contract", format!("no contract `{id}` has been accepted"))
                .help("a draft can simply be deleted")
        };
        let last = corpus.records.get(&subject).and_then(Record::latest).ok_or_else(unknown)?;
        if last.action != Action::Withdrawn {
            let entry = Entry::new(Action::Withdrawn, last.hash, &self.person(), &intentc_store::now(), reason);
            self.append(&mut corpus.records, &subject, [entry])?;
        }
        Ok(id)
    }

    /// The tree as it is now, as the base of a contract's change. `None` outside a repository.
    pub(super) fn present_base(&self, corpus: &Corpus) -> Result<Option<Base>> {
        let Some(repository) = self.repository()? else { return Ok(None) };
        // By the record of an archived contract, a later change can tell that it was archived before this base.
        let has_settled = |path: &str| {
            Subject::of_path(path)
                .and_then(|subject| corpus.records.get(&subject))
                .is_some_and(|record| record.entries.iter().any(|entry| !entry.settled.is_empty()))
        };
        Ok(Some(repository.base_of(&tree::snapshot(&self.root)?, &|path| !is_guarded(path) || has_settled(path))?))
    }
}

fn unaccepted_requirements<'c>(corpus: &'c Corpus, contract: &'c Contract) -> impl Iterator<Item = Diagnostic> + 'c {
    let known = contract.satisfies.iter().filter(|link| corpus.knowledge.requirements.contains_key(&link.id));
    known
        .filter(|link| {
            corpus.standing(&link.id).governance == Status::Proposed || corpus.standing(&link.id).fault.is_some()
        })
        .map(|link| {
            corpus.standing(&link.id).fault.clone().unwrap_or_else(|| {
                Diagnostic::error("not-accepted", format!("{} is only proposed, so no work on it can start", link.id))
                    .at(link.span)
                    .in_source(&contract.source)
                    .help(format!("`intentc requirements transition {} --to accepted`", link.id))
            })
        })
}
