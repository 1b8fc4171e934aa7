//! The Execution Bundle: all that an agent needs for one unit, bound to the code as it is now.

use std::collections::BTreeSet;

use intentc_base::{Diagnostic, Diagnostics, Hash, Source};
use intentc_code::link::{Binder, Unbound};
use intentc_spec::contract::{Contract, Level, Symbol};
use intentc_spec::governance::{Base, ContractState};
use intentc_spec::requirement::Requirement;
use intentc_spec::units::{UnitStatus, WorkUnit, work_units};
use intentc_spec::{ContractId, Corpus};
use intentc_verify::{Check, CheckKind, Judge, Missing, Proofs, Quality, Receipt, Scope, Survey, tree};
use serde::Serialize;

use crate::code::{Binding, bind};
use crate::requirements::requirement;
use crate::{Result, Workspace};

const VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Bundle {
    pub version: u32,
    pub work_unit: WorkUnit,
    pub requirement: Document,
    /// The unit's own, then those above them.
    pub contracts: Vec<BundledContract>,
    pub code_bindings: Vec<Binding>,
    /// Declared symbols that the work is to bring about.
    pub symbols_to_write: Vec<String>,
    pub quality_profile: Quality,
    pub required_skills: BTreeSet<String>,
    pub skill_receipts: Vec<Receipt>,
    pub fast_checks: Vec<GateName>,
    pub acceptance_gates: Vec<GateName>,
}

#[derive(Debug, Serialize)]
pub struct Document {
    pub file: String,
    pub hash: Hash,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct BundledContract {
    pub id: ContractId,
    #[serde(flatten)]
    pub document: Document,
}

#[derive(Clone, Debug, Serialize)]
pub struct GateName {
    pub kind: CheckKind,
    /// A scenario's selector, or the check's name.
    pub reference: String,
    pub contract: Option<ContractId>,
}

/// A bundle, and what was found in making it.
pub struct Bundled {
    pub bundle: Bundle,
    /// An error among them means that it must not be handed out.
    pub faults: Diagnostics,
}

impl Bundle {
    pub fn hash(&self) -> Hash {
        Hash::of("bundle", VERSION, self)
    }
}

fn document(source: &Source, hash: Hash) -> Document {
    Document { file: source.name().to_owned(), hash, text: source.text().to_owned() }
}

/// A unit that is ready to be worked on, with its open tasks.
pub(super) struct Work<'c> {
    pub corpus: &'c Corpus,
    pub requirement: &'c Requirement,
    pub unit: WorkUnit,
    pub tasks: Vec<&'c Contract>,
}

impl<'c> Work<'c> {
    pub fn of(corpus: &'c Corpus, name: &str) -> Result<Work<'c>> {
        let requirement = requirement(corpus, name)?;
        let (id, unit) = (&requirement.id, work_units(corpus)[&requirement.id].clone());
        let refuse =
            |why: &str| Diagnostic::error("not-ready", format!("{} is not accepted and ready: {why}", unit.id));
        let is_due = |one: &&Contract| {
            one.level == Level::Task && !matches!(corpus.state(one), ContractState::Archived | ContractState::Planned)
        };
        let tasks: Vec<&Contract> = corpus.contracts_of(id).filter(is_due).collect();
        let refusal = match corpus.contracts_of(id).any(|one| corpus.state(one) == ContractState::Archived) {
            _ if unit.status != UnitStatus::Executable => {
                refuse(&unit.reasons.join("; ")).help(format!("`intentc requirements status {id}` names the next step"))
            }
            _ if !tasks.is_empty() => return Ok(Work { corpus, requirement, unit, tasks }),
            true => refuse("its work is finished and archived").help("further work needs another contract"),
            false => refuse("it has no contract").help(format!("`intentc contract draft {id}` starts one")),
        };
        Err(refusal.into())
    }
}

impl Workspace {
    pub fn bundle(&self, unit: &str) -> Result<Bundled> {
        self.bundle_of(&Work::of(&self.corpus(), unit)?)?.kept(self)
    }

    /// The unit's bundle, whatever it lacks, and each capability that is missing on this machine.
    pub fn quality_plan(&self, unit: &str) -> Result<(Bundled, Vec<Missing>)> {
        let corpus = self.corpus();
        let work = Work::of(&corpus, unit)?;
        let (mut bundled, scope) =
            (self.bundle_of(&work)?, Scope::new(&corpus, &self.config.verify, Some(&work.tasks), None));
        let quality = &bundled.bundle.quality_profile;
        let absent = quality.not_installed(&scope, &self.providers());
        let missing = [&quality.missing[..], &absent].concat();
        bundled.faults.extend(absent.iter().map(Missing::diagnostic));
        Ok((bundled, missing))
    }

