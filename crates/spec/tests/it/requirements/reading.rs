use intentc_base::Severity;
use intentc_spec::requirement::Strength;
use proptest::prelude::*;

use super::*;

#[test]
fn what_is_not_understood_is_an_error_on_its_line() {
    let second = "Scenario: heavy  parcel is rejected (critical)\n  Then no\n## Source";
    for (from, to, code, line) in [
        ("status:", "stauts:", "unknown-key", 5),
        ("status: accepted", "status: acepted", "bad-value", 5),
        ("status:", "liveness: none\nstatus:", "bad-value", 5),
        ("status:", "depends_on: [REQ-A]\nstatus:", "unknown-key", 5),
        ("status:", "Status: proposed\nstatus:", "front-matter", 6),
        ("status:", "supersedes: [REQ-A, REQ-B]\nstatus:", "bad-id", 5),
        ("accepted\n---\n", "accepted\n", "front-matter", 1),
        ("kind: requirement", "kind: decision", "wrong-kind", 2),
        ("kind: requirement\n", "", "wrong-kind", 1),
        ("", "## Depends On\n- REQ-A", "unknown-section", 18),
        ("", "### Dependancies\n- REQ-A", "unknown-section", 18),
        ("", "**Depends On:**\n- REQ-A", "unknown-section", 18),
        ("", "## Open Question\n- Why?", "unknown-section", 18),
        ("", "## Open Questions (for legal)\n- Why?", "unknown-section", 18),
        ("## Scenarios", "## Scenario", "unknown-section", 11),
        ("## Scenarios", "## Acceptance Criteria", "unknown-section", 11),
        ("## Scenarios", "## 验收标准", "unknown-section", 11),
        ("", "## requirements\nThe lamp MUST light.", "repeated-section", 18),
        ("", "## Notes\nThe lamp MUST light.", "misplaced-rule", 19),
        ("", "## Notes\n### Scenario: Lamp", "misplaced-rule", 19),
        ("", "Scenario: Lamp\n  Given a lamp", "misplaced-rule", 18),
        ("", "Senario: Lamp\n  Given a lamp", "misplaced-rule", 19),
        ("", "[REQ-WEIGHT-MIN] 快递柜不得接收空包裹。", "misplaced-rule", 18),
        ("## Source", "[REQ-WEIGHT-MIN] It MUST weigh.\n## Source", "misplaced-rule", 16),
        ("## Scenarios\n", "", "misplaced-rule", 11),
        ("## Scenarios", "[req-weight-max] It MUST weigh.\n## Scenarios", "duplicate-clause", 11),
        ("## Scenarios", "[REQ-WEIGHT-MIN]\n## Scenarios", "empty-clause", 11),
        ("## Source", second, "duplicate-scenario", 16),
        ("Scenario: ", "Senario: ", "bad-scenario", 12),
        ("## Source", "Senario: Light\n  Then yes\n## Source", "bad-scenario", 16),
        ("## Source", "Scenario Light\n  Then yes\n## Source", "bad-scenario", 16),
        ("## Source", "### Light\n  Then yes\n## Source", "bad-scenario", 17),
        ("Scenario: Heavy parcel is rejected\n", "", "bad-scenario", 12),
        ("Scenario: ", "Scenario Outline: ", "bad-scenario", 12),
        ("When", "Wehn", "bad-scenario", 14),
        ("  Given", "  Test: heavy\n  Given", "bad-scenario", 13),
        ("", "## Dependencies\n- the scales", "bad-link", 19),
        ("", "## Dependencies\n- REQ-A\nthe scales", "bad-link", 20),
        ("", "## Dependencies\n- REQ-1.2", "bad-link", 19),
        ("## Scenarios", "<!-- later\n## Scenarios", "unclosed", 11),
        ("## Scenarios", "```\n## Scenarios", "unclosed", 11),
    ] {
        for line_end in ["\n", "\r\n"] {
            let knowledge = knowledge(&[edit(WEIGHT, from, to).replace('\n', line_end)]);
            let fault = knowledge.diagnostics.iter().find(|found| found.severity == Severity::Error).expect(to);
            let at = fault.source.as_ref().unwrap().line_and_column(fault.span.unwrap().start).0;
            assert_eq!((fault.code.as_str(), at), (code, line), "{to}");
            assert!(knowledge.faulty.contains(&id("REQ-WEIGHT")) && knowledge.requirements.len() == 1, "{to}");
        }
    }
}

