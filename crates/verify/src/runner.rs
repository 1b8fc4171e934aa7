//! The backend of the built-in vocabulary: it runs a gate and gives its evidence.

use std::collections::HashSet;
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use intentc_base::{Diagnostic, decode};
use intentc_code::{Bodies, Kind};
use intentc_run::{Backend, Call, Failure};
use intentc_spec::ContractId;
use intentc_spec::contract::{Banned, Contract, Selector, Symbol};
use intentc_spec::governance::Base;
use serde_json::{Value, json};

use crate::providers::{Asked, Evidence, Finding, Outcome, Providers, Site, Task};
use crate::tree::{Files, Repository};
use crate::{Delta, Gate, Scope, Survey, SymbolBounds, is_guarded, regressions, run_test};

/// How many places a banned fragment is reported at.
const MAX_FINDINGS: usize = 100;
const FIRST_NOTICE: Duration = Duration::from_secs(10);
const BETWEEN_NOTICES: Duration = Duration::from_secs(60);

pub struct GateRunner<'a> {
    pub site: &'a Site,
    pub scope: &'a Scope<'a>,
    pub providers: &'a Providers,
    pub repository: Option<&'a Repository>,
    pub files: &'a Files,
    /// The documents that requirements are imported from. A change to one is no part of a contract's work.
    pub sources: HashSet<String>,
    pub survey: &'a Survey<'a>,
    pub bodies: Mutex<Bodies<'a>>,
    /// Is told of each tool that takes long.
    pub progress: fn(&str),
}

impl Backend for GateRunner<'_> {
    fn call(&self, call: &Call) -> Result<Value, Failure> {
        let gate = Gate::of_call(call.op, call.args)
            .ok_or_else(|| Failure::refused(format!("`{}` is not a gate", call.op)))?;
        let tool = match &gate {
            Gate::Provider { provider } | Gate::Advisory { provider } => provider.clone(),
            Gate::AllTests { runner } | Gate::Regressions { runner, .. } => format!("all tests of {runner}"),
            _ => return Ok(json!(self.evidence(gate))),
        };
        Ok(json!(with_progress(&tool, self.progress, || self.evidence(gate))))
    }
}

fn with_progress<T>(what: &str, tell: fn(&str), work: impl FnOnce() -> T) -> T {
    let ((working, done), start) = (mpsc::channel::<()>(), Instant::now());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut pause = FIRST_NOTICE;
            while done.recv_timeout(pause) == Err(mpsc::RecvTimeoutError::Timeout) {
                tell(&format!("Waiting for {what} ({} s so far)", start.elapsed().as_secs()));
                pause = BETWEEN_NOTICES;
            }
        });
        let _working = working;
        work()
    })
}

