//! Faults that users of other tools have met, each rebuilt in a folder of `tests/cases`.

use serde_json::{Value, json};

use super::case;
use crate::parcel::*;
use crate::sandbox::*;

fn counts(reply: &Value) -> [u64; 2] {
    ["requirements", "scenarios"].map(|what| reply["sources"][0][what].as_u64().unwrap())
}

fn changes(reply: &Value) -> String {
    each(&reply["requirements"], "change")
}

fn listed(project: &Parcel, member: &str) -> String {
    each(&project.json(0, &["req", "list"])["requirements"], member)
}

#[test]
fn line_ends_change_nothing() {
    let project = case("01-crlf");
    assert_eq!(counts(&project.import(0, &["crlf/spec.md"])), [2, 3]);
    assert!(!project.document("Renewal").contains('\r'));
    project.commit();
    let again = project.import(0, &["lf/spec.md"]);
    assert_eq!((counts(&again), changes(&again).as_str()), ([2, 3], "unchanged unchanged"));
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn headings_in_fences_are_text() {
    let project = case("02-headings-in-fences");
    assert_eq!(counts(&project.import(0, &["spec.md"])), [2, 2]);
    assert_eq!(listed(&project, "title"), "Batch export Markdown export");
    assert!(!project.document("Markdown export").contains("Skeleton"));
}

#[test]
fn wrapped_lines_are_whole() {
    let project = case("03-wrapped-lines");
    assert_eq!(changes(&project.import(0, &["."])), "added added added");
    for (id, end) in [
        (
            "Night heating",
            "the controller SHALL switch the heater on and keep it on until that air reaches seven degrees.\n",
        ),
        ("FR-001", "both roof vents within one minute.\n"),
        ("FR-002", "the controller MUST close the vents whatever the temperature.\n"),
    ] {
        assert!(project.document(id).contains(end), "{id}");
    }
    assert!(!codes(&project.json(0, &["req", "lint"])).contains("no-keyword"));
}

#[test]
fn other_languages_stay_intact() {
    let project = case("04-non-english");
    let chinese = project.import(0, &["zh"]);
    assert_eq!(
        each(&chinese["requirements"], "id"),
        "ZH-QU-JIAN-MA ZH-CHAO-SHI-TI-XING ZH-SHU-CUO-SUO-DING".replace("ZH", "KUAI-DI-JU")
    );
    assert_eq!(counts(&project.import(0, &["es"])), [2, 1]);
    assert!(project.document("取件码").contains("包裹存入后，系统必须生成一个六位取件码。"));
    assert!(project.document("FR-002").contains("NO DEBE cobrar una anulación hecha antes de las ocho de la mañana."));
}

#[test]
fn a_stray_heading_hides_nothing() {
    let project = case("05-stray-heading");
    let reply = project.import(0, &["spec.md"]);
    assert_eq!(each(&reply["requirements"], "title"), "Unlock Return receipt Fault report");
    assert!(reply["sources"][0]["left_out"].to_string().contains("Workshop notes"));
    assert!(!project.document("Return receipt").contains("mechanics"));
}

#[test]
fn one_change_cannot_undo_another() {
    let [groups, vouchers] = [("groups", "Part of a group"), ("vouchers", "Paid by voucher")];
    for [first, second] in [[groups, vouchers], [vouchers, groups]] {
        let project = case("06-concurrent-edits");
        assert_names(&project.import(1, &["openspec"]), "Refunds");
        project.import(0, &["openspec/specs"]);
        project.import(0, &[&format!("openspec/changes/refund-{}", first.0)]);
        let second_change = format!("openspec/changes/refund-{}", second.0);
        assert_names(&project.import(1, &[&second_change]), first.1);
        assert!(project.document("Refunds").contains(first.1));

        let text = project.read(&format!("openspec/changes/refund-{}/specs/tickets/spec.md", first.0));
        project.append(&format!("{second_change}/specs/tickets/spec.md"), &text[text.rfind("\n####").unwrap()..]);
        project.import(0, &[&second_change]);
        project.import(0, &["openspec"]);
        assert_eq!(project.document("Refunds").matches("Scenario:").count(), 3);
    }
}

#[test]
fn a_scenario_can_be_retitled() {
    for form in ["after", "as-delta"] {
        let project = case("07-scenario-rename");
        project.import(0, &["before"]);
        project.json(0, &["req", "transition", "Door interlock", "--to", "accepted"]);
        let reply = project.import(0, &[form]);
        assert_eq!((counts(&reply), changes(&reply).as_str()), ([1, 2], "updated"));
        assert_eq!(listed(&project, "id"), "DRYER-DOOR-INTERLOCK");
        assert!(project.document("Door interlock").contains("Scenario: Door opened mid-programme"));
        assert_eq!(each(&project.json(0, &["req", "status", "Door interlock"])["history"], "action"), "accepted");
    }
}

#[test]
fn every_id_is_found_as_written() {
    let project = case("08-odd-ids");
    assert_eq!(project.import(0, &["."])["requirements"].as_array().unwrap().len(), 11);
    for id in
        "TÜR-001 LIFT.2.10.1 LIFT.2.1 lift_alarm_3 0042 安全-7 FR-001 FR-001a FR-002.1 FR-TÜR-003 FR-1000".split(' ')
    {
        assert_eq!(project.json(0, &["req", "status", id])["source_id"], id);
        project.json(0, &["why", id]);
    }
}

#[test]
fn another_encoding_is_named_and_never_guessed() {
    let project = case("09-not-utf8");
    let refused = project.import(1, &["spec.md"]);
    ["line 18 of spec.md", "--encoding"].iter().for_each(|words| assert_names(&refused, words));
    assert_eq!(listed(&project, "id"), "");
    assert_names(&project.import(1, &["spec.md", "--encoding", "klingon"]), "not the name of an encoding");
    assert_eq!(counts(&project.import(0, &["spec.md", "--encoding", "windows-1252"])), [2, 1]);
    assert!(project.document("FR-001").contains("180 °C for crème brûlée") && project.document("FR-002").contains('€'));
    assert!(!codes(&project.json(0, &["req", "lint"])).contains("source-changed"));
}

#[test]
fn an_id_that_two_branches_added_is_refused() {
    for branch in ["branch-a", "branch-b"] {
        assert_eq!(counts(&case("10-duplicate-ids").import(0, &[branch])), [3, 1]);
    }
    let project = case("10-duplicate-ids");
    assert_names(&project.import(1, &["branch-a", "merged"]), "`FR-003` is given twice, at lines 20 and 21");
    assert!(!project.path("knowledge/sources").exists() && listed(&project, "id").is_empty());
}

#[test]
fn applications_of_a_monorepo_stay_apart() {
    let project = case("11-monorepo");
    project.commit();
    project.json(0, &["-C", "apps/kiosk", "init"]);
    assert_eq!(changes(&project.json(0, &["-C", "apps/kiosk", "req", "import", "."])), "added added");
    assert!(project.git(&["status", "--porcelain"]).lines().all(|line| line.starts_with("?? apps/kiosk/")));

    project.shell("git clean -qfdx");
    assert_eq!(
        each(&project.import(0, &["."])["requirements"], "id"),
        "ORDERS-FR-001 ORDERS-FR-002 KITCHEN-ORDERS-FR-001"
    );
    assert_names(&project.json(1, &["req", "status", "FR-001"]), "KITCHEN-ORDERS-FR-001");
    assert!(project.document("kitchen/FR-001").contains("oldest open order"));
}

#[test]
fn work_that_is_only_marked_done_is_not_verified() {
    let project = case("12-marked-done");
    assert!(codes(&project.import(0, &["specs"])).contains("import-status-ignored"));
    assert_eq!(listed(&project, "governance"), ["proposed"; 4].join(" "));
    project.json(0, &["req", "map", "001-postage", "--set", "1.1=FR-001", "--yes"]);
    let tests = ["test_price_by_weight", "test_weight_limit", "test_customs_form", "test_signature_fee"];
    let contract = project.bind_feature("001-postage", &tests);
    project.fails("skipped");
    assert_eq!(listed(&project, "liveness"), "honored violated unproven unproven");
    project.edit(&contract, "## Completion", "- python: customs.customs_form\n## Completion");
    project.json(0, &["contract", "accept", &contract]);
    assert_names(&project.json(1, &["link"]), "customs.customs_form");
}

#[test]
fn a_replaced_requirement_stays_readable() {
    let project = case("13-superseded");
    assert!(project.import(0, &["specs"]).to_string().contains("requirements supersede"));
    project.json(0, &["req", "transition", "001-pool-entry", "004-hourly-prices", "--to", "accepted"]);
    project.json(0, &["req", "supersede", "001-pool-entry/FR-001", "--by", "004-hourly-prices/FR-001"]);
    assert_eq!(changes(&project.import(0, &["specs"])), "unchanged unchanged unchanged");
    assert_eq!(listed(&project, "governance"), "accepted superseded accepted");
    let old = project.json(0, &["req", "status", "POOL-ENTRY-FR-001"]);
    assert_eq!((&old["liveness"], &old["history"][1]["replaced_by"]), (&json!("n/a"), &json!("HOURLY-PRICES-FR-001")));
    assert!(project.document("POOL-ENTRY-FR-001").contains("flat 5 euros"));
}

#[test]
fn only_new_wording_needs_a_fresh_approval() {
    for is_in_place in [true, false] {
        let project = case("14-edit-after-approval");
        let import = |version: &str| {
            if is_in_place {
                project.write("requirements.md", project.read(&format!("{version}/requirements.md")));
            }
            project.import(0, &[if is_in_place { "requirements.md" } else { version }])
        };
        import("approved");
        project.json(0, &["req", "transition", "1", "2", "--to", "accepted"]);
        assert_eq!(changes(&import("rewrapped")), "unchanged unchanged");
        assert_eq!(listed(&project, "governance"), "accepted accepted");
        import("edited");
        assert_eq!(listed(&project, "governance"), "accepted proposed");
    }
}

#[test]
fn a_spreadsheets_export_keeps_its_cells_whole() {
    let project = case("16-spreadsheet-csv");
    assert_eq!(each(&project.import(0, &["requirements.csv"])["requirements"], "id"), "FB-01 FB-02 FB-03 FB-04 FB-05");
    for (id, text) in
        [("FB-02", "foot; bicycle; car."), ("FB-03", "\"Sold out\""), ("FB-04", "sailing. The notice shall")]
    {
        assert!(project.document(id).contains(text), "{id}");
    }
}
