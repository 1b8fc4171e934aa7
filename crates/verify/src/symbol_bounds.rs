//! Boundaries at the level of symbols.

use std::collections::HashMap;

use intentc_base::{Diagnostic, quoted_list};
use intentc_code::link::{Binder, Region};
use intentc_code::{Change, How, SymbolChange};
use intentc_spec::ContractId;
use intentc_spec::contract::{Contract, Symbol};

use crate::providers::Finding;

/// The symbols that some contracts allow and forbid, placed in one change.
pub struct SymbolBounds<'a> {
    change: &'a Change<'a>,
    by_file: HashMap<&'a str, Vec<SymbolChange>>,
    allowed: HashMap<&'a ContractId, Vec<Region>>,
    forbidden: HashMap<&'a ContractId, Vec<Region>>,
}

impl<'a> SymbolBounds<'a> {
    pub fn new(change: &'a Change<'a>, contracts: &[&'a Contract]) -> Result<SymbolBounds<'a>, Diagnostic> {
        let (before, now) = (Binder::new(&change.before), Binder::new(change.now));
        let (by_file, allowed, forbidden) = Default::default();
        let mut bounds = SymbolBounds { change, by_file, allowed, forbidden };
        for contract in contracts {
            type Place = fn(&Symbol, &Binder, &Binder) -> Result<Region, Diagnostic>;
            let regions = |symbols: &[Symbol], place: Place| -> Result<Vec<Region>, Diagnostic> {
                symbols.iter().map(|symbol| place(symbol, &before, &now)).collect()
            };
            bounds.allowed.insert(&contract.id, regions(&contract.allowed_symbols, Region::allowed)?);
            bounds.forbidden.insert(&contract.id, regions(&contract.forbidden_symbols, Region::forbidden)?);
        }
        for symbol in &change.symbols {
            bounds.by_file.entry(&change.graph_of(*symbol).file_of(symbol.node).path).or_default().push(*symbol);
        }
        Ok(bounds)
    }

    fn holds(&self, regions: &[Region], symbol: SymbolChange) -> bool {
        regions.iter().any(|region| region.holds(self.change, symbol))
    }

    fn describe(&self, symbol: SymbolChange) -> String {
        let id = &self.change.graph_of(symbol)[symbol.node].id;
        match symbol.how {
            How::Imports => format!("the imports of `{id}` were changed"),
            How::Rebound => format!("an import that `{id}` uses was changed"),
            how => format!("`{id}` was {how}"),
        }
    }

    /// Whether a symbol that the contract allows is, or was, in the file.
    pub fn allows_some_of(&self, contract: &Contract, path: &str) -> bool {
        self.allowed[&contract.id].iter().any(|region| region.meets(self.change, path))
    }

    /// What changed in the file beyond the symbols that the `tasks` allow, and the imports that those may need.
    pub(crate) fn excess(&self, tasks: &[&Contract], path: &str) -> Option<String> {
        if self.change.opaque.iter().any(|opaque| opaque == path) {
            return Some(INCOMPARABLE.to_owned());
        }
        let is_allowed = |symbol: &SymbolChange| tasks.iter().any(|task| self.holds(&self.allowed[&task.id], *symbol));
        let changes = self
            .by_file
            .get(path)
            .into_iter()
            .flatten()
            .filter(|symbol| !self.change.is_incidental(**symbol) && !is_allowed(symbol));
        let strays: Vec<String> = changes.take(12).map(|symbol| self.describe(*symbol)).collect();
        let allowed = quoted_list(tasks.iter().flat_map(|task| &task.allowed_symbols).map(|symbol| &symbol.path));
        (!strays.is_empty()).then(|| format!("in it {}; only {allowed} may change", strays.join(", ")))
    }

    /// Changes to what `contract` forbids, but for those that one of `others` allows and those in `settled` files.
    pub(crate) fn trespasses(
        &self,
        contract: &Contract,
        others: &[&Contract],
        is_settled: &dyn Fn(&str) -> bool,
    ) -> Vec<Finding> {
        let change = self.change;
        let mut findings = Vec::new();
        for (declared, region) in contract.forbidden_symbols.iter().zip(&self.forbidden[&contract.id]) {
            let finding = |what: String, path: Option<&str>, line: Option<u32>| Finding {
                message: format!("{what}, and {} forbids changes to `{}`", contract.id, declared.path),
                file: path.map(str::to_owned),
                line: line.map(|line| line as usize),
                column: None,
            };
            let inside: Vec<_> =
                change.symbols.iter().copied().filter(|symbol| region.holds(change, *symbol)).collect();
            for &symbol in &inside {
                let graph = change.graph_of(symbol);
                let path = graph.file_of(symbol.node).path.as_str();
                let allows = |other: &&Contract| {
                    let is_named =
                        other.allowed.covering(path).is_some() || self.holds(&self.allowed[&other.id], symbol);
                    is_named
                        && other.forbidden.covering(path).is_none()
                        && !self.holds(&self.forbidden[&other.id], symbol)
                };
                if !is_settled(path) && !others.iter().any(allows) {
                    findings.push(finding(self.describe(symbol), Some(path), Some(graph[symbol.node].line)));
                }
            }
            let unknown = change.opaque.iter().filter(|path| !is_settled(path) && region.meets(change, path));
            findings
                .extend(unknown.map(|path| finding(format!("{path} was changed, {INCOMPARABLE}"), Some(path), None)));
            if inside.is_empty() && region.is_redirected(change) {
                findings.push(finding(format!("`{}` now names something else", declared.path), None, None));
            }
        }
        findings
    }
}

const INCOMPARABLE: &str =
    "its symbols cannot be compared, since it does not parse, did not at the base, or was not committed as it was then";
