//! The human gate.

use crate::parcel::*;
use crate::sandbox::*;

fn transition(parcel: &Parcel, exit: i32, more: &[&str]) -> serde_json::Value {
    parcel.json(exit, &[&["req", "transition", "REQ-WEIGHT", "--to"], more].concat())
}

#[test]
fn editing_accepted_text_voids_the_acceptance_until_it_is_given_again() {
    let parcel = Parcel::new();
    parcel.edit(REQUIREMENT, "status: accepted", "status: proposed");
    transition(&parcel, 0, &["accepted"]);
    parcel.commit();
    parcel.edit(REQUIREMENT, "MUST reject", "MUST NOT reject");
    parcel.json(0, &["init", "--adopt"]);
    parcel.fails("acceptance-void");
    assert_eq!(parcel.axes("REQ-WEIGHT"), "proposed active unproven");
    transition(&parcel, 0, &["accepted", "--reason", "new rule"]);
    assert_eq!(codes(&parcel.passes()), "contract-older");
    let entry = parcel.json(0, &["req", "status", "REQ-WEIGHT"])["history"][1].take();
    assert_eq!([&entry["action"], &entry["by"], &entry["reason"]], ["accepted", "tester", "new rule"]);
}

#[test]
fn a_changed_scenario_needs_its_contract_accepted_again() {
    let parcel = Parcel::new();
    parcel.edit(REQUIREMENT, "2001 grams", "1001 grams");
    transition(&parcel, 0, &["accepted"]);
    parcel.fails("scenario-changed");
    parcel.json(0, &["contract", "accept", CONTRACT]);
    parcel.passes();
}

#[test]
fn no_edit_by_hand_takes_a_requirement_out_of_the_gate() {
    let edits = [
        ("status: accepted", "status: deprecated", "status-edited"),
        ("status: accepted", "status: rejected", "status-edited"),
        ("status: accepted", "status: superseded", "replacement"),
        ("status: accepted\n", "", "status-missing"),
        ("status: accepted", "status: accepted\nliveness: n/a", "acceptance-void"),
    ];
    for (old, new, cause) in edits {
        let parcel = Parcel::new();
        parcel.edit(REQUIREMENT, old, new);
        parcel.attempt(&["init", "--adopt"]);
        parcel.fails(cause);
    }
}

#[test]
fn a_subject_in_history_cannot_vanish_or_be_adopted_afresh() {
    let parcel = Parcel::new();
    parcel.remove(REQUIREMENT);
    parcel.fails("subject-removed");
    parcel.git(&["checkout", "-q", "."]);
    parcel.git(&["rm", "-rq", "knowledge/governance"]);
    parcel.commit();
    for command in [&["init", "--adopt"][..], &["contract", "accept", CONTRACT], &["verify"]] {
        assert_names(&parcel.json(1, command), "record-removed");
    }
}

#[test]
fn a_status_moves_only_along_the_allowed_ways() {
    let parcel = Parcel::new();
    for refused in ["proposed", "rejected", "superseded"] {
        assert_eq!(codes(&transition(&parcel, 1, &[refused])), "bad-transition");
    }
    parcel.json(1, &["req", "transition", "REQ-WEIGHT", "REQ-NONE", "--to", "deprecated"]);
    parcel.passes();
    transition(&parcel, 0, &["deprecated"]);
    assert!(parcel.read(REQUIREMENT).contains("status: deprecated"));
    assert!(parcel.axes("REQ-WEIGHT").starts_with("deprecated") && parcel.axes("REQ-WEIGHT").ends_with("honored"));
    transition(&parcel, 1, &["accepted"]);
}

