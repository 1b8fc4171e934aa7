//! `verify`: lower the gates to a plan, run it, and judge by this run's evidence alone.

use std::collections::HashSet;
use std::sync::Mutex;

use intentc_base::{Diagnostic, Diagnostics, Severity, quoted_list};
use intentc_code::Bodies;
use intentc_ir::TypedValue;
use intentc_spec::contract::{Contract, Level, Selector};
use intentc_spec::governance::ContractState;
use intentc_store::RunId;
use intentc_verify::tree::{self, Files};
use intentc_verify::{Gate, GateRunner, Proofs, Scope, Survey, is_guarded, lower, tree_hash};
use serde_json::json;

use super::Verification;
use super::evidence::Present;
use crate::request::{Given, Lookups, Origin};
use crate::{Result, Workspace};

#[derive(Default)]
pub struct Verify<'a> {
    /// The contracts that the change claims, which may be none. With `None`, the whole workspace is judged.
    pub contracts: Option<&'a [String]>,
    pub base: Option<&'a str>,
    pub extent: Extent,
    /// Whether to apply the transformations first.
    pub fix: bool,
}

/// Anything less than the whole leaves no evidence, and judges no requirement.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    Whole,
    /// Only the tests that the change reaches.
    Affected,
    /// Those, and every test of the open tasks.
    AffectedAndOpen,
}

