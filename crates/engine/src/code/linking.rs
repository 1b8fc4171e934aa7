//! `link`: binds the symbols that contracts declare, and suggests some for the units that have none.

use std::collections::BTreeMap;

use intentc_base::{Diagnostic, Diagnostics, Hash, Severity};
use intentc_code::Target;
use intentc_code::link::{Suggester, Suggestion};
use intentc_spec::contract::{Contract, Symbol, lint};
use intentc_spec::governance::{ContractState, Record, Subject};
use intentc_spec::units::{UnitStatus, WorkUnit, work_units};
use intentc_spec::{ContractId, Corpus, RequirementId};
use intentc_verify::{Survey, tree};
use serde::Serialize;
use serde_json::json;

use super::{bound_tests, distinct, unfinished_contracts};
use crate::requirements::requirement;
use crate::{Result, Workspace, files};

const FILE: &str = "code-bindings.json";
const VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Binding {
    pub requirement_id: RequirementId,
    pub work_unit_id: String,
    pub contract: ContractId,
    /// False while nobody has accepted the contract as it is.
    pub accepted: bool,
    pub provider: String,
    pub graph_fingerprint: Hash,
    pub targets: Vec<Target>,
}

#[derive(Debug, Serialize)]
pub struct UnitSuggestions {
    pub requirement_id: RequirementId,
    pub work_unit_id: String,
    pub targets: Vec<Suggested>,
}

#[derive(Debug, Serialize)]
pub struct Suggested {
    #[serde(flatten)]
    pub target: Target,
    pub score: f64,
    pub reasons: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Linked {
    pub file: String,
    pub graph_fingerprint: Hash,
    pub entries: Vec<Binding>,
    /// The units with a symbol that does not bind. They have no entry.
    pub unbound: Vec<String>,
    pub suggestions: Vec<UnitSuggestions>,
    #[serde(skip)]
    pub faults: Diagnostics,
}

impl Workspace {
    /// Every executable unit is bound. Suggestions are for the `named` requirements, or else for all that declare nothing.
    pub fn link(&self, named: &[String], top: usize) -> Result<Linked> {
        let corpus = self.corpus();
        let named: Vec<&RequirementId> =
            named.iter().map(|name| Ok(&requirement(&corpus, name)?.id)).collect::<Result<_>>()?;
        let (graph, files) = (self.code_graph()?, tree::snapshot(&self.root)?);
        let survey = Survey::new(&graph, self.repository()?, &files);
        // A contract that cannot be read may declare anything.
        let mut faults = corpus.contracts.diagnostics.clone();
        faults.extend(
            lint(&corpus, &self.config.code.provider_names())
                .into_iter()
                .filter(|fault| fault.code == "unknown-provider"),
        );
        faults.retain(|fault| fault.severity == Severity::Error);
        let (mut entries, mut unbound, mut suggestions, mut suggester) = (Vec::new(), Vec::new(), Vec::new(), None);
        for (id, unit) in &work_units(&corpus) {
            let (contracts, is_executable) = (|| corpus.contracts_of(id), unit.status == UnitStatus::Executable);
            let own: Vec<_> =
                contracts().filter(|_| is_executable).map(|one| bind(&corpus, &survey, unit, one)).collect();
            for fault in own.iter().flat_map(|(_, faults)| faults) {
                // Lint may have spoken of the bullet, or another unit that shares the contract.
                if !faults.iter().any(|other| other.span == fault.span && other.source == fault.source) {
                    faults.push(fault.clone());
                }
            }
            match own.iter().all(|(_, faults)| faults.is_empty()) {
                true => entries.extend(own.into_iter().flat_map(|(bindings, _)| bindings)),
                false => unbound.push(unit.id.clone()),
            }
            let declares_nothing = is_executable && contracts().all(|contract| contract.symbols.is_empty());
            if top > 0 && (named.contains(&id) || named.is_empty() && declares_nothing) {
                let tests = distinct(contracts().flat_map(|contract| bound_tests(&survey.binder, contract)));
                let suggester = suggester.get_or_insert_with(|| Suggester::new(&graph));
                let suggested = |Suggestion { node, score, reasons }| Suggested {
                    target: graph.target(node),
                    score: (score * 100.0).round() / 100.0,
                    reasons,
                };
                let targets =
                    suggester.symbols(&corpus.knowledge.requirements[id], &tests, top).into_iter().map(suggested);
                suggestions.push(UnitSuggestions {
                    requirement_id: id.clone(),
                    work_unit_id: unit.id.clone(),
                    targets: targets.collect(),
                });
            }
        }
        faults.extend(unguarded(&corpus, &survey));
        faults.extend(graph.warnings.iter().cloned());
        let (place, graph_fingerprint) = (self.private_folder()?.join(FILE), graph.fingerprint);
        let document = json!({ "version": VERSION, "graph_fingerprint": graph_fingerprint, "entries": entries, "unbound": unbound });
        files::write(&place, &format!("{document:#}\n"))?;
        Ok(Linked { file: self.name_of(&place), graph_fingerprint, entries, unbound, suggestions, faults })
    }
}

/// A forbidden symbol that is not there was misspelt, or has been removed against the ban.
fn unguarded(corpus: &Corpus, survey: &Survey) -> Vec<Diagnostic> {
    let missing = |contract: &Contract| -> Vec<Diagnostic> {
        let is_own = |symbol: &&Symbol| {
            contract
                .source
                .text()
                .get(symbol.span.start..symbol.span.end)
                .is_some_and(|text| text.contains(&symbol.path))
        };
        let fault =
            |symbol: &Symbol| Some(survey.bind(symbol, None).err()?.at(symbol.span).in_source(&contract.source));
        contract
            .forbidden_symbols
            .iter()
            .filter(is_own)
            .filter_map(fault)
            .filter(|fault| fault.code == "symbol-missing")
            .collect()
    };
    unfinished_contracts(corpus).flat_map(missing).collect()
}

/// The symbols of an archived contract are free to change, so one that is gone only warns.
pub(crate) fn bind(
    corpus: &Corpus,
    survey: &Survey,
    unit: &WorkUnit,
    contract: &Contract,
) -> (Vec<Binding>, Vec<Diagnostic>) {
    let (graph, state) = (survey.binder.graph, corpus.state(contract));
    let base = corpus.records.get(&Subject::Contract(contract.id.clone())).and_then(Record::base);
    let (mut by_provider, mut faults) = (BTreeMap::<&String, Vec<_>>::new(), Vec::new());
    for symbol in &contract.symbols {
        match survey.bind(symbol, base) {
            Ok(nodes) => by_provider.entry(&symbol.provider).or_default().extend(nodes),
            Err(mut fault) => {
                fault.severity = if state == ContractState::Archived { Severity::Warning } else { Severity::Error };
                faults.push(fault.at(symbol.span).in_source(&contract.source));
            }
        }
    }
    let binding = |(provider, nodes): (&String, Vec<_>)| Binding {
        requirement_id: unit.requirement.clone(),
        work_unit_id: unit.id.clone(),
        contract: contract.id.clone(),
        accepted: state.is_accepted(),
        provider: provider.clone(),
        graph_fingerprint: graph.fingerprint,
        targets: distinct(nodes).into_iter().map(|node| graph.target(node)).collect(),
    };
    (by_provider.into_iter().map(binding).collect(), faults)
}
