//! What an approval covers, and what happens to a write in doubt.

use std::process::Stdio;

use crate::sandbox::*;

#[test]
fn nothing_is_written_without_an_approval_and_one_is_good_for_one_run() {
    let shop = Sandbox::shop();
    let waiting = shop.json(3, &["run", "refund.intent"]);
    assert_eq!((string(&waiting["status"]), shop.refunds_and_mail()), ("waiting", (0, 0)));
    let hash = &string(&waiting["hash"])[..12];
    shop.json(0, &["approve", hash]);
    shop.json(0, &["approve", hash]);
    assert_eq!(shop.json(0, &["run", hash])["run"], waiting["run"]);
    shop.json(3, &["run", hash]);
    assert_eq!(shop.json(0, &["resume", string(&waiting["run"])])["status"], "succeeded");
    assert_eq!(shop.refunds_and_mail(), (1, 1));
}

#[test]
fn the_hashes_of_check_and_compile_can_be_approved() {
    for command in ["check", "compile"] {
        let shop = Sandbox::shop();
        shop.json(0, &["approve", string(&shop.json(0, &[command, "refund.intent"])["hash"])]);
        shop.json(0, &["run", "refund.intent"]);
    }
}

#[test]
fn a_plan_that_only_reads_needs_no_approval() {
    let shop = Sandbox::shop();
    shop.write("look.intent", REFUND.lines().next().unwrap());
    let run = shop.json(0, &["run", "look.intent"]);
    assert_eq!(shop.json(0, &["why", string(&run["run"])])["provenance"]["approval"]["by"], "policy");
}

#[test]
fn an_approval_lapses_when_anything_that_it_covers_changes() {
    let changes: [&dyn Fn(&Sandbox); 4] = [
        &|shop| shop.edit("refund.intent", "4582", "4583"),
        &|shop| shop.edit("vocabulary/shop.toml", "!order_ref.refunded", "true"),
        &|shop| shop.edit("intentc.toml", "shop.db", "./shop.db"),
        &|shop| shop.edit("intentc.toml", "version = 1", "context.user = { type = 'string', value = 'x' }"),
    ];
    for change in changes {
        let shop = Sandbox::shop();
        shop.json(0, &["approve", string(&shop.json(0, &["compile", "refund.intent"])["hash"])]);
        change(&shop);
        shop.json(3, &["run", "refund.intent"]);
        assert_eq!(shop.refunds_and_mail(), (0, 0));
    }
}

#[test]
fn a_hash_is_run_against_todays_vocabulary() {
    let shop = Sandbox::shop();
    let waiting = shop.json(3, &["run", "refund.intent"]);
    shop.json(0, &["approve", string(&waiting["hash"])]);
    shop.edit("vocabulary/shop.toml", "!order_ref.refunded", "order_ref.total < 5");
    shop.json(3, &["run", string(&waiting["hash"])]);
    shop.json(3, &["resume", string(&waiting["run"])]);
}

#[test]
fn an_approval_covers_the_inputs() {
    let shop = Sandbox::shop();
    shop.write("any.intent", format!("input id: OrderId\n{}", REFUND.replace("OrderId(\"4582\")", "id")));
    assert_eq!(codes(&shop.json(1, &["run", "any.intent", "-y"])), "missing-input");
    assert_eq!(codes(&shop.json(1, &["run", "any.intent", "-y", "--input", "id=EmailAddress('4570')"])), "bad-input");
    let compiled = shop.json(0, &["compile", "any.intent", "--input", "id=4570"]);
    shop.json(0, &["approve", string(&compiled["hash"])]);
    shop.json(3, &["run", "any.intent", "--input", "id=4571"]);
    assert_eq!(codes(&shop.json(1, &["approve", string(&compiled["hash"])])), "ambiguous-id");
    assert_eq!(shop.json(0, &["run", string(&compiled["proposal"])])["steps"][1]["result"]["order_id"], "4570");
}

#[test]
fn processes_that_race_for_one_approval_run_it_once() {
    let shop = Sandbox::shop();
    shop.write("mail.intent", REFUND.lines().filter(|line| !line.starts_with("refund")).collect::<Vec<_>>().join("\n"));
    shop.json(0, &["approve", string(&shop.json(3, &["run", "mail.intent"])["hash"])]);
    let racers: Vec<_> =
        (0..6).map(|_| shop.command(&["run", "mail.intent"]).stdout(Stdio::null()).spawn().unwrap()).collect();
    let mut exits: Vec<_> = racers.into_iter().map(|mut racer| racer.wait().unwrap().code().unwrap()).collect();
    exits.sort_unstable();
    assert_eq!((exits, shop.refunds_and_mail()), (vec![0, 3, 3, 3, 3, 3], (0, 1)));
}

/// Kills a run while its refund waits for the shop's database, and gives the run's id.
pub fn killed_in_a_write(shop: &Sandbox) -> String {
    shop.json(0, &["runs"]);
    let (database, store) = (shop.database("shop.db"), shop.database(".intentc/store.db"));
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut child = shop.command(&["run", "refund.intent", "-y"]).stderr(Stdio::null()).spawn().unwrap();
    while store.query_row("SELECT count(*) FROM open_writes", [], |row| row.get::<_, i64>(0)).unwrap() == 0 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let run = shop.json(0, &["runs"])["runs"][0].take();
    assert_eq!(run["status"], "interrupted");
    string(&run["run"]).to_owned()
}

#[test]
fn a_write_in_doubt_holds_its_run_and_any_other_with_the_same_write() {
    let shop = Sandbox::shop();
    let run = killed_in_a_write(&shop);
    let again = shop.json(3, &["run", "refund.intent", "--yes"]);
    let resumed = shop.json(3, &["resume", &run, "--yes"]);
    assert_eq!((codes(&again).as_str(), &again["questions"]), ("write-in-doubt", &resumed["questions"]));
    assert_eq!(each(&resumed["steps"], "status"), "succeeded unknown not_run");
    // Written another way, it is known for the same write once its operands are.
    shop.write("other.intent", REFUND.replace("\"4582\"", "\"45\" + \"82\""));
    assert_eq!(codes(&shop.json(3, &["run", "other.intent", "--yes"])), "write-in-doubt");
    assert_eq!(shop.refunds_and_mail(), (0, 0));

    let question = string(&resumed["questions"][0]["id"]);
    assert_eq!(codes(&shop.json(1, &["answer", question, "maybe"])), "bad-answer");
    shop.json(0, &["answer", question, "retry"]);
    shop.json(1, &["answer", question, "retry"]);
    assert_eq!(shop.refunds_and_mail(), (1, 1));
    shop.json(0, &["replay", &run]);
}

#[test]
fn a_write_that_a_person_says_was_made_is_not_made_again() {
    for (answer, exit, made) in [("done", 0, (0, 1)), ("stop", 1, (0, 0))] {
        let shop = Sandbox::shop();
        shop.json(exit, &["answer", &killed_in_a_write(&shop), answer]);
        assert_eq!(shop.refunds_and_mail(), made);
    }
}

#[test]
fn a_write_in_doubt_can_be_settled_after_its_backend_has_changed() {
    for (answer, exit, status) in [("stop", 1, "failed"), ("retry", 3, "interrupted")] {
        let shop = Sandbox::shop();
        let run = killed_in_a_write(&shop);
        shop.edit("intentc.toml", "shop.db", "./shop.db");
        assert_eq!(shop.json(exit, &["answer", &run, answer])["status"], status);
        assert_eq!(shop.refunds_and_mail(), (0, 0));
        shop.json(0, &["run", "refund.intent", "-y"]);
    }
}
