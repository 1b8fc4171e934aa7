use std::path::Path;

use intentc_base::Source;
use intentc_spec::contract::{Contracts, Shelf};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{TASK, codes, edited, read, sound};

#[test]
fn a_fault_is_named_at_its_line() {
    let (test, last, path) = ("  Test: rejects_heavy_parcel", "returns false", "- src/**");
    let cases = [
        (last, "x\nScenario: heavy  parcel is rejected\nTest: b", "duplicate-scenario", 16),
        (test, "Test: a\nTest: b", "repeated-key", 13),
        ("Scenario:", "Senario: Empty\nTest: a\nScenario:", "unknown-key", 11),
        (last, "x\nSenario: Light\nTest: b", "unknown-key", 16),
        (last, "x\nScenario Outline: Light\nTest: b", "unknown-key", 16),
        (last, "x\n\nLight parcels\nTest: b", "outside-scenario", 18),
        (last, "x\n## Notes", "unknown-heading", 16),
        (last, "x\n```", "unclosed-fence", 16),
        (last, "x\n<!-- hidden", "unclosed-comment", 16),
        (test, "Test: a\nReview: humna", "bad-value", 13),
        (test, "Test: a\nDepends: Nothing", "unknown-scenario", 13),
        (test, "Test:", "bad-selector", 12),
        (test, "Test: a, b", "bad-selector", 12),
        (test, "Test:\nFiltre: a", "bad-selector", 12),
        (test, "Test: a\nTimeout: 5", "unknown-key", 13),
        ("---", "inherit: project\n---", "unknown-key", 4),
        ("---", "risk: Z\n---", "bad-value", 4),
        ("---", "satisfies: [REQ-B]\n---", "repeated-key", 4),
        ("---", "inherits: safty\n---", "unknown-parent", 4),
        ("---", "inherits: task\n---", "inheritance-loop", 4),
        ("## Boundaries\n", "", "misplaced-rule", 7),
        ("## Completion Criteria", "## Out of Scope", "misplaced-rule", 11),
        (path, "- src/**\n### Off limits\n- secret/**", "unknown-heading", 10),
        (path, "- src/**\n\nKeep out of these\n\n- secret/**", "unknown-heading", 11),
        (path, "- only the parser", "no-path", 8),
        (path, "- src/** (except src/keys.rs)", "bad-path", 9),
        (path, "- secret/** must not change", "bad-path", 9),
        (path, "- ../other/**", "bad-path", 9),
        (path, "- src/**\n### Forbidden\n- rust-atlass: parcel::gone", "unknown-provider", 11),
        (path, "- src/**\n### Forbidden\n- rust-atlas: parcel::a, parcel::b", "bad-symbol", 11),
        (path, "- rust-atlas: parcel::*", "bad-symbol", 9),
        (path, "- src/**\n### Forbidden\n- rust: `parcel::a` and `parcel::b`", "bad-symbol", 11),
        (path, "- src/**\n### Forbidden\n- Do not change `parcel::a` or `parcel::b`", "bad-symbol", 11),
        (path, "- src/**\n### Forbidden\n- python: cart.P, cart.Q", "bad-symbol", 11),
        (path, "- src/**\n### Forbidden\n- python: cart.R must not change", "bad-symbol", 11),
        (path, "- src/**\n### Forbidden\n- `parcel::b`", "bad-symbol", 11),
        (path, "- src/**\n### Symbols\n- rust: parcel::k (main), parcel::b", "bad-symbol", 11),
        (path, "- src/**\n### Symbols\n- rust-atlas: `parcel::a`, `parcel::b`", "bad-symbol", 11),
        (path, "- src/**\n## Constraints\n- line ratio <= 3", "rule-not-enforced", 11),
    ];
    for (from, to, code, line) in cases {
        let read = read(&[("specs/task.spec.md", &edited(from, to))]);
        assert_eq!((read.contracts.len(), read.faulty.len()), (0, 1), "{to}");
        let fault = &read.diagnostics[0];
        let at = fault.source.as_ref().unwrap().line_and_column(fault.span.unwrap().start).0;
        assert_eq!((fault.code.as_str(), at), (code, line), "{to}\n{}", read.diagnostics);
    }
}

