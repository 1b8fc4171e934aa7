//! Several machines, of which only the workers have the tools and the secrets.

use serde_json::json;

use super::cluster::*;
use crate::sandbox::*;
use crate::serving::server::*;

#[test]
fn a_machine_that_neither_sent_nor_ran_it_can_list_explain_replay_and_answer() {
    let (cluster, sender, tools, third) = (Cluster::start(), submitter(), workspace(), submitter());
    let _worker = cluster.worker(&tools);
    let (done, waiting) = (cluster.run(&sender, 0, REFUND), cluster.run(&sender, 3, "lose()"));
    let listed = || cluster.json(&third, 0, &["runs"])["runs"].take();
    until(|| listed().as_array().unwrap().len() == 2);
    assert_eq!(listed(), sender.json(0, &["runs"])["runs"]);
    cluster.json(&submitter(), 0, &["replay", string(&done["run"])]);
    cluster.json(&submitter(), 0, &["answer", string(&waiting["questions"][0]["id"]), "done"]);
    assert_eq!(sender.json(0, &["resume", string(&waiting["run"])])["provenance"], listed()[0]["provenance"]);
    drop(cluster);
    assert_eq!(third.json(0, &["why", string(&done["run"])])["hash"], done["provenance"]);
    assert_eq!(tools.read("made"), "lost\n");
}

#[test]
fn secrets_stay_on_the_workers() {
    let (cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    let _worker = cluster.worker(&tools);
    let run = cluster.run(&sender, 0, "reveal()");
    assert_eq!(tools.read("seen").trim(), SECRET);
    let workflow = workflow_of(&sender, string(&run["run"]));
    let history = cluster.temporal(&["workflow", "show", "--workflow-id", &workflow, "--detailed"]).unwrap();
    assert!(history.contains("[secret]") && !history.contains(SECRET), "{history}");
}

#[test]
fn the_api_submits_to_a_namespace_and_a_task_queue_of_its_own() {
    let (cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    cluster.temporal(&["operator", "namespace", "create", "--namespace", "shop"]).unwrap();
    let there = [("TEMPORAL_NAMESPACE", "shop"), ("TEMPORAL_TASK_QUEUE", "refunds")];
    until(|| cluster.temporal(&["workflow", "count", "--namespace", "shop"]).is_some());
    let _worker = Cluster::worker_of(cluster.command(&tools, &["worker"]).envs(there));
    let server = Server::of(Server::command(&sender).args(["--temporal", &cluster.address]).envs(there));
    let run = server.submit(REFUND);
    assert_eq!((standing(&server.approve(&run)).as_str(), tools.refunds_and_mail()), ("succeeded", (1, 1)));
    let with_secret = json!({ "intent": "reveal()", "credentials": { "SHOP_KEY": "of a user" } });
    assert_eq!(codes(&server.post(422, SUBMIT, "/v1/intents", with_secret)), "bad-credential");
    assert_eq!(cluster.json(&submitter(), 0, &["runs"])["runs"], json!([]));
}
