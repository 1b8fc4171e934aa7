//! What is not run on Temporal.

use super::cluster::*;
use crate::sandbox::*;

const NOTE: &str = r#"note(text="once")"#;

#[test]
fn a_worker_refuses_a_plan_that_is_not_its_own() {
    let (cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    let _worker = cluster.worker(&tools);
    let changes = [
        ("vocabulary/local.toml", "echo $0 >> made", "echo $0 $0 >> made", "vocabulary"),
        ("intentc.toml", "kind = 'program'", "kind = 'program'\ntimeout = 5", "backends"),
    ];
    for (file, old, new, cause) in changes {
        tools.write("made", "");
        tools.edit(file, old, new);
        let refusal = cluster.run(&sender, 1, NOTE);
        assert!(
            codes(&refusal) == "worker-refused" && string(&refusal["diagnostics"][0]["message"]).contains(cause),
            "{refusal}"
        );
        assert_eq!(tools.read("made"), "");
        tools.edit(file, new, old);
        sender.json(0, &["resume", &last(&sender)]);
        assert_eq!(tools.read("made"), "once\n");
    }
    sender.write("intentc.toml", sender.read("intentc.toml") + "[policy]\nallow = ['note']");
    assert!(cluster.json(&sender, 1, &["run", "test.intent"]).to_string().contains("its own [policy]"));
    assert_eq!(sender.json(1, &["answer", &last(&sender), "stop"])["status"], "declined");
    assert_eq!(tools.read("made"), "once\n");
}

#[test]
fn each_call_is_checked_by_the_worker_that_gets_it() {
    let (cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    let _worker = cluster.worker(&tools);
    let mut follower = cluster.begin(&sender, r#"gated(); note(text="next")"#);
    until(|| tools.read("made") == "gated\n");
    tools.edit("vocabulary/local.toml", "echo $0 >> made", "echo changed >> made");
    tools.write("open", "");
    assert_eq!((follower.0.wait().unwrap().code(), tools.read("made").as_str()), (Some(4), "gated\n"));
}

#[test]
fn one_approval_runs_once_even_from_a_copy_of_the_store() {
    let (cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    let _worker = cluster.worker(&tools);
    sender.write("test.intent", NOTE);
    let hash = sender.json(0, &["compile", "test.intent"])["hash"].take();
    sender.json(0, &["approve", string(&hash)]);
    let backup = sender.outside("backup.db");
    sender.database(".intentc/store.db").execute("VACUUM INTO ?", [backup.to_str()]).unwrap();
    let restored = || {
        let folder = submitter();
        folder.write(".intentc/store.db", std::fs::read(&backup).unwrap());
        folder
    };
    let run = cluster.json(&sender, 0, &["run", "test.intent"]);
    assert!(sender.json(0, &["why", string(&run["run"])])["provenance"]["approval"]["expires"].is_string());
    assert_eq!(codes(&cluster.json(&restored(), 1, &["run", string(&hash)])), "approval-used");

    // By now Temporal could have forgotten the first run.
    let late = restored();
    late.database(".intentc/store.db").execute("UPDATE approvals SET at = '2020-01-01T00:00:00.000Z'", []).unwrap();
    assert_eq!(codes(&cluster.json(&late, 3, &["run", string(&hash)])), "approval-expired");
    assert_eq!(tools.read("made"), "once\n");
}

#[test]
fn with_no_worker_or_no_server_nothing_is_begun() {
    let (cluster, sender) = (Cluster::start(), submitter());
    assert!(cluster.run(&sender, 4, NOTE).to_string().contains("intentc worker --temporal"));
    let mut elsewhere = cluster.command(&sender, &["worker"]);
    assert!(json(4, elsewhere.env("TEMPORAL_NAMESPACE", "absent")).to_string().contains("absent"));
    let address = cluster.address.clone();
    drop(cluster);
    assert!(sender.text(4, &["resume", &last(&sender), "--yes"]).contains(&address));
    assert_eq!(sender.json(1, &["answer", &last(&sender), "stop"])["status"], "declined");
}
