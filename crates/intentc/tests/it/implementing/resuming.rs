//! Going on with an attempt: after a kill, after its rounds are spent, and after a person's answer.

use serde_json::{Value, json};

use crate::parcel::*;
use crate::postage::*;
use crate::sandbox::*;

fn calls(reply: &Value) -> usize {
    reply["attempt"]["events"].as_array().unwrap().iter().filter(|event| event["event"] == "began").count()
}

#[test]
fn the_same_command_goes_on_after_a_kill() {
    let project = postage();
    assert_eq!(codes(&project.json(1, &["implement", "REQ-LIMIT"])), "no-attempt");
    let work = format!("if [ $INTENTC_ROUND = 1 ]; then {WRITE_TEST} kill -9 $PPID; else {WRITE_CODE} fi");
    let command = ["implement", "REQ-LIMIT", "--", "sh", "-c", &work];
    assert_eq!(project.command(&command).output().unwrap().status.code(), None);
    let reply = project.json(0, &command);
    assert_eq!((calls(&reply), &reply["changed"]), (2, &json!(["src/postage.py", "tests/test_limit.py"])));
}

#[test]
fn another_agent_goes_on_even_if_the_worktree_is_gone() {
    let project = postage();
    assert_eq!(calls(&project.implement(1, &["REQ-LIMIT", "--rounds", "2"], WRITE_TEST)), 2);
    std::fs::remove_dir_all(project.outside("cache")).unwrap();
    assert_eq!(calls(&project.implement(0, &["REQ-LIMIT", "--resume"], WRITE_CODE)), 3);
}

#[test]
fn a_new_attempt_keeps_the_last_ones_work_and_takes_no_branch_from_anyone() {
    let project = postage();
    project.git(&["branch", "intentc/REQ-LIMIT"]);
    let first = project.implement(1, &["REQ-LIMIT", "--rounds", "1"], WRITE_TEST);
    std::fs::write(format!("{}/src/notes.txt", string(&first["attempt"]["events"][0]["worktree"])), "by hand").unwrap();
    let second =
        project.implement(0, &["REQ-LIMIT"], &format!("[ ! -e tests/test_limit.py ]; {WRITE_CODE}{WRITE_TEST}"));
    assert_eq!(
        project.git(&["show", &format!("refs/intentc/{}:src/notes.txt", string(&first["attempt"]["id"]))]),
        "by hand"
    );
    assert_eq!(project.git(&["rev-parse", "intentc/REQ-LIMIT"]), project.git(&["rev-parse", "main"]));
    assert!(string(&second["branch"]).starts_with("intentc-REQ-LIMIT-"));
}

#[test]
fn a_doubt_goes_to_the_agent_once_and_then_to_a_person() {
    let project = postage();
    project.shell(WRITE_CODE);
    project.commit();
    let waiting =
        project.implement(3, &["REQ-LIMIT"], &format!("if grep -q 'intentc answer'; then exit 1; fi; {WRITE_TEST}"));
    assert_eq!((calls(&waiting), codes(&waiting).as_str()), (2, "new-test-waiting"));
    assert_eq!(calls(&project.json(3, &["implement", "REQ-LIMIT"])), 2);
    project.answer(&waiting, "pass");
    let passed = project.json(0, &["implement", "REQ-LIMIT"]);
    assert_eq!((calls(&passed), &passed["branch"]), (2, &waiting["branch"]));
    assert!(
        project.git(&["show", "intentc/REQ-LIMIT:knowledge/governance/contracts/task-limit.toml"]).contains("reviewed")
    );
}

#[test]
fn a_risky_unit_waits_for_a_review_of_the_work_itself() {
    let project = postage();
    project.edit(LIMIT, "spec: task", "spec: task\nrisk: A");
    project.json(0, &["contract", "accept", LIMIT]);
    project.commit();
    let waiting = project.implement(3, &["REQ-LIMIT"], &format!("{WRITE_CODE}{WRITE_TEST}"));
    assert_eq!((calls(&waiting), codes(&waiting).as_str()), (1, "review-waiting"));
    project.answer(&waiting, "pass");
    project.commit();
    project.json(0, &["implement", "REQ-LIMIT"]);
    project.git(&["merge", "-m", "merge", "intentc/REQ-LIMIT"]);
    project.passes();
}

#[test]
fn a_journal_of_the_first_format_is_read() {
    let project = postage();
    let database = project.database(".intentc/store.db");
    for event in include_str!("../../fixtures/attempt-1.jsonl").lines() {
        database
            .execute("INSERT INTO attempt_events VALUES (NULL, 'a-1', 'WU-REQ-LIMIT', '2026-01-01', ?)", [event])
            .unwrap();
    }
    let read = project.json(0, &["why", "REQ-LIMIT"]);
    let events =
        include_str!("../../fixtures/attempt-1.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert_eq!(read["attempt"]["events"], events.filter(|event| event["event"] != "prepared").collect::<Value>());
    assert_names(&project.json(1, &["bundle", "REQ-PRICE"]), "finished and archived");
}
