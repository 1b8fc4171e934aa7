use intentc_spec::graph::Graph;
use intentc_spec::lint::lint;
use intentc_spec::units::{UnitMode, UnitStatus, work_units};
use serde_json::json;

use super::*;

fn verdict(corpus: &Corpus, name: &str) -> String {
    let unit = &work_units(corpus)[&id(name)];
    format!("{:?} {}", unit.status, unit.reasons.join("; ")).trim().to_owned()
}

fn without_scenarios(text: &str) -> String {
    edit(text, &text[text.find("Scenario:").unwrap()..text.find("## Source").unwrap()], "")
}

#[test]
fn a_unit_waits_for_what_it_depends_on() {
    let plain = |name, status| document(name, status, "");
    let group = without_scenarios(&document("B", "accepted", "## Child Requirements\n- REQ-C\n"));
    for (mut texts, expected) in [
        (vec![plain("B", "accepted")], "Executable"),
        (vec![plain("B", "deprecated")], "Executable"),
        (vec![group.clone(), plain("C", "proposed")], "Executable"),
        (vec![plain("B", "superseded"), plain("C", "accepted\nsupersedes: REQ-B")], "Executable"),
        (vec![], "Blocked it depends on REQ-B, which is missing"),
        (vec![plain("B", "rejected")], "Blocked it depends on REQ-B, which is rejected"),
        (vec![plain("B", "proposed")], "Blocked it depends on REQ-B, which is proposed"),
        (vec![plain("B", "superseded")], "Blocked it depends on REQ-B, which is superseded with no valid replacement"),
        (vec![plain("B", "accepted"), plain("B", "accepted")], "Blocked it depends on REQ-B, which is blocked"),
        (vec![depending("B", "accepted", "REQ-C")], "Blocked it depends on REQ-B, which is blocked"),
        (
            vec![group + "## Dependencies\n- REQ-C\n", plain("C", "rejected")],
            "Blocked it depends on REQ-B, which waits for REQ-C",
        ),
        (
            vec![plain("B", "superseded"), plain("C", "proposed\nsupersedes: REQ-B")],
            "Blocked it depends on REQ-B, replaced by REQ-C, which is proposed",
        ),
    ] {
        texts.push(depending("A", "accepted", "REQ-B"));
        assert_eq!(verdict(&corpus(&texts), "REQ-A"), expected);
    }
}

#[test]
fn a_unit_is_judged_by_its_own_document() {
    for (text, mode, expected) in [
        (WEIGHT.to_owned(), UnitMode::LeafFull, "Executable"),
        (edit(WEIGHT, "accepted", "proposed"), UnitMode::LeafFull, "Informational it is proposed"),
        (edit(WEIGHT, "accepted", "deprecated"), UnitMode::LeafFull, "Informational it is deprecated"),
        (
            edit(WEIGHT, "", "## Open Questions\n- Why?"),
            UnitMode::BlockedQuestions,
            "Blocked it has an open question: Why?",
        ),
        (without_scenarios(WEIGHT), UnitMode::MissingScenarios, "Blocked it has no scenarios"),
        (
            edit(WEIGHT, "", "## Depends On"),
            UnitMode::LeafFull,
            "Blocked knowledge/requirements/r0.md has errors, or its id is used twice",
        ),
    ] {
        let corpus = corpus(&[text]);
        assert_eq!((work_units(&corpus)[0].mode, verdict(&corpus, "REQ-WEIGHT").as_str()), (mode, expected));
    }
    let unrecorded = Corpus::new(knowledge(&[WEIGHT.to_owned()]), Default::default(), Records::default());
    assert_eq!(work_units(&unrecorded)[0].status, UnitStatus::Blocked);
}

#[test]
fn the_backlog_is_not_scheduled() {
    let corpus = corpus(&[depending("A", "accepted", "REQ-B"), document("B", "accepted", "")]);
    let corpus = recording(corpus, "REQ-B", Action::Backlogged, None);
    assert_eq!(verdict(&corpus, "REQ-B"), "Informational it is in the backlog");
    assert_eq!(verdict(&corpus, "REQ-A"), "Blocked it depends on REQ-B, which is in the backlog");
}

#[test]
fn a_cycle_blocks_its_members_even_through_a_replacement() {
    let new = depending("C", "accepted\nsupersedes: REQ-B", "REQ-A, REQ-B");
    let corpus = corpus(&[depending("A", "accepted", "REQ-B"), document("B", "superseded", ""), new]);
    for name in ["REQ-A", "REQ-C"] {
        assert!(verdict(&corpus, name).starts_with("Blocked it is in a dependency cycle: `REQ-A`, `REQ-C`"));
    }
    assert_eq!(work_units(&corpus)[0].depends_on, [id("REQ-C")]);
}

#[test]
fn a_long_chain_needs_no_deep_stack_and_gives_short_reasons() {
    let link = |n: usize| depending(&format!("N{n}"), "accepted", &format!("REQ-N{}, REQ-N{}", n - 1, n - 2));
    let corpus = corpus(&(2..10_002).map(link).collect::<Vec<_>>());
    let units = work_units(&corpus);
    assert!(units.values().all(|unit| unit.status == UnitStatus::Blocked && unit.reasons.concat().len() < 100));
    assert_eq!((units.len(), lint(&corpus).len()), (10_000, 3));
    let graph = Graph::of(&corpus);
    assert_eq!((graph.text().len(), graph.mermaid().len()), (30_000, 30_003));
}

#[test]
fn the_graph_has_three_forms_in_which_a_title_stays_text() {
    let text = edit(&depending("A", "accepted", "REQ-END"), "Weight limit", "门\"] <b>\x1b");
    let graph = Graph::of(&corpus(&[text]));
    assert_eq!(graph.text(), ["REQ-A (accepted) 门\"] <b>\\u001b", "  depends on REQ-END (missing)"]);
    let node = "  n0[\"REQ-A (accepted)<br>门#34;#93; #60;b#62;#92;u001b\"]";
    assert_eq!(graph.mermaid(), ["flowchart TD", node, "  n1[\"REQ-END (missing)\"]", "  n0 -->|depends on| n1"]);
    let written = serde_json::to_value(&graph).unwrap();
    assert_eq!(written["edges"], json!([{ "from": "REQ-A", "kind": "depends_on", "to": "REQ-END" }]));
    assert_eq!(written["nodes"][0]["governance"], "accepted");
}
