//! Ways in which a verifier can report success wrongly. Each must fail, and name its own cause.

use crate::parcel::*;
use crate::sandbox::*;

#[track_caller]
fn check(edit: impl FnOnce(&Parcel), cause: &str) -> Parcel {
    let parcel = Parcel::new();
    edit(&parcel);
    parcel.try_to_accept();
    parcel.fails(cause);
    parcel
}

/// The cause is one that leaves the requirement itself without proof.
#[track_caller]
fn check_not_honored(edit: impl FnOnce(&Parcel), cause: &str) {
    assert!(!check(edit, cause).axes("REQ-WEIGHT").ends_with("honored"));
}

fn before_first_scenario(parcel: &Parcel, text: &str) {
    parcel.edit(CONTRACT, "Scenario: Heavy", &format!("{text}Scenario: Heavy"));
}

fn forbid(parcel: &Parcel, bullet: &str) {
    parcel.edit(CONTRACT, "### Allowed Changes\n- src/**", &format!("### Forbidden\n{bullet}"));
    parcel.commit();
}

#[test]
fn an_ignored_test_is_not_evidence() {
    check_not_honored(
        |p| {
            p.break_code();
            p.edit(CODE, "#[test]", "#[test]\n#[ignore]")
        },
        "ignored",
    );
}

#[test]
fn a_selector_is_no_substring() {
    check_not_honored(
        |p| p.edit(CODE, "rejects_heavy_parcel()", "rejects_heavy_parcel_label()"),
        "rejects_heavy_parcel",
    );
}

#[test]
fn a_selector_that_names_no_test_or_two_proves_nothing() {
    check_not_honored(|p| p.edit(CONTRACT, "rejects_heavy_parcel", "no_such_test"), "no_such_test");
    let twins = "mod a { #[test] fn twin() {} }\nmod b { #[test] fn twin() { panic!() } }\n";
    check_not_honored(
        |p| {
            p.append(CODE, twins);
            p.edit(CONTRACT, "rejects_heavy_parcel", "twin")
        },
        "b::twin",
    );
}

#[test]
fn a_test_that_exits_early_or_is_compiled_out_has_not_passed() {
    check_not_honored(|p| p.edit(CODE, "assert!(!accepts(2001));", "std::process::exit(0)"), "scenario-error");
    check_not_honored(|p| p.edit(CODE, "#[test]", "#[cfg(any())]\n#[test]"), "scenario-error");
}

#[test]
fn old_evidence_is_void_once_the_code_changes_even_at_the_same_size_and_time() {
    let parcel = Parcel::new();
    parcel.passes();
    let time = std::fs::metadata(parcel.path(CODE)).unwrap().modified().unwrap();
    parcel.break_code();
    std::fs::File::options().write(true).open(parcel.path(CODE)).unwrap().set_modified(time).unwrap();
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted active unproven");
    assert_names(&parcel.json(1, &["archive"]), "stale-evidence");
    parcel.fails("assertion failed: !accepts(2001)");
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted active violated");
}

#[test]
fn a_test_that_edits_the_tree_gives_no_evidence() {
    let mends = "std::fs::write(\"src/note.txt\", \"x\").unwrap();";
    check_not_honored(|p| p.edit(CODE, "assert!(!accepts(2001));", mends), "tree-changed");
}

#[test]
fn a_scenario_cannot_hide_behind_another() {
    check_not_honored(
        |p| {
            p.add_failing_test();
            p.append(CONTRACT, &EMPTY.replace("Empty parcel is refused", "Heavy parcel is rejected"))
        },
        "Heavy parcel is rejected",
    );
    check_not_honored(
        |p| {
            p.add_failing_test();
            p.edit(CONTRACT, "  Test:", "  Test: refuses_empty_parcel\n  Test:")
        },
        "Test",
    );
}

#[test]
fn a_misspelt_scenario_is_an_error() {
    check_not_honored(
        |p| {
            p.add_failing_test();
            before_first_scenario(p, &EMPTY.replace("Scenario", "Senario"))
        },
        "Senario",
    );
    check_not_honored(
        |p| {
            p.break_code();
            p.add_passing_test();
            p.append(CONTRACT, "Senario: Light parcel is taken\nTest: takes_light_parcel\n")
        },
        "Senario",
    );
    let parcel = check(
        |p| {
            p.break_code();
            p.edit(CONTRACT, "Scenario:", "Senario:")
        },
        "Senario",
    );
    assert_names(&parcel.json(1, &["verify", CONTRACT]), "Senario");
}

