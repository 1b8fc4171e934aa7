//! Pinned tests, and `verify --base` as a team uses it.

use serde_json::json;

use crate::parcel::*;
use crate::postage::*;
use crate::sandbox::*;

const BASE: [&str; 3] = ["verify", "--base", "main"];
const SMALL_FIX: [&str; 4] = ["verify", "--base", "main", "--no-contract"];

#[test]
fn a_changed_test_waits_for_a_person_and_a_reformatted_one_does_not() {
    let parcel = Parcel::new();
    parcel.edit(
        CODE,
        "{ assert!(!accepts(2001)); }",
        "{\n    // Just over.\n    assert!(!accepts(\n        2001,\n    ));\n}",
    );
    parcel.passes();
    parcel.break_code();
    parcel.edit(CODE, "2001", "9001");
    let waiting = parcel.json(3, &["verify"]);
    assert_eq!(
        (codes(&waiting).as_str(), parcel.axes("REQ-WEIGHT").as_str()),
        ("pin-waiting", "accepted active unproven")
    );
    parcel.json(1, &["archive"]);
    parcel.answer(&waiting, "fail");
    parcel.fails("did not pass it");
    parcel.answer(&waiting, "pass");
    parcel.append(CODE, "pub fn other() {}\n");
    parcel.passes();
    parcel.json(0, &["archive"]);
    parcel.edit(CODE, "9001", "9002");
    assert_names(&parcel.json(3, &["verify"]), "has changed since task-weight was archived");
    assert!(codes(&parcel.json(0, &["contract", "accept", "task-weight"])).contains("test-repinned"));
    parcel.passes();
}

#[test]
fn two_branches_and_a_squash_merge() {
    let project = postage();
    project.require("stamp", "- stamps/**", &["test_stamp"]);
    project.commit();
    let of = |contract: &'static str| [&BASE[..], &[contract]].concat();
    project.git(&["switch", "-qc", "limit"]);
    project.shell(&format!("{WRITE_CODE}{WRITE_TEST}"));
    project.commit();
    project.json(0, &of("task-limit"));
    assert_names(&project.json(1, &of("task-stamp")), "no open contract allows it");
    project.json(0, &of("task-limit"));
    project.json(0, &["archive", "task-limit", "--base", "main"]);
    project.commit();
    assert_eq!(each(&project.json(0, &of("task-limit"))["acceptances"], "action"), "archived");

    project.git(&["switch", "-qc", "stamp", "main"]);
    project.write("stamps/test_stamp.py", "def test_stamp():\n    assert 7 > 6\n");
    project.commit();
    project.git(&["switch", "-q", "main"]);
    project.git(&["merge", "--squash", "limit"]);
    project.commit();
    project.git(&["branch", "-D", "limit"]);

    project.git(&["switch", "-q", "stamp"]);
    project.json(0, &of("task-stamp"));
    project.git(&["merge", "-m", "catch up", "main"]);
    assert_eq!(project.json(0, &BASE)["acceptances"], json!([]));
    project.git(&["switch", "-q", "main"]);
    project.git(&["merge", "--squash", "stamp"]);
    project.commit();
    project.passes();
    assert_eq!(project.axes("REQ-LIMIT"), "accepted archived honored");
}

#[test]
fn a_small_fix_needs_no_contract_and_may_break_nothing() {
    let project = postage();
    project.set_policy("required = ['pytest', 'ruff']\nforbidden = ['secrets/**']");
    project.write("tests/test_old.py", "def test_long_broken():\n    assert 1 == 2\n");
    project.commit();
    project.git(&["switch", "-qc", "fix"]);
    project.append("README.md", "A typo less.\n");
    project.commit();
    assert_names(&project.json(1, &BASE), "--no-contract");
    assert!(project.text(0, &SMALL_FIX).contains("1 failure that the base has too"));

    let with = |file: &str, text: &str, exit: i32, cause: &str| {
        project.write(file, text);
        assert_names(&project.json(exit, &SMALL_FIX), cause);
        project.shell("git checkout -q . && git clean -qfd");
    };
    with("src/postage.py", "def price(kg):\n    return 1\n", 1, "`test_price` failed");
    with("src/postage.py", "def price(kg):\n    return 600 * (kg - 1)\n", 1, "test_nothing_is_free");
    with("secrets/key", "k", 1, "the policy forbids");
    with("conftest.py", "", 3, "sets how the code is judged");
    project.write("conftest.py", "");
    project.answer(&project.json(3, &SMALL_FIX), "pass");
    assert_eq!(each(&project.json(0, &SMALL_FIX)["acceptances"], "action"), "reviewed");
}

#[test]
fn a_branch_cannot_soften_its_own_policy_and_its_acceptances_are_listed() {
    let project = postage();
    project.git(&["switch", "-qc", "lax"]);
    project.shell(&format!("{WRITE_CODE}{WRITE_TEST} echo 'import os' >> src/postage.py"));
    project.set_policy("required = ['pytest']");
    project.commit();
    project.passes();
    let reply = project.json(1, &BASE);
    assert_eq!(
        (codes(&reply).as_str(), each(&reply["acceptances"], "subject").as_str()),
        ("base-policy provider-fail", "the verification policy")
    );
}

#[test]
fn work_that_a_branch_archives_is_still_held_to_the_bases_policy() {
    let project = postage();
    project.set_policy("required = ['pytest']\nforbidden = ['src/secret.py']");
    project.commit();
    let policy = project.read("intentc.toml");
    project.git(&["switch", "-qc", "work"]);
    project.set_policy("required = ['pytest']");
    project.shell(&format!("{WRITE_CODE}{WRITE_TEST} touch src/secret.py"));
    project.passes();
    project.json(0, &["archive"]);
    project.write("intentc.toml", policy);
    project.json(0, &["contract", "accept", "intentc.toml"]);
    project.commit();
    assert_names(&project.json(1, &BASE), "the policy forbids `src/secret.py`");
}
