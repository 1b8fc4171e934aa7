//! One suite on both runtimes. Each case gives the same statuses, effects and provenance, apart from times and ids.

use serde_json::{Value, json};

use super::cluster::*;
use crate::sandbox::*;

/// An intent, and then what a person does. `mend` lets the failing tools work.
const CASES: &[(&str, &[&str], &str)] = &[
    (REFUND, &[], "succeeded"),
    (REFUND, &[], "failed"),
    (r#"lookup_order(order_id=OrderId("1"))"#, &[], "refused"),
    (r#"a = echo(text="a"); b = echo(text="b"); c = echo(text="c"); note(text=text(a, b, c))"#, &[], "succeeded"),
    (r#"all = count(to=40); echo(text=one) for one in all max 40"#, &[], "succeeded"),
    (r#"all = count(to=4); note(text=one) for one in all max 4 if one != "2""#, &[], "succeeded"),
    (r#"all = count(to=5); note(text=one) for one in all max 4"#, &[], "failed"),
    (r#"a = echo(text="a"); b = note(text=a) if a == "b"; note(text="after") after b"#, &[], "succeeded"),
    (r#"state = flaky(); note(text=state)"#, &[], "succeeded"),
    (r#"down(); note(text="next")"#, &["mend", "resume"], "waiting succeeded"),
    (r#"lose(); note(text="next")"#, &["resume", "done"], "waiting waiting succeeded"),
    (r#"lose(); note(text="next")"#, &["retry", "mend", "retry"], "waiting waiting succeeded"),
    (r#"lose(); note(text="next")"#, &["stop"], "waiting failed"),
    (r#"all = count(to=3); note(text=all.one(x, x != "2"))"#, &["2"], "waiting succeeded"),
];

fn timeless(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(timeless),
        Value::Object(members) => {
            members.retain(|name, _| !["at", "micros", "expires"].contains(&name.as_str()));
            members.values_mut().for_each(timeless);
        }
        _ => {}
    }
}

/// `tools` is where the calls are made.
fn play(
    folder: &Sandbox,
    tools: &Sandbox,
    options: &[&str],
    (intent, acts, statuses): &(&str, &[&str], &str),
) -> Value {
    let act = |args: &[&str]| {
        let output = folder.command(&[args, &["--format", "json"]].concat()).env("SHOP_KEY", SECRET).output().unwrap();
        (serde_json::from_slice::<Value>(&output.stdout).unwrap(), output.status.code())
    };
    drop(std::fs::remove_file(tools.path("mended")));
    folder.write("case.intent", intent);
    let mut replies = vec![act(&[&["run", "case.intent", "--yes"], options].concat())];
    let run = last(folder);
    for word in *acts {
        match *word {
            "mend" => tools.write("mended", ""),
            "resume" => replies.push(act(&["resume", &run])),
            answer => replies.push(act(&["answer", &run, answer])),
        }
    }
    assert_eq!(
        each(&replies.iter().map(|(reply, _)| reply.clone()).collect(), "status"),
        *statuses,
        "{intent}: {replies:#?}"
    );
    folder.json(0, &["replay", &run]);
    let mut record = folder.json(0, &["why", &run])["provenance"].take();
    timeless(&mut record);
    if record.is_object() {
        (record["run"], record["approval"]["id"]) = (Value::Null, Value::Null);
        // Reads that run side by side finish in any order.
        if intent.contains("echo") {
            record["journal"].as_array_mut().unwrap().sort_by_key(Value::to_string);
        }
    }
    let exits = Vec::from_iter(replies.iter().map(|(reply, exit)| (codes(reply), *exit)));
    json!([exits, record, tools.read("made"), tools.refunds_and_mail()])
}

#[test]
fn both_runtimes_give_the_same_results_and_provenance() {
    let (cluster, alone, sender, tools) = (Cluster::start(), workspace(), submitter(), workspace());
    let _workers = [cluster.worker(&tools), cluster.worker(&tools)];
    for case in CASES {
        let (here, there) =
            (play(&alone, &alone, &[], case), play(&sender, &tools, &["--temporal", &cluster.address], case));
        assert_eq!(here, there, "{}", case.0);
    }
    assert_eq!(sender.read("made"), "");
    until(|| {
        cluster.temporal(&["workflow", "count", "--query", "ExecutionStatus = 'Running'"]).unwrap().contains("Total: 0")
    });
}