#[test]
fn a_scenario_is_read_however_it_is_dressed() {
    check_not_honored(
        |p| {
            p.add_failing_test();
            before_first_scenario(p, &EMPTY.replace("Scenario:", "**Scenario:**"))
        },
        "Empty parcel",
    );
    check_not_honored(
        |p| {
            p.add_failing_test();
            p.append(CONTRACT, &format!("Decisions about empty parcels follow.\n{EMPTY}"))
        },
        "mpty parcel",
    );
    check_not_honored(
        |p| {
            p.break_code();
            p.edit(CONTRACT, "Scenario: Heavy", "Scenario: [edge] Heavy")
        },
        "assertion failed",
    );
}

#[test]
fn a_requirements_scenario_needs_evidence() {
    let unbound = EMPTY.replace("Test: refuses_empty_parcel\n", "") + "## Source Trace";
    check_not_honored(
        |p| {
            p.add_failing_test();
            p.edit(REQUIREMENT, "## Source Trace", &unbound)
        },
        "scenario-uncovered",
    );
}

#[test]
fn a_contract_counts_wherever_it_is_moved() {
    for folder in ["generated", "roadmap", "archive"] {
        let parcel = Parcel::new();
        parcel.break_code();
        parcel.rename(CONTRACT, &format!("specs/{folder}/task-weight.spec.md"));
        parcel.fails("assertion failed");
    }
}

#[test]
fn a_change_outside_the_boundaries_fails_however_it_is_held() {
    let holds: [&dyn Fn(&Parcel); 4] = [&|_| {}, &|p| p.commit(), &|p| p.write(".git/info/exclude", "tools/"), &|p| {
        p.edit(REQUIREMENT, "status:", "source-file: tools/ship.sh\nstatus:")
    }];
    for hold in holds {
        let parcel = check(
            |p| {
                p.write("tools/ship.sh", "true");
                hold(p)
            },
            "tools/ship.sh",
        );
        assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted active honored");
    }
    check(
        |p| {
            p.write("tools/ship.sh", "true");
            p.write("tools/.gitignore", "*")
        },
        "tools/",
    );
    check(|p| p.remove(".gitignore"), ".gitignore was removed");
}

#[test]
fn a_lost_base_is_no_pass() {
    let parcel = Parcel::new();
    parcel.write("tools/ship.sh", "true");
    parcel.git(&["checkout", "-q", "--orphan", "squashed"]);
    parcel.commit();
    parcel.fails("--base");
    assert_names(&parcel.json(1, &["verify", "--base", "nowhere"]), "nowhere");
    parcel.json(0, &["verify", "--base", "HEAD"]);
    assert_names(&parcel.json(1, &["archive"]), "not checked");
}

#[test]
fn a_forbidden_path_is_read_however_it_is_written() {
    for bullet in ["- secret/", "- `secret/**` (keys live here)", "* secret/**"] {
        check(
            |p| {
                forbid(p, bullet);
                p.write("secret/key.txt", "k")
            },
            "secret/key.txt",
        );
    }
    check(
        |p| {
            forbid(p, "- Cargo.toml");
            p.append("Cargo.toml", "# note\n")
        },
        "Cargo.toml was changed",
    );
}

#[test]
fn a_heading_that_denies_is_never_read_as_one_that_allows() {
    for heading in ["Disallowed", "Not allowed"] {
        check(
            |p| {
                p.edit(CONTRACT, "- src/**\n", &format!("- src/**\n### {heading}\n- secret/**\n"));
                p.write("secret/key.txt", "k")
            },
            "secret",
        );
    }
}

#[test]
fn a_required_provider_must_pass_and_its_finding_violates_no_requirement() {
    let parcel = check(|p| p.append(CODE, "pub fn same(n: u32) -> bool { n == n }\n"), "equal expressions");
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted active honored");
    parcel.append("intentc.toml", "[verify]\nrequired = ['cargo-test']\nskip.cargo-clippy = 'not yet'\n");
    parcel.try_to_accept();
    parcel.fails("policy-not-accepted");
    parcel.json(0, &["contract", "accept", "intentc.toml"]);
    assert_eq!(each(&parcel.passes()["providers"], "outcome"), "pass skip");
}

