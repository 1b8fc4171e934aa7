//! Importing a source again, once it or its documents have changed.

use super::*;

#[test]
fn importing_again_leaves_an_accepted_document_alone() {
    for (name, text, file) in [("prd.md", PRD, DOOR_FILE), ("r.yaml", LIST, "knowledge/requirements/req-door.md")] {
        let mut workspace = Workspace::of(name, text);
        workspace.edit(file, "status: proposed", "status: accepted\nsupersedes: REQ-OLD");
        let before = workspace.clone();
        let rewrapped = edited(text, "MUST latch", "MUST\n           latch").replace('\n', "\r\n");
        for text in [text, &rewrapped] {
            assert_eq!(workspace.changes(name, text), [Change::Unchanged; 2]);
            assert_eq!(workspace, before);
        }
    }
}

#[test]
fn an_update_keeps_the_file_its_governance_and_its_line_ends() {
    let moved = "knowledge/requirements/hardware/door.md";
    let mut workspace = Workspace::of("prd.md", PRD);
    workspace.edit(DOOR_FILE, "status: proposed", "status: Accepted\nsupersedes: REQ-OLD");
    let text = workspace.0.remove(DOOR_FILE).unwrap();
    workspace.0.insert(moved.to_owned(), text.replace('\n', "\r\n"));
    let accepted = workspace.requirement("REQ-DOOR").hash();

    let changed = edited(&edited(PRD, "Locker door", "Hatch"), "MUST latch", "MUST NOT latch");
    assert_eq!(workspace.changes("prd.md", &changed), [Change::Updated, Change::Unchanged]);
    let door = workspace.requirement("REQ-DOOR");
    assert_eq!((door.source.name(), door.title.as_str()), (moved, "Hatch"));
    assert!(door.source.text().contains("status: Accepted\r\nsupersedes: REQ-OLD\r\n"));
    assert!(!door.source.text().replace("\r\n", "").contains('\n'));
    assert_ne!(door.hash(), accepted);
    assert_eq!(workspace.changes("prd.md", &changed), [Change::Unchanged; 2]);
}

#[test]
fn no_edit_is_lost() {
    for (from, to) in [
        ("MUST latch", "SHOULD latch"),
        ("drift", "swing"),
        ("safety]", "safety, urgent]"),
        ("liveness: auto", "liveness: auto\nowner: hardware"),
        ("liveness: auto", "liveness: auto\n# ask first"),
        ("- prd:lockers", "- prd:lockers\n- ticket 12"),
        ("## Problem", "<!-- a note -->\n## Problem"),
        ("door\n  When", "door When"),
    ] {
        let mut workspace = Workspace::of("prd.md", PRD);
        workspace.edit(DOOR_FILE, from, to);
        let before = workspace.clone();
        assert_eq!(workspace.changes("prd.md", PRD), [Change::EditKept, Change::Unchanged], "{to}");
        assert_eq!(workspace, before);

        let changed = edited(PRD, "pushed shut", "closed");
        let conflict = workspace.import(&[("prd.md", &changed)]).unwrap_err().remove(0);
        assert_eq!(
            conflict.message,
            format!("REQ-DOOR has changed both in prd.md and in {DOOR_FILE} since its import")
        );

        let offered = conflict.help.as_ref().unwrap().split('`').nth(1).unwrap();
        let recorded = before.0[DOOR_FILE].lines().find(|line| line.starts_with("source-hash")).unwrap();
        workspace.edit(DOOR_FILE, recorded, offered);
        assert_eq!(workspace.changes("prd.md", &changed)[0], Change::EditKept);
    }
}

#[test]
fn the_same_change_on_both_sides_is_no_conflict() {
    let mut workspace = Workspace::of("prd.md", PRD);
    workspace.edit(DOOR_FILE, "drift", "swing");
    workspace.changes("prd.md", &edited(PRD, "drift", "swing"));
    assert_eq!(workspace.changes("prd.md", &edited(PRD, "drift", "fly"))[0], Change::Updated);
}

#[test]
fn a_document_from_elsewhere_is_never_overwritten() {
    let mut workspace = Workspace::of("prd.md", PRD);
    let lines = workspace.0[DOOR_FILE].split_inclusive('\n').filter(|line| !line.starts_with("source"));
    workspace.0.insert(DOOR_FILE.to_owned(), lines.collect());
    let before = workspace.clone();
    assert_eq!(workspace.changes("prd.md", PRD), [Change::Unchanged; 2]);
    assert_eq!(workspace, before);
    let changed = edited(PRD, "MUST latch", "MAY latch");
    assert_eq!(workspace.import(&[("prd.md", &changed)]).unwrap_err()[0].code, "import-conflict");

    workspace.0.insert("knowledge/requirements/copy.md".to_owned(), before.0[DOOR_FILE].clone());
    assert!(workspace.import(&[("prd.md", PRD)]).unwrap_err()[0].message.contains("at fault"));
}

#[test]
fn a_source_may_be_renamed_but_not_take_the_id_of_another() {
    let mut workspace = Workspace::of("prd.md", PRD);
    let mut with_source = workspace.clone();
    with_source.0.insert("prd.md".to_owned(), PRD.to_owned());
    let faults = with_source.import(&[("other.md", &edited(PRD, "drift", "swing"))]).unwrap_err();
    assert_eq!(faults[0].code, "import-duplicate-id");

    let mut expected = Workspace::of("new name.md", PRD);
    expected.edit(DOOR_FILE, "drift", "swing");
    workspace.edit(DOOR_FILE, "drift", "swing");
    assert_eq!(workspace.changes("new name.md", PRD), [Change::EditKept, Change::Moved]);
    assert_eq!(workspace, expected);
}

#[test]
fn a_requirement_that_left_its_source_is_kept() {
    let mut workspace = Workspace::of("prd.md", PRD);
    let before = workspace.clone();
    let (_, warnings) = workspace.import(&[("prd.md", &PRD[..PRD.rfind("<!-- agent").unwrap()])]).unwrap();
    assert!(warnings.iter().map(|warning| &warning.message).eq(["REQ-LAMP is no longer in prd.md, and is kept"]));
    assert_eq!(workspace, before);
}