#[test]
fn no_scenario_is_lost() {
    for more in [
        "**Scenario:** Empty\n**Test:** `b`",
        "Decisions about empty parcels follow.\nScenario: Empty\nTest: b",
        "```gherkin\nScenario: Empty\nTest:\n  Package: p\n  Filter: b\n```",
        "## 完成条件\n### 场景：空包裹\n测试：b\n假设没有重量",
    ] {
        let scenarios = sound(&format!("{TASK}{more}\nReview: human")).scenarios;
        let tests: Vec<_> =
            scenarios.iter().map(|bound| (&*bound.selector.as_ref().unwrap().test, bound.needs_review)).collect();
        assert_eq!(tests, [("rejects_heavy_parcel", false), ("b", true)], "{more}");
    }
}

#[test]
fn rules_come_down() {
    let org = "spec: org\n---\n## Constraints\n### Must Not\n- Do not use `.unwrap()`\n";
    let project = "spec: project\ninherits: org\n---\n## Boundaries\n- secret/\n### Allowed Changes\n- lib/\n";
    let task = edited("---", "inherits: project\n---");
    let with = |org: &str, task: &str| {
        read(&[
            ("specs/org-spec.spec", org),
            ("specs/project.spec.md", project),
            (".agent-spec/archive/specs/t.spec", task),
        ])
    };
    let all = with(org, &task);
    let child = &all.contracts[2];
    assert_eq!(codes(&all.diagnostics), ["allowed-not-inherited"]);
    assert_eq!((child.shelf, child.ancestors.len(), &*child.banned[0].fragment), (Shelf::Archive, 2, ".unwrap()"));
    assert_eq!(child.forbidden.covering("secret/key"), Some("secret/"));
    assert_ne!(child.hash, with(&org.replace("unwrap", "clone"), &task).contracts[2].hash);
    assert_eq!(
        with(org, &task.replace("### Allowed Changes\n- src/**\n", "")).contracts[2].allowed.patterns(),
        ["lib/"]
    );
    assert_eq!(with("spec: orc\n---\n", &task).faulty.len(), 3);
}

#[test]
fn only_a_roadmap_copy_gives_way() {
    let with = |path| read(&[(path, TASK), ("specs/t.spec.md", TASK)]);
    assert_eq!(with("specs/roadmap/t.spec.md").contracts[0].shelf, Shelf::Current);
    assert_eq!(with("specs/generated/t.spec").faulty.len(), 1);
}

#[test]
fn the_hash_is_pinned() {
    assert_eq!(sound(TASK).hash.short(), "c8a5e296b75d");
}