#[test]
fn what_does_not_count_gets_a_warning() {
    for (from, to, expected) in [
        ("status:", "owner: depot\nstatus:", "warning unknown-key"),
        ("## Scenarios", "<!--\n[REQ-WEIGHT-MIN] It MUST weigh.\n-->\n## Scenarios", "warning unread-text"),
        ("", "## Notes\n```\nScenario: A sample\n```", "warning unread-text"),
        ("", "## Related\n- REQ-A", "warning unread-text"),
        ("", "## Dependencies\n- REQ-A, or else REQ-B", "warning unread-text"),
        ("", "## Notes\nGiven the cost, we wait.\nExample: none yet", ""),
        ("status:", "source: x\nsource-id: 1\nsource-file: a.md\nsource-hash: 0\nstatus:", ""),
    ] {
        assert_eq!(codes(&knowledge(&[edit(WEIGHT, from, to)]).diagnostics), expected, "{to}");
    }
}

#[test]
fn links_are_told_from_remarks() {
    for (lines, expected) in [
        ("- REQ-A (a must-have)", "REQ-A"),
        ("- REQ-A must-have, and a\n  well-known one\n* `req-b`: too", "REQ-A REQ-B"),
        ("REQ-A, REQ-B and REQ-C.\nREQ-A", "REQ-A REQ-B REQ-C"),
        ("1. [REQ-A](req-a.md)\n2. **REQ-B**、REQ-C（必需）", "REQ-A REQ-B REQ-C"),
        ("REQ-A (first)\n  REQ-B (second)", "REQ-A REQ-B"),
        ("- None.", ""),
        ("无", ""),
    ] {
        let requirement = read(&format!("{WEIGHT}## Dependencies\n{lines}\n"));
        let ids: Vec<_> = requirement.dependencies.iter().map(|link| link.id.as_str()).collect();
        assert_eq!(ids.join(" "), expected);
    }
}

#[test]
fn questions_are_counted() {
    for (lines, count) in [
        ("- 无", 0),
        ("None.", 0),
        ("- None.\n- Why?", 1),
        ("None of us knows.", 1),
        ("- Why\n  so?\nHm\n- How?", 2),
        ("Why?\nHow?", 2),
    ] {
        assert_eq!(read(&format!("{WEIGHT}## Open Questions\n{lines}\n")).open_questions.len(), count, "{lines}");
    }
}

#[test]
fn clauses_are_split_and_weighed() {
    use Strength::*;
    for (lines, expected) in [
        ("A MUST\nNOT go.\nB SHALL go.", &[MustNot, Must][..]),
        ("1. A MAY go\n2. B is NOT RECOMMENDED", &[May, ShouldNot]),
        ("* [A-1] A SHOULD hold:\n  * one\n  * two\n* B SHOULD NOT go.", &[Should, ShouldNot]),
        ("[A-1] 柜门不\n得自行打开。\n【A-2】柜门不应该响。\n[A-3] 柜门MUST关闭。", &[MustNot, ShouldNot, Must]),
        ("[A-1] A MUST print:\n```\n## Notes\n[A-2] B MAY go.\n```", &[Must]),
    ] {
        let text = edit(WEIGHT, "[REQ-WEIGHT-MAX] The locker MUST reject a parcel above 2000 grams.", lines);
        let strengths: Vec<_> = read(&text).clauses.iter().map(|clause| clause.strength.unwrap()).collect();
        assert_eq!(strengths, expected, "{lines}");
    }
}

