//! Times the runtime and its journal on a plan whose calls do nothing. `benchmarks/runtime.py` runs it.
//!
//! `step_cost PLAN.json FOLDER RUNS on|off` runs the plan `RUNS` times in a store in `FOLDER`, with syncing on or off,
//! and prints the seconds that this took. Making the store and approving the plan are not timed.

use std::error::Error;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use intentc_run::{Backend, Bindings, Call, Failure, Progress, Proposal, drive};
use intentc_store::{Store, SubmissionRow, Syncing, now};
use serde_json::{Value, json};

type Fallible<T> = Result<T, Box<dyn Error>>;

/// Gives its operand `n` plus one, so that the last result tells how many steps ran.
struct Counter;

impl Backend for Counter {
    fn call(&self, call: &Call) -> Result<Value, Failure> {
        let n = call.args.get("n").and_then(Value::as_i64).ok_or_else(|| Failure::refused("`n` is no integer"))?;
        Ok((n + 1).into())
    }
}

/// User and system time of all threads: fields 14 and 15 in proc_pid_stat(5), in hundredths of a second.
fn cpu_seconds() -> Fallible<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat")?;
    let (_, from_third) = stat.rsplit_once(") ").ok_or("/proc/self/stat names no command")?;
    Ok(from_third.split(' ').skip(11).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()? / 100.0)
}

fn main() -> Fallible<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (plan, folder, runs, syncing) = match &arguments[..] {
        [plan, folder, runs, on] if on == "on" => (plan, folder, runs, Syncing::On),
        [plan, folder, runs, off] if off == "off" => (plan, folder, runs, Syncing::Off),
        _ => return Err("usage: step_cost PLAN.json FOLDER RUNS on|off".into()),
    };
    let proposal = Proposal { plan: serde_json::from_slice(&std::fs::read(plan)?)?, bindings: Bindings::default() };
    let (hash, store) = (proposal.hash(), Store::open(folder.as_ref(), syncing)?);
    let origin = plan.clone();
    let row = SubmissionRow { hash, origin, intent: None, plan: None, proposal: Some(hash), at: now() };
    store.add_submission(&row, [], || Ok(()))?;
    let approval = store.approve(hash, intentc_store::Grant { by: "benchmark", lifetime: None })?;
    let approved = approval.covering(&proposal).ok_or("the approval is for another plan")?;
    let locks = (0..runs.parse::<usize>()?).map(|_| store.add_run(hash)).collect::<Result<Vec<_>, _>>()?;

    let (cpu, wall) = (cpu_seconds()?, Instant::now());
    for lock in &locks {
        let report = drive(&approved, &[], Vec::new(), &Counter, &mut store.journal(lock)?, &AtomicBool::new(false))?;
        let counted = report.steps.last().is_some_and(|last| last.result == report.steps.len());
        if report.progress != Progress::Succeeded || !counted {
            return Err(format!("the chain did not count its steps: {:?}", report.steps.last()).into());
        }
    }
    let (wall, cpu) = (wall.elapsed().as_secs_f64(), cpu_seconds()? - cpu);

    for lock in &locks {
        if store.entries(lock.run())?.len() != 2 * proposal.plan.steps.len() {
            return Err("the journal does not hold the start and the end of each step".into());
        }
    }
    println!("{}", json!({ "wall": wall, "cpu": cpu }));
    Ok(())
}
