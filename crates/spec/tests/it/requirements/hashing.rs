use proptest::prelude::*;

use super::*;

#[test]
fn the_hash_is_pinned() {
    assert_eq!(read(WEIGHT).hash().to_string(), "f7b8c829a8b8368b2c5cae3095d71ee1974e9566117b7e0340b0cce1b465244e");
}

#[test]
fn layout_and_bookkeeping_are_outside_the_hash() {
    let english = [
        ("---\nkind", "\u{feff}---\nkind"),
        ("status: accepted", "status: proposed\ntags: [a]\nsupersedes: REQ-OLD\nliveness: auto\nsource-file: a.md"),
        ("ticket 12", "ticket 13"),
        ("a parcel above", "a parcel\n  above"),
        ("MUST reject", "\nMUST reject"),
        ("[REQ-WEIGHT-MAX]", "1. **[REQ-WEIGHT-MAX]**"),
        ("2000 grams.", "2000 <!-- agreed --> grams.\n\n---\n<!-- source-id: 1.2 -->"),
        ("Scenario:", "### Scenario:"),
        ("Scenario:", "**Scenario:**"),
        ("Scenario: Heavy parcel is rejected", "**Scenario: Heavy parcel is rejected**"),
        ("Scenario: ", "scenario："),
        ("  When", "- **When**"),
        ("## Scenarios", "##scenarios:"),
        ("## Problem", "# Weight limit\n\n## Problem"),
        ("", "## Dependencies\nNone.\n## Open Questions\n- 无"),
    ];
    let chinese = [
        ("必须拒收", "必\n须拒收"),
        ("超过 2000", "超过\n2000"),
        ("超过当前", "超过\n当前"),
        ("场景: ", "### 场景："),
        ("当 快递柜", "当快递柜"),
        ("## Requirements", "## 需求"),
        ("会卡住", "会\n卡住"),
    ];
    for (base, edits) in [(WEIGHT, &english[..]), (CHINESE, &chinese[..])] {
        for (from, to) in edits {
            assert_eq!(read(&edit(base, from, to)).hash(), read(base).hash(), "{to}");
        }
    }
    let fenced = edit(&edit(WEIGHT, "Scenario:", "```gherkin\nScenario:"), "## Source", "```\n## Source");
    assert_eq!(read(&fenced).hash(), read(WEIGHT).hash());
}

#[test]
fn whatever_is_demanded_is_inside_the_hash() {
    let edits = [
        ("", ""),
        ("id: REQ-WEIGHT", "id: REQ-MASS"),
        ("Weight limit", "Mass limit"),
        ("status:", "liveness: n/a\nstatus:"),
        ("jam", "break"),
        ("MUST", "MUST NOT"),
        ("-MAX", "-MIN"),
        ("2000", "-2000"),
        ("2000 grams.", "\n5. Not more."),
        ("2000 grams.", "\n6. Not more."),
        ("## Requirements", "## Requirements\n### Only in winter"),
        ("2000 grams.", "2000 grams.\n```\nlimit = 1\n```"),
        ("Heavy parcel", "Big parcel"),
        ("Scenario:", "Rule: REQ-WEIGHT-MAX\nScenario:"),
        ("Then", "And"),
        ("false", "false\n  | a | b |"),
        ("false", "false\n  | a b |"),
        ("false", "false\n  \"\"\"\n  too heavy\n  \"\"\""),
        ("", "## Dependencies\n- REQ-A"),
        ("", "## Child Requirements\n- REQ-A"),
        ("", "## Open Questions\n- Why?"),
    ];
    let mut seen = std::collections::HashSet::new();
    for (from, to) in edits {
        assert!(seen.insert(read(&edit(WEIGHT, from, to)).hash()), "{to}");
    }
}

/// A document with a sentence in each place that holds one.
fn written(sentences: &[Vec<String>], gaps: &[&str], bullet: &str, line_end: &str) -> String {
    let mut gaps = gaps.iter().cycle();
    let mut sentence =
        |words: &Vec<String>| words.iter().flat_map(|word| [*gaps.next().unwrap(), word]).skip(1).collect::<String>();
    let [problem, first, second, given, then, question] = std::array::from_fn(|at| sentence(&sentences[at]));
    format!(
        "---\nkind: requirement\nid: REQ-A\n---\n## Problem\n{bullet}{problem}\n## Requirements\n{bullet}[A-1] {first}\n\
         {bullet}[A-2] {second}\n## Scenarios\nScenario: One\n{bullet}Given {given}\n{bullet}Then {then}\n\
         ## Open Questions\n{bullet}{question}\n"
    )
    .replace('\n', line_end)
}

fn sentences() -> impl Strategy<Value = Vec<Vec<String>>> {
    prop::collection::vec(prop::collection::vec("door|lamp,|and|when|MUST|2000|well-lit|shut\\.|柜门|关闭。", 1..7), 6)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_layout_changes_the_hash(
        sentences in sentences(),
        gaps in prop::collection::vec(prop::sample::select(&[" ", "  ", "\t", "\n", " \n    "][..]), 1..9),
        bullet in prop::sample::select(&["", "- ", "* ", "  + ", "\n1. ", "\n   "][..]),
        line_end in prop::sample::select(&["\n", "\r\n"][..]),
    ) {
        prop_assert_eq!(read(&written(&sentences, &gaps, bullet, line_end)).hash(), read(&written(&sentences, &[" "], "", "\n")).hash());
    }

    #[test]
    fn any_word_changes_the_hash(sentences in sentences(), which in 0..6usize, at in 0..7usize, word in "not|7|不", gap in " |\n") {
        let mut changed = sentences.clone();
        changed[which].insert(at.min(sentences[which].len()), word);
        prop_assert_ne!(read(&written(&changed, &[&gap], "", "\n")).hash(), read(&written(&sentences, &[&gap], "", "\n")).hash());
    }
}

#[test]
fn a_record_of_a_newer_format_or_hash_is_refused_by_its_version() {
    let requirement = super::read(super::WEIGHT);
    let subject = Subject::Requirement(requirement.id.clone());
    let text = Records::default().append(&subject, [super::entry(Action::Accepted, &requirement)]);
    for (from, to, words) in [
        ("\nversion = 1", "\nnew = 1\nversion = 2", "format version 2"),
        ("hash_version = 1", "hash_version = 2", "hash of version 2"),
        ("hash_version = 1", "hash_version = 1\nreplaced_by = '../a'", "not a requirement's id"),
    ] {
        let records = Records::read(vec![Source::new(subject.path(), text.replace(from, to))]);
        assert!(records.by_subject.is_empty() && records.diagnostics[0].message.contains(words), "{to}");
    }
}
