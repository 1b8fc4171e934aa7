//! The plan's dimension of code: the symbols that each unit is bound to, and the units of a batch that would meet.

use std::collections::BTreeMap;

use intentc_base::{Diagnostic, Diagnostics, quoted_list};
use intentc_code::Target;
use intentc_code::link::{Binder, Claim, Collision, collisions};
use intentc_spec::contract::{Contract, Symbol};
use intentc_spec::governance::ContractState;
use intentc_spec::plan::{Edge, EdgeKind, WorkPlan};
use intentc_spec::{ContractId, Corpus};
use intentc_verify::tree;
use serde::Serialize;

use super::{bound_symbols, distinct, unfinished_contracts};
use crate::{Result, Workspace};

#[derive(Debug, Default, Serialize)]
pub struct CodePlan {
    /// By work unit.
    pub targets: BTreeMap<String, Vec<Target>>,
    pub collisions: Vec<Collision>,
    #[serde(skip)]
    unbound: Diagnostics,
}

impl CodePlan {
    pub fn warnings(&self) -> Diagnostics {
        let warning = |Collision { units, symbols, paths }: &Collision| {
            let (units, places) = (quoted_list(units), quoted_list(symbols.iter().chain(paths)));
            Diagnostic::warning("scope-collision", format!("{units} are in one batch, and may each change {places}"))
                .help("do them one after the other, or give their contracts symbols or paths that do not meet")
        };
        self.unbound.iter().cloned().chain(self.collisions.iter().map(warning)).collect()
    }
}

impl Workspace {
    /// It adds the edges from units to symbols to `plan`. The graph is built only if a contract names a symbol.
    pub fn plan_code(&self, corpus: &Corpus, plan: &mut WorkPlan) -> Result<CodePlan> {
        let names_symbols = |contract: &Contract| !contract.symbols.is_empty() || !contract.allowed_symbols.is_empty();
        let graph = corpus.contracts.contracts.values().any(names_symbols).then(|| self.code_graph()).transpose()?;
        let (binder, mut code) = (graph.as_ref().map(Binder::new), CodePlan::default());
        for (binder, unit) in binder.iter().flat_map(|binder| plan.work_units.iter().map(move |unit| (binder, unit))) {
            for node in
                distinct(corpus.contracts_of(&unit.requirement).flat_map(|contract| bound_symbols(binder, contract)))
            {
                let target = binder.graph.target(node);
                plan.edges.push(Edge { from: unit.id.clone(), kind: EdgeKind::Binds, to: target.node_id.clone() });
                code.targets.entry(unit.id.clone()).or_default().push(target);
            }
        }
        for contract in unfinished_contracts(corpus) {
            let gap = |symbol: &Symbol| {
                let binder = binder.as_ref()?;
                let fault = binder.explain(symbol, &binder.bind(symbol).err()?, None);
                let warning = Diagnostic::warning(&fault.code, &fault.message).help("`intentc link` says more");
                Some(warning.at(symbol.span).in_source(&contract.source))
            };
            code.unbound.extend(contract.symbols.iter().filter_map(gap));
        }
        let units: BTreeMap<_, &str> =
            plan.work_units.iter().map(|unit| (&unit.requirement, unit.id.as_str())).collect();
        let (anything, mut paths) = (["**".to_owned()], None);
        for batch in &plan.batches {
            let mut claims: BTreeMap<&ContractId, Claim> = BTreeMap::new();
            for id in &batch.requirements {
                for contract in
                    corpus.contracts_of(id).filter(|contract| corpus.state(contract) != ContractState::Archived)
                {
                    let named = contract.symbols.iter().chain(&contract.allowed_symbols);
                    let claim = || Claim {
                        units: Vec::new(),
                        symbols: named.filter_map(|symbol| binder.as_ref()?.bind(symbol).ok()).flatten().collect(),
                        paths: if contract.limits_changes() { contract.allowed.patterns() } else { &anything },
                    };
                    claims.entry(&contract.id).or_insert_with(claim).units.push(units[id]);
                }
            }
            if claims.len() > 1 {
                let paths = match &mut paths {
                    Some(paths) => paths,
                    none => none.insert(tree::list(&self.root, self.repository()?)?),
                };
                code.collisions.extend(collisions(&claims.into_values().collect::<Vec<_>>(), graph.as_ref(), paths));
            }
        }
        Ok(code)
    }
}
