use intentc_run::*;

use crate::bank::*;

fn check(intent: &str, bank: Bank, calls: &str, steps: &str) -> Report {
    let report = go(&proposal(intent), &bank, &mut Tape::default(), Vec::new()).unwrap();
    assert_eq!((bank.log().as_str(), statuses(&report).as_str()), (calls, steps));
    report
}

fn fault(report: &Report) -> &str {
    &report.steps.iter().find_map(|step| step.fault.as_ref()).unwrap().message
}

const A: &str = "a = account(id=AccountId('a'))\n";

#[test]
fn independent_reads_run_side_by_side() {
    // Each call waits for the other two, so this would never end if they ran in turn.
    check("meet(n=1)\nmeet(n=2)\nmeet(n=3)", Bank::new(), "meet, meet, meet", "succeeded succeeded succeeded");
    check("meet(n=n) for n in [1, 2, 3] max 3", Bank::new(), "meet, meet, meet", "succeeded");
}

#[test]
fn a_failed_precondition_stops_its_write_and_all_after_it() {
    let report = check(
        &format!("{A}withdraw(from=a, amount=500)\nnote(text='paid')"),
        Bank::new(),
        "account a",
        "succeeded failed not_run",
    );
    assert_eq!(
        (report.progress, fault(&report)),
        (Progress::Failed, "the precondition `from.balance >= amount` does not hold")
    );
}

#[test]
fn an_entity_read_before_a_write_is_read_again() {
    let twice = format!("{A}withdraw(from=a, amount=60)\nwithdraw(from=a, amount=60)");
    check(&twice, Bank::new(), "account a, withdraw a, account a", "succeeded succeeded failed");
}

#[test]
fn each_item_of_a_fan_out_is_judged_as_it_is_then() {
    let intent = format!("{A}withdraw(from=a, amount=n) for n in [60, 60, 1] max 3");
    let report = check(&intent, Bank::new(), "account a, withdraw a, account a", "succeeded failed");
    assert!(fault(&report).starts_with("item 2 of 3: "));
}

#[test]
fn a_list_past_its_bound_makes_no_call() {
    check("all = accounts()\nnote(text=text(x.id)) for x in all max 1", Bank::new(), "accounts", "succeeded failed");
}

#[test]
fn a_skip_reaches_what_needs_the_step_and_nothing_else() {
    let intent =
        format!("{A}w = note(text='1') if a.balance < 0\nnote(text='2') after w\nnote(text=w)\nnote(text='4')");
    let report = check(&intent, Bank::new(), "account a, note 4", "succeeded skipped skipped skipped succeeded");
    assert_eq!(report.progress, Progress::Succeeded);
}

#[test]
fn a_failed_postcondition_says_that_the_write_was_made() {
    let report = check("note(text='garbled')\nnote(text='2')", Bank::new(), "note garbled", "failed not_run");
    assert!(fault(&report).ends_with("the write was made"));
}

#[test]
fn one_failing_gate_does_not_stop_the_rest() {
    let intent = "g = gate(passes=false)\ngate(passes=true) after g\nh = gate(passes=true)\ngate(passes=true) after h";
    let report = check(intent, Bank::new(), "gate, gate, gate", "failed skipped succeeded succeeded");
    assert_eq!(report.progress, Progress::Failed);
}

#[test]
fn an_idempotent_step_is_retried_with_one_key() {
    let bank = Bank::failing([("tag", Failure::unknown("timed out"))]);
    let report = go(&proposal("tag(text='x')\ntag(text='x')"), &bank, &mut Tape::default(), Vec::new()).unwrap();
    assert_eq!(report.progress, Progress::Succeeded);
    assert_eq!(*bank.keys.lock().unwrap(), ["a-0-0", "a-0-0", "a-1-0"]);
}

#[test]
fn a_write_is_not_retried() {
    let unknown = check(
        "note(text='1')\nnote(text='2')",
        Bank::failing([("note", Failure::unknown("?"))]),
        "note 1",
        "unknown not_run",
    );
    assert_eq!(unknown.progress, Progress::Waiting);
    assert_eq!(check("note(text='panic')", Bank::new(), "note panic", "unknown").progress, Progress::Waiting);
}

#[test]
fn after_a_wait_the_entity_is_read_again() {
    let (plan, mut tape) = (proposal(&format!("{A}withdraw(from=a, amount=60)")), Tape::default());
    let bank = Bank::failing([("withdraw", Failure::unavailable("down"))]);
    assert_eq!(go(&plan, &bank, &mut tape, Vec::new()).unwrap().progress, Progress::Unavailable);
    bank.balances.lock().unwrap().insert("a".into(), 0);
    assert_eq!(go(&plan, &bank, &mut tape, Vec::new()).unwrap().progress, Progress::Failed);
    assert_eq!(bank.log(), "account a, withdraw a, account a");
}

#[test]
fn a_selection_with_several_matches_waits_for_a_choice() {
    let (plan, bank, mut tape) = (
        proposal("all = accounts()\nwithdraw(from=all.one(x, x.balance > 0), amount=1)"),
        Bank::new(),
        Tape::default(),
    );
    let report = go(&plan, &bank, &mut tape, Vec::new()).unwrap();
    let [Wait::Choice { candidates, matched: 2, .. }] = &report.waits[..] else { panic!("{report:?}") };
    let chosen = Event::Chosen { candidates: Wait::key_of(candidates), index: Some(1), by: "test".into() };
    assert_eq!(go(&plan, &bank, &mut tape, vec![chosen]).unwrap().progress, Progress::Succeeded);
    assert_eq!(bank.log(), "accounts, account b, withdraw b");
}

#[test]
fn a_journal_with_other_arguments_does_not_replay() {
    let mut tape = Tape::default();
    go(&proposal("note(text='1')"), &Bank::new(), &mut tape, Vec::new()).unwrap();
    let difference = Machine::replay(&proposal("note(text='2')"), &tape.events).err().unwrap();
    assert_eq!(difference, r#"journal entry 1: note({"text":"1"}) was called, but the plan gives note({"text":"2"})"#);
}

#[test]
fn an_approval_covers_only_its_own_proposal() {
    let (approved, mut other) = (proposal("note(text='1')"), proposal("note(text='1')"));
    let approval = Approval {
        expires: None,
        renewals: Vec::new(),
        id: "a".into(),
        proposal: approved.hash(),
        hash_version: PROPOSAL_VERSION,
        by: "test".into(),
        at: String::new(),
    };
    assert!(approval.covering(&other).is_some());
    other.bindings.context.insert("user".into(), 7.into());
    assert!(approval.covering(&other).is_none());
}

#[test]
fn a_write_costs_at_most_two_syncs_and_a_read_none() {
    let syncs = |intent| {
        let mut tape = Tape::default();
        go(&proposal(intent), &Bank::new(), &mut tape, Vec::new()).unwrap();
        tape.syncs
    };
    assert_eq!((syncs("accounts()"), syncs("note(text='1')"), syncs("note(text='1')\nnote(text='2')")), (0, 2, 3));
}
