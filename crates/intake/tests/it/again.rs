//! Importing a source a second time, and telling whether it has changed.

use intentc_base::Source;
use intentc_intake::Change::*;
use intentc_intake::{Record, drift, mapping};

use crate::dialects::*;
use crate::tables::CSV;
use crate::workspace::*;

const FEATURE: &str = "specs/002-lockers/spec.md";
const MAIN: &str = "openspec/specs/lockers/spec.md";

fn mapped() -> Workspace {
    let mut workspace = Workspace::of(FEATURE, SPEC_KIT);
    let (before, knowledge) = (workspace.1[0].clone(), workspace.knowledge());
    let (revisions, _) = mapping::accept(&before, &mut workspace.1[0], &knowledge).unwrap();
    workspace.0.extend(revisions.into_iter().map(|one| (one.file, one.text)));
    workspace
}

#[test]
fn a_renumbered_requirement_keeps_its_id_and_its_hash() {
    let mut workspace = Workspace::of("requirements.md", KIRO);
    let before = workspace.requirement("REQ-2").hash();
    let inserted = "### Requirement 2: Bell\n\n1. THE Bell SHALL ring\n\n### Requirement 3: Lamp";
    assert_eq!(
        workspace.changes("requirements.md", &edited(KIRO, "### Requirement 2: Lamp", inserted)),
        [Unchanged, Added, Updated]
    );
    let lamp = workspace.requirement("REQ-2");
    assert_eq!((lamp.hash(), lamp.source_id.as_deref()), (before, Some("3")));
}

#[test]
fn a_sentence_is_followed_through_a_rewording_and_an_insertion() {
    let mut workspace = Workspace::of("protocol.md", RFC);
    let text = edited(&edited(RFC, "A code has", "Doors SHOULD be red. A code has"), "on Tuesday", "on Friday");
    assert_eq!(workspace.changes("protocol.md", &text), [Added, Updated, Unchanged]);
    assert!(workspace.requirement("PROTOCOL-001").clauses[0].text.contains("Friday"));
}

#[test]
fn another_table_with_the_same_ids_overwrites_nothing() {
    let mut workspace = Workspace::of("a.csv", "ID,Requirement\nR-1,It must export PDF.\n");
    assert_eq!(workspace.changes("billing.csv", "ID,Requirement\nR-1,It must export CSV.\n"), [Added]);
    assert!(
        workspace.requirement("R-1").title.ends_with("PDF")
            && workspace.requirement("BILLING-R-1").title.ends_with("CSV")
    );
}

#[test]
fn a_renamed_source_takes_its_requirements_and_its_record_along() {
    let mut workspace = Workspace::of("a.csv", CSV);
    assert_eq!(workspace.changes("b.csv", &edited(CSV, "light", "glow")), [Moved, Updated]);
    assert!(workspace.1.iter().map(|record| &record.file).eq(["b.csv"]));
}

#[test]
fn a_scenario_that_a_person_added_outlives_a_change_to_the_source() {
    let mut workspace = Workspace::of("a.csv", CSV);
    let file = "knowledge/requirements/lk-2.md";
    workspace.edit(file, "## Dependencies", "## Scenarios\nScenario: Dark\n  Then it lights\n## Dependencies");
    assert_eq!(workspace.changes("a.csv", CSV), [Unchanged; 2]);
    assert_eq!(workspace.changes("a.csv", &edited(CSV, "light", "glow")), [Unchanged, Updated]);
    assert!(workspace.outline().contains("glow in a café.\n  > Then it lights"));
    workspace.edit(file, "glow in", "shine in");
    assert!(workspace.import(&[("a.csv", CSV)]).unwrap_err().to_string().contains("changed both"));
}

