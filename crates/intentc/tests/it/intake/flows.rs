//! From a document to a verdict, and the commands around an import.

use serde_json::{Value, json};

use super::case;
use crate::parcel::*;
use crate::sandbox::*;

const SPEC: &str = "specs/001-weight/spec.md";
const FEATURE: &str = "# Feature Specification: Weight

### User Story 1 - Store a parcel

1. **Given** a parcel of 2001 grams, **When** it is weighed, **Then** it is rejected.

## Requirements

- **FR-001**: The locker MUST reject a parcel above 2000 grams.
- **FR-002**: The locker MUST take a letter.
";

#[test]
fn a_spec_kit_feature_is_verified_unedited_and_then_watched() {
    let parcel = Parcel::bare();
    parcel.write(SPEC, FEATURE);
    parcel.write("specs/001-weight/research.md", "- **FR-001** MUST be researched. It SHOULD be easy.\n");
    parcel.add_passing_test();
    parcel.json(0, &["init"]);
    assert_eq!(each(&parcel.import(0, &["specs"])["passed_over"], "file"), "specs/001-weight/research.md");
    parcel.commit();
    let suggested = parcel.json(3, &["req", "map", "001-weight"]);
    assert_eq!(
        (&suggested["scenarios"][0]["proves"], &suggested["restated"]),
        (&json!(["WEIGHT-FR-001"]), &json!(["WEIGHT-FR-002"]))
    );
    assert_eq!(parcel.git(&["status", "--porcelain"]), "");
    parcel.bind_feature("001-weight", &["rejects_heavy_parcel", "takes_light_parcel"]);
    parcel.passes();
    assert_eq!((parcel.axes("FR-002").as_str(), parcel.read(SPEC).as_str()), ("accepted verified honored", FEATURE));

    parcel.edit(SPEC, "a parcel above", "a parcel\n  above");
    parcel.append(SPEC, "\n## Notes\n\nAsk about stamps.\n");
    parcel.passes();
    parcel.edit(SPEC, "a letter", "a small letter");
    parcel.fails(&format!("intentc requirements import {SPEC}"));
    parcel.import(0, &[SPEC]);
    parcel.fails("acceptance-void");
    assert_eq!(parcel.axes("FR-001").split(' ').next(), Some("accepted"));

    parcel.import(0, &[SPEC, "--untracked"]);
    parcel.edit(SPEC, "small", "large");
    assert!(!codes(&parcel.json(1, &["verify"])).contains("source-changed"));
}

#[test]
fn a_record_does_not_free_a_script_from_the_boundaries() {
    let parcel = Parcel::new();
    parcel.write("tools/ship.sh", "echo It MUST ship. It MUST be quick.\n");
    parcel.import(0, &["tools/ship.sh"]);
    parcel.fails("tools/ship.sh");
}

