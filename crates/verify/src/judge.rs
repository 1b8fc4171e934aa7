//! Verdicts on contracts. They are a pure function of the evidence, and only pass is pass.

use std::fmt;

use intentc_base::{Hash, Span};
use intentc_code::Target;
use intentc_spec::ContractId;
use intentc_spec::contract::{BoundScenario, Contract, Symbol};
use intentc_spec::governance::{Action, ContractState};
use serde::Serialize;

use crate::policy::CODE_GRAPH;
use crate::providers::{Finding, Outcome};
use crate::{Gate, Proof, Proofs, Scope};

pub struct Judge<'a> {
    pub scope: &'a Scope<'a>,
    /// Only evidence for this very tree, toolchain and policy.
    pub proofs: &'a Proofs,
    pub tree: Hash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Fail,
    Unavailable,
    Error,
    Skip,
    /// There is no evidence for the code as it is.
    NotRun,
    /// For a person's review.
    Waiting,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Verdict {
        match outcome {
            Outcome::Pass => Verdict::Pass,
            Outcome::Fail => Verdict::Fail,
            Outcome::Unavailable => Verdict::Unavailable,
            Outcome::Error => Verdict::Error,
            Outcome::Skip => Verdict::Skip,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckKind {
    Scenario,
    Review,
    Boundaries,
    BannedText,
    Symbols,
    Provider,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub kind: CheckKind,
    pub name: String,
    pub outcome: Verdict,
    /// False where the policy lets it be skipped, or fail.
    pub required: bool,
    pub summary: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Target>,
    /// The run that gave the evidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The id under which a person gives or changes a review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// The scenario that a review is of, by its key.
    #[serde(skip)]
    pub reviewed: Option<String>,
    #[serde(skip)]
    pub gate: Option<Gate>,
    /// In the contract.
    #[serde(skip)]
    pub span: Span,
}

impl Check {
    fn new(kind: CheckKind, name: &str, outcome: Verdict, summary: impl Into<String>) -> Check {
        Check {
            kind,
            name: name.to_owned(),
            outcome,
            required: true,
            summary: summary.into(),
            findings: Vec::new(),
            help: None,
            test: None,
            targets: Vec::new(),
            gate: None,
            run: None,
            commit: None,
            question: None,
            reviewed: None,
            span: Span::default(),
        }
    }

    fn skipped(kind: CheckKind, name: &str, reason: &str) -> Check {
        Check { required: false, ..Check::new(kind, name, Verdict::Skip, format!("the policy skips it: {reason}")) }
    }

    /// Whether it keeps the gate shut.
    pub fn blocks(&self) -> bool {
        self.required && self.outcome != Verdict::Pass
    }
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
            checks.extend(
                bound.needs_review.then(|| Check { span: bound.scenario.span, ..self.review(contract, Some(bound)) }),
            );
        }
        checks.extend(contract.needs_review.then(|| self.review(contract, None)));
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
        ran.chain(skips.map(|(name, reason)| Check::skipped(CheckKind::Provider, name, reason))).collect()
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
        let broken_build = gate
            .build()
            .and_then(|build| self.proofs.get(&build))
            .filter(|build| build.evidence.outcome != Outcome::Pass);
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
        let Some(gate) = bound.selector.as_ref().map(Scope::test_gate) else {
            return Check::new(CheckKind::Scenario, name, Verdict::Error, "no test is bound to it");
        };
        let check = self.gate(CheckKind::Scenario, name, &gate);
        Check { test: check.test.clone().or(bound.selector.as_ref().map(|selector| selector.test.clone())), ..check }
    }

    /// A review is of one tree and one text of the contract. The review that a contract was archived with stands,
    /// until a later one fails.
    fn review(&self, contract: &Contract, bound: Option<&BoundScenario>) -> Check {
        let scenario = bound.map(|bound| bound.scenario.key());
        let entries = self.scope.record(contract).map_or(&[][..], |record| &record.entries);
        let archived_at = entries
            .iter()
            .rposition(|entry| entry.action == Action::Archived)
            .filter(|_| !self.scope.is_open(contract));
        let mut has_failed_since = false;
        let given = entries.iter().enumerate().rev().find_map(|(index, entry)| {
            let review =
                entry.review.as_ref().filter(|review| review.scenario == scenario && entry.names(contract.hash))?;
            let stands = !has_failed_since && archived_at.is_some_and(|archived| index < archived);
            has_failed_since |= !review.passed;
            (review.tree == self.tree || stands).then_some((entry, review.passed))
        });
        let (outcome, summary) = match given {
            Some((entry, true)) => (Verdict::Pass, format!("{} passed it at {}", entry.by, entry.at)),
            Some((entry, false)) => {
                (Verdict::Fail, format!("{} reviewed it at {}, and did not pass it", entry.by, entry.at))
            }
            None if bound.is_some() => {
                (Verdict::Waiting, "it needs a human review of the code as it is now".to_owned())
            }
            None => (Verdict::Waiting, "risk A needs a human review of the code as it is now".to_owned()),
        };
        let question =
            format!("review-{}", Hash::of("review", 1, &(&contract.id, contract.hash, &scenario, self.tree)).short());
        let name = bound.map_or_else(|| "review".to_owned(), |bound| format!("review of {}", bound.scenario.name));
        Check { question: Some(question), reviewed: scenario, ..Check::new(CheckKind::Review, &name, outcome, summary) }
    }
}