#[test]
fn rules_tables_and_origins_are_kept() {
    let text = edit(WEIGHT, "Scenario:", "Rule: req-weight-max — The limit\nScenario:");
    let text = edit(&text, "  When", "  | grams | fits |\n  |---|---|\n  | 2001 | no |\n  When");
    let requirement = read(&edit(&text, "status:", "source-file: docs/prd.md\ntags:\n  - a\n  - b\nstatus:"));
    assert_eq!(requirement.scenarios[0].rule.as_deref(), Some("REQ-WEIGHT-MAX"));
    assert_eq!(requirement.scenarios[0].steps[0].table, [["grams", "fits"], ["2001", "no"]]);
    assert_eq!(requirement.imported_from.as_deref(), Some("docs/prd.md"));
    assert_eq!(requirement.tags, ["a", "b"]);
}

#[test]
fn an_id_used_twice_is_faulty() {
    let knowledge = knowledge(&[WEIGHT.to_owned(), WEIGHT.replace("id: REQ-WEIGHT", "id: req-weight")]);
    assert_eq!(codes(&knowledge.diagnostics), "error duplicate-id");
    assert!(knowledge.faulty.contains(&id("REQ-WEIGHT")));
    assert_eq!(knowledge.requirements[0].source.name(), "knowledge/requirements/r0.md");
}

#[test]
fn folders_and_file_names_count() {
    let knowledge = Knowledge::read(vec![
        Source::new("knowledge/decisions/adr-7-scales.md", "---\n---\n## Context\n## Decision\n## Consequences\n"),
        Source::new("knowledge/guidance/weight.md", WEIGHT),
        Source::new("knowledge/requirements/empty.md", ""),
    ]);
    assert_eq!(codes(&knowledge.diagnostics), "error wrong-kind, error front-matter, error bad-id");
    assert_eq!((knowledge.other_ids, knowledge.faulty), ([id("ADR-7")].into(), [id("REQ-WEIGHT")].into()));
    assert!(Knowledge::wants("knowledge/requirements/doors/a.MD"));
    for path in
        ["requirements/README.md", "proposals/a-template.md", "context/a.md", "governance/requirements/A-1.toml"]
    {
        assert!(!Knowledge::wants(&format!("knowledge/{path}")), "{path}");
    }
}

#[test]
fn an_edit_keeps_every_other_byte() {
    for line_end in ["\n", "\r\n"] {
        let text = |status: &str| {
            format!("\u{feff}{WEIGHT}status: accepted")
                .replacen("status: accepted\n", status, 1)
                .replace('\n', line_end)
        };
        for (before, after) in [
            ("status: accepted\n", "status: rejected\n"),
            ("Status :  \"Accepted\" \n", "Status :  \"rejected\" \n"),
            ("status:\n", "status: rejected\n"),
            ("", "status: rejected\n"),
        ] {
            assert_eq!(read(&text(before)).text_with_status(Status::Rejected), text(after));
        }
        assert_eq!(read(&text("")).text_superseding(&id("REQ-OLD")), text("supersedes: REQ-OLD\n"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_text_causes_a_panic(edits in prop::collection::vec((0..400usize, "([-*#|`\":：\\[\\]\n\r 1.当é]|<!--|-->|```|---|\n## Dependencies\n){1,6}"), 1..8)) {
        for base in [WEIGHT, CHINESE] {
            let mut text = base.to_owned();
            edits.iter().for_each(|(at, piece)| text.insert_str(text.floor_char_boundary(*at), piece));
            let corpus = corpus(&[text]);
            prop_assert!(corpus.knowledge.requirements.len() == 1 || corpus.knowledge.diagnostics.has_errors());
            let _ = (corpus.knowledge.diagnostics.to_string(), intentc_spec::lint::lint(&corpus).to_string());
            corpus.knowledge.requirements.values().for_each(|it| drop(it.text_with_status(Status::Rejected)));
        }
    }
}
