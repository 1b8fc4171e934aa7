//! Workers, servers and submitters that die.

use std::process::Command;

use super::cluster::*;
use crate::sandbox::*;

const GATED: &str = r#"gated(); note(text="next")"#;

#[test]
fn a_write_whose_worker_dies_is_not_made_again_and_holds_up_other_machines() {
    let (cluster, sender, other, tools) = (Cluster::start(), submitter(), submitter(), workspace());
    let worker = cluster.worker(&tools);
    let mut follower = cluster.begin(&sender, GATED);
    until(|| tools.read("made") == "gated\n");
    drop(worker);
    tools.write("open", "");
    let _worker = cluster.worker(&tools);
    assert_eq!(follower.0.wait().unwrap().code(), Some(3));
    let run = last(&sender);
    assert_eq!(each(&sender.json(3, &["resume", &run])["questions"], "kind"), "unknown_outcome");

    let held = cluster.run(&other, 3, "gated()");
    assert!(held["diagnostics"].to_string().contains(&run), "{held}");
    assert_eq!(codes(&cluster.run(&sender, 3, GATED)), "write-in-doubt");
    assert_eq!(tools.read("made"), "gated\n");
    sender.json(0, &["answer", &run, "done"]);
    assert_eq!(tools.read("made"), "gated\nnext\n");
    other.json(0, &["resume", string(&held["run"])]);
    assert_eq!(tools.read("made"), "gated\nnext\ngated\n");
    other.json(0, &["replay", string(&held["run"])]);
}

#[test]
fn a_run_outlives_its_submitter_and_a_restart_of_the_server() {
    let (mut cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    let _worker = cluster.worker(&tools);
    let follower = cluster.begin(&sender, GATED);
    until(|| tools.read("made") == "gated\n");
    drop(follower);
    let run = last(&sender);
    assert_eq!(each(&sender.json(0, &["runs"])["runs"], "status"), "interrupted");
    until(|| each(&cluster.json(&sender, 0, &["runs"])["runs"], "status") == "running");
    assert!(sender.text(1, &["answer", &run, "stop"]).contains("under way"));
    cluster.restart();
    tools.write("open", "");
    // On a slow machine, the restart outlasts the call's heartbeat.
    if sender.command(&["resume", &run]).output().unwrap().status.code() == Some(3) {
        sender.json(0, &["answer", &run, "done"]);
    }
    assert_eq!(
        (string(&sender.json(0, &["resume", &run])["status"]), tools.read("made").as_str()),
        ("succeeded", "gated\nnext\n")
    );
    sender.json(0, &["replay", &run]);
}

#[test]
fn ctrl_c_lets_the_call_under_way_finish_and_begins_no_other() {
    let (cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    let _worker = cluster.worker(&tools);
    let mut follower = cluster.begin(&sender, GATED);
    until(|| tools.read("made") == "gated\n");
    Command::new("kill").args(["-INT", &follower.0.id().to_string()]).status().unwrap();
    let (run, show) = (last(&sender), |id: &str| cluster.temporal(&["workflow", "show", "--workflow-id", id]).unwrap());
    let workflow = workflow_of(&sender, &run);
    until(|| show(&workflow).contains("Signaled"));
    tools.write("open", "");
    follower.0.wait().unwrap();
    assert_eq!(
        (each(&sender.json(0, &["runs"])["runs"], "status"), tools.read("made")),
        ("interrupted".into(), "gated\n".into())
    );
    sender.json(0, &["resume", &run]);
    assert_eq!(tools.read("made"), "gated\nnext\n");
}

#[test]
fn a_run_that_temporal_has_lost_is_never_sent_again() {
    let (mut cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    let _worker = cluster.worker(&tools);
    for is_wiped in [false, true] {
        tools.write("made", "");
        let run = string(&cluster.run(&sender, 3, "lose()")["run"]).to_owned();
        match is_wiped {
            true => cluster.wipe(),
            false => drop(
                cluster.temporal(&["workflow", "terminate", "--workflow-id", &workflow_of(&sender, &run)]).unwrap(),
            ),
        }
        assert_eq!(codes(&sender.json(1, &["resume", &run])), "run-lost");
        assert_eq!(sender.json(1, &["answer", &run, "stop"])["status"], "failed");
        assert_eq!(tools.read("made"), "lost\n");
        sender.json(0, &["replay", &run]);
    }
}

#[test]
fn ctrl_c_pauses_a_run_that_no_worker_has_taken_and_such_a_run_can_be_terminated() {
    let (cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    let worker = cluster.worker(&tools);
    cluster.run(&sender, 0, r#"echo(text="a")"#);
    drop(worker);
    let [paused, terminated] = ["paused", "terminated"].map(|text| {
        let open = || cluster.temporal(&["workflow", "count"]).unwrap();
        let (before, mut follower) = (open(), cluster.begin(&sender, &format!("note(text={text:?})")));
        until(|| open() != before);
        follower.interrupt();
        last(&sender)
    });
    cluster.temporal(&["workflow", "terminate", "--workflow-id", &workflow_of(&sender, &terminated)]).unwrap();
    let _worker = cluster.worker(&tools);
    let elsewhere = submitter();
    until(|| each(&cluster.json(&elsewhere, 0, &["runs"])["runs"], "status") == "interrupted succeeded");
    assert_eq!((codes(&sender.json(1, &["resume", &terminated])), tools.read("made")), ("run-lost".into(), "".into()));
    sender.json(0, &["resume", &paused]);
    assert_eq!(tools.read("made"), "paused\n");
}

#[test]
fn a_local_write_in_doubt_holds_up_the_same_one_on_temporal() {
    let (cluster, folder) = (Cluster::start(), workspace());
    let _worker = cluster.worker(&folder);
    folder.edit("vocabulary/local.toml", "echo $0 >> made", "echo $0 >> made; [ -e mended ] || kill -9 $$");
    folder.write("local.intent", r#"note(text="1")"#);
    let local = json(3, folder.command(&["run", "local.intent", "--yes", "--format", "json"]).env("SHOP_KEY", SECRET));
    folder.write("mended", "");
    let held = cluster.run(&folder, 3, r#"one = echo(text="1"); note(text=one)"#);
    assert!(codes(&held).contains("write-in-doubt") && folder.read("made") == "1\n", "{held}");
    folder.json(1, &["answer", string(&local["run"]), "stop"]);
    folder.json(0, &["resume", string(&held["run"])]);
}

#[test]
fn a_run_follows_its_server_to_a_new_address() {
    let (mut cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    let worker = cluster.worker(&tools);
    let run = cluster.run(&sender, 3, "lose()");
    drop(worker);
    cluster.address = free_address();
    cluster.restart();
    let _worker = cluster.worker(&tools);
    until(|| cluster.temporal(&["workflow", "list"]).is_some_and(|all| all.contains("intentc-run")));
    cluster.json(&sender, 0, &["answer", string(&run["run"]), "done"]);
}
