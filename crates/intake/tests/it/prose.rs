//! Free text, with a model's replies written out.

use intentc_intake::{Change, Opened, Options, Prose, drift, open};

use crate::workspace::*;

const TALK: &str = "Support: Parcels keep getting stuck.
Product: Doors need to open within 5 seconds.
Product: Make that 3 seconds.
Support: Who pays for a jammed door? Never charge twice. The app should load quickly.
";

fn prose(name: &str, text: &str) -> Prose {
    match open(name, text.as_bytes(), &Options::default()).unwrap() {
        Opened::Prose(prose) => prose,
        Opened::Read(_) => panic!("{text} was not taken for free text"),
    }
}

fn drafted(workspace: &mut Workspace, text: &str, reply: &str) -> intentc_intake::Import {
    let mut prose = prose("talk.txt", text);
    prose.recall(&workspace.1);
    prose.pieces().iter().for_each(|piece| assert_eq!(prose.take(piece, reply), 0));
    workspace.take(vec![prose.reading()]).unwrap()
}

const REPLY: &str =
    "1. OTHER\n2. REQUIREMENT: Doors MUST open within 5 seconds.\n3. CORRECTION: Doors MUST open within 3 seconds.
4. QUESTION: Who pays?\n5. REQUIREMENT: It MUST charge twice.\n6. **Requirement**: The app SHOULD load quickly.
7. REQUIREMENT: The locker MUST fly.";

#[test]
fn each_clause_cites_the_source_and_says_no_more_than_it() {
    let mut workspace = Workspace::default();
    let import = drafted(&mut workspace, TALK, REPLY);
    insta::assert_snapshot!(workspace.outline(), @r"
    TALK-001 (-) Doors MUST open within 3 seconds
      = Doors MUST open within 3 seconds.
      ? Who pays? The source says: “Support: Who pays for a jammed door?”
    TALK-002 (-) Never charge twice
      = Never charge twice.
    TALK-003 (-) The app SHOULD load quickly
      = The app SHOULD load quickly.
      ? What would show “quickly”?
    ");
    let problem = workspace.requirement("TALK-001").problem;
    assert!(problem.contains("“Product: Doors need to open within 5 seconds.”") && problem.contains("Make that 3"));
    assert!(matches!(&import.sources[0].left_out[..], [one] if one.line == Some(1) && one.what.contains("stuck")));
}

#[test]
fn a_made_up_figure_or_subject_gives_way_to_the_passage() {
    for clause in [
        "Doors MUST open within 50 seconds.",
        "Doors MUST open.",
        "Drones MUST deliver pizza hot within 5 seconds.",
        "",
    ] {
        let mut workspace = Workspace::default();
        drafted(&mut workspace, "Doors need to open within 5 seconds.", &format!("1. REQUIREMENT: {clause}"));
        assert_eq!(workspace.requirement("TALK-001").clauses[0].text, "Doors need to open within 5 seconds.");
    }
}

#[test]
fn a_second_import_asks_only_about_new_passages() {
    let mut workspace = Workspace::default();
    drafted(&mut workspace, TALK, REPLY);
    let longer = format!("{}Lamps need to be green.", TALK.replace("The app should", "The app\nshould"));
    assert_eq!(drift(&workspace.1[0], Some(TALK.replace('\n', "\r\n").as_bytes())), None);
    assert!(drift(&workspace.1[0], Some(longer.as_bytes())).is_some());
    let import = drafted(&mut workspace, &longer, "1. REQUIREMENT: Lamps MUST be green.");
    let changes: Vec<_> = import.requirements.iter().map(|one| one.change).collect();
    assert_eq!(changes, [Change::Unchanged, Change::Unchanged, Change::Unchanged, Change::Added]);
}

#[test]
fn an_issue_is_read_with_its_comments_and_a_long_one_in_pieces() {
    let body: String = (0..30).map(|number| format!("This is point {number}. ")).collect();
    let issue =
        serde_json::json!({"number": 7, "title": "Doors", "body": body, "comments": [{"author": {}, "body": "Soon."}]});
    let pieces = prose("i.json", &issue.to_string()).pieces();
    assert!(pieces.iter().map(|piece| piece.passages.len()).eq([12, 12, 8]));
    assert_eq!((pieces[0].passages[0].as_str(), pieces[2].passages[7].as_str()), ("Doors", "Soon."));
}

#[test]
fn a_passage_that_the_model_skips_stops_the_import() {
    let mut prose = prose("talk.txt", TALK);
    assert_eq!(prose.take(&prose.pieces()[0], "I cannot help.\n2. REQUIREMENT: Doors MUST open."), 5);
    assert!(Workspace::default().take(vec![prose.reading()]).unwrap_err().to_string().contains("talk.txt:1"));
}

#[test]
fn a_new_demand_that_is_called_a_correction_replaces_nothing_and_keeps_its_spelt_figures() {
    let text = "The code must expire after 72 hours. After three wrong attempts the door stays locked for ten minutes.";
    let door = "The door MUST stay locked for ten minutes after 3 wrong attempts.";
    for (said, clause) in [(door.to_owned(), door), (door.replace("ten", "five"), text.split_once(". ").unwrap().1)] {
        let mut workspace = Workspace::default();
        drafted(
            &mut workspace,
            text,
            &format!("1. REQUIREMENT: The code MUST expire after 72 hours.\n2. CORRECTION: {said}"),
        );
        let clauses = ["TALK-001", "TALK-002"].map(|id| workspace.requirement(id).clauses[0].text.clone());
        assert_eq!(clauses, ["The code MUST expire after 72 hours.", clause]);
    }
}
