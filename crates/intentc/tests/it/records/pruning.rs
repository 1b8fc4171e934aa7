//! `prune` removes what is old and over, and nothing whose loss could repeat a write or change a verdict.

use std::process::Stdio;
use std::time::Duration;

use intentc_engine::Workspace;
use reqwest::Method;
use serde_json::{Value, json};

use super::stores::*;
use crate::postage::*;
use crate::sandbox::*;
use crate::serving::server::*;

const ALL: [&str; 4] = ["prune", "--older-than", "1ms", "--yes"];
const TICKET: &str =
    r#"order = lookup_order(order_id=OrderId("4582")); create_ticket(order_ref=order, priority="low")"#;
const LONG_AGO: &str = "'2020-01-01T00:00:00.000Z'";

/// The ids of the runs that were removed.
fn prune(folder: &Sandbox) -> Value {
    folder.json(0, &ALL)["runs"].take()
}

fn change(folder: &Sandbox, sql: &str) {
    folder.database(".intentc/store.db").execute_batch(sql).unwrap();
}

fn shop() -> Sandbox {
    let shop = Sandbox::shop();
    shop.write("ticket.intent", TICKET);
    shop
}

fn ticket(shop: &Sandbox) -> Value {
    shop.json(0, &["run", "ticket.intent", "--yes"])
}

fn tickets(shop: &Sandbox) -> i64 {
    shop.database("shop.db").query_row("SELECT count(*) FROM tickets", [], |row| row.get(0)).unwrap()
}

#[test]
fn nothing_is_removed_unconfirmed_and_then_all_that_is_old_and_over() {
    let shop = shop();
    let (over, waiting) = (ticket(&shop), shop.json(3, &["run", "refund.intent"]));
    shop.json(0, &["check", "ticket.intent"]);
    let asked = shop.json(3, &ALL[..3]);
    assert_eq!((&asked["runs"], &asked["removed"], count(&shop, "runs")), (&json!([over["run"]]), &json!(false), 2));
    let done = shop.json(0, &ALL);
    assert_eq!((&done["runs"], &done["submissions"], &done["kept"]), (&asked["runs"], &json!(2), &json!(1)));
    assert_eq!(codes(&shop.json(1, &["why", string(&over["run"])])), "unknown-id");
    assert_eq!(texts(&shop, "SELECT kind FROM objects ORDER BY kind"), ["intent", "submission"]);
    shop.json(0, &["resume", string(&waiting["run"]), "--yes"]);
    shop.json(0, &["replay", string(&waiting["run"])]);
    prune(&shop);
    tables(&shop).iter().for_each(|table| assert_eq!(count(&shop, table), 0, "{table}"));
    shop.json(0, &ALL[..3]);
}

#[test]
fn a_run_is_as_old_as_the_last_thing_that_happened_to_it() {
    let (shop, older) = (shop(), ["prune", "--older-than", "90d", "--yes"]);
    ticket(&shop);
    shop.json(1, &["answer", string(&shop.json(3, &["run", "refund.intent"])["run"]), "stop"]);
    for (table, removed) in [("submissions", 0), ("runs", 0), ("journal", 1), ("rejections", 1)] {
        change(&shop, &format!("UPDATE {table} SET at = {LONG_AGO}"));
        assert_eq!(shop.json(0, &older)["runs"].as_array().unwrap().len(), removed, "{table}");
    }
    for wrong in ["90", "3mo", "0d", "-1d", "1y"] {
        assert_eq!(codes(&shop.json(2, &["prune", &format!("--older-than={wrong}")])), "usage");
    }
    assert_eq!(shop.json(0, &["prune", "--older-than", "7000000d"])["runs"], json!([]));
}

#[test]
fn a_write_in_doubt_stays_and_still_holds_up_others() {
    let shop = shop();
    crate::approvals::killed_in_a_write(&shop);
    assert_eq!(prune(&shop), json!([]));
    change(&shop, "UPDATE runs SET status = 'failed'");
    assert_eq!(prune(&shop), json!([]));
    assert_eq!(codes(&shop.json(3, &["run", "refund.intent", "--yes"])), "write-in-doubt");
}