#[test]
fn a_superseded_requirement_is_no_longer_checked() {
    let parcel = Parcel::new();
    parcel.add_label("");
    parcel.add_failing_test();
    parcel.edit(CONTRACT, "rejects_heavy_parcel", "refuses_empty_parcel");
    parcel.try_to_accept();
    parcel.fails("assertion failed");
    parcel.json(1, &["req", "supersede", "REQ-WEIGHT", "--by", "REQ-WEIGHT"]);
    parcel.json(0, &["req", "supersede", "REQ-WEIGHT", "--by", "req-label"]);
    parcel.passes();
    assert_eq!(parcel.axes("REQ-WEIGHT"), "superseded unplanned n/a");
    parcel.json(1, &["req", "supersede", "REQ-LABEL", "--by", "REQ-WEIGHT"]);
}

#[test]
fn the_backlog_fails_nothing_until_work_starts() {
    let parcel = Parcel::new();
    parcel.write("knowledge/requirements/req-label.md", parcel.read(REQUIREMENT).replace("REQ-WEIGHT", "REQ-LABEL"));
    parcel.json(0, &["req", "transition", "REQ-LABEL", "--to", "accepted"]);
    parcel.fails("REQ-LABEL is unproven");
    parcel.json(0, &["req", "transition", "REQ-LABEL", "--to", "accepted", "--backlog"]);
    let draft = parcel.json(0, &["contract", "draft", "REQ-LABEL"])["contracts"][0]["file"].take();
    parcel.passes();
    assert_eq!(parcel.axes("REQ-LABEL"), "accepted planned unproven");
    parcel.json(0, &["contract", "accept", string(&draft)]);
    parcel.fails("pending_");
    parcel.json(0, &["contract", "withdraw", string(&draft)]);
    parcel.remove(string(&draft));
    assert_eq!(codes(&parcel.fails("REQ-LABEL")), "unproven");
}

#[test]
fn a_record_cannot_be_rolled_back() {
    let parcel = Parcel::new();
    transition(&parcel, 0, &["accepted", "--backlog"]);
    parcel.commit();
    parcel.json(0, &["contract", "accept", CONTRACT]);
    parcel.commit();
    parcel.git(&["checkout", "-q", "HEAD~1", "--", "knowledge/governance"]);
    parcel.fails("has lost entries");
}

#[test]
fn a_status_with_no_record_authorises_nothing() {
    let parcel = Parcel::new();
    let other = parcel.read(REQUIREMENT).replace("REQ-WEIGHT", "REQ-LABEL").replace("accepted", "deprecated");
    parcel.write("knowledge/requirements/req-label.md", other);
    parcel.fails("status-unrecorded");
    parcel.json(1, &["req", "transition", "REQ-LABEL", "--to", "deprecated"]);
}

#[test]
fn decisions_that_are_made_at_once_are_all_recorded() {
    let parcel = Parcel::new();
    let start = |more: Option<&str>| {
        parcel
            .command(&["req", "transition", "REQ-WEIGHT", "--to=accepted", "--format=json"])
            .args(more)
            .stdout(std::process::Stdio::piped())
            .spawn()
    };
    let racers = [Some("--backlog"), None].repeat(6).into_iter().map(|more| start(more).unwrap()).collect::<Vec<_>>();
    let said = racers.into_iter().map(|racer| String::from_utf8(racer.wait_with_output().unwrap().stdout).unwrap());
    let moves = said.filter(|reply| reply.contains("\"changed\": true")).count();
    let history = parcel.json(0, &["why", "REQ-WEIGHT"])["history"].take();
    assert!(moves > 0);
    assert_eq!(history.as_array().unwrap().len(), 1 + moves);
}

#[test]
fn a_faulty_document_is_neither_rewritten_nor_drafted_from() {
    for (old, new, cause) in
        [("---\n## Problem", "## Problem", "no closing"), (SCENARIO, &*SCENARIO.repeat(2), "Heavy parcel")]
    {
        let parcel = Parcel::new();
        parcel.edit(REQUIREMENT, old, new);
        let text = parcel.read(REQUIREMENT);
        assert_names(&parcel.json(1, &["req", "transition", "REQ-WEIGHT", "--to", "deprecated"]), cause);
        assert_names(&parcel.json(1, &["contract", "draft", "REQ-WEIGHT"]), "gets no contract");
        assert_eq!(parcel.read(REQUIREMENT), text);
    }
}
