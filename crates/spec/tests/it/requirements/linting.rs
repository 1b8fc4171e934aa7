use intentc_spec::lint::lint;

use super::*;

#[test]
fn each_rule_finds_its_fault_in_one_document() {
    for (base, from, to, expected) in [
        (WEIGHT, "", "", ""),
        (CHINESE, "", "", ""),
        (WEIGHT, "status: accepted\n", "", "error status-missing"),
        (WEIGHT, "Lockers jam under heavy parcels.", "", "error missing-section"),
        (
            WEIGHT,
            "[REQ-WEIGHT-MAX] The locker MUST reject a parcel above 2000 grams.",
            "None.",
            "error missing-section",
        ),
        (WEIGHT, "Scenario:", "Rule: REQ-WEIGHT-MIN\nScenario:", "error unknown-rule"),
        (WEIGHT, "", "## Dependencies\n- REQ-GONE", "error dangling-dependency"),
        (WEIGHT, "", "## Child Requirements\n- REQ-GONE", "error dangling-child"),
        (WEIGHT, "status:", "supersedes: REQ-GONE\nstatus:", "error dangling-supersedes"),
        (WEIGHT, "", "## Dependencies\n- REQ-WEIGHT", "error dependency-cycle"),
        (WEIGHT, "", "## Child Requirements\n- REQ-WEIGHT", "error child-cycle"),
        (WEIGHT, "accepted", "superseded", "error no-replacement"),
        (WEIGHT, "title: \"Weight limit\"\n", "", "warning no-title"),
        (WEIGHT, "MUST reject", "rejects", "warning no-keyword"),
        (WEIGHT, "Then", "And", "warning no-then"),
        (WEIGHT, "- ticket 12", "", "warning no-source-trace"),
        (
            WEIGHT,
            &WEIGHT[WEIGHT.find("Scenario:").unwrap()..WEIGHT.find("## Source").unwrap()],
            "",
            "warning no-scenario",
        ),
        (WEIGHT, "above 2000 grams", "quickly", "warning vague-wording"),
        (WEIGHT, "above 2000 grams", "quickly, within 2 seconds", ""),
        (WEIGHT, "above 2000 grams", "marked \"user-friendly\" or `etc`", ""),
        (WEIGHT, "returns false", "is user-friendly", "warning vague-wording"),
        (CHINESE, "超过 2000 克的", "不合理的", "warning vague-wording"),
    ] {
        assert_eq!(codes(&lint(&corpus(&[edit(base, from, to)]))), expected, "{to}");
    }
}

#[test]
fn rules_look_across_documents() {
    let replacing = |name, status: &str, old| document(name, &format!("{status}\nsupersedes: REQ-{old}"), "");
    let parent = |name, status| document(name, status, "## Child Requirements\n- REQ-C\n");
    let (old, child) = (document("A", "superseded", ""), document("C", "accepted", ""));
    for (texts, expected) in [
        (vec![old.clone(), replacing("B", "accepted", "A")], ""),
        (vec![old.clone(), replacing("B", "superseded", "A"), replacing("C", "accepted", "B")], ""),
        (vec![old.clone(), replacing("B", "proposed", "A")], "warning replacement-proposed"),
        (vec![old.clone(), replacing("B", "rejected", "A")], "error no-replacement"),
        (
            vec![replacing("A", "superseded", "B"), replacing("B", "superseded", "A")],
            "error no-replacement, error no-replacement",
        ),
        (vec![parent("A", "accepted"), parent("B", "accepted"), child.clone()], "error two-parents"),
        (vec![parent("A", "rejected"), parent("B", "accepted"), child.clone()], ""),
        (vec![depending("A", "accepted", "REQ-B"), depending("B", "accepted", "REQ-A")], "error dependency-cycle"),
        (vec![child.clone(), child.replace("id: REQ-C", "id: REQ-D")], "warning shared-clause-id"),
    ] {
        assert_eq!(codes(&lint(&corpus(&texts))), expected, "{texts:?}");
    }
    assert_eq!(codes(&lint(&recording(corpus(&[old, child]), "REQ-A", Action::Superseded, Some("REQ-C")))), "");
}

#[test]
fn a_status_is_held_against_its_record() {
    let with = |text: String, records| codes(&lint(&Corpus::new(knowledge(&[text]), Default::default(), records)));
    let records = corpus(&[WEIGHT.to_owned()]).records;
    assert_eq!(with(WEIGHT.to_owned(), Records::default()), "warning not-accepted");
    assert_eq!(with(edit(WEIGHT, "MUST", "MUST NOT"), records.clone()), "warning acceptance-void");
    assert_eq!(with(edit(WEIGHT, "accepted", "deprecated"), records), "error status-edited");
}

#[test]
fn a_dangling_link_shows_its_line_and_the_nearest_id() {
    let found = lint(&corpus(&[WEIGHT.to_owned(), depending("LABEL", "accepted", "REQ-WIEGHT")])).to_string();
    assert!(found.contains("19 | - REQ-WIEGHT") && found.contains("did you mean `REQ-WEIGHT`?"), "{found}");
}