#[test]
fn a_used_approval_goes_with_its_run_and_an_unused_one_stays() {
    let shop = shop();
    let hash = shop.json(0, &["compile", "ticket.intent"])["proposal"].take();
    shop.json(0, &["approve", string(&hash), "--expires-in", "2d"]);
    prune(&shop);
    let run = shop.json(0, &["run", string(&hash)]);
    assert_eq!(prune(&shop), json!([run["run"]]));
    shop.json(3, &["run", "ticket.intent"]);
    assert_eq!((tickets(&shop), count(&shop, "approvals")), (1, 0));
}

#[test]
fn every_kind_of_record_goes_with_its_run() {
    let shop = shop_with_every_kind_of_record();
    change(&shop, "DELETE FROM attempt_events");
    assert_eq!(prune(&shop).as_array().unwrap().len(), 6);
    let left = Vec::from_iter(tables(&shop).into_iter().filter(|table| count(&shop, table) > 0));
    assert_eq!(left.join(" "), "approvals journal objects open_writes runs submission_keys submissions");
    assert_eq!(texts(&shop, "SELECT id FROM approvals"), texts(&shop, "SELECT approval FROM runs"));
}

#[test]
fn a_key_whose_run_was_pruned_is_refused_and_not_run_again() {
    let shop = shop();
    shop.write("intentc.toml", shop.read("intentc.toml") + "[policy]\nallow = ['create_ticket']");
    let server = Server::start(&shop);
    let send = |status, key: &str| {
        let request = server.request(Method::POST, SUBMIT, "/v1/intents").header("Idempotency-Key", key);
        reply(status, request.json(&json!({ "intent": TICKET })))
    };
    let first = send(200, "first");
    assert_eq!(prune(&shop), json!([first["run"]]));
    // This run takes the first one's number in the store.
    send(200, "second");
    let again = send(422, "first");
    assert!(codes(&again) == "run-pruned" && again.to_string().contains(string(&first["run"])), "{again}");
    assert_eq!(tickets(&shop), 2);
}

#[test]
fn the_rounds_of_a_request_stay_or_go_together() {
    let folder = crate::rounds::workspace(crate::rounds::VOCABULARY);
    let waiting = folder.json(3, &["do", crate::rounds::REQUEST]);
    let (first, second) = (string(&waiting["rounds"][0]["run"]), string(&waiting["run"]));
    assert_eq!(prune(&folder), json!([]));
    folder.json(0, &["resume", second, "--yes"]);
    folder.json(0, &["replay", second]);
    // With only the second gone, resuming the first would make the write again.
    let workspace = Workspace::find(&folder.path("")).unwrap();
    let held = workspace.take_run(first).unwrap();
    assert_eq!(prune(&folder), json!([]));
    drop(held);
    assert_eq!(prune(&folder).as_array().unwrap().len(), 2);
}

#[test]
fn evidence_stays_while_the_tree_or_an_unfinished_attempt_relies_on_it() {
    let project = postage();
    let evidence = || texts(&project, "SELECT id FROM evidence JOIN runs ON run = number ORDER BY run");
    let stale = evidence();
    project.write("src/notes.txt", "Another tree");
    let present = project.json(1, &["verify"])["run"].take();
    let axes = project.axes("REQ-PRICE");
    assert!(axes.ends_with("honored") && !stale.is_empty());
    let attempt = project.implement(1, &["REQ-LIMIT", "--rounds", "1"], WRITE_TEST);
    let judged =
        Vec::from_iter(attempt["attempt"]["events"].as_array().unwrap().iter().filter_map(|it| it["run"].as_str()));
    assert!(!judged.is_empty());

    prune(&project);
    assert_eq!((project.axes("REQ-PRICE"), evidence().contains(&stale[0])), (axes, false));
    judged.iter().chain([&string(&present)]).for_each(|run| drop(project.json(0, &["replay", run])));
    project.implement(0, &["REQ-LIMIT", "--resume"], WRITE_CODE);
    assert!(prune(&project).as_array().unwrap().contains(&json!(judged[0])));
    assert_eq!(evidence(), [string(&present)]);
}

#[test]
fn later_evidence_does_not_go_while_earlier_evidence_on_the_same_tree_stays() {
    let project = postage();
    let runs = [(); 2].map(|()| project.json(1, &["verify"])["run"].take());
    project.write("README.md", "Another tree\n");
    change(&project, &format!("UPDATE runs SET at = '2999' WHERE id = '{}'", string(&runs[0])));
    assert!(!prune(&project).as_array().unwrap().contains(&runs[1]));
    change(&project, &format!("UPDATE runs SET at = {LONG_AGO}"));
    let pruned = prune(&project);
    assert!(runs.iter().all(|run| pruned.as_array().unwrap().contains(run)));
}

