//! One person is at a prompt while another, on a second machine, moves the run on.

use std::path::Path;

use intentc_engine::Workspace;
use intentc_engine::request::remote::Remote;

use super::cluster::*;
use crate::sandbox::*;

fn open(folder: &Path) -> Workspace {
    let mut workspace = Workspace::find(folder).unwrap();
    workspace.set_remote(Remote { connect: Some(intentc_temporal::connect), place: None });
    workspace
}

#[test]
fn an_answer_about_one_attempt_is_not_taken_for_the_next() {
    let (cluster, sender, tools, other) = (Cluster::start(), submitter(), workspace(), submitter());
    let _worker = cluster.worker(&tools);
    let run = string(&cluster.run(&sender, 3, "lose()")["run"]).to_owned();
    let workspace = open(&sender.path(""));
    let mut prompt = workspace.take_run(&run).unwrap();
    until(|| cluster.json(&other, 0, &["runs"])["runs"][0]["run"] == *run);
    other.json(3, &["answer", &run, "retry"]);
    assert_eq!(prompt.answer(&run, "retry").unwrap_err().diagnostics[0].code, "not-waiting");
    assert_eq!(tools.read("made"), "lost\nlost\n");

    // The sender's copy still has that write in doubt.
    drop(prompt);
    other.json(0, &["answer", &run, "done"]);
    tools.write("mended", "");
    cluster.run(&sender, 0, "lose()");
}

#[test]
fn a_late_yes_or_no_does_not_rewrite_what_another_has_done() {
    let (cluster, sender, tools, other) = (Cluster::start(), submitter(), workspace(), submitter());
    let _worker = cluster.worker(&tools);
    for says_yes in [true, false] {
        tools.edit("intentc.toml", "kind = 'program'", "kind = 'program'\ntimeout = 5");
        cluster.run(&sender, 1, r#"note(text="once")"#);
        tools.edit("intentc.toml", "\ntimeout = 5", "");
        let (run, workspace) = (last(&sender), open(&sender.path("")));
        let mut prompt = workspace.take_run(&run).unwrap();
        until(|| cluster.json(&other, 0, &["runs"])["runs"][0]["run"] == *run);
        let done = other.json(0, &["resume", &run]);
        if !says_yes {
            assert_eq!(prompt.decline(None).unwrap_err().diagnostics[0].code, "not-waiting");
        }
        assert_eq!(prompt.approve().unwrap().provenance.to_string(), done["provenance"]);
    }
    assert_eq!(tools.read("made"), "once\nonce\n");
}
