//! Texts whose meaning a careless reading would lose or turn round.

use intentc_intake::drift;

use crate::workspace::*;

fn clauses(name: &str, text: &str) -> Vec<String> {
    let knowledge = Workspace::of(name, text).knowledge();
    knowledge.requirements.values().flat_map(|one| &one.clauses).map(|clause| clause.text.clone()).collect()
}

fn listed(body: &str) -> Vec<String> {
    clauses("prd.md", &format!("# Lockers\n\n## Requirements\n\n{body}"))
}

#[track_caller]
fn assert_noticed(name: &str, text: &str, old: &str, new: &str) {
    let fault = drift(&Workspace::of(name, text).1[0], Some(edited(text, old, new).as_bytes()));
    assert_eq!(fault.map(|fault| fault.code.clone()).as_deref(), Some("source-changed"));
}

#[test]
fn a_list_keeps_the_words_that_it_completes() {
    assert_eq!(listed("Users must never:\n\n- Delete accounts\n"), ["Users must never: Delete accounts"]);
    assert_eq!(listed("### Guests cannot\n\n- Pay\n"), ["Guests cannot: Pay"]);
    assert_eq!(listed("They are these.\n\n- Pay\n\n**Not in v1:**\n\n- Refunds\n"), ["Pay"]);
}

#[test]
fn a_heading_excludes_only_by_what_it_means() {
    for heading in ["Non-requirements", "Features we will not build", "Won’t have features", "Open questions"] {
        assert_eq!(listed(&format!("- Pay\n\n### {heading}\n\n- Offline mode\n")), ["Pay"], "{heading}");
    }
    for heading in ["Security questions", "Pay later", "Not in stock"] {
        assert_eq!(listed(&format!("### {heading}\n\n- Ask twice\n")), ["Ask twice"], "{heading}");
    }
}

#[test]
fn markup_that_is_meaning_stays() {
    assert_eq!(listed("- Hold 10<sup>6</sup> <b>rows</b>\n"), ["Hold 10^6 rows"]);
    assert_eq!(listed("- Strip <b> and <table> tags\n"), ["Strip <b> and <table> tags"]);
    assert_eq!(listed("- ~~5~~ 10 retries\n- ~~Mail~~ (dropped)\n- <del>Fax</del>\n"), ["~~5~~ 10 retries"]);
    let criteria = "1. WHEN a THEN the door SHALL open\n2. ~~WHEN b THEN the door SHALL shut~~\n";
    let kiro = format!("### Requirement 1\n\n#### Acceptance Criteria\n\n{criteria}");
    assert_eq!(clauses("requirements.md", &kiro), ["WHEN a THEN the door SHALL open"]);
}

#[test]
fn a_demand_keeps_the_sentences_around_it() {
    let boilerplate = r#"The key words "MUST" and "MAY" are to be interpreted as described in RFC 2119."#;
    let text = format!("{boilerplate} Clients MUST use TLS.\n\nData MUST stay in U.S. East only. Admins are exempt.\n");
    assert_eq!(clauses("api.md", &text), ["Clients MUST use TLS.", "Data MUST stay in U.S. East only."]);
    assert_noticed("api.md", &text, "are exempt", "are not exempt");
}

#[test]
fn gherkin_keeps_a_starred_step_and_a_doc_string() {
    let steps = "Given a file\n\"\"\"\na:\n  b: 1\n  c: 2\n\"\"\"\nThen it loads\n* no mail is sent";
    let text = format!("Feature: Loading\nScenario: Plain\n{steps}");
    let outline = Workspace::of("a.feature", &text).outline();
    assert!(outline.contains("“a:⏎··b: 1⏎··c: 2”") && outline.contains("And no mail is sent"), "{outline}");
    assert_noticed("a.feature", &text, "  c: 2", "c: 2");
}

#[test]
fn pasted_text_is_read_or_refused_by_its_line() {
    let plain = "Feature: Doors\n  Scenario: Opens\n    Given a door\n    Then it opens\n";
    let pasted = plain.replace(' ', "\u{a0}");
    assert_eq!(Workspace::of("a.feature", &pasted).outline(), Workspace::of("a.feature", plain).outline());
    let coloured = "# Doors\n\u{1b}[1m### Requirement 1\u{1b}[0m\n";
    let refusal = intentc_intake::open("a.md", coloured.as_bytes(), &Default::default()).err().unwrap();
    let shown = intentc_base::Diagnostics::from(refusal).to_string();
    assert!(shown.contains("colour codes") && shown.contains("a.md:2:1") && !shown.contains('\u{1b}'), "{shown}");
}
