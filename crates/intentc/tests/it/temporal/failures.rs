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
