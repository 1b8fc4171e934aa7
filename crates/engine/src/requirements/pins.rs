//! The bodies of bound tests, as an acceptance or an archiving records them.

use std::collections::BTreeMap;

use intentc_base::{Diagnostic, Hash, quoted_list};
use intentc_code::Bodies;
use intentc_code::link::Binder;
use intentc_spec::Corpus;
use intentc_spec::contract::{Contract, Selector};
use intentc_spec::governance::Subject;

use crate::{Result, Workspace};

/// By selector.
pub(super) type Pins = BTreeMap<String, Hash>;

fn pinned<'c>(corpus: &'c Corpus, contract: &Contract, selector: &str) -> Option<&'c Hash> {
    corpus.records.get(&Subject::Contract(contract.id.clone()))?.pins()?.get(selector)
}

impl Workspace {
    /// For each of the `contracts`. A test that is missing for now keeps the pin that it had.
    pub(super) fn pins(&self, corpus: &Corpus, contracts: &[&Contract]) -> Result<Vec<Pins>> {
        if contracts.is_empty() {
            return Ok(Vec::new());
        }
        let graph = self.code_graph()?;
        let (binder, mut bodies) = (Binder::new(&graph), Bodies::new(&graph));
        let mut pin = |contract: &Contract, selector: &Selector| {
            let name = selector.to_string();
            let body = bodies.hash(&binder.tests(selector)).or(pinned(corpus, contract, &name).copied());
            Some((name, body?))
        };
        Ok(contracts.iter().map(|one| one.selectors().filter_map(|selector| pin(one, selector)).collect()).collect())
    }
}

pub(super) fn repinned(corpus: &Corpus, contract: &Contract, now: &Pins) -> Option<Diagnostic> {
    let has_changed = |(name, body): &(&String, &Hash)| pinned(corpus, contract, name).is_some_and(|old| old != *body);
    let changed: Vec<&String> = now.iter().filter(has_changed).map(|(name, _)| name).collect();
    let message = format!("this also accepts the new body of {}", quoted_list(&changed));
    (!changed.is_empty()).then(|| Diagnostic::warning("test-repinned", message).in_source(&contract.source))
}