const LAYOUT: [(&str, &str); 9] = [
    ("spec: task", "\u{feff}---\nspec: task"),
    ("name: \"Weight limit\"", "name: Other\ntags: [done]\nestimate: 2d\nlang: en"),
    (" [REQ-WEIGHT]", "\n  - req-weight"),
    ("parcels above", "parcels\nabove"),
    ("- src/**", "\n1. src/** <!-- why -->\n"),
    ("of 2001", "of\n      2001"),
    ("  Test: rejects_heavy_parcel", "Test:\n\tFilter: `rejects_heavy_parcel`"),
    ("Scenario:", "<!-- a\nb -->\n### Scenario:"),
    ("\n", "\r\n"),
];
const MEANING: [(&str, &str); 9] = [
    ("spec: task", "spec: project"),
    ("satisfies", "risk: A\nsatisfies"),
    ("satisfies", "depends: [a]\nsatisfies"),
    ("2000", "9000"),
    ("src/", "lib/"),
    ("## Completion", "### Forbidden\n- a/\n## Completion"),
    ("rejects_", "takes_"),
    ("  When", "Review: human\nWhen"),
    ("false", "false\n| 1 |"),
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_hash_follows_meaning_and_not_layout(chosen in any::<[bool; 9]>(), change in 0..MEANING.len()) {
        let edits = LAYOUT.iter().zip(chosen).filter(|(_, chosen)| *chosen);
        let text = edits.fold(TASK.to_owned(), |text, ((from, to), _)| text.replace(from, to));
        prop_assert_eq!(sound(&text).hash, sound(TASK).hash);
        prop_assert_ne!(sound(&text.replace(MEANING[change].0, MEANING[change].1)).hash, sound(TASK).hash);
    }

    #[test]
    fn any_text_is_read_or_refused(text in "(\n|\n- |\n### Forbidden\n|No |Do not use |modify |src/|[-*`(){}\\[\\],.:|\\\\ aé不（]){0,30}") {
        let read = read(&[("specs/t.spec", &edited("- src/**", &text))]);
        prop_assert_eq!(read.contracts.is_empty(), read.diagnostics.has_errors());
        for contract in read.contracts.values() {
            prop_assert!(contract.banned.iter().all(|banned| banned.lines_in("").is_empty()));
            contract.forbidden.covering("a").or(contract.allowed.covering("a"));
        }
    }
}

fn contracts_under(root: &Path, folder: &str, found: &mut Vec<Source>) {
    for entry in std::fs::read_dir(root.join(folder)).unwrap().map(Result::unwrap) {
        let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            contracts_under(root, &path, found);
        } else if Contracts::wants(&path) {
            found.push(Source::new(path, std::fs::read_to_string(entry.path()).unwrap()));
        }
    }
}

#[test]
fn a_real_workspace_opens_with_its_counts() {
    let Some(data) = std::env::var_os("INTENTC_DATA") else { return println!("skipped: INTENTC_DATA is not set") };
    let root = Path::new(&data).join("agent-spec-workspace");
    let mut sources = Vec::new();
    for folder in ["specs", ".agent-spec/archive/specs"].iter().filter(|folder| root.join(folder).exists()) {
        contracts_under(&root, folder, &mut sources);
    }
    let read = Contracts::read(sources);
    println!("{}", read.diagnostics);
    assert!(!read.diagnostics.has_errors());
    let counts = std::fs::read_to_string(root.join("counts.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = counts.lines().map(|row| row.split('\t').collect()).collect();
    assert_eq!(read.contracts.len(), 74, "all but the roadmap's copy");
    for contract in read.contracts.values() {
        let row = rows.iter().find(|row| row[1] == contract.source.name()).unwrap();
        let bound = contract.scenarios.iter().filter(|bound| bound.selector.is_some()).count();
        let found = [
            contract.scenarios.len(),
            bound,
            contract.allowed_bullets,
            contract.forbidden_bullets,
            contract.symbols.len(),
        ];
        assert_eq!(found, [5, 7, 8, 9, 10].map(|column| row[column].parse::<usize>().unwrap()), "{}", row[1]);
        assert!(contract.allowed.patterns().len() >= contract.allowed_bullets, "{}", row[1]);
    }
}

#[test]
fn a_symbol_is_read_however_it_is_typed() {
    for bullet in [
        "rust-atlas: parcel::a",
        "**Rust**: **parcel::a**",
        "`rust-atlas: parcel::a`",
        "rust-atlas: `parcel::a` (the limit)",
        "rust-atlas: parcel::a.",
        "rust-atlas: parcel::a # the limit",
        "Do not modify `parcel::a`",
        "Do not change rust-atlas: parcel::a",
    ] {
        let read =
            read(&[("specs/task.spec.md", &edited("- src/**", &format!("- src/**\n### Forbidden\n- {bullet}")))]);
        assert!(read.diagnostics.is_empty(), "{bullet}: {}", read.diagnostics);
        let symbols = serde_json::json!(read.contracts[0].forbidden_symbols);
        assert_eq!(symbols, serde_json::json!([{"provider": "rust-atlas", "path": "parcel::a"}]), "{bullet}");
    }
}