#[test]
fn only_what_was_shown_and_is_still_not_needed_is_removed() {
    let shop = shop();
    let (approved_again, other) = (ticket(&shop), shop.json(0, &["run", "refund.intent", "--yes"]));
    let workspace = Workspace::find(&shop.path("")).unwrap();
    let shown = workspace.prunable(Duration::ZERO).unwrap();
    assert_eq!(shown.runs().count(), 2);
    shop.json(0, &["approve", string(&approved_again["hash"])]);
    shop.json(1, &["run", "refund.intent", "--yes"]);
    let (removed, _) = workspace.prune(shown).unwrap();
    assert_eq!((json!(Vec::from_iter(removed.runs())), count(&shop, "runs")), (json!([other["run"]]), 2));
}

/// Copies of one real run, each with a submission and an approval of its own.
fn with_old_runs(copies: usize) -> Sandbox {
    let shop = shop();
    ticket(&shop);
    let sql = format!(
        "CREATE TEMP TABLE copies AS WITH RECURSIVE all_of (n) AS (SELECT 2 UNION SELECT n + 1 FROM all_of WHERE n <= {copies})
            SELECT n, printf('%064x', n) AS own FROM all_of;
        INSERT INTO objects SELECT own, kind, version, body FROM copies, objects WHERE kind = 'submission';
        INSERT INTO submissions SELECT n, own, origin, intent, plan, proposal, {LONG_AGO} FROM copies, submissions;
        INSERT INTO approvals SELECT 'a-' || n, proposal, hash_version, given_by, at, NULL, NULL FROM copies, approvals;
        INSERT INTO runs SELECT n, 'r-' || n, own, 'a-' || n, status, {LONG_AGO}, provenance, report FROM copies, runs;
        INSERT INTO journal SELECT n, position, {LONG_AGO}, event FROM copies, journal;"
    );
    change(&shop, &sql);
    shop
}

/// Each run has its submission, its approval and all its journal, and nothing is left of any other.
#[track_caller]
fn assert_whole(shop: &Sandbox) {
    let runs = count(shop, "runs");
    let parts = ["approvals", "submissions", "objects WHERE kind = 'submission'", "journal WHERE position = 3"];
    assert_eq!(parts.map(|part| count(shop, part)), [runs; 4]);
    assert_eq!(texts(shop, "PRAGMA integrity_check"), ["ok"]);
}

#[test]
fn a_removal_that_fails_halfway_removes_nothing() {
    let shop = with_old_runs(3);
    change(&shop, "CREATE TRIGGER fault BEFORE DELETE ON approvals BEGIN SELECT raise(ABORT, 'the disk is gone'); END");
    assert_eq!((codes(&shop.json(4, &ALL)).as_str(), count(&shop, "runs")), ("store", 4));
    assert_whole(&shop);
}

#[test]
fn pruning_survives_a_kill_lets_runs_go_on_and_gives_the_space_back() {
    let (shop, older) = (with_old_runs(6000), ["prune", "--older-than", "1d", "--yes"]);
    let size = || std::fs::metadata(shop.path(".intentc/store.db")).unwrap().len();
    let (before, spawn) = (size(), || shop.command(&older).stdout(Stdio::null()).spawn().unwrap());
    let mut killed = spawn();
    while killed.try_wait().unwrap().is_none() && count(&shop, "runs") > 6000 {
        std::thread::sleep(Duration::from_millis(5));
    }
    drop((killed.kill(), killed.wait()));
    assert_whole(&shop);

    let (mut pruning, mut live) = (spawn(), vec![ticket(&shop)]);
    while pruning.try_wait().unwrap().is_none() {
        live.push(ticket(&shop));
    }
    assert!(pruning.wait().unwrap().success());
    assert_whole(&shop);
    assert_eq!(count(&shop, "runs"), live.len() + 1);
    live.iter().for_each(|run| drop(shop.json(0, &["replay", string(&run["run"])])));
    assert!(size() < before / 5, "{} of {before} bytes", size());
}
