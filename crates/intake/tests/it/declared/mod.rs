//! Marked blocks and YAML, whose requirements come with their ids.

mod updates;

use intentc_intake::Change;
use intentc_spec::RequirementId;
use intentc_spec::requirement::Status;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::workspace::*;

const DOOR_FILE: &str = "knowledge/requirements/req-door-locker-door.md";

const PRD: &str = r#"# Lockers

<!-- agent-spec:requirement id=REQ-DOOR title="Locker door" tags=hardware,safety source=prd:lockers -->
## Problem
Doors drift open.
## Requirements
[REQ-DOOR-LATCH] The door MUST latch when pushed shut.
## Scenarios
Scenario: It latches
  Given an open door
  When it is pushed
  Then it stays shut
<!-- /agent-spec:requirement -->

<!-- agent-spec:requirement id=REQ-LAMP title="Lamp" -->
## Problem
It is dark.
## Requirements
[REQ-LAMP-ON] The lamp MUST light.
## Dependencies
- REQ-DOOR
<!-- /agent-spec:requirement -->
"#;

const LIST: &str = "requirements:
  - id: door
    title: Locker door
    type: FOLDER
    description: Doors drift open.
    children:
      - id: latch
        title: Latch
        type: ATOMIC
        statement: The door MUST latch.
        scenarios:
          - name: It latches
            given: an open door
            when: it is pushed
            then: it stays shut
  - id: lamp
    title: Lamp
    type: FOLDER
    children:
      - id: light
        title: Light
        type: ATOMIC
        statement: The lamp MUST light.
        dependencies:
          - latch
";

const ROOT: &str = "id: ROOT
name: Greenhouse
type: FOLDER
children:
  - id: REQ-1
    name: Climate
    type: FOLDER
    children:
      - id: REQ-1.1
        name: Vents
        type: FOLDER
        description: |
          Plants wilt.

          ## Open Questions
          - is this a section?
        children:
          - id: REQ-1.1.1
            type: ATOMIC
            description: >
              The vent MUST open
              above 30 degrees.
            scenarios:
              - name: no
                steps:
                  - keyword: GIVEN
                    content: 007
                  - keyword: WHEN
                    content: 1.10
                  - keyword: THEN
                    content: ~
          - id: SHUT
            type: ATOMIC
            description: The vent MUST shut in rain.
            dependencies:
              - REQ-1.1.1
  - id: 1.10
    name: 浇水
    type: FOLDER
    dependencies:
      - SHUT
    children:
      - id: 1.10.1
        type: ATOMIC
        description: 水泵 MUST 每天启动。
";

