//! The library's side of `benchmarks/load.py`: FOLDER INTENT THREADS RUNS. The intent has one input, `id`.

use intentc::{Failure, Runtime, Status, json};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [folder, intent, threads, runs] = <[String; 4]>::try_from(Vec::from_iter(std::env::args().skip(1)))
        .map_err(|_| "give FOLDER INTENT THREADS RUNS")?;
    let (threads, runs): (usize, usize) = (threads.parse()?, runs.parse()?);
    let runtime = Runtime::open(folder, "", |call| Err(Failure::refused(call.op)))?;
    let submit = |id: usize| {
        let plan = runtime.validate(&intent, &[("id", json!(id.to_string()))])?;
        runtime.run(runtime.approve(plan, "benchmark")?).map(|run| assert_eq!(run.status(), Status::Succeeded))
    };
    std::thread::scope(|scope| {
        let share = |first: usize| scope.spawn(move || (first..runs).step_by(threads).try_for_each(submit));
        Vec::from_iter((0..threads).map(share))
            .into_iter()
            .try_for_each(|thread| thread.join().expect("every run succeeds"))
    })?;
    Ok(())
}
