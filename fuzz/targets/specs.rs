//! Requirements, contracts and their records, with selectors, path patterns and banned text.
#![no_main]

use intentc_base::{Source, decode};
use intentc_fuzz::{show, shown};
use intentc_spec::contract::{self, Banned, Contracts, Grounding, PathSet, Selector};
use intentc_spec::governance::Records;
use intentc_spec::requirement::{Knowledge, Status};
use intentc_spec::{Corpus, graph::Graph, lint, plan::WorkPlan, units};

const TASK: &str = "spec: task\nname: Task\ninherits: fuzzed\n---\n## Intent\nIt.\n## Boundaries\n### Forbidden\n- ";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(source) = shown(decode("input", bytes)) else { return };
    let text = source.text();
    let at = |path: &str| Source::new(path, text);
    let bullet = Source::new("specs/bullet.spec.md", format!("{}{text}", TASK.replace("inherits: fuzzed\n", "")));
    let heir = Source::new("specs/heir.spec.md", format!("{TASK}secret/**"));
    let corpus = Corpus::new(
        Knowledge::read(vec![at("knowledge/requirements/a.md"), at("knowledge/guidance/a.md")]),
        Contracts::read(vec![at("specs/fuzzed.spec.md"), bullet, heir]),
        Records::read(vec![at("knowledge/governance/requirements/REQ-WEIGHT.toml")]),
    );
    [&corpus.knowledge.diagnostics, &corpus.contracts.diagnostics, &corpus.records.diagnostics]
        .into_iter()
        .for_each(show);
    [&lint::lint(&corpus), &contract::lint(&corpus, &["cargo-test"])].into_iter().for_each(show);
    Graph::of(&corpus).mermaid();
    WorkPlan::of(&corpus).text();
    units::work_units(&corpus);
    corpus.records.sealed().count();
    shown(intentc_intake::Record::read(&at("knowledge/sources/a.toml")));

    // No command rewrites a faulty document, or drafts from one.
    for requirement in corpus.knowledge.requirements.values().filter(|one| !corpus.knowledge.faulty.contains(&one.id)) {
        let moved = Source::new("knowledge/requirements/a.md", requirement.text_with_status(Status::Rejected));
        let moved = &Knowledge::read(vec![moved]).requirements[0];
        assert_eq!((moved.status, moved.hash()), (Some(Status::Rejected), requirement.hash()));
        let (path, draft) =
            contract::draft(requirement, &[&requirement.id], &corpus, &Grounding::default(), &|_| false);
        let drafted = Contracts::read(vec![Source::new(path, draft)]);
        assert!(!drafted.diagnostics.has_errors(), "{}", drafted.diagnostics);
    }
    for contract in corpus.contracts.contracts.values() {
        contract.allowed.covering("src/a.rs");
        contract.forbidden.covering("src/a.rs");
        contract.banned.iter().for_each(|banned| drop(banned.lines_in(text)));
    }

    let (first, rest) = text.split_once('\n').unwrap_or((text, text));
    if let Ok(paths) = PathSet::new(&[first.to_owned()]) {
        paths.covering(rest);
    }
    Banned { fragment: first.to_owned(), rule: String::new() }.lines_in(rest);
    let selector = Selector { test: first.to_owned(), package: None };
    let names: Vec<String> = rest.split(['\n', ':']).take(8).map(str::to_owned).collect();
    (selector.may_be_in(rest), selector.case_matcher()(&names, "[1]"), selector.names_definition(&names));
});
