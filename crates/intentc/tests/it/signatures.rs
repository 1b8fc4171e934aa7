//! Acceptances that are signed with real SSH keys.

use serde_json::Value;

use crate::parcel::*;
use crate::postage::*;
use crate::sandbox::*;

const RECORD: &str = "knowledge/governance/contracts/task-limit.toml";

/// Gives the public key.
fn make_key(project: &Parcel, name: &str) -> String {
    project.shell(&format!("ssh-keygen -q -t ed25519 -N '' -C '' -f {}", project.outside(name).display()));
    std::fs::read_to_string(project.outside(&format!("{name}.pub"))).unwrap().trim().to_owned()
}

#[track_caller]
fn signed(project: &Parcel, key: &str, exit: i32, args: &[&str]) -> Value {
    json(
        exit,
        project.command(&[&["--format", "json"], args].concat()).env("INTENTC_SIGNING_KEY", project.outside(key)),
    )
}

/// On a branch that has done the work, and has a file outside the boundaries.
fn project() -> Parcel {
    let project = postage();
    project.append("intentc.toml", &format!("[verify.signers]\nmaintainer = '{}'\n", make_key(&project, "maintainer")));
    assert_eq!(codes(&project.json(1, &["contract", "accept", "intentc.toml"])), "cannot-sign");
    assert_eq!(codes(&signed(&project, "maintainer", 0, &["contract", "accept", "intentc.toml"])), "vouched");
    project.commit();
    project.git(&["switch", "-qc", "work"]);
    project.shell(&format!("{WRITE_CODE}{WRITE_TEST}"));
    project.passes();
    project.write("ship.sh", "");
    project.edit(LIMIT, "- src/**", "- src/**\n- ship.sh");
    project
}

#[test]
fn a_signers_acceptance_counts_and_cannot_be_altered() {
    let project = project();
    signed(&project, "maintainer", 0, &["contract", "accept", LIMIT]);
    assert_eq!(each(&project.json(0, &["verify", "--base", "main"])["acceptances"], "signer"), "maintainer");
    let record = project.read(RECORD);
    let (earlier, last) = record.rsplit_once("by = \"tester\"").unwrap();
    project.write(RECORD, format!("{earlier}by = \"another\"{last}"));
    project.fails("its signature is not an allowed signer's");
    assert_eq!(project.axes("REQ-LIMIT"), "accepted active unproven");
}

#[test]
fn an_agent_that_makes_itself_a_signer_is_not_one_of_the_base() {
    let project = project();
    let key = make_key(&project, "agent");
    assert_names(&signed(&project, "agent", 1, &["contract", "accept", LIMIT]), "names another key");
    project.append("intentc.toml", &format!("agent = '{key}'\n"));
    signed(&project, "agent", 0, &["contract", "accept", "intentc.toml", LIMIT]);
    project.commit();
    assert_names(&project.json(1, &["verify", "--base", "main"]), "task-limit was accepted by tester");
}

#[test]
fn the_agent_is_not_handed_the_key() {
    let project = project();
    project.shell("git checkout -q . && git clean -qfd");
    let work = format!("[ -z \"$INTENTC_SIGNING_KEY\" ]; {WRITE_CODE}{WRITE_TEST}");
    signed(&project, "maintainer", 0, &["implement", "REQ-LIMIT", "--", "sh", "-ec", &work]);
}

#[test]
fn signatures_and_pins_of_the_first_format_still_hold() {
    let parcel = Parcel::new();
    parcel.shell("rm -rf .git knowledge/governance");
    parcel.write("intentc.toml", include_str!("../fixtures/signed-1/intentc.toml"));
    parcel.shell(&format!("cp -r {}/tests/fixtures/signed-1/governance knowledge", env!("CARGO_MANIFEST_DIR")));
    parcel.git(&["init", "-q", "-b", "main"]);
    parcel.commit();
    parcel.passes();
    parcel.edit(CODE, "2001", "2002");
    assert_eq!(codes(&parcel.json(3, &["verify"])), "pin-waiting");
}
