//! From a PRD to a verified and archived requirement.

use crate::misreads::block;
use crate::parcel::*;
use crate::sandbox::*;

/// The first command that a reply names after "Next".
fn next(said: &str) -> Vec<String> {
    let advice = &said[said.find("Next").unwrap_or_else(|| panic!("no next step in {said}"))..];
    advice
        .split("`intentc ")
        .nth(1)
        .unwrap()
        .split('`')
        .next()
        .unwrap()
        .split(' ')
        .map(|word| word.replace("FILE", "prd.md"))
        .collect()
}

#[test]
fn a_newcomer_who_follows_the_advice_has_a_verified_requirement_in_seven_commands() {
    let parcel = Parcel::bare();
    parcel.write("prd.md", block("REQ-WEIGHT"));
    let (mut command, mut said) = (vec!["init".to_owned()], String::new());
    for _ in 0..7 {
        if command.starts_with(&["contract".to_owned(), "accept".to_owned()]) {
            let draft = parcel.read(&command[2]);
            parcel.edit(
                &command[2],
                draft.split_whitespace().find(|word| word.starts_with("pending_")).unwrap(),
                "rejects_heavy_parcel",
            );
        }
        said = parcel.text(0, &command.iter().map(String::as_str).collect::<Vec<_>>());
        command = next(&said);
    }
    assert!(
        said.split_whitespace().collect::<Vec<_>>().join(" ").contains("REQ-WEIGHT accepted verified honored"),
        "{said}"
    );
    assert_eq!(command, ["archive"]);
    // The source of a requirement is no part of a contract's change.
    parcel.append("prd.md", "More to come.\n");
    parcel.passes();
}

#[test]
fn why_traces_a_failure_to_its_assertion_and_commit() {
    let parcel = Parcel::new();
    parcel.json(1, &["replay", "REQ-WEIGHT"]);
    parcel.break_code();
    parcel.attempt(&["verify"]);
    parcel.commit();
    let run = parcel.fails("src/lib.rs:3")["run"].take();
    let (why, commit) = (parcel.text(0, &["why", "REQ-WEIGHT"]), parcel.git(&["rev-parse", "HEAD"]));
    let chain = [
        "violated",
        "WU-REQ-WEIGHT",
        "Contract task-weight",
        "Heavy parcel is rejected: fail",
        "rejects_heavy_parcel",
        "!accepts(2001)",
        string(&run),
        &commit,
    ];
    chain.iter().fold(&why[..], |rest, link| &rest[rest.find(link).unwrap_or_else(|| panic!("no {link} in {why}"))..]);
    assert_eq!(parcel.json(0, &["replay", "REQ-WEIGHT"])["runs"][0], run);
    assert_eq!(parcel.json(0, &["why", string(&run)])["stage"], "execution");
    assert_eq!(codes(&parcel.json(1, &["resume", string(&run)])), "not-runnable");
}

#[test]
fn evidence_outlives_a_commit_and_the_cache_but_not_other_flags() {
    let parcel = Parcel::new();
    parcel.add_passing_test();
    parcel.passes();
    parcel.commit();
    std::fs::remove_dir_all(parcel.path("target")).unwrap();
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted verified honored");
    assert!(!parcel.path("target").exists());
    let flagged =
        json(0, parcel.command(&["req", "status", "REQ-WEIGHT", "--format", "json"]).env("RUSTFLAGS", "--cfg other"));
    assert_eq!(flagged["liveness"], "unproven");
}

#[test]
fn after_archiving_the_boundaries_are_gone_and_the_tests_are_not() {
    let parcel = Parcel::new();
    parcel.edit(CONTRACT, "satisfies:", "tags: [done]\nsatisfies:");
    assert_names(&parcel.json(1, &["archive"]), "stale-evidence");
    parcel.passes();
    parcel.json(0, &["archive"]);
    assert!(parcel.read("knowledge/context/spec-archives.md").contains("`rejects_heavy_parcel`"));
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted archived honored");
    parcel.write("tools/ship.sh", "true");
    parcel.passes();
    parcel.break_code();
    parcel.fails("assertion failed");
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted archived violated");
    parcel.edit("specs/archive/task-weight.spec.md", "Test: rejects", "Test: takes");
    parcel.fails("acceptance-void");
    parcel.json(0, &["contract", "accept", "task-weight"]);
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted active unproven");
}

#[test]
fn open_contracts_share_a_change_but_a_pull_request_is_judged_by_its_own() {
    let parcel = Parcel::new();
    parcel.add_label("");
    let label = "specs/task-label.spec.md";
    parcel.edit(label, "src/**", "tools/**");
    parcel.json(0, &["contract", "accept", label]);
    parcel.commit();
    parcel.write("tools/ship.sh", "true");
    parcel.passes();
    assert_names(&parcel.json(1, &["verify", CONTRACT, "--base", "HEAD"]), "tools/ship.sh");
    parcel.json(0, &["verify", label, "--base", "HEAD"]);

    // What an archived contract changed stays inside the boundaries, until it changes again.
    parcel.json(0, &["archive", label]);
    parcel.passes();
    parcel.append("tools/ship.sh", "; false");
    parcel.fails("tools/ship.sh");
}

#[test]
fn records_of_format_one_still_hold() {
    let parcel = Parcel::new();
    parcel.git(&["reset", "-q", "HEAD~1"]);
    parcel.write(
        "knowledge/governance/requirements/REQ-WEIGHT.toml",
        include_str!("../fixtures/requirement-record-1.toml"),
    );
    parcel.write("knowledge/governance/contracts/task-weight.toml", include_str!("../fixtures/contract-record-1.toml"));
    parcel.write("knowledge/governance/policy.toml", include_str!("../fixtures/policy-record-1.toml"));
    parcel.append("intentc.toml", "[verify]\nrequired = ['cargo-test']\n");
    parcel.passes();
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted archived honored");
}