#[test]
fn a_block_becomes_a_proposed_document() {
    let workspace = Workspace::of("docs/prd.md", PRD);
    assert!(workspace.0.keys().eq([DOOR_FILE, "knowledge/requirements/req-lamp-lamp.md"]));
    insta::assert_snapshot!(workspace.0[DOOR_FILE], @r#"
    ---
    kind: requirement
    id: REQ-DOOR
    title: "Locker door"
    status: proposed
    liveness: auto
    tags: [hardware, safety]
    source: "prd:lockers"
    source-file: docs/prd.md
    source-hash: 101166e4472938f729f3d921a28f7a9ad06c8eae8f5909ee5cbf1e54ce9a2bfd
    ---

    ## Problem
    Doors drift open.
    ## Requirements
    [REQ-DOOR-LATCH] The door MUST latch when pushed shut.
    ## Scenarios
    Scenario: It latches
      Given an open door
      When it is pushed
      Then it stays shut

    ## Source Trace

    - Imported from docs/prd.md
    - prd:lockers
    "#);
}

#[test]
fn a_block_may_bring_its_own_source_trace() {
    for heading in ["## Source Trace", "## 来源"] {
        let prd = edited(PRD, "## Scenarios", &format!("{heading}\n- ticket 12\n## Scenarios"));
        assert_eq!(Workspace::of("prd.md", &prd).requirement("REQ-DOOR").source_trace, ["ticket 12"]);
    }
}

#[test]
fn faults_in_a_prd_are_found_at_their_lines() {
    let closing = "<!-- /agent-spec:requirement -->\n";
    check_refusals(
        "prd.md",
        PRD,
        &[
            (closing, "", 14, "the one from line 3 is not closed"),
            ("- REQ-DOOR\n<!-- /agent-spec:requirement -->", "", 15, "never closed"),
            ("# Lockers\n", closing, 1, "no block to close"),
            ("agent-spec:requirement id", "agent-spec:requirment id", 3, "not spelt"),
            ("agent-spec:requirement id", "agent-spec:requirements id", 3, "not spelt"),
            ("agent-spec:requirement id", "req id", 3, "not spelt"),
            ("/agent-spec:requirement", "/agentspec:requirement", 13, "not spelt"),
            ("<!-- agent", "<!— agent", 3, "nothing else on its line"),
            ("lockers -->", "lockers —>", 3, "long dash"),
            ("<!-- agent", "> <!-- agent", 3, "nothing else on its line"),
            ("tags=", "tag=", 3, "unknown attribute `tag`"),
            ("tags=", "id=", 3, "`id` is given twice"),
            ("\"Locker door\"", "Locker door", 3, "`door` is not an attribute"),
            ("\"Locker door\"", "\"Locker door”", 3, "not closed"),
            (" title=\"Lamp\"", "", 15, "no `title`"),
            ("id=REQ-LAMP", "id=../灯", 15, "not an id"),
            ("id=REQ-LAMP", "id=req-door", 15, "REQ-DOOR is given twice"),
            ("- REQ-DOOR", "- REQ-DOR", 21, "names REQ-DOR"),
            ("It is dark.", "It is\u{1b}[2K dark.", 17, "U+001B"),
            ("MUST light.", "MUST light.\n[REQ-LAMP-ON] It MUST dim.", 20, "REQ-LAMP-ON"),
            ("-->\n\n<!--", "-->\n```\n<!--", 14, "code fence is never closed"),
        ],
    );
}

#[test]
fn faults_in_yaml_are_found_at_their_lines() {
    check_refusals(
        "r.yaml",
        LIST,
        &[
            ("statement: The door", "statment: The door", 10, "unknown key `statment`"),
            ("title: Latch", "title: Latch\n        title: Bolt", 9, "`title` is given twice"),
            ("title: Latch", "title:", 8, "`title` is missing"),
            ("title: Latch", "title: [a, b]", 8, "expected text"),
            ("title: Latch", "title: &a Latch", 8, "anchors"),
            ("title: Latch", "title: !important Latch", 8, "tags"),
            ("title: Latch", "title: \"C:\\new\"", 8, "backslash"),
            ("title: Latch", "title: Note: latch", 8, "not YAML"),
            ("MUST latch.", "MUST <!-- NOT --> latch.", 10, "would not be read"),
            ("id: light", "id: latch", 20, "earlier node"),
            ("id: lamp", "id: 灯", 16, "not an id"),
            ("- latch", "- lach", 25, "names no node"),
            ("dependencies:\n          - latch", "dependencies: latch", 24, "must be a list"),
            ("type: ATOMIC", "type: ATOM", 9, "unknown type"),
            ("type: ATOMIC", "type: ATOMIC # leaf", 9, "unknown type `ATOMIC # leaf`"),
            ("            when: it is pushed\n", "", 12, "`when` is missing"),
            ("  - id: lamp", "---\nrequirements:\n  - id: lamp", 17, "second YAML document"),
            ("requirements:", "features:", 1, "expected `requirements:`"),
            ("title: Latch", &format!("title: {}{}", "[".repeat(99), "]".repeat(99)), 8, "deep"),
        ],
    );
    check_refusals(
        "r.yaml",
        ROOT,
        &[
            ("id: 1.10\n", "id: REQ-1-1\n", 37, "REQ-1-1 is given twice"),
            ("浇水\n    type: FOLDER", "浇水\n    type: ATOMIC", 37, "must be among the `children` of a FOLDER"),
            ("- SHUT", "- ROOT", 41, "names no node"),
        ],
    );
}

#[test]
fn every_fault_is_reported_at_once() {
    let yaml = edited(&edited(LIST, "given:", "gven:"), "- latch", "- lach");
    let sources = [("a.md", PRD), ("b.md", PRD), ("r.yaml", &yaml), ("none.yaml", "")];
    let faults = Workspace::default().import(&sources).unwrap_err();
    for words in ["`gven`", "`lach`", "line 15 of a.md", "type: ATOMIC"] {
        assert!(faults.to_string().contains(words), "no {words} in {faults}");
    }
}

#[test]
fn a_prd_as_people_save_it_gives_the_same_documents() {
    let clean = Workspace::of("prd.md", PRD);
    let example = "````md\n```\n<!-- agent-spec:requirement id=REQ-X title=X -->\n````\n";
    for saved in [
        PRD.replace('\n', "\r\n"),
        format!("\u{feff}{}", &PRD[11..]),
        PRD.replace("<!-- ", "<!--").replace(" -->", "-->  "),
        PRD.replace("/agent-spec:requirement", "/ Agent-Spec: Requirement").replace("id=", "ID = "),
        edited(PRD, "\"Locker door\"", "“Locker door”"),
        edited(PRD, " tags=", "\n     tags="),
        PRD.replace('\n', "\n  "),
        format!("{example}Open with `<!-- agent-spec:requirement -->`.\n<!-- requirements follow -->\n{PRD}"),
    ] {
        assert_eq!(Workspace::of("prd.md", &saved), clean, "{saved}");
    }
}

#[test]
fn the_list_form_lifts_dependencies_to_documents() {
    let workspace = Workspace::of("r.yaml", LIST);
    assert!(workspace.0.keys().eq(["knowledge/requirements/req-door.md", "knowledge/requirements/req-lamp.md"]));
    let lamp = workspace.requirement("REQ-LAMP");
    assert_eq!(lamp.clauses[0].id.as_deref(), Some("REQ-LAMP-LIGHT"));
    assert!(lamp.dependencies.iter().map(|link| link.id.as_str()).eq(["REQ-DOOR"]));
    assert!(lamp.source.text().contains("\nsource: imported-yaml\n"));
    assert_eq!(Workspace::of("r.yaml", &format!("\u{feff}---\n{LIST}").replace('\n', "\r\n")), workspace);
    assert_eq!(Workspace::of("stdin", LIST).0.len(), 2);
}

#[test]
fn the_single_root_form_keeps_text_as_written() {
    let workspace = Workspace::of("r.yaml", ROOT);
    assert!(workspace.knowledge().requirements.keys().map(RequirementId::as_str).eq(["REQ-1", "REQ-1-1", "REQ-1-10"]));
    let vents = workspace.requirement("REQ-1-1");
    assert!(vents.clauses.iter().map(|clause| clause.id.as_deref().unwrap()).eq(["REQ-1-1-1", "REQ-1-1-SHUT"]));
    assert_eq!(vents.scenarios[0].name, "no");
    assert!(vents.scenarios[0].steps.iter().map(|step| &step.text).eq(["007", "1.10", "~"]));
    assert!(vents.open_questions.is_empty() && vents.dependencies.is_empty());
    assert!(vents.problem.contains("is this a section?"));
    assert!(vents.source.text().contains("\nsource-id: REQ-1.1\n"));
    assert!(vents.source.text().contains("\n<!-- source-id: REQ-1.1.1 -->\n"));
    let watering = workspace.requirement("REQ-1-10");
    assert_eq!((watering.clauses[0].id.as_deref(), &watering.dependencies[0].id), (Some("REQ-1-10-1"), &vents.id));
    assert_eq!(Workspace::of("r.yaml", &format!("root:\n  {}", ROOT.replace('\n', "\n  "))), workspace);
}

#[test]
fn a_hash_sign_stays_in_a_plain_value() {
    let yaml = edited(&edited(LIST, "MUST latch.", "MUST latch bay #4."), "Doors drift open.", "#1 complaint");
    let yaml = edited(&edited(&yaml, "children:", "children: # leaves"), "title: Lamp", "title: \"Lamp\" # remark");
    let mut workspace = Workspace::default();
    let (_, warnings) = workspace.import(&[("r.yaml", &yaml)]).unwrap();
    assert!(lines_and_messages(&warnings).iter().map(|(line, _)| *line).eq([5, 10]), "{warnings}");
    let door = workspace.requirement("REQ-DOOR");
    assert_eq!(door.clauses[0].text, "The door MUST latch bay #4.");
    assert!(door.problem.ends_with("#1 complaint"));
    assert_eq!(workspace.requirement("REQ-LAMP").title, "Lamp");
}

#[test]
fn a_claimed_status_is_a_warning() {
    for (name, text) in [
        ("r.yaml", edited(LIST, "type: FOLDER", "type: FOLDER\n    status: accepted")),
        ("prd.md", edited(PRD, "tags=", "status=accepted tags=")),
    ] {
        let mut workspace = Workspace::default();
        assert_eq!(workspace.import(&[(name, &text)]).unwrap().1[0].code, "import-status-ignored");
        assert_eq!(workspace.requirement("REQ-DOOR").status, Some(Status::Proposed));
    }
}

#[test]
fn a_new_file_has_a_free_name_that_the_workspace_reads() {
    let block = |id: &str, title: &str| {
        let body = "## Problem\n门。\n## Requirements\n门 MUST 关上。";
        format!("<!-- agent-spec:requirement id={id} title=\"{title}\" -->\n{body}\n<!-- /agent-spec:requirement -->\n")
    };
    let mut workspace = Workspace::of("a.md", &block("REQ-A-B", "Requirement"));
    let prd = block("REQ-A", "B requirement") + &block("REQ-A-B-C", "D") + &block("REQ-C", "Mail template");
    workspace.changes("b.md", &(prd + &block("REQ-D", &"long ".repeat(99))));
    assert_eq!(workspace.knowledge().requirements.len(), 5);
    assert!(workspace.0.contains_key("knowledge/requirements/req-a-b-requirement-2.md"));
    assert!(workspace.0.keys().all(|path| path.rsplit('/').next().unwrap().len() < 210));
}

fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = [
        " ",
        "\n",
        "\n\n",
        "---",
        "## Open Questions",
        "## Dependencies",
        "status: accepted",
        "<!--",
        "-->",
        "```",
        "\"",
        "[REQ-X]",
        "Scenario: x",
        "Then",
        "- ",
        "|",
        "#",
        "门",
        "：",
        "*",
        "\\",
        "None.",
        "\u{2028}",
    ];
    let piece =
        prop_oneof![3 => prop::sample::select(pieces.to_vec()).prop_map(str::to_owned), 2 => "[a-z]{1,5}", 1 => "\\PC"];
    prop::collection::vec(piece, 1..7).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_in_a_field_round_trips_or_is_refused(field in 0..5usize, text in awkward_text()) {
        let plain = ["Locker door", "Doors drift open.", "The door MUST latch.", "It latches", "an open door"][field];
        prop_assume!(!text.trim().is_empty());
        let indent = "\n                ";
        let yaml = edited(LIST, plain, &format!("|{indent}{}", text.trim().replace('\n', indent)));
        let mut workspace = Workspace::default();
        if workspace.import(&[("r.yaml", &yaml)]).is_ok() {
            let door = workspace.requirement("REQ-DOOR");
            prop_assert_eq!((door.status, door.clauses.len(), door.scenarios.len()), (Some(Status::Proposed), 1, 1));
            prop_assert!(door.open_questions.is_empty() && door.dependencies.is_empty());
            let scenario = &door.scenarios[0];
            let read = [&door.title, &door.problem, &door.clauses[0].text, &scenario.name, &scenario.steps[0].text][field];
            let letters = |text: &str| text.replace(|c: char| c.is_whitespace() || c == '\\', "");
            prop_assert_eq!(letters(read), letters(&text));
            prop_assert_eq!(workspace.changes("r.yaml", &yaml), [Change::Unchanged; 2]);
        }
    }

    #[test]
    fn importing_twice_changes_nothing(sample in 0..3usize, at in 0..900usize, text in awkward_text()) {
        let (name, source) = [("prd.md", PRD), ("r.yaml", LIST), ("r.yaml", ROOT)][sample];
        let mut source = source.to_owned();
        source.insert_str(source.floor_char_boundary(at % source.len()), &text);
        let mut workspace = Workspace::default();
        if let Ok((added, _)) = workspace.import(&[(name, &source)]) {
            let before = workspace.clone();
            prop_assert_eq!(workspace.changes(name, &source), vec![Change::Unchanged; added.len()]);
            prop_assert!(workspace.knowledge().requirements.values().all(|one| one.status == Some(Status::Proposed)));
            prop_assert_eq!(workspace, before);
        }
    }
}

#[test]
fn the_public_fixtures_give_their_counts() {
    let Ok(data) = std::env::var("INTENTC_DATA") else { return println!("skipped: INTENTC_DATA is not set") };
    let read = |path: &str| std::fs::read_to_string(format!("{data}/agent-spec-workspace/{path}")).unwrap();
    let counts = read("counts.tsv");
    let rows: Vec<Vec<_>> =
        counts.lines().filter_map(|row| Some(row.strip_prefix("imported\t")?.split('\t').collect())).collect();
    assert!(!rows.is_empty());
    for row in &rows {
        let workspace = Workspace::of(row[0], &read(row[0]));
        assert_eq!(workspace.0.len(), rows.iter().filter(|other| other[0] == row[0]).count());
        let found = workspace.requirement(row[1]);
        assert_eq!(found.status, Some(Status::Proposed));
        assert_eq!([found.clauses.len(), found.scenarios.len()].map(|count| count.to_string()), row[3..5]);
        assert!(found.dependencies.iter().map(|link| link.id.as_str()).eq(row[5].split(',').filter(|id| *id != "-")));
    }
}
