//! `all_tests`, with which `verify` stands in for the project's own test command.

use crate::parcel::*;

fn strict() -> Parcel {
    let parcel = Parcel::new();
    parcel.set_policy("required = ['cargo-test']\nall_tests = true\nfree = ['**']");
    parcel
}

#[test]
fn an_unbound_failure_fails_the_gate_and_violates_no_requirement() {
    let parcel = strict();
    parcel.add_failing_test();
    parcel.commit();
    assert_names(&parcel.fails("refuses_empty_parcel"), "assertion failed: !accepts(0)");
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted active honored");
    assert_names(&parcel.json(1, &["verify", "--base", "HEAD"]), "all-tests-fail");
    parcel.json(1, &["archive"]);
}

#[test]
fn each_test_runs_once() {
    let parcel = strict();
    let log = parcel.outside("log");
    let note = |word: &str| {
        let open = format!("std::fs::OpenOptions::new().append(true).create(true).open({log:?}).unwrap()");
        format!("std::io::Write::write_all(&mut {open}, b\"{word} \").unwrap();")
    };
    parcel.edit(CODE, "{ assert!", &format!("{{ {} assert!", note("bound")));
    parcel.append(CODE, &format!("#[test] fn rejects_heavy_parcel_too() {{ {} }}\n", note("unbound")));
    parcel.append(CODE, "#[test] #[ignore] fn slow() {}\n");
    parcel.json(0, &["contract", "accept", CONTRACT]);
    assert!(parcel.text(0, &["verify"]).contains("2 tests passed, 1 skipped"));
    assert_eq!(std::fs::read_to_string(log).unwrap(), "bound unbound ");
}

#[test]
fn doctests_and_programs_with_no_harness_count() {
    let parcel = strict();
    parcel.append(CODE, "/// ```\n/// assert!(parcel::accepts(5000));\n/// ```\npub fn documented() {}\n");
    parcel.fails("the doctests");
    parcel.append("Cargo.toml", "[lib]\ndoctest = false\n[[test]]\nname = 'own'\nharness = false\n");
    parcel.write("tests/own.rs", "fn main() { eprintln!(\"jammed\"); std::process::exit(7) }\n");
    parcel.fails("jammed");
    parcel.edit("tests/own.rs", "exit(7)", "exit(0)");
    parcel.passes();
}

#[test]
fn they_run_with_no_contract_and_no_required_runner() {
    let parcel = strict();
    parcel.json(0, &["contract", "withdraw", CONTRACT]);
    parcel.remove(CONTRACT);
    parcel.json(0, &["req", "transition", "REQ-WEIGHT", "--to", "accepted", "--backlog"]);
    parcel.set_policy("required = []\nall_tests = true");
    assert!(parcel.text(0, &["verify"]).contains("1 test passed"));
    parcel.add_failing_test();
    parcel.commit();
    parcel.fails("refuses_empty_parcel");
    assert_names(&parcel.json(1, &["verify", "--base", "HEAD", "--no-contract"]), "refuses_empty_parcel");
}
