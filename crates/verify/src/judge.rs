//! Verdicts on contracts. They are a pure function of the evidence, and only pass is pass.

use intentc_base::Hash;
use intentc_spec::ContractId;
use intentc_spec::contract::{BoundScenario, Contract, Symbol};
use intentc_spec::governance::ContractState;
use serde::Serialize;

use crate::policy::CODE_GRAPH;
use crate::providers::Outcome;
use crate::{Check, CheckKind, Gate, Proof, Proofs, Scope, Verdict};

pub struct Judge<'a> {
    pub scope: &'a Scope<'a>,
    /// Only evidence for this very tree, toolchain and policy.
    pub proofs: &'a Proofs,
    pub tree: Hash,
}

#[derive(Clone, Debug, Serialize)]
pub struct ContractVerdict {
    pub id: ContractId,
    pub file: String,
    pub state: ContractState,
    pub checks: Vec<Check>,
}

impl Judge<'_> {
    pub fn contract(&self, contract: &Contract) -> ContractVerdict {
        let scope = self.scope;
        let mut checks = Vec::new();
        for bound in &contract.scenarios {
            checks.push(Check { span: bound.selector_span, ..self.scenario(bound) });
            checks.extend(self.pin(contract, bound));
            checks.extend(
                bound.needs_review.then(|| Check { span: bound.scenario.span, ..self.review(contract, Some(bound)) }),
            );
        }
        checks.extend(contract.needs_review().then(|| self.review(contract, None)));
        checks
            .extend(scope.boundaries_gate(contract).map(|gate| self.gate(CheckKind::Boundaries, "boundaries", &gate)));
        checks.extend(
            scope
                .banned_gates(contract)
                .map(|(banned, gate)| self.gate(CheckKind::BannedText, &format!("no `{}`", banned.fragment), &gate)),
        );
        let symbol = |(symbol, gate): (&Symbol, Gate)| Check {
            span: symbol.span,
            ..self.gate(CheckKind::Symbols, &format!("symbol `{}`", symbol.path), &gate)
        };
        checks.extend(scope.symbol_gates(contract).map(symbol));
        let skip =
            scope.policy.skip.get(CODE_GRAPH).filter(|_| !contract.symbols.is_empty() && scope.is_open(contract));
        checks.extend(skip.map(|reason| Check::skipped(CheckKind::Symbols, "symbols", reason)));
        ContractVerdict {
            id: contract.id.clone(),
            file: contract.source.name().to_owned(),
            state: scope.corpus.state(contract),
            checks,
        }
    }

    /// The checks that belong to no contract.
    pub fn providers(&self) -> Vec<Check> {
        let ran = self.scope.provider_gates().map(|(name, gate)| Check {
            required: !matches!(gate, Gate::Advisory { .. }),
            ..self.gate(CheckKind::Provider, &name, &gate)
        });
        let skips = self.scope.policy.skip.iter().filter(|(name, _)| *name != CODE_GRAPH);
        let skips = skips.map(|(name, reason)| Check::skipped(CheckKind::Provider, name, reason));
        ran.chain(skips).chain(self.scope.shared_gates().map(|gate| self.shared_check(&gate))).collect()
    }

    fn shared_check(&self, gate: &Gate) -> Check {
        match gate {
            Gate::AllTests { runner } => self.gate(CheckKind::AllTests, &format!("all tests of {runner}"), gate),
            Gate::Regressions { runner, .. } => {
                self.gate(CheckKind::Regressions, &format!("all tests of {runner}"), gate)
            }
            Gate::Forbidden { .. } => self.gate(CheckKind::Boundaries, "forbidden paths", gate),
            _ => {
                let check = self.gate(CheckKind::Harness, "harness", gate);
                match self.proofs.get(gate).and_then(|proof| proof.evidence.content) {
                    Some(content) => self.scope.ask(check, None, "harness".to_owned(), content),
                    None => check,
                }
            }
        }
    }

    /// What every task must pass beside its own checks: the providers, and the checks of the project's contracts.
    pub fn shared(&self) -> Vec<Check> {
        let projects = self.scope.projects.iter().flat_map(|project| self.contract(project).checks);
        self.providers().into_iter().chain(projects).collect()
    }

    fn gate(&self, kind: CheckKind, name: &str, gate: &Gate) -> Check {
        let of = |Proof { evidence, run, commit }: &Proof| Check {
            findings: evidence.findings.clone(),
            help: evidence.help.clone(),
            test: evidence.test.clone(),
            targets: evidence.targets.clone(),
            run: Some(run.clone()),
            commit: commit.clone(),
            ..Check::new(kind, name, evidence.outcome.into(), &evidence.summary)
        };
        let mut builds = gate.builds().filter_map(|build| self.proofs.get(&build));
        let broken_build = builds.find(|build| build.evidence.outcome != Outcome::Pass);
        let check = match (self.proofs.get(gate), broken_build) {
            (Some(proof), _) => of(proof),
            // A build that fails says nothing of what the test would have found.
            (None, Some(build)) => Check {
                outcome: if build.evidence.outcome == Outcome::Unavailable {
                    Verdict::Unavailable
                } else {
                    Verdict::Error
                },
                summary: format!("the test did not run: {}", build.evidence.summary),
                findings: Vec::new(),
                ..of(build)
            },
            (None, None) => Check::new(kind, name, Verdict::NotRun, "there is no evidence for the code as it is now"),
        };
        Check { gate: Some(gate.clone()), ..check }
    }

    fn scenario(&self, bound: &BoundScenario) -> Check {
        let name = &bound.scenario.name;
        let Some(gate) = bound.selector.as_ref().map(|selector| self.scope.test_gate(selector)) else {
            return Check::new(CheckKind::Scenario, name, Verdict::Error, "no test is bound to it");
        };
        let check = self.gate(CheckKind::Scenario, name, &gate);
        Check { test: check.test.clone().or(bound.selector.as_ref().map(|selector| selector.test.clone())), ..check }
    }
}