#[test]
fn a_dry_run_shows_the_difference_and_a_failed_write_leaves_nothing() {
    let project = case("16-spreadsheet-csv");
    project.write("knowledge/sources", "a file in the way");
    project.import(4, &["requirements.csv"]);
    assert_eq!(project.json(0, &["req", "list"])["requirements"], json!([]));
    project.remove("knowledge/sources");
    project.import(0, &["requirements.csv"]);
    project.edit("requirements.csv", "12,5 m", "14 m");
    project.commit();
    let shown = project.text(0, &["req", "import", "requirements.csv", "--dry-run"]);
    assert!(shown.contains("\n-[FB-01] The system shall refuse vehicles longer than 12,5 m.\n+[FB-01]"), "{shown}");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_export_can_be_piped_into_another_workspace() {
    let (project, other) = (case("16-spreadsheet-csv"), case("05-stray-heading"));
    project.import(0, &["requirements.csv"]);
    assert_eq!(codes(&project.json(1, &["req", "export", "requirements.csv"])), "is-a-source");
    project.json(2, &["req", "export"]);
    project.json(0, &["req", "export", "out.yaml"]);
    project.write("piped", project.text(0, &["req", "export", "--as", "csv"]));
    for file in ["piped", "piped"] {
        let mut command = other.command(&["req", "import", "-", "--format", "json"]);
        let reply = json(0, command.stdin(std::fs::File::open(project.path(file)).unwrap()));
        assert_eq!(each(&reply["requirements"], "id"), "FB-01 FB-02 FB-03 FB-04 FB-05");
    }
    assert!(project.read("out.yaml").contains("name: 'Café vouchers'"));
}

const ISSUE: &str =
    r#"{"number": 12, "title": "Doors stick", "body": "Each door needs to open within 5 seconds.", "comments": []}"#;

#[test]
fn a_hosted_model_drafts_from_an_issue() {
    let url = crate::loopback::serve(|_, body| {
        let asked: Value = serde_json::from_str(body).unwrap();
        assert!(string(&asked["messages"][3]["content"]).ends_with("2. Each door needs to open within 5 seconds."));
        let message =
            json!({"role": "assistant", "content": "1. OTHER\n2. REQUIREMENT: Each door MUST open within 5 seconds."});
        json!({"choices": [{"finish_reason": "stop", "message": message}]})
    });
    let project = Parcel::of(&[("issue.json", ISSUE), ("intentc.toml", "")]);
    assert_eq!(codes(&project.import(4, &["issue.json"])), "model-unavailable");
    project.write("intentc.toml", format!("[model]\napi = 'openai'\nname = 'script'\nurl = '{url}/v1'\n"));
    assert!(project.import(0, &["issue.json"])["sources"][0]["left_out"].to_string().contains("Doors stick"));
    assert!(project.document("ISSUE-12-001").contains("[ISSUE-12-001] Each door MUST open within 5 seconds."));
    project.write("intentc.toml", "");
    assert_eq!(each(&project.import(0, &["issue.json"])["requirements"], "change"), "unchanged");
}

/// The 135M model is too small to be right, so this tests the mechanics.
#[test]
fn the_embedded_model_accounts_for_every_passage() {
    let passages = ["We need the door to open within 5 seconds.", "We need the lamp to light.", "Thanks, everyone."];
    let project = Parcel::of(&[("notes.txt", &passages.join(" ")), ("intentc.toml", "")]);
    let mut command = project.command(&["req", "import", "notes.txt", "--dry-run", "--format", "json"]);
    with_small_model(&mut command);
    let reply = json(0, &mut command);
    let told = format!("{} {}", reply["diff"], reply["sources"][0]["left_out"]);
    assert!(passages.iter().all(|passage| told.contains(passage.trim_end_matches('.'))), "{told}");
}

const MAIN_SPEC: &str = "## Requirements\n### Requirement: Lockout\nIt SHALL lock after 3 failures.\n\
    #### Scenario: Locks\n- WHEN it fails often\n- THEN it locks\n";

#[test]
fn a_change_that_only_renames_is_not_taken_for_edited() {
    let project = Sandbox::empty();
    project.json(0, &["init"]);
    project.write("openspec/specs/auth/spec.md", MAIN_SPEC);
    let renaming = "## RENAMED Requirements\n- FROM: `### Requirement: Lockout`\n- TO: `### Requirement: Lock`\n";
    project.write("openspec/changes/c1/specs/auth/spec.md", renaming);
    for _ in 0..2 {
        project.json(0, &["req", "import", "openspec"]);
        assert_eq!(project.json(0, &["req", "status", "AUTH-LOCKOUT"])["title"], "Lock");
        project.json(0, &["req", "lint"]);
    }
}

#[test]
fn an_abandoned_change_gives_way_to_the_main_spec() {
    let project = Sandbox::empty();
    project.json(0, &["init"]);
    project.write("openspec/specs/auth/spec.md", MAIN_SPEC);
    let change = MAIN_SPEC.replace("## Requirements\n", "## MODIFIED Requirements\n").replace('3', "5");
    project.write("openspec/changes/c1/specs/auth/spec.md", change);
    project.json(0, &["req", "import", "openspec"]);
    assert!(project.read("knowledge/requirements/auth-lockout.md").contains("after 5 failures"));
    std::fs::remove_dir_all(project.path("openspec/changes")).unwrap();
    assert!(codes(&project.json(0, &["req", "lint"])).contains("source-missing"));
    project.json(0, &["req", "import", "openspec"]);
    assert!(project.read("knowledge/requirements/auth-lockout.md").contains("after 3 failures"));
    assert!(!codes(&project.json(0, &["req", "lint"])).contains("source-missing"));
}

#[test]
fn a_sibling_is_no_later_version() {
    let project = Sandbox::empty();
    project.json(0, &["init"]);
    for (file, time) in [("web.md", "minutes"), ("mobile.md", "days"), ("web-v2.md", "hours")] {
        project.write(file, format!("## Requirements\n- Users can log in\n- A session lasts 30 {time}\n"));
        project.json(0, &["req", "import", file]);
    }
    let titles = each(&project.json(0, &["req", "list"])["requirements"], "title");
    assert_eq!(titles, "Users can log in A session lasts 30 days Users can log in A session lasts 30 hours");
}
