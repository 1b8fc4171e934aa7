//! The chain from a requirement to its unit, contracts, scenarios, tests, evidence and commit.

use std::collections::{BTreeSet, HashSet};

use intentc_base::Diagnostics;
use intentc_spec::governance::{Entry, Subject};
use intentc_spec::{ContractId, Corpus};
use intentc_verify::{Check, ContractVerdict, Judge, RequirementState, Scope, Verdict};
use serde::Serialize;

use super::corpus::{errors_in, requirement};
use crate::implementing::Attempt;
use crate::request::Replay;
use crate::{Result, Workspace};

/// How many earlier runs are looked through for evidence that has gone stale.
const STALE_RUNS: u32 = 20;

#[derive(Debug, Serialize)]
pub struct Trace {
    /// Absent for a contract that was asked about by its own id.
    #[serde(flatten)]
    pub requirement: Option<RequirementState>,
    /// The governance record of what was asked about.
    pub history: Vec<Entry>,
    pub chain: Vec<ContractVerdict>,
    pub providers: Vec<Check>,
    /// For each check with no evidence now, the last that it had. It is for other code, and counts for nothing.
    pub stale: Vec<Check>,
    /// An agent's latest attempt at the requirement's unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt: Option<Attempt>,
    #[serde(skip)]
    pub faults: Diagnostics,
}

impl Workspace {
    /// `None` if `name` is neither a contract nor shaped like a requirement's id.
    pub fn trace(&self, name: &str) -> Result<Option<Trace>> {
        // A source's id, such as `0042`, can look like the start of a hash.
        let head = name.split(['.', '/']).next().unwrap_or(name);
        if !head.is_empty() && !crate::request::is_file(head) && self.has_recorded(head)? {
            return Ok(None);
        }
        let corpus = self.corpus();
        let id = ContractId::of_path(name).unwrap_or_else(|| ContractId::new(name));
        let is_contract = corpus.contracts.contracts.contains_key(&id) || corpus.contracts.faulty.contains_key(&id);
        let subject = match requirement(&corpus, name) {
            Ok(requirement) => Subject::Requirement(requirement.id.clone()),
            Err(_) if is_contract => Subject::Contract(self.contract(&corpus, name)?.id.clone()),
            Err(unknown)
                if (intentc_spec::RequirementId::parse(name).is_some() && crate::request::is_file(head))
                    || unknown.diagnostics.iter().any(|it| it.code == "ambiguous-id") =>
            {
                return Err(unknown);
            }
            Err(_) => return Ok(None),
        };
        self.trace_of(&corpus, &subject).map(Some)
    }

    pub fn requirement_trace(&self, name: &str) -> Result<Trace> {
        let corpus = self.corpus();
        self.trace_of(&corpus, &Subject::Requirement(requirement(&corpus, name)?.id.clone()))
    }

    fn trace_of(&self, corpus: &Corpus, subject: &Subject) -> Result<Trace> {
        let (lints, present) = (self.lint(corpus)?, self.present()?);
        let scope = Scope::new(corpus, &self.config.verify, None, None);
        let judge = present.judge(&scope);
        let (requirement, contracts): (_, Vec<_>) = match subject {
            Subject::Requirement(id) => (judge.requirements(&lints).swap_remove(id), corpus.contracts_of(id).collect()),
            Subject::Contract(id) => (None, vec![&corpus.contracts.contracts[id]]),
            Subject::Policy => (None, Vec::new()),
        };
        let chain: Vec<ContractVerdict> = contracts.iter().map(|contract| judge.contract(contract)).collect();
        let earlier = self.proofs(None, STALE_RUNS)?;
        let lacking: HashSet<_> = chain
            .iter()
            .flat_map(|one| &one.checks)
            .filter(|now| now.outcome == Verdict::NotRun)
            .flat_map(|now| &now.gate)
            .collect();
        let then = contracts.iter().flat_map(|contract| Judge { proofs: &earlier, ..judge }.contract(contract).checks);
        let stale =
            then.filter(|then| then.run.is_some() && then.gate.as_ref().is_some_and(|gate| lacking.contains(gate)));
        let files = requirement
            .iter()
            .map(|state| state.file.as_str())
            .chain(chain.iter().map(|verdict| verdict.file.as_str()));
        let twins = lints.iter().filter(|fault| {
            fault.code == "duplicate-id" && fault.message.split(' ').any(|word| word == subject.to_string())
        });
        Ok(Trace {
            history: corpus.records.get(subject).map(|record| record.entries.clone()).unwrap_or_default(),
            providers: if chain.is_empty() { Vec::new() } else { judge.providers() },
            stale: stale.collect(),
            faults: files.flat_map(|file| errors_in(&lints, file)).chain(twins.cloned()).collect(),
            attempt: requirement.as_ref().map(|state| self.latest_attempt(&state.unit.id)).transpose()?.flatten(),
            requirement,
            chain,
        })
    }

    /// Replays each run that the chain rests on, or last rested on.
    pub fn replay_trace(&self, trace: &Trace) -> Result<Vec<Replay>> {
        let checks = trace.chain.iter().flat_map(|verdict| &verdict.checks).chain(&trace.providers).chain(&trace.stale);
        let runs: BTreeSet<&String> = checks.flat_map(|check| &check.run).collect();
        runs.into_iter().map(|run| self.replay(run)).collect()
    }
}