#[test]
fn an_accepted_mapping_follows_the_source() {
    let mut workspace = mapped();
    assert_eq!(workspace.changes(FEATURE, SPEC_KIT), [Unchanged; 3]);
    let text = edited(&edited(SPEC_KIT, "three wrong", "four wrong"), "keep parcels", "hold parcels");
    assert_eq!(workspace.changes(FEATURE, &text), [Unchanged, Updated, Updated]);
    let outline = workspace.outline();
    assert!(outline.contains("> Given four wrong") && outline.contains("> Then (Later) It MUST hold"), "{outline}");
    assert!(!outline.contains("three wrong") && !outline.contains("keep parcels"), "{outline}");

    let text = edited(
        &text,
        "**Given** four wrong codes, **Then** the keypad locks",
        "**Given** rain, **Then** nothing leaks",
    );
    assert_eq!(workspace.changes(FEATURE, &text), [Unchanged, Updated, Unchanged]);
    assert!(workspace.requirement("LOCKERS-FR-002").scenarios.is_empty() && !workspace.1[0].scenarios[1].accepted);
}

#[test]
fn a_mapped_scenario_that_was_edited_is_not_overwritten() {
    let mut workspace = mapped();
    workspace.edit("knowledge/requirements/lockers-fr-002.md", "Then the keypad locks", "Then the keypad beeps");
    assert!(
        workspace
            .import(&[(FEATURE, &edited(SPEC_KIT, "three wrong", "four wrong"))])
            .unwrap_err()
            .to_string()
            .contains("edited here")
    );
}

#[test]
fn a_change_renames_and_removes_and_is_not_undone_by_its_main_spec() {
    let change = "## RENAMED Requirements\n- FROM: `### Requirement: Door`\n- TO: `### Requirement: Hatch`\n\n\
                  ## REMOVED Requirements\n### Requirement: Lamp\n**Reason**: none is fitted\n";
    let path = "openspec/changes/hatch/specs/lockers/spec.md";
    let mut workspace = Workspace::of(MAIN, OPENSPEC);
    workspace.0.extend([(MAIN, OPENSPEC), (path, change)].map(|(path, text)| (path.to_owned(), text.to_owned())));
    let (changes, warnings) = workspace.import(&[(path, change)]).unwrap();
    assert!(changes == [Updated] && warnings.to_string().contains("LOCKERS-LAMP --to rejected"), "{warnings}");
    let renamed = workspace.clone();
    workspace.import(&[(MAIN, OPENSPEC), (path, change)]).unwrap();
    assert_eq!((&workspace, workspace.requirement("LOCKERS-DOOR").title.as_str()), (&renamed, "Hatch"));

    workspace.0.remove(path);
    let archived =
        edited(OPENSPEC.split("### Requirement: Lamp").next().unwrap(), "Requirement: Door", "Requirement: Hatch");
    assert_eq!(workspace.changes(MAIN, &archived), [Moved]);
    assert_eq!(workspace.1.len(), 1);
}

#[test]
fn only_a_change_in_meaning_is_drift() {
    let cases = [
        (FEATURE, SPEC_KIT, "Nine parcels", ["three wrong", "its door", "ten in"]),
        (MAIN, OPENSPEC, "lockers Spec", ["Right code", "a small", "Couriers"]),
        ("a.csv", CSV, "High", ["pushed", "Lamp", "LK-2"]),
    ];
    for (name, text, remark, demands) in cases {
        let workspace = Workspace::of(name, text);
        let fault =
            |from: &str| drift(&workspace.1[0], Some(edited(text, from, "X-9").replace('\n', "\r\n").as_bytes()));
        assert_eq!(fault(remark), None);
        for demand in demands {
            assert!(fault(demand).unwrap().help.as_ref().unwrap().contains(&format!("import {name}`")), "{demand}");
        }
        assert_eq!(drift(&workspace.1[0], Some(b"")).unwrap().code, "source-changed");
        assert_eq!(drift(&workspace.1[0], None).unwrap().code, "source-missing");
    }
}

#[test]
fn a_record_of_the_first_format_still_holds() {
    let pinned = include_str!("../fixtures/source-record-1.toml");
    assert_eq!(mapped().1[0].text(), pinned, "{}", mapped().1[0].text());
    assert_eq!(drift(&Record::read(&Source::new("r.toml", pinned)).unwrap(), Some(SPEC_KIT.as_bytes())), None);
    let newer = Record::read(&Source::new("r.toml", edited(pinned, "version = 1", "version = 2\nnew = 1")));
    assert!(newer.unwrap_err().message.contains("version 2"));
}