    pub(super) fn bundle_of(&self, work: &Work) -> Result<Bundled> {
        let Work { corpus, requirement, unit, tasks } = work;
        self.config.verify.check().or(())?;
        let scope = Scope::new(corpus, &self.config.verify, Some(tasks), None);
        let mut faults = self.gate_faults(&self.lint(corpus)?, &scope, tasks);
        let (code_bindings, symbols_to_write) = self.bindings(work, &scope, &mut faults)?;
        // The gates are those of a branch, whichever commit it starts from.
        let scope = Scope::new(corpus, &self.config.verify, Some(tasks), Some(Base::default()));
        let targets: Vec<_> = code_bindings.iter().flat_map(|binding| &binding.targets).collect();
        let quality = Quality::plan(&scope, tasks, &targets, &self.root);
        faults.extend(quality.missing.iter().map(Missing::diagnostic));
        let (fast_checks, acceptance_gates) = gates(&scope);
        let is_above = |one: &&Contract| {
            tasks.iter().any(|task| task.ancestors.contains(&one.id))
                || (one.level != Level::Task && corpus.state(one) == ContractState::Open)
        };
        let contracts = tasks.iter().copied().chain(corpus.contracts.contracts.values().filter(is_above));
        let bundle = Bundle {
            version: VERSION,
            work_unit: unit.clone(),
            requirement: document(&requirement.source, requirement.hash()),
            contracts: contracts
                .map(|one| BundledContract { id: one.id.clone(), document: document(&one.source, one.hash) })
                .collect(),
            code_bindings,
            symbols_to_write,
            required_skills: quality.skills.clone(),
            skill_receipts: quality.receipts.clone(),
            quality_profile: quality,
            fast_checks,
            acceptance_gates,
        };
        Ok(Bundled { bundle, faults })
    }

    /// Also gives the symbols that are yet to be written. One that was there once is stale, and a fault.
    fn bindings(&self, work: &Work, scope: &Scope, faults: &mut Diagnostics) -> Result<(Vec<Binding>, Vec<String>)> {
        let (mut bindings, mut to_write) = (Vec::new(), Vec::new());
        if work.tasks.iter().all(|task| task.symbols.is_empty()) {
            return Ok((bindings, to_write));
        }
        let (graph, files, repository) = (self.code_graph()?, tree::snapshot(&self.root)?, self.repository()?);
        let (survey, head) =
            (Survey::new(&graph, repository, &files), repository.map(|one| one.base_at_head()).transpose()?);
        for task in &work.tasks {
            let (own, mut unbound) = bind(work.corpus, &survey, &work.unit, task);
            let is_missing = |binder: &Binder, symbol: &Symbol| binder.bind(symbol) == Err(Unbound::Missing);
            let was_never_there = |symbol: &Symbol| {
                let change_since = |base: Option<&Base>| survey.change_since(base?).ok()?;
                let changes = [scope.base_of(task), head.as_ref()].map(change_since);
                changes
                    .iter()
                    .all(|change| change.as_ref().is_some_and(|one| is_missing(&Binder::new(&one.before), symbol)))
            };
            for symbol in task.symbols.iter().filter(|one| is_missing(&survey.binder, one) && was_never_there(one)) {
                for fault in unbound.iter_mut().filter(|fault| fault.span == Some(symbol.span)) {
                    fault.severity = intentc_base::Severity::Warning;
                    fault.message += ", so the agent is asked to write it";
                }
                to_write.push(symbol.path.clone());
            }
            bindings.extend(own);
            faults.extend(unbound);
        }
        Ok((bindings, to_write))
    }
}

impl Bundled {
    /// Refuses it, or stores it under its hash.
    pub(super) fn kept(self, workspace: &Workspace) -> Result<Bundled> {
        self.faults.clone().or(())?;
        workspace.store()?.put(self.bundle.hash(), "bundle", VERSION, &self.bundle)?;
        Ok(self)
    }
}

/// The fast ones, and all that must pass.
fn gates(scope: &Scope) -> (Vec<GateName>, Vec<GateName>) {
    let (proofs, spared) = (Proofs::default(), scope.spared(&[]));
    let judge = Judge { scope, proofs: &proofs, tree: Hash::of_bytes(&[]) };
    let of_contracts = scope
        .contracts
        .iter()
        .flat_map(|one| judge.contract(one).checks.into_iter().map(|check| (Some(&one.id), check)));
    let checks: Vec<_> = judge
        .providers()
        .into_iter()
        .map(|check| (None, check))
        .chain(of_contracts)
        .filter(|(_, check)| check.required)
        .collect();
    let name = |(contract, check): &(Option<&ContractId>, Check)| GateName {
        kind: check.kind,
        reference: check.test.as_ref().unwrap_or(&check.name).clone(),
        contract: contract.cloned(),
    };
    let fast = checks.iter().filter(|(_, check)| check.gate.as_ref().is_some_and(|gate| !spared.contains(gate)));
    (fast.map(name).collect(), checks.iter().map(name).collect())
}
