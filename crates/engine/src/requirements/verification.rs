//! What a run of the gates came to.

use std::collections::HashSet;

use intentc_base::{Diagnostic, Diagnostics, Source};
use intentc_store::RunId;
use intentc_verify::export::Group;
use intentc_verify::{Check, CheckKind, Conclusion, ContractVerdict, Gate, RequirementState, Verdict};

use super::Acceptance;

#[derive(Default)]
pub struct Verification {
    /// Absent if there was nothing to run.
    pub run: Option<RunId>,
    /// The checks that belong to no contract.
    pub providers: Vec<Check>,
    /// Each with the text that its checks' spans point into.
    pub contracts: Vec<(ContractVerdict, Source)>,
    pub requirements: Vec<RequirementState>,
    /// What the branch adds to the records, if a base was named.
    pub acceptances: Vec<Acceptance>,
    /// The files that transformations changed.
    pub fixed: Vec<String>,
    /// What is wrong apart from the checks. An error fails the gate.
    pub faults: Diagnostics,
}

impl Verification {
    pub(super) fn drop_spared(&mut self, spared: &HashSet<Gate>) {
        let is_spared = |check: &Check| check.gate.as_ref().is_some_and(|gate| spared.contains(gate));
        let contracts = self.contracts.iter_mut().map(|(verdict, _)| &mut verdict.checks);
        for checks in contracts.chain([&mut self.providers]) {
            checks.retain(|check| check.kind != CheckKind::Review && !is_spared(check));
        }
    }

    pub fn groups(&self) -> Vec<Group<'_>> {
        let contracts = self.contracts.iter().map(|(verdict, source)| (Some(source), &verdict.checks[..]));
        [(None, &self.providers[..])].into_iter().chain(contracts).collect()
    }

    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.groups().into_iter().flat_map(|(_, checks)| checks)
    }

    pub fn conclusion(&self) -> Conclusion {
        if self.faults.has_errors() { Conclusion::Failed } else { Conclusion::of(self.checks()) }
    }

    /// The checks to speak of. A broken build is told once, and not again for each test.
    pub fn news(&self) -> impl Iterator<Item = (Option<&Source>, &Check)> {
        let is_broken = |runner: &String| self.providers.iter().any(|check| check.name == *runner && check.blocks());
        let is_news = move |check: &Check| {
            !matches!(check.outcome, Verdict::Pass | Verdict::NotRun)
                && (check.required || check.outcome != Verdict::Skip)
                && !check.gate.iter().flat_map(Gate::runners).any(is_broken)
        };
        let checks = self.groups().into_iter().flat_map(|(source, checks)| checks.iter().map(move |one| (source, one)));
        checks.filter(move |(_, check)| is_news(check))
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.faults.iter().cloned().chain(self.news().map(|(source, check)| check.diagnostic(source))).collect()
    }
}
