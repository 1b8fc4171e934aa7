//! `verify`: lower the gates to a plan, run it, and judge by this run's evidence alone.

use std::collections::HashSet;

use intentc_base::{Diagnostic, Diagnostics, Severity, quoted_list};
use intentc_ir::TypedValue;
use intentc_spec::Corpus;
use intentc_spec::contract::Contract;
use intentc_spec::governance::{Action, Entry, Review, Subject};
use intentc_store::RunId;
use intentc_verify::tree::{self, Files};
use intentc_verify::{
    Check, CheckKind, ContractVerdict, Gate, GateRunner, Proofs, RequirementState, Scope, Survey, is_guarded, lower,
    tree_hash,
};
use serde_json::json;

use super::evidence::{Present, side_by_side};
use crate::request::{Given, Lookups, Origin};
use crate::{Result, Workspace};

pub struct Verification {
    /// Absent if there was nothing to run.
    pub run: Option<RunId>,
    pub providers: Vec<Check>,
    /// Each with the text that its checks' spans point into.
    pub contracts: Vec<(ContractVerdict, intentc_base::Source)>,
    pub requirements: Vec<RequirementState>,
    /// What is wrong apart from the checks. An error fails the gate.
    pub faults: Diagnostics,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Only the tests that the change reaches. It leaves no evidence, and judges no requirement.
    Affected,
}

impl Verification {
    fn without(mut self, spared: &HashSet<Gate>) -> Verification {
        let contracts = self.contracts.iter_mut().map(|(verdict, _)| &mut verdict.checks);
        for checks in contracts.chain([&mut self.providers]) {
            checks.retain(|check| {
                check.kind != CheckKind::Review && !check.gate.as_ref().is_some_and(|gate| spared.contains(gate))
            });
        }
        Verification { requirements: Vec::new(), ..self }
    }

    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.providers.iter().chain(self.contracts.iter().flat_map(|(verdict, _)| &verdict.checks))
    }
}

