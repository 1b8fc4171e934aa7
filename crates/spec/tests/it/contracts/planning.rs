use intentc_base::Source;
use intentc_spec::Corpus;
use intentc_spec::contract::{Grounding, draft, symbol_providers};
use intentc_spec::governance::{Action, Entry, Records, Subject};
use intentc_spec::plan::WorkPlan;
use intentc_spec::requirement::Knowledge;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{TASK, codes, edited, read};

fn lint(corpus: &Corpus) -> intentc_base::Diagnostics {
    intentc_spec::contract::lint(corpus, &symbol_providers::BUILT_IN)
}

fn grounding() -> Grounding {
    Grounding {
        allowed: vec!["src/**".to_owned()],
        tests: vec![vec!["an_old_test".to_owned()]],
        ..Grounding::default()
    }
}

const SCENARIO: &str = "## Scenarios\nScenario: Heavy parcel is rejected\nGiven a\nWhen b\nThen c\n";

/// Accepted requirements, each an id without `REQ-` and its last sections.
fn corpus(requirements: &[(&str, &str)], contracts: &[(&str, &str)]) -> Corpus {
    let source = |(id, rest): &(&str, &str)| {
        let front = format!("---\nkind: requirement\nid: REQ-{id}\ntitle: T\nstatus: accepted\n---\n");
        let text = format!("{front}## Problem\nJams.\n## Requirements\n[REQ-{id}-MAX] It MUST stop.\n{rest}");
        Source::new(format!("knowledge/requirements/req-{id}.md"), text)
    };
    let knowledge = Knowledge::read(requirements.iter().map(source).collect());
    let mut records = Records::default();
    for (id, requirement) in &knowledge.requirements {
        records.append(
            &Subject::Requirement(id.clone()),
            [Entry::new(Action::Accepted, requirement.hash(), "a", "now", None)],
        );
    }
    Corpus::new(knowledge, read(contracts), records)
}

fn batches(plan: &WorkPlan) -> Vec<Vec<&str>> {
    plan.batches.iter().map(|batch| batch.requirements.iter().map(|id| &id.as_str()[4..]).collect()).collect()
}

#[test]
fn each_lint_fires_alone() {
    let cases: [(String, &[&str]); 10] = [
        (edited("- src/**", "- src/**\n### Symbols\n- rust-atlass: parcel::gone"), &["unknown-provider"]),
        (TASK.to_owned(), &[]),
        (TASK[..TASK.find("Scenario").unwrap()].to_owned(), &["no-scenario"]),
        (edited("Test: rejects_heavy_parcel", ""), &["no-selector"]),
        (edited("REQ-WEIGHT", "REQ-WEIGHT-MAX"), &["dangling-satisfies"]),
        (edited("---", "depends: [REQ-WEIGHT]\n---"), &["dangling-depends"]),
        (edited("---", "depends: [t]\n---"), &["circular-depends"]),
        (edited("rejects_", "pending_"), &["pending-selector"]),
        (format!("{TASK}## Questions\n- [x] Why?\n- How?\n"), &["contract-question"]),
        (edited("### Allowed Changes\n- src/**\n", ""), &["no-allowed-paths"]),
    ];
    for (text, expected) in cases {
        assert_eq!(codes(&lint(&corpus(&[("WEIGHT", SCENARIO)], &[("specs/t.spec", &text)]))), expected);
    }
}

#[test]
fn batches_follow_groups_and_contracts() {
    let after_group = format!("{SCENARIO}## Dependencies\n- REQ-G\n");
    let requirements =
        [("A", SCENARIO), ("B", &after_group), ("C", SCENARIO), ("G", "## Child Requirements\n- REQ-C\n")];
    let plan = WorkPlan::of(&corpus(&requirements, &[]));
    assert_eq!(batches(&plan), [vec!["A", "C"], vec!["B"]]);
    assert_eq!(plan.next.as_deref(), Some("intentc contract draft REQ-A"));
    let (a, b) = (edited("[REQ-WEIGHT]", "[REQ-A]\ndepends: [b]"), edited("WEIGHT", "B").replace("Heavy", "Odd"));
    let plan = WorkPlan::of(&corpus(&requirements, &[("specs/a.spec", &a), ("specs/b.spec", &b)]));
    assert_eq!(batches(&plan), [["C"], ["B"], ["A"]]);
    assert_eq!(
        codes(&plan.gaps),
        ["no-contract", "scenario-uncovered", "contract-not-accepted", "contract-not-accepted"]
    );
}

#[test]
fn the_drafts_of_a_long_chain_lint_and_plan() {
    let link = |n: usize| format!("{SCENARIO}## Dependencies\n- REQ-N{}\n- REQ-N{}\n", n - 1, n - 2);
    let chain: Vec<_> =
        (0..2000).map(|n| (format!("N{n}"), if n < 2 { SCENARIO.to_owned() } else { link(n) })).collect();
    let chain: Vec<_> = chain.iter().map(|(id, rest)| (id.as_str(), rest.as_str())).collect();
    let before = corpus(&chain, &[]);
    let drafts: Vec<_> = before
        .knowledge
        .requirements
        .values()
        .map(|one| draft(one, &[&one.id], &before, &grounding(), &|_| true))
        .collect();
    let after = corpus(&chain, &drafts.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
    assert!(after.contracts.diagnostics.is_empty() && !lint(&after).has_errors());
    let plan = WorkPlan::of(&after);
    assert_eq!(plan.batches.len(), 1999);
    assert_eq!(plan.next.as_deref(), Some("intentc contract accept specs/generated/task-req-n0-t.spec.md"));
}

const HOSTILE: &str = "(\n|\r| |## Boundaries|---|Scenario: x|Test: y|Do not use `z`|```|<!--|-->|[|*\"#当-]){0,6}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_draft_reads_back_and_its_text_stays_text(a in HOSTILE, b in HOSTILE) {
        let project = ("specs/project.spec.md", "spec: project\n---\n");
        let corpus = corpus(&[("A", SCENARIO)], &[project]);
        let mut requirement = corpus.knowledge.requirements[0].clone();
        (requirement.title, requirement.problem, requirement.clauses[0].text) = (a.clone(), b.clone(), a.clone());
        requirement.scenarios.push(requirement.scenarios[0].clone());
        (requirement.scenarios[0].name, requirement.scenarios[1].name) = (format!("一{a}"), format!("二{a}"));
        requirement.scenarios[0].steps[0].text = b;
        requirement.scenarios[0].steps[0].table = vec![vec![a]];
        let (path, text) = draft(&requirement, &[&requirement.id], &corpus, &grounding(), &|_| true);
        let read = read(&[project, (&path, &text)]);
        prop_assert!(!read.diagnostics.has_errors(), "{}", read.diagnostics);
        let contract = &read.contracts[1];
        prop_assert!(contract.scenarios.iter().map(|bound| bound.scenario.key()).eq(requirement.scenarios.iter().map(|one| one.key())));
        prop_assert_ne!(&contract.scenarios[0].selector, &contract.scenarios[1].selector);
        prop_assert!(contract.banned.is_empty() && contract.forbidden.patterns().is_empty() && contract.ancestors.len() == 1);
    }
}
