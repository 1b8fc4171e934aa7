//! Ctrl-C and a full disk lose nothing. `benchmarks/soak.py` does the same for kills.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::sandbox::*;

const TICKETS: &str = r#"order = lookup_order(order_id=OrderId("4582"))
create_ticket(order_ref=order, priority="low", summary="a")
create_ticket(order_ref=order, priority="low", summary=letter) for letter in ["b", "c"] max 2
lookup_order(order_id=OrderId("4583"))
create_ticket(order_ref=order, priority="low", summary="d")
"#;
const RUN: [&str; 3] = ["run", "tickets.intent", "--yes"];

fn shop() -> Sandbox {
    let shop = Sandbox::shop();
    shop.write("tickets.intent", TICKETS);
    shop
}

fn joined(shop: &Sandbox, file: &str, sql: &str) -> String {
    let database = shop.database(file);
    let mut query = database.prepare(sql).unwrap();
    query.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap).collect()
}

/// The summaries of the shop's tickets, in the order in which it made them.
fn made(shop: &Sandbox) -> String {
    joined(shop, "shop.db", "SELECT summary FROM tickets ORDER BY id")
}

/// The summaries of the tickets that the journal says were asked for.
fn journalled(shop: &Sandbox) -> String {
    let sql = "SELECT event ->> '$.args.summary' FROM journal WHERE event ->> 'op' = 'create_ticket' ORDER BY position";
    joined(shop, ".intentc/store.db", sql)
}

fn last_run(shop: &Sandbox) -> Value {
    shop.json(0, &["runs"])["runs"].as_array().unwrap().first().cloned().unwrap_or_default()
}

fn interrupt(child: &Child) {
    assert!(Command::new("sh").args(["-c", "kill -INT $0", &child.id().to_string()]).status().unwrap().success());
}

/// Gives the command a Ctrl-C while its next write waits for the shop's database. Dropping the connection frees that.
fn interrupted_in_a_write(shop: &Sandbox, args: &[&str]) -> (Child, rusqlite::Connection) {
    last_run(shop);
    let (before, held) = (journalled(shop), shop.database("shop.db"));
    held.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut child = shop.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while journalled(shop) == before {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    interrupt(&child);
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("Ctrl-C again")), "{args:?} did not wait for its call");
    (child, held)
}

/// The write under way is seen through, no other begins, and the user is told how to go on.
#[track_caller]
fn interrupt_once(shop: &Sandbox, args: &[&str], made_by_then: &str) {
    let (child, held) = interrupted_in_a_write(shop, args);
    drop(held);
    let (finished, run) = (child.wait_with_output().unwrap(), last_run(shop));
    let said = String::from_utf8([finished.stdout, finished.stderr].concat()).unwrap();
    assert!(said.contains(&format!("intentc resume {}", string(&run["run"]))), "{said}");
    assert_eq!(finished.status.code(), Some(3));
    assert_eq!((string(&run["status"]), made(shop).as_str()), ("interrupted", made_by_then));
}

#[track_caller]
fn assert_complete(shop: &Sandbox) {
    let run = last_run(shop);
    assert_eq!((string(&run["status"]), made(shop).as_str()), ("succeeded", "abcd"));
    shop.json(0, &["replay", string(&run["run"])]);
}

#[test]
fn ctrl_c_sees_the_write_under_way_through_and_resume_makes_the_rest() {
    let shop = shop();
    interrupt_once(&shop, &RUN, "a");
    let run = last_run(&shop);
    let resume = ["resume", string(&run["run"])];
    interrupt_once(&shop, &resume, "ab");
    shop.json(0, &resume);
    assert_eq!(journalled(&shop), "abcd");
    assert_complete(&shop);
}

/// Gives the id of a run whose first write is in doubt, and was not made.
fn interrupt_twice(shop: &Sandbox) -> String {
    let (mut child, _held) = interrupted_in_a_write(shop, &RUN);
    interrupt(&child);
    assert_eq!(child.wait().unwrap().signal(), Some(signal_hook::consts::SIGINT));
    string(&last_run(shop)["run"]).to_owned()
}

#[test]
fn a_second_ctrl_c_ends_the_process_and_leaves_the_write_in_doubt() {
    let shop = shop();
    let run = interrupt_twice(&shop);
    assert_eq!(each(&shop.json(3, &["resume", &run])["questions"], "kind"), "unknown_outcome");
    assert_eq!(made(&shop), "");
    shop.json(0, &["answer", &run, "retry"]);
    assert_complete(&shop);
}

#[test]
fn ctrl_c_in_answer_sees_the_write_under_way_through() {
    let shop = shop();
    let run = interrupt_twice(&shop);
    interrupt_once(&shop, &["answer", &run, "retry"], "a");
    shop.json(0, &["resume", &run]);
    assert_complete(&shop);
}

/// Runs the command so that no file grows past `blocks` of 512 bytes. False if that was too little room for it.
fn fits_in(shop: &Sandbox, blocks: u32, args: &[&str]) -> bool {
    let plain = shop.command(&[&["--format", "json"], args].concat());
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f $0; exec "$@""#, &blocks.to_string()]);
    limited.arg(plain.get_program()).args(plain.get_args()).current_dir(shop.path(""));
    limited.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let finished = limited.output().unwrap();
    let reply: Value = serde_json::from_slice(&finished.stdout).unwrap();
    if !finished.status.success() {
        assert_eq!((finished.status.code(), codes(&reply).as_str()), (Some(4), "store"), "{blocks} blocks: {reply}");
        assert!(string(&reply["diagnostics"][0]["message"]).contains("disk"), "{blocks} blocks: {reply}");
    }
    finished.status.success()
}

/// Finishes what a full disk stopped, as a user would once there is room. True if a write was in doubt.
fn recover(shop: &Sandbox) -> bool {
    let run = last_run(shop);
    assert_eq!(made(shop), journalled(shop), "each write has its entry, and the shop had room for each");
    let Some(run) = run["run"].as_str() else {
        shop.json(0, &RUN);
        return false;
    };
    let in_doubt = !joined(shop, ".intentc/store.db", "SELECT call FROM open_writes").is_empty();
    let resumed = shop.json(if in_doubt { 3 } else { 0 }, &["resume", run, "--yes"]);
    if in_doubt {
        shop.json(0, &["answer", string(&resumed["questions"][0]["id"]), "done"]);
    }
    in_doubt
}

#[test]
fn a_disk_that_fills_at_any_point_of_a_run_loses_and_repeats_nothing() {
    let mut stops = BTreeSet::new();
    // The transaction that closes a write takes two pages of the log, so steps of 8 KiB miss none of them.
    for blocks in (0..2000).step_by(16) {
        let shop = shop();
        last_run(&shop);
        if fits_in(&shop, blocks, &RUN) {
            assert_complete(&shop);
            break;
        }
        stops.insert((made(&shop), recover(&shop)));
        assert_complete(&shop);
    }
    let expected = [("", false), ("a", true), ("ab", true), ("abc", true), ("abcd", true)];
    assert!(expected.iter().all(|(made, in_doubt)| stops.contains(&(made.to_string(), *in_doubt))), "{stops:?}");
}

#[test]
fn a_disk_that_fills_while_the_store_is_made_leaves_a_usable_one() {
    for blocks in [8, 64, 128, 256] {
        let shop = shop();
        assert!(!fits_in(&shop, blocks, &RUN));
        recover(&shop);
        assert_complete(&shop);
    }
}
