//! What only a person can settle, and what the records say of it.

use intentc_base::Hash;
use intentc_spec::contract::{BoundScenario, Contract};
use intentc_spec::governance::{Action, Entry, Review, Subject};
use serde::{Deserialize, Serialize};

use crate::{Check, CheckKind, Judge, Scope, Verdict};

/// All that is needed to record an answer. The store keeps these.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    /// The path of the record that takes the answer.
    pub record: String,
    /// Of that record's subject.
    pub hash: Hash,
    pub name: String,
    pub scenario: Option<String>,
    /// `None` if it is of the whole tree.
    pub part: Option<String>,
    pub content: Hash,
}

impl Question {
    pub fn key(&self) -> Hash {
        Hash::of("question", 1, &(&self.record, self.hash, &self.scenario, &self.part, self.content))
    }

    pub fn id(&self) -> String {
        format!("review-{}", self.key().short())
    }

    pub fn answered(&self, passed: bool) -> Review {
        Review { scenario: self.scenario.clone(), part: self.part.clone(), tree: self.content, passed }
    }
}

impl Check {
    /// It waits, with its summary as the reason, unless a review was `given`.
    fn put_to_person(self, question: Question, given: Option<(&Entry, bool)>) -> Check {
        let (outcome, summary) = match given {
            Some((entry, true)) => (Verdict::Pass, format!("{} passed it at {}", entry.by, entry.at)),
            Some((entry, false)) if self.kind == CheckKind::Review => {
                (Verdict::Fail, format!("{} reviewed it at {}, and did not pass it", entry.by, entry.at))
            }
            Some((entry, false)) => (
                Verdict::Fail,
                format!("{} reviewed it at {}, and did not pass it: {}", entry.by, entry.at, self.summary),
            ),
            None => (Verdict::Waiting, self.summary.clone()),
        };
        Check { outcome, summary, question: Some(question.id()), asks: Some(question), ..self }
    }
}

impl Scope<'_> {
    /// Leaves `doubt` to a person, whose answer holds for as long as `content` is the same. With no contract, it is
    /// the policy's record that takes the answer.
    pub fn ask(&self, doubt: Check, contract: Option<&Contract>, part: String, content: Hash) -> Check {
        let (subject, hash) = match contract {
            Some(contract) => (Subject::Contract(contract.id.clone()), contract.hash),
            None => (Subject::Policy, self.policy.hash()),
        };
        let given = self.corpus.records.get(&subject).and_then(|record| record.review_of(&part, content));
        let (record, name) = (subject.path(), doubt.name.clone());
        doubt.put_to_person(Question { record, hash, name, scenario: None, part: Some(part), content }, given)
    }
}

impl Judge<'_> {
    /// `None` unless the test that was run has another body than the one that is pinned.
    pub(crate) fn pin(&self, contract: &Contract, bound: &BoundScenario) -> Option<Check> {
        let (selector, record) = (bound.selector.as_ref()?, self.scope.record(contract)?);
        let pinned = *record.pins()?.get(&selector.to_string())?;
        let evidence = &self.proofs.get(&self.scope.test_gate(selector))?.evidence;
        if evidence.test.is_none() || evidence.content == Some(pinned) {
            return None;
        }
        let when = if self.scope.is_open(contract) { "accepted" } else { "archived" };
        let summary = format!("the body of the test `{}` has changed since {} was {when}", selector.test, contract.id);
        let doubt = Check {
            targets: evidence.targets.clone(),
            span: bound.selector_span,
            gate: Some(self.scope.test_gate(selector)),
            ..Check::new(CheckKind::Pin, &format!("pinned test of {}", bound.scenario.name), Verdict::Waiting, summary)
        };
        Some(self.scope.ask(doubt, Some(contract), format!("test {selector}"), evidence.content.unwrap_or(self.tree)))
    }

    /// A review is of one tree and one text of the contract. The review that a contract was archived with stands,
    /// until a later one fails.
    pub(crate) fn review(&self, contract: &Contract, bound: Option<&BoundScenario>) -> Check {
        let scenario = bound.map(|bound| bound.scenario.key());
        let entries = self.scope.record(contract).map_or(&[][..], |record| &record.entries);
        let archived_at = entries
            .iter()
            .rposition(|entry| entry.action == Action::Archived)
            .filter(|_| !self.scope.is_open(contract));
        let mut has_failed_since = false;
        let given = entries.iter().enumerate().rev().find_map(|(index, entry)| {
            let is_of_this = |review: &&Review| review.part.is_none() && review.scenario == scenario;
            let review = entry.review.as_ref().filter(is_of_this).filter(|_| entry.names(contract.hash))?;
            let stands = !has_failed_since && archived_at.is_some_and(|archived| index < archived);
            has_failed_since |= !review.passed;
            (review.tree == self.tree || stands).then_some((entry, review.passed))
        });
        let (name, who) =
            bound.map_or(("review".to_owned(), "risk A"), |bound| (format!("review of {}", bound.scenario.name), "it"));
        let summary = format!("{who} needs a human review of the code as it is now");
        let (record, hash) = (Subject::Contract(contract.id.clone()).path(), contract.hash);
        let doubt = Check::new(CheckKind::Review, &name, Verdict::Waiting, summary);
        doubt.put_to_person(Question { record, hash, name, scenario, part: None, content: self.tree }, given)
    }
}
