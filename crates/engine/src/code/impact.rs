//! From a change to the symbols, tests and requirements that it may bear on.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use intentc_base::{Diagnostic, Diagnostics};
use intentc_code::link::Binder;
use intentc_code::{Change, Graph, Impact, Node, SymbolChange};
use intentc_spec::contract::{Contract, Selector};
use intentc_spec::{Corpus, RequirementId};
use intentc_verify::{Scope, Survey, tree};
use serde::Serialize;
use serde_json::{Value, json};

use super::{bound_symbols, bound_tests};
use crate::{Result, Workspace};

#[derive(Debug, Default, Serialize)]
pub struct ImpactReport {
    /// Symbols, each with `how` it changed.
    pub changed: Vec<Value>,
    /// Changed files that could not be compared symbol by symbol.
    pub files: Vec<String>,
    /// All that are affected, each with the one `through` which it is.
    pub symbols: Vec<Value>,
    pub tests: Vec<Value>,
    pub requirements: Vec<AffectedRequirement>,
    #[serde(skip)]
    pub warnings: Diagnostics,
}

#[derive(Debug, Serialize)]
pub struct AffectedRequirement {
    pub id: RequirementId,
    pub title: String,
    pub reasons: BTreeSet<String>,
}

fn unversioned() -> Diagnostic {
    Diagnostic::error("bad-base", "a change is measured from a commit, and this is not a git repository")
        .help("run `git init` and commit; `intentc code impact SYMBOL` needs no history")
}

impl Workspace {
    /// Of the change since HEAD, or since it forked from `base`; or, with `names`, of one to those symbols or files.
    pub fn impact(&self, names: &[String], base: Option<&str>) -> Result<ImpactReport> {
        let (corpus, graph) = (self.corpus(), self.code_graph()?);
        if !names.is_empty() {
            let binder = Binder::new(&graph);
            let named = names.iter().map(|name| self.symbols_named(&binder, name)).collect::<Result<Vec<_>>>()?;
            return Ok(report(&corpus, &binder, &graph.impact_of(&named.concat()), None));
        }
        let (repository, files) = (self.repository()?.ok_or_else(unversioned)?, tree::snapshot(&self.root)?);
        let base = base.map_or_else(|| repository.base_at_head(), |reference| repository.base_named(reference))?;
        let survey = Survey::new(&graph, Some(repository), &files);
        let change = survey.change_since(&base)?.ok_or_else(unversioned)?;
        Ok(report(&corpus, &survey.binder, &change.impact(), Some(&change)))
    }

    /// The symbols of a file, or the one symbol that a name means.
    fn symbols_named(&self, binder: &Binder, name: &str) -> Result<Vec<Node>> {
        let (graph, path) = (binder.graph, self.name_of_typed(Path::new(name)));
        match graph.files.iter().position(|file| file.path == path) {
            // Its module would bring in its submodules' files.
            Some(file) => Ok(graph.nodes_in(file).skip(usize::from(graph.nodes_in(file).count() > 1)).collect()),
            None => Ok(binder.one(name)?),
        }
    }

    /// The tests in scope that no change reaches, since the named base, or else since HEAD or any contract's base. A test that is not in the graph
    /// is never among them, and none is if a base is lost.
    pub(crate) fn unaffected<'c>(&self, scope: &Scope<'c>, survey: &Survey) -> Result<Vec<&'c Selector>> {
        let head = self.repository()?.ok_or_else(unversioned)?.base_at_head()?;
        let bases: BTreeSet<_> = scope.bases().chain(scope.base.is_none().then_some(&head)).collect();
        let mut reached = HashSet::new();
        for base in bases {
            let Some(change) = survey.change_since(base)? else { return Ok(Vec::new()) };
            reached.extend(change.impact().tests());
        }
        let is_clear = |selector: &&Selector| {
            let tests = survey.binder.tests(selector);
            !tests.is_empty() && !tests.iter().any(|test| reached.contains(test))
        };
        let scenarios = scope.contracts.iter().flat_map(|contract| &contract.scenarios);
        Ok(scenarios.flat_map(|bound| &bound.selector).filter(is_clear).collect())
    }
}

fn with(graph: &Graph, node: Node, key: &str, value: Value) -> Value {
    let mut symbol = graph.symbol_json(node);
    symbol[key] = value;
    symbol
}

fn report(corpus: &Corpus, binder: &Binder, impact: &Impact, change: Option<&Change>) -> ImpactReport {
    let graph = binder.graph;
    let before = change.map(|change| Binder::new(&change.before));
    let reasons = |contract: &Contract| {
        let symbols = bound_symbols(binder, contract).into_iter().filter_map(|node| match () {
            _ if impact.alters(node) => Some(format!("`{}` changes", graph[node].id)),
            _ => impact.reaches_into(node).then(|| format!("`{}` depends on what changes", graph[node].id)),
        });
        let tests = bound_tests(binder, contract).into_iter().filter(|test| impact.reaches(*test));
        let mut reasons: Vec<String> =
            symbols.chain(tests.map(|test| format!("its test `{}` is affected", graph[test].id))).collect();
        if let Some(before) = &before {
            let lost =
                contract.symbols.iter().filter(|symbol| binder.bind(symbol).is_err() && before.bind(symbol).is_ok());
            reasons.extend(lost.map(|symbol| format!("`{}` no longer binds", symbol.path)));
            let selectors = contract.scenarios.iter().flat_map(|bound| &bound.selector);
            let gone =
                selectors.filter(|selector| binder.tests(selector).is_empty() && !before.tests(selector).is_empty());
            reasons.extend(gone.map(|selector| format!("its test `{}` is gone", selector.test)));
        }
        reasons
    };
    let requirements = corpus.knowledge.requirements.values().map(|requirement| AffectedRequirement {
        id: requirement.id.clone(),
        title: requirement.title.clone(),
        reasons: corpus.contracts_of(&requirement.id).flat_map(reasons).collect(),
    });
    let changed = |change: &Change| {
        let one = |symbol: &SymbolChange| with(change.graph_of(*symbol), symbol.node, "how", json!(symbol.how));
        change.symbols.iter().map(one).collect()
    };
    let reached = |(node, through): &(Node, Option<Node>)| {
        with(graph, *node, "through", json!(through.map(|one| &graph[one].id)))
    };
    ImpactReport {
        changed: change.map(changed).unwrap_or_default(),
        files: change.map(|change| change.opaque.clone()).unwrap_or_default(),
        symbols: impact.reached.iter().map(reached).collect(),
        tests: impact.tests().map(|test| graph.symbol_json(test)).collect(),
        requirements: requirements.filter(|requirement| !requirement.reasons.is_empty()).collect(),
        warnings: graph.warnings.clone(),
    }
}