#[test]
fn a_missing_tool_is_no_pass() {
    let parcel = Parcel::new();
    let git = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .map(|folder| folder.join("git"))
        .find(|git| git.is_file())
        .unwrap();
    let tools = Sandbox::empty();
    std::os::unix::fs::symlink(git, tools.path("git")).unwrap();
    let reply =
        json(4, parcel.command(&["verify", "--format", "json"]).env("PATH", tools.path("")).env_remove("CARGO"));
    assert_eq!(each(&reply["providers"], "outcome"), "unavailable unavailable");
}

#[test]
fn symbols_are_not_taken_on_trust() {
    let declare = |p: &Parcel, provider| {
        p.edit(CONTRACT, "- src/**\n", &format!("- src/**\n### Symbols\n- {provider}: parcel::gone\n"))
    };
    check(|p| declare(p, "rust-atlass"), "rust-atlass");
    check(|p| declare(p, "rust-atlas"), "there is no symbol `parcel::gone`");
}

#[test]
fn a_parent_is_the_one_that_is_named() {
    let inherit = |p: &Parcel, key: &str| {
        p.write("specs/project.spec.md", "spec: project\n---\n## Intent\nLockers.\n");
        p.write("specs/safety.spec.md", "spec: project\n---\n## Constraints\n### Must Not\n- Do not use `.unwrap()`\n");
        p.append(CODE, "pub fn grams(s: &str) -> u32 { s.parse().unwrap() }\n");
        p.edit(CONTRACT, "satisfies:", &format!("{key}\nsatisfies:"));
    };
    check(|p| inherit(p, "inherits: safty"), "safty");
    check(|p| inherit(p, "inherit: safety"), "inherit");
    let parcel = check(|p| inherit(p, "inherits: safety"), "src/lib.rs:4");
    parcel.edit("specs/safety.spec.md", "`.unwrap()`", "`todo!`");
    parcel.json(0, &["contract", "accept", "specs/safety.spec.md"]);
    parcel.fails("or what it inherits");
}

#[test]
fn a_parents_forbidden_path_applies() {
    let parcel = Parcel::new();
    parcel.write(
        "specs/project.spec.md",
        "spec: project\n---\n## Intent\nLockers.\n## Boundaries\n### Forbidden\n- src/**\n",
    );
    parcel.edit(CONTRACT, "satisfies:", "inherits: project\nsatisfies:");
    parcel.add_passing_test();
    parcel.try_to_accept();
    parcel.fails("project forbids `src/**`");
}

#[test]
fn a_review_must_take_place_and_is_of_one_tree() {
    for (old, new) in [("  Given", "  Review: human\n  Given"), ("satisfies:", "risk: A\nsatisfies:")] {
        let parcel = Parcel::new();
        parcel.edit(CONTRACT, old, new);
        parcel.try_to_accept();
        let question = parcel.json(3, &["verify", "--yes"])["questions"][0]["id"].take();
        parcel.json(0, &["answer", string(&question), "fail"]);
        parcel.fails("did not pass it");
        parcel.json(0, &["answer", string(&question), "pass"]);
        parcel.passes();
        parcel.add_passing_test();
        parcel.json(3, &["verify"]);
        parcel.json(1, &["answer", string(&question), "pass"]);
    }
    check(|p| p.edit(CONTRACT, "  Given", "  Review: humna\n  Given"), "humna");
}

#[test]
fn a_broken_build_or_a_missing_contract_leaves_it_unproven() {
    assert_eq!(check(|p| p.append(CODE, "not rust\n"), "src/lib.rs:4").axes("REQ-WEIGHT"), "accepted active unproven");
    assert_eq!(check(|p| p.remove(CONTRACT), "REQ-WEIGHT is unproven").axes("REQ-WEIGHT"), "accepted ready unproven");
}

#[test]
fn a_second_contract_that_cannot_be_read_or_was_not_accepted_is_not_passed_over() {
    let second = |p: &Parcel, more: &str| {
        p.add_failing_test();
        let contract = p.read(CONTRACT);
        p.write(
            "specs/task-empty.spec.md",
            format!("{}{EMPTY}{more}", &contract[..contract.find("Scenario:").unwrap()]),
        );
    };
    check_not_honored(|p| second(p, "## Notes\n"), "Notes");
    let parcel = Parcel::new();
    second(&parcel, "");
    parcel.fails("contract-not-accepted");
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted active unproven");
}