impl Workspace {
    /// Every error that shuts the gate whatever the code does.
    pub(crate) fn gate_faults(&self, lints: &Diagnostics, scope: &Scope, named: &[&Contract]) -> Diagnostics {
        let corpus = scope.corpus;
        let standing = corpus.knowledge.requirements.keys().filter_map(|id| corpus.standing(id).fault.clone());
        let errors = lints.iter().filter(|fault| fault.severity == Severity::Error).cloned();
        let gaps = scope.gaps(named).into_iter().chain(self.config.verify.unaccepted(corpus));
        let mut faults: Diagnostics = errors.chain(standing).chain(gaps).collect();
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

    pub fn verify(&self, asked: &Verify) -> Result<Verification> {
        let corpus = self.corpus();
        let named = self.contracts_named(&corpus, asked.contracts.unwrap_or_default())?;
        self.config.verify.check().or(())?;
        let branch = asked.base.map(|reference| self.branch_from(reference)).transpose()?;
        let (judging, fork) =
            (branch.as_ref().map_or(self, |one| &one.judging), branch.as_ref().map(|one| one.fork.clone()));
        let scope = Scope::new(&corpus, &judging.config.verify, asked.contracts.map(|_| &named[..]), fork);
        let lints = self.lint_on(&corpus, branch.as_ref())?;
        let mut faults = self.gate_faults(&lints, &scope, &named);
        faults.extend(branch.as_ref().and_then(|branch| branch.warning.clone()));
        // Where the contracts or the policy are in doubt, so are the boundaries.
        let fixed = if asked.fix && !faults.has_errors() { judging.fix(&scope, &mut faults)? } else { Vec::new() };

        let (mut verification, present) = judging.run_gates(&scope, asked.extent)?;
        self.keep_questions(verification.checks().filter(|check| check.asks.iter().any(|one| one.part.is_some())))?;
        let mut requirements: Vec<_> = present.judge(&scope).requirements(&lints).into_values().collect();
        requirements
            .retain(|state| asked.contracts.is_none() || named.iter().any(|one| state.contracts.contains(&one.id)));
        let has_tests = scope.contracts.iter().any(|contract| !contract.scenarios.is_empty());
        let claims_none = asked.contracts.is_some_and(<[_]>::is_empty) && branch.is_some();
        if !has_tests && !claims_none && !faults.has_errors() && !requirements.iter().any(|state| state.backlog) {
            let help =
                "`intentc requirements import FILE` brings requirements in, and `intentc plan` names the next step";
            faults.push(
                Diagnostic::error("nothing-checked", "nothing was checked: no accepted contract binds a test")
                    .help(help),
            );
        }
        faults.extend(std::mem::take(&mut verification.faults));
        requirements.retain(|_| asked.extent == Extent::Whole);
        let acceptances = branch.as_ref().map(|branch| branch.acceptances(&corpus)).transpose()?.unwrap_or_default();
        Ok(Verification { requirements, acceptances, fixed, faults, ..verification })
    }

    /// The checks alone, with nothing said of requirements or of the text that they stand on.
    pub(crate) fn run_checks(&self, scope: &Scope, extent: Extent) -> Result<Verification> {
        Ok(self.run_gates(scope, extent)?.0)
    }

    fn run_gates(&self, scope: &Scope, extent: Extent) -> Result<(Verification, Present)> {
        let mut verification = Verification::default();
        let (run, present, spared) = self.gather(scope, extent, &mut verification.faults)?;
        let judge = present.judge(scope);
        verification.providers = if run.is_some() { judge.providers() } else { Vec::new() };
        verification.contracts = scope.contracts.iter().map(|one| (judge.contract(one), one.source.clone())).collect();
        if extent != Extent::Whole {
            verification.drop_spared(&spared);
        }
        Ok((Verification { run, ..verification }, present))
    }

    fn spared(&self, scope: &Scope, survey: &Survey, extent: Extent) -> Result<HashSet<Gate>> {
        if extent == Extent::Whole {
            return Ok(HashSet::new());
        }
        let is_kept = |one: &&&Contract| {
            extent == Extent::AffectedAndOpen
                && one.level == Level::Task
                && scope.corpus.state(one) == ContractState::Open
        };
        let kept: Vec<&Selector> = scope.contracts.iter().filter(is_kept).flat_map(|one| one.selectors()).collect();
        let mut unaffected = self.unaffected(scope, survey)?;
        unaffected.retain(|selector| !kept.contains(selector));
        Ok(scope.spared(&unaffected))
    }

    /// Also gives the gates that it spared.
    fn gather(
        &self,
        scope: &Scope,
        extent: Extent,
        faults: &mut Diagnostics,
    ) -> Result<(Option<RunId>, Present, HashSet<Gate>)> {
        let (mut gates, providers, site) = (scope.gates(), self.providers(), self.site());
        if !gates.is_empty() {
            providers.side_by_side(|provider| provider.settle());
        }
        let files = tree::snapshot(&self.root)?;
        let mut present = Present { tree: tree_hash(&files), files: files.clone(), proofs: Proofs::default() };
        if gates.is_empty() {
            return Ok((None, present, HashSet::new()));
        }
        let (graph, repository) = (self.code_graph()?, self.repository()?);
        let survey = Survey::new(&graph, repository, &files);
        let spared = self.spared(scope, &survey, extent)?;
        gates.retain(|gate| !spared.contains(gate));
        let basis = (extent == Extent::Whole).then(|| self.basis(&files, &providers)).transpose()?;
        let commit = self.version_control(&files)?;
        let mut given = Given::default();
        given.context.values.extend(
            [("basis", json!(basis)), ("commit", json!(commit))]
                .map(|(name, value)| (name.to_owned(), TypedValue::plain(value))),
        );
        let bodies = Mutex::new(Bodies::new(&graph));
        let runner = GateRunner {
            site: &site,
            scope,
            providers: &providers,
            repository,
            files: &files,
            sources: self.tracked_documents(),
            survey: &survey,
            bodies,
            progress: self.progress,
        };
        runner.announce(&gates);
        let submission = self.submit(Origin::Verification, lower(gates).to_string(), &given, Lookups::Skip)?;
        submission.faults.clone().or(())?;
        let mut run = self.begin_run(submission)?;
        run.backend = &runner;
        let view = run.advance()?;

        let after = tree::snapshot(&self.root)?;
        let mut changed: Vec<&str> = tree::differences(&files, &after);
        if let Some(basis) = &basis
            && basis.surroundings != self.surroundings()?
        {
            changed.push("..");
        }
        if changed.is_empty() {
            if let Some(basis) = basis {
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
}