impl GateRunner<'_> {
    fn evidence(&self, gate: Gate) -> Evidence {
        match gate {
            Gate::Provider { provider } | Gate::Advisory { provider } => self.providers.run(&provider, &Task::Whole),
            Gate::AllTests { runner } => {
                regressions::judge_all(self.providers, &runner).unwrap_or_else(|stopped| *stopped)
            }
            Gate::Test { runners, test, package } => self.test(&runners, &Selector { test, package }),
            Gate::Symbol { contract, provider, symbol } => {
                self.symbol(&contract, &Symbol { provider, path: symbol, span: Default::default() })
            }
            Gate::Boundaries { contract, .. } => self.boundaries(&contract),
            Gate::BannedText { fragment, rule } => self.search(&Banned { fragment, rule }),
            branch => self.of_branch(&branch).unwrap_or_else(|fault| Evidence::new(Outcome::Error, &fault.message)),
        }
    }

    /// Tells each runner which tests the `gates` will ask it for.
    pub fn announce(&self, gates: &[Gate]) {
        for provider in &self.providers.0 {
            let own = gates.iter().filter(|gate| gate.runners().iter().any(|runner| runner == provider.id()));
            let selector = |gate: &Gate| match gate {
                Gate::Test { test, package, .. } => Some(Selector { test: test.clone(), package: package.clone() }),
                _ => None,
            };
            let asked: Vec<Option<Selector>> = own.map(selector).collect();
            let (all, tests) = (asked.contains(&None), Vec::from_iter(asked.into_iter().flatten()));
            provider.plan(&Asked { tests: &tests, all, packages: &self.survey.binder.graph.packages });
        }
    }

    fn test(&self, runners: &[String], selector: &Selector) -> Evidence {
        let binder = &self.survey.binder;
        let (evidence, tests) = (run_test(self.providers, binder, runners, selector), binder.tests(selector));
        let content = self.bodies.lock().unwrap_or_else(std::sync::PoisonError::into_inner).hash(&tests);
        match tests[..] {
            [test] if evidence.test.is_some() => {
                Evidence { targets: vec![binder.graph.target(test)], content, ..evidence }
            }
            _ => Evidence { content, ..evidence },
        }
    }

    fn of_branch(&self, gate: &Gate) -> Result<Evidence, Diagnostic> {
        let lost = || Diagnostic::error("bad-base", "the base cannot be read");
        let (repository, base) = self.repository.zip(self.scope.base.as_ref()).ok_or_else(lost)?;
        let before = || repository.files_at(base)?.ok_or_else(lost);
        match gate {
            Gate::Regressions { runner, .. } => {
                let commit = base.commit.as_deref().ok_or_else(lost)?;
                let at_base = || regressions::verdicts_at(repository, commit, self.site, self.scope.policy, runner);
                Ok(regressions::judge(self.providers, runner, at_base).unwrap_or_else(|stopped| *stopped))
            }
            Gate::Forbidden { .. } => Ok(self.scope.judge_forbidden(&before()?, self.files)),
            _ => {
                let change = self.survey.change_since(base)?.ok_or_else(lost)?;
                self.scope.judge_harness(repository, &self.site.root, &before()?, self.files, &change)
            }
        }
    }

    fn symbol(&self, contract: &ContractId, declared: &Symbol) -> Evidence {
        let base = self.scope.base_of(&self.scope.corpus.contracts.contracts[contract]);
        match self.survey.bind(declared, base) {
            Ok(nodes) => {
                let targets: Vec<_> = nodes.iter().map(|node| self.survey.binder.graph.target(*node)).collect();
                let summary = format!("{} in {}:{}", targets[0].kind, targets[0].file, targets[0].line);
                Evidence { targets, ..Evidence::new(Outcome::Pass, summary) }
            }
            Err(fault) => {
                let outcome = match fault.code.as_str() {
                    "symbol-missing" => Outcome::Fail,
                    "symbol-unavailable" => Outcome::Unavailable,
                    _ => Outcome::Error,
                };
                Evidence { help: fault.help.clone(), ..Evidence::new(outcome, &fault.message) }
            }
        }
    }

    /// ``Do not change `cart.total` `` reads as a file, and would guard nothing.
    fn refuse_symbols_as_paths(&self, contract: &Contract, before: &Files) -> Result<(), Diagnostic> {
        let (binder, is_file) =
            (&self.survey.binder, |path: &String| before.contains_key(path) || self.files.contains_key(path));
        for name in contract.forbidden.patterns().iter().filter(|name| name.contains('.') && !is_file(name)) {
            if let Some(node) = binder
                .find(name)
                .into_iter()
                .find(|node| binder.graph[*node].kind != Kind::Module || !Banned::searches(name))
            {
                let fault =
                    Diagnostic::error("bad-path", format!("the forbidden path `{name}` is no file, but a symbol"));
                return Err(fault.help(format!("write `- {}: {name}`", binder.graph.provider_of(node))));
            }
        }
        Ok(())
    }

    fn judge(&self, contract: &Contract, base: &Base, delta: &Delta) -> Result<Evidence, Diagnostic> {
        let is_source = |path: &str| self.sources.contains(path);
        let open: Vec<&Contract> = self.scope.tasks.iter().chain(&self.scope.projects).copied().collect();
        self.refuse_symbols_as_paths(contract, &delta.before)?;
        let names_symbols = open.iter().any(|one| !one.allowed_symbols.is_empty() || !one.forbidden_symbols.is_empty());
        let change = if names_symbols { self.survey.change_since(base)? } else { None };
        let symbols = change.as_ref().map(|change| SymbolBounds::new(change, &open)).transpose()?;
        Ok(self.scope.judge_change(contract, delta, self.files, &is_source, symbols.as_ref()))
    }

    fn boundaries(&self, id: &ContractId) -> Evidence {
        let unchecked = |why: &str, help: &str| Evidence {
            help: Some(help.to_owned()),
            ..Evidence::new(Outcome::Error, format!("boundaries were not checked: {why}"))
        };
        let contract = &self.scope.corpus.contracts.contracts[id];
        let name_one = "name the commit that the work began from with `intentc verify --base REF`";
        let base = match (self.repository, self.scope.base_of(contract)) {
            (Some(_), Some(base)) => base,
            (None, _) => {
                return unchecked(
                    "the workspace is not in a git repository",
                    "run `git init`, then accept the contract again",
                );
            }
            (_, None) => {
                return unchecked(
                    "the contract was accepted outside a git repository, so it has no base",
                    &format!("accept it again, or {name_one}"),
                );
            }
        };
        match self.survey.files_since(base, self.scope) {
            Ok(Some(delta)) => self
                .judge(contract, base, &delta)
                .unwrap_or_else(|fault| unchecked(&fault.message, fault.help.as_deref().unwrap_or(name_one))),
            Ok(None) => unchecked("a squash, a rebase or a shallow clone has lost the contract's base", name_one),
            Err(fault) => unchecked(&fault.message, name_one),
        }
    }

    fn search(&self, banned: &Banned) -> Evidence {
        let paths: Vec<&String> =
            self.files.keys().filter(|path| Banned::searches(path) && !is_guarded(path)).collect();
        let mut findings = Vec::new();
        for path in &paths {
            let bytes = match std::fs::read(self.site.root.join(path)) {
                Ok(bytes) => bytes,
                Err(fault) => {
                    return Evidence::new(Outcome::Error, format!("cannot search {path} for banned text: {fault}"));
                }
            };
            let lines = match decode(path, &bytes) {
                Ok(source) => banned.lines_in(source.text()),
                Err(fault) => {
                    return Evidence::new(Outcome::Error, format!("cannot search for banned text: {}", fault.message));
                }
            };
            let finding = |line| Finding {
                message: format!("`{}` is banned", banned.fragment),
                file: Some((*path).clone()),
                line: Some(line),
                column: None,
            };
            findings.extend(lines.into_iter().map(finding));
        }
        if findings.is_empty() {
            return Evidence::new(
                Outcome::Pass,
                format!("`{}` is in none of {} source files", banned.fragment, paths.len()),
            );
        }
        let summary = format!("the source holds `{}`, against the rule “{}”", banned.fragment, banned.rule);
        findings.truncate(MAX_FINDINGS);
        Evidence { findings, ..Evidence::new(Outcome::Fail, summary) }
    }
}