#[test]
fn checking_nothing_is_no_pass() {
    let parcel = Parcel::bare();
    parcel.json(0, &["init"]);
    parcel.fails("nothing-checked");
    assert_names(&parcel.json(1, &["verify", "spces/task-weight.spec.md"]), "unknown-contract");
}

#[test]
fn what_a_project_demands_holds_whichever_contract_a_change_claims() {
    let parcel = Parcel::new();
    let rules = "## Constraints\n### Must Not\n- Do not use `.unwrap()`\n## Boundaries\n### Forbidden\n- secret/\n";
    parcel.write("specs/project.spec.md", format!("spec: project\n---\n{rules}"));
    parcel.try_to_accept();
    parcel.commit();
    parcel.append(CODE, "pub fn grams(s: &str) -> u32 { s.parse().unwrap() }\n");
    assert_names(&parcel.json(1, &["verify", CONTRACT, "--base", "HEAD"]), ".unwrap()");
    parcel.fails(".unwrap()");
    assert_eq!(parcel.axes("REQ-WEIGHT"), "accepted active honored");
    assert_names(&parcel.json(1, &["archive"]), ".unwrap()");

    parcel.git(&["checkout", "-q", CODE]);
    parcel.passes();
    parcel.json(0, &["archive"]);
    parcel.write("secret/key.txt", "k");
    assert_names(&parcel.json(1, &["verify", "task-weight", "--base", "HEAD"]), "secret/key.txt");
}

#[test]
fn a_failed_review_is_not_undone_by_another_edit() {
    let parcel = Parcel::new();
    parcel.edit(CONTRACT, "  Given", "  Review: human\n  Given");
    parcel.try_to_accept();
    parcel.json(0, &["answer", string(&parcel.json(3, &["verify"])["questions"][0]["id"]), "pass"]);
    parcel.json(0, &["archive"]);
    parcel.add_passing_test();
    parcel.json(0, &["answer", string(&parcel.passes()["contracts"][0]["checks"][1]["question"]), "fail"]);
    parcel.write("README.md", "hello");
    parcel.json(3, &["verify"]);
}

#[test]
fn a_parent_whose_child_is_not_accepted_is_unproven() {
    let parcel = Parcel::new();
    let text = parcel.read(REQUIREMENT);
    let parent = text.replace(&format!("## Scenarios\n{SCENARIO}"), "## Child Requirements\n- REQ-PART\n");
    parcel.write("knowledge/requirements/req-top.md", parent.replace("REQ-WEIGHT", "REQ-TOP"));
    parcel.write(
        "knowledge/requirements/req-part.md",
        text.replace("REQ-WEIGHT", "REQ-PART").replace("accepted", "proposed"),
    );
    parcel.try_to_accept();
    parcel.fails("its child REQ-PART is only proposed");
    parcel.json(0, &["req", "transition", "REQ-PART", "--to", "rejected"]);
    parcel.fails("no child of it is held to a test");
}

#[test]
fn a_draft_covers_no_scenario() {
    let parcel = Parcel::new();
    let draft = parcel.read(CONTRACT);
    parcel.edit(CONTRACT, "Heavy parcel is rejected", "Something else");
    parcel.try_to_accept();
    parcel.write("specs/task-two.spec.md", draft);
    assert_names(&parcel.json(1, &["verify", CONTRACT]), "scenario-uncovered");
}

#[test]
fn withdrawing_a_contract_does_not_move_its_base() {
    check(
        |p| {
            p.write("tools/ship.sh", "true");
            p.json(0, &["contract", "withdraw", CONTRACT]);
        },
        "tools/ship.sh",
    );
}

#[test]
fn evidence_goes_stale_with_the_rest_of_the_repository() {
    let parcel = Parcel::new();
    std::fs::create_dir(parcel.path("app")).unwrap();
    parcel.git(&["mv", "Cargo.toml", "src", "specs", "intentc.toml", "app"]);
    parcel.rename(REQUIREMENT, &format!("app/{REQUIREMENT}"));
    parcel.json(0, &["-C", "app", "init", "--adopt"]);
    parcel.json(0, &["-C", "app", "verify"]);
    let liveness = || parcel.json(0, &["-C", "app", "req", "status", "REQ-WEIGHT"])["liveness"].take();
    assert_eq!(liveness(), "honored");
    parcel.write("core/src/lib.rs", "");
    assert_eq!(liveness(), "unproven");
}
