//! Past the sizes that one payload or one history can hold.

use super::cluster::*;

use crate::sandbox::*;

#[test]
fn a_result_and_an_operand_of_five_megabytes_get_through() {
    let (cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    let _worker = cluster.worker(&tools);
    let run = cluster.run(&sender, 0, "large = fill(bytes=5000000); measure(text=large)");
    assert_eq!(run["steps"][1]["result"], 5_000_000);
    sender.json(0, &["replay", string(&run["run"])]);
}

#[test]
fn a_fan_out_goes_on_in_a_new_history_or_is_refused_at_once() {
    let (cluster, sender, tools) = (Cluster::start(), submitter(), workspace());
    let _worker = cluster.worker(&tools);
    // Forty results of 120 kB fill the 4 MB at which Temporal asks for a new history.
    let wide = r#"all = count(to=60); fill(bytes=120000 + size(one)) for one in all max 60; note(text="end")"#;
    let run = cluster.run(&sender, 0, wide);
    assert_eq!((run["steps"][1]["result"].as_array().unwrap().len(), tools.read("made").as_str()), (60, "end\n"));
    sender.json(0, &["replay", string(&run["run"])]);
    until(|| cluster.temporal(&["workflow", "list"]).unwrap().contains("ContinuedAsNew"));
    let elsewhere = submitter();
    assert_eq!(cluster.json(&elsewhere, 0, &["why", string(&run["run"])])["hash"], run["provenance"]);

    let refusal =
        cluster.run(&sender, 1, r#"note(text="first"); all = count(to=2); echo(text=one) for one in all max 20000"#);
    assert_eq!((codes(&refusal).as_str(), tools.read("made").as_str()), ("limit-exceeded", "end\n"));
}