impl Workspace {
    /// The contracts that `names` stand for, and the scope that they and `base` make.
    pub(super) fn scope<'a>(
        &'a self,
        corpus: &'a Corpus,
        names: &[String],
        base: Option<&str>,
    ) -> Result<(Vec<&'a Contract>, Scope<'a>)> {
        let named: Vec<&Contract> = names.iter().map(|name| self.contract(corpus, name)).collect::<Result<_>>()?;
        let unversioned = || Diagnostic::error("bad-base", "`--base` names a commit, and this is not a git repository");
        let base = base
            .map(|reference| Ok::<_, crate::Error>(self.repository()?.ok_or_else(unversioned)?.base_named(reference)?))
            .transpose()?;
        Ok((named.clone(), Scope::new(corpus, &self.config.verify, named, base)))
    }

    /// Every error that shuts the gate whatever the code does.
    pub(super) fn gate_faults(&self, lints: &Diagnostics, scope: &Scope, named: &[&Contract]) -> Diagnostics {
        let corpus = scope.corpus;
        let standing = corpus.knowledge.requirements.keys().filter_map(|id| corpus.standing(id).fault.clone());
        let mut faults: Diagnostics = lints
            .iter()
            .filter(|fault| fault.severity == Severity::Error)
            .cloned()
            .chain(standing)
            .chain(scope.gaps(named))
            .collect();
        let mut seen = HashSet::new();
        faults.retain(|fault| {
            seen.insert((
                fault.message.clone(),
                fault.span.map(|span| span.start),
                fault.source.as_ref().map(|source| source.name().to_owned()),
            ))
        });
        faults
    }

    /// With no `names`, the whole workspace.
    pub fn verify(&self, names: &[String], base: Option<&str>, extent: Extent) -> Result<Verification> {
        let corpus = self.corpus();
        let (named, scope) = self.scope(&corpus, names, base)?;
        self.config.verify.check().or(())?;
        let lints = self.lint(&corpus)?;
        let mut faults = self.gate_faults(&lints, &scope, &named);
        let (run, present, spared) = self.run_gates(&scope, extent, &mut faults)?;
        let judge = present.judge(&scope);
        let mut requirements: Vec<RequirementState> = judge.requirements(&lints).into_values().collect();
        requirements
            .retain(|state| named.is_empty() || named.iter().any(|contract| state.contracts.contains(&contract.id)));
        let has_tests = scope.contracts.iter().any(|contract| !contract.scenarios.is_empty());
        if !has_tests && !faults.has_errors() && !requirements.iter().any(|state| state.backlog) {
            let help =
                "`intentc requirements import FILE` brings requirements in, and `intentc plan` names the next step";
            faults.push(
                Diagnostic::error("nothing-checked", "nothing was checked: no accepted contract binds a test")
                    .help(help),
            );
        }
        let verification = Verification {
            providers: if run.is_some() { judge.providers() } else { Vec::new() },
            contracts: scope
                .contracts
                .iter()
                .map(|contract| (judge.contract(contract), contract.source.clone()))
                .collect(),
            run,
            requirements,
            faults,
        };
        Ok(if extent == Extent::Affected { verification.without(&spared) } else { verification })
    }

    /// Also gives the gates that it spared.
    fn run_gates(
        &self,
        scope: &Scope,
        extent: Extent,
        faults: &mut Diagnostics,
    ) -> Result<(Option<RunId>, Present, HashSet<Gate>)> {
        let (mut gates, providers) = (scope.gates(), self.providers());
        if !gates.is_empty() {
            side_by_side(&providers, |provider| provider.settle());
        }
        let files = tree::snapshot(&self.root)?;
        let mut present = Present { tree: tree_hash(&files), files: files.clone(), proofs: Proofs::default() };
        if gates.is_empty() {
            return Ok((None, present, HashSet::new()));
        }
        let graph = self.code_graph()?;
        let survey = Survey::new(&graph, self.repository()?, &files);
        let spared = match extent {
            Extent::Whole => HashSet::new(),
            Extent::Affected => scope.spared(&self.unaffected(scope, &survey)?),
        };
        gates.retain(|gate| !spared.contains(gate));
        let (basis, commit) = (self.basis(&present.files, &providers)?, self.version_control(&present.files)?);
        let mut given = Given::default();
        given.context.values.extend(
            [("basis", json!(basis)), ("commit", json!(commit))]
                .map(|(name, value)| (name.to_owned(), TypedValue::plain(value))),
        );
        let submission = self.submit(Origin::Verification, lower(gates).to_string(), &given, Lookups::Skip)?;
        submission.faults.clone().or(())?;
        let runner = GateRunner {
            root: &self.root,
            scope,
            providers: &providers,
            repository: self.repository()?,
            files: &present.files,
            survey: &survey,
        };
        let mut run = self.begin_run(submission)?;
        run.backend = &runner;
        let view = run.advance()?;

        let after = tree::snapshot(&self.root)?;
        let changed: Vec<&str> = tree::differences(&present.files, &after);
        if changed.is_empty() {
            if extent == Extent::Whole {
                self.store()?.add_evidence(&view.id, basis.hash(), commit.as_deref())?;
            }
            view.report.iter().for_each(|report| present.proofs.add_older(view.id.as_str(), commit.as_deref(), report));
        } else {
            let message =
                format!("{} changed while the gates ran, so their evidence is for no one tree", quoted_list(changed));
            faults.push(
                Diagnostic::error("tree-changed", message)
                    .help("verify again; if a test or a build writes there, have git ignore the path"),
            );
        }
        Ok((Some(view.id), present, spared))
    }

    /// HEAD, and whether the code differs from it.
    pub(super) fn version_control(&self, files: &Files) -> Result<Option<String>> {
        let Some(repository) = self.repository()? else { return Ok(None) };
        let base = repository.base_of(files, &|path| !is_guarded(path))?;
        Ok(base
            .commit
            .map(|commit| if base.files.is_empty() { commit } else { format!("{commit} with uncommitted changes") }))
    }

    /// Records a person's verdict under the id that `verify` gave, which holds only while the code is as it was then.
    pub fn review(&self, id: &str, answer: &str) -> Result<(String, bool)> {
        let passed = match answer.trim().to_lowercase().as_str() {
            "pass" | "yes" => true,
            "fail" | "no" => false,
            _ => {
                return Err(Diagnostic::error("bad-answer", format!("`{answer}` is not a verdict"))
                    .help("answer `pass` or `fail`")
                    .into());
            }
        };
        let corpus = self.corpus();
        self.check_records(&corpus)?;
        let (scope, present) = (self.scope(&corpus, &[], None)?.1, self.present()?);
        let asked = scope.contracts.iter().find_map(|contract| {
            Some((
                contract,
                present
                    .judge(&scope)
                    .contract(contract)
                    .checks
                    .into_iter()
                    .find(|check| check.question.as_deref() == Some(id))?,
            ))
        });
        let lapsed = || {
            Diagnostic::error(
                "unknown-id",
                format!("`{id}` is not a review of the code and the contracts as they are now"),
            )
            .help("`intentc verify` gives the current ones")
        };
        let (contract, check) = asked.ok_or_else(lapsed)?;
        let entry = Entry::new(Action::Reviewed, contract.hash, &self.person(), &intentc_store::now(), None);
        let review = Some(Review { scenario: check.reviewed, tree: present.tree, passed });
        self.append(&mut corpus.records.clone(), &Subject::Contract(contract.id.clone()), [Entry { review, ..entry }])?;
        Ok((format!("{}: {}", contract.id, check.name), passed))
    }
}
