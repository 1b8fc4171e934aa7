//! A person's verdict on what no tool can settle.

use intentc_base::Diagnostic;
use intentc_spec::Corpus;
use intentc_spec::governance::{Action, Entry, Subject};
use intentc_verify::{Check, Question, Scope};

use crate::{Result, Workspace};

const KIND: &str = "question";

impl Workspace {
    /// So that they can be answered without the tree that raised them.
    pub(crate) fn keep_questions<'c>(&self, checks: impl Iterator<Item = &'c Check>) -> Result<()> {
        checks.flat_map(|check| &check.asks).try_for_each(|one| Ok(self.store()?.put(one.key(), KIND, 1, one)?))
    }

    fn question(&self, corpus: &Corpus, id: &str) -> Result<Option<Question>> {
        let kept = self.store()?.find::<Question>(KIND, id.trim_start_matches("review-"))?;
        if let Some(kept) = kept.filter(|kept| kept.id() == id) {
            return Ok(Some(kept));
        }
        let (scope, present) = (Scope::new(corpus, &self.config.verify, None, None), self.present()?);
        let checks = scope.contracts.iter().flat_map(|contract| present.judge(&scope).contract(contract).checks);
        Ok(checks.filter_map(|check| check.asks).find(|question| question.id() == id))
    }

    /// Records a verdict under the id that `verify` or `implement` gave. It holds only for what was asked about.
    pub fn review(&self, id: &str, answer: &str) -> Result<(String, bool)> {
        let passed = match answer.trim().to_lowercase().as_str() {
            "pass" | "yes" => true,
            "fail" | "no" => false,
            _ => {
                let unclear = Diagnostic::error("bad-answer", format!("`{answer}` is not a verdict"));
                return Err(unclear.help("answer `pass` or `fail`").into());
            }
        };
        let (corpus, _lock) = self.corpus_to_govern()?;
        let with_subject = |question: Question| {
            let subject = Subject::of_path(&question.record)?;
            let is_current = match &subject {
                Subject::Contract(id) => corpus.contracts.contracts.get(id)?.hash == question.hash,
                _ => true,
            };
            is_current.then_some((subject, question))
        };
        let lapsed = || {
            let message = format!("`{id}` is not a review of the code and the contracts as they are now");
            Diagnostic::error("unknown-id", message).help("`intentc verify` gives the current ones")
        };
        let (subject, question) = self.question(&corpus, id)?.and_then(with_subject).ok_or_else(lapsed)?;
        let entry = Entry::new(Action::Reviewed, question.hash, &self.person(), &intentc_store::now(), None);
        let review = Some(question.answered(passed));
        self.append(&mut corpus.records.clone(), &subject, [Entry { review, ..entry }])?;
        Ok((if subject == Subject::Policy { question.name } else { format!("{subject}: {}", question.name) }, passed))
    }
}
