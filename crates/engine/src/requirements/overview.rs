//! Every requirement and contract as a person reviews it: where it stands, and how it differs from what was accepted.

use indexmap::IndexMap;
use intentc_base::{Diagnostic, Diagnostics, Hash, Source, decode};
use intentc_spec::contract::{Contract, Contracts};
use intentc_spec::governance::{Entry, Record, Subject};
use intentc_spec::requirement::{Knowledge, Requirement};
use intentc_spec::{ContractId, Corpus, RequirementId};
use intentc_verify::{ContractVerdict, RequirementState, Scope};
use similar::{ChangeTag, TextDiff};

use super::corpus::{errors_in, requirement};
use crate::{Result, Workspace};

const ACCEPTED_TEXT: &str = "accepted text";

pub struct Overview {
    pub corpus: Corpus,
    pub states: IndexMap<RequirementId, RequirementState>,
    pub verdicts: IndexMap<ContractId, ContractVerdict>,
    pub faults: Diagnostics,
}

pub enum Difference {
    NeverAccepted,
    None,
    /// It has changed, and the accepted text is neither in this store nor in git's history.
    Unknown,
    /// Every line, marked `+`, `-` or with a space.
    Lines(Vec<(char, String)>),
}

impl Overview {
    pub fn requirement(&self, name: &str) -> Result<&Requirement> {
        requirement(&self.corpus, name)
    }

    pub fn contract(&self, id: &str) -> Result<&Contract> {
        let unknown = || Diagnostic::error("unknown-contract", format!("there is no contract `{id}` that can be read"));
        Ok(self.corpus.contracts.contracts.get(&ContractId::new(id)).ok_or_else(unknown)?)
    }

    /// Those that have each of the `words` in their id, their source's id, their title or their axes.
    pub fn search(&self, words: &str) -> Vec<&RequirementState> {
        let words = words.to_lowercase();
        let has_all = |state: &&RequirementState| {
            let RequirementState { id, title, governance, execution, liveness, .. } = state;
            let source_id = state.source_id.as_deref().unwrap_or_default();
            let text = format!("{id} {source_id} {title} {governance} {execution} {liveness}").to_lowercase();
            words.split_whitespace().all(|word| text.contains(word))
        };
        self.states.values().filter(has_all).collect()
    }

    pub fn verdicts_on(&self, id: &RequirementId) -> impl Iterator<Item = &ContractVerdict> {
        self.corpus.contracts_of(id).map(|contract| &self.verdicts[&contract.id])
    }

    pub fn history(&self, subject: &Subject) -> &[Entry] {
        self.corpus.records.get(subject).map_or(&[], |record| &record.entries)
    }

    /// Why a document is missing from the states.
    pub fn unreadable(&self) -> impl Iterator<Item = &Diagnostic> {
        self.corpus.knowledge.diagnostics.iter().filter(|fault| fault.severity == intentc_base::Severity::Error)
    }

    pub fn errors_in(&self, source: &Source) -> Diagnostics {
        errors_in(&self.faults, source.name())
    }
}

fn key(subject: &Subject, hash: Hash) -> Hash {
    Hash::of(ACCEPTED_TEXT, 1, &(subject.path(), hash))
}

/// Refuses to act on any text but that which a person was shown.
pub(super) fn check_shown(name: &str, hash: Hash, shown: Option<&str>) -> Result<()> {
    if shown.is_some_and(|shown| shown != hash.to_string()) {
        let message = format!("the text of {name} is {}, which is not the one that was shown", hash.short());
        return Err(Diagnostic::error("hash-changed", message).help("read it again").into());
    }
    Ok(())
}

impl Workspace {
    pub fn overview(&self) -> Result<Overview> {
        let corpus = self.corpus();
        let (faults, present) = (self.lint(&corpus)?, self.present()?);
        let scope = Scope::new(&corpus, &self.config.verify, None, None);
        let judge = present.judge(&scope);
        let verdicts = corpus.contracts.contracts.iter().map(|(id, one)| (id.clone(), judge.contract(one))).collect();
        let states = judge.requirements(&faults);
        Ok(Overview { corpus, states, verdicts, faults })
    }

    /// A record holds only the hash.
    pub(super) fn keep_accepted_text(&self, subject: &Subject, hash: Hash, text: &str) -> Result<()> {
        Ok(self.store()?.put(key(subject, hash), ACCEPTED_TEXT, 1, &text)?)
    }

    pub fn since_acceptance(&self, corpus: &Corpus, subject: &Subject) -> Result<Difference> {
        let (source, hash) = match subject {
            Subject::Requirement(id) => corpus.knowledge.requirements.get(id).map(|one| (&one.source, one.hash())),
            Subject::Contract(id) => corpus.contracts.contracts.get(id).map(|one| (&one.source, one.hash)),
            Subject::Policy => None,
        }
        .unzip();
        let accepted = corpus.records.get(subject).and_then(Record::acceptance);
        let (Some(source), Some(accepted)) = (source, accepted) else { return Ok(Difference::NeverAccepted) };
        if hash.is_some_and(|hash| accepted.names(hash)) {
            return Ok(Difference::None);
        }
        let kept: Option<String> = self.store()?.find(ACCEPTED_TEXT, &key(subject, accepted.hash).to_string())?;
        let committed = || self.committed_text(corpus, subject, source.name(), accepted.hash);
        let Some(then) = kept.map_or_else(committed, |kept| Ok(Some(kept)))? else { return Ok(Difference::Unknown) };
        let (then, now): (Vec<&str>, Vec<&str>) = (then.lines().collect(), source.text().lines().collect());
        let mark = |tag| match tag {
            ChangeTag::Equal => ' ',
            ChangeTag::Delete => '-',
            ChangeTag::Insert => '+',
        };
        let difference = TextDiff::from_slices(&then, &now);
        Ok(Difference::Lines(
            difference.iter_all_changes().map(|line| (mark(line.tag()), line.value().to_owned())).collect(),
        ))
    }

    fn committed_text(&self, corpus: &Corpus, subject: &Subject, file: &str, hash: Hash) -> Result<Option<String>> {
        let hash_of = |then: &Source| match subject {
            Subject::Requirement(id) => Knowledge::read(vec![then.clone()]).requirements.get(id).map(Requirement::hash),
            Subject::Contract(id) => {
                let contracts = &corpus.contracts.contracts;
                let above =
                    contracts.get(id)?.ancestors.iter().filter_map(|id| Some(contracts.get(id)?.source.clone()));
                Contracts::read(above.chain([then.clone()]).collect()).contracts.get(id).map(|one| one.hash)
            }
            Subject::Policy => None,
        };
        let history = self.repository()?.map(|repository| repository.ever_committed(file)).transpose()?;
        let mut versions =
            history.into_iter().flatten().flat_map(|(_, all)| all).filter_map(|then| decode(file, &then).ok());
        Ok(versions.find(|then| hash_of(then) == Some(hash)).map(|then| then.text().to_owned()))
    }
}
