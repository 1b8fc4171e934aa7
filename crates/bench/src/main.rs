//! Runs a suite of requests on the embedded model, or on the one that `INTENTC_MODEL` names.

use std::path::Path;
use std::process::ExitCode;

use intentc_bench::suite::Suite;
use intentc_bench::{Result, fidelity, speed};
use intentc_models::{DEFAULT_MODEL, ModelSource};

const USAGE: &str = "usage: intentc-bench fidelity SUITE
       intentc-bench speed SUITE STRIDE REQUEST   (every STRIDEth case; start-up is shown beside REQUEST)";

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(cause) => {
            eprintln!("{cause}");
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<bool> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let source = ModelSource::new(std::env::var("INTENTC_MODEL").as_deref().unwrap_or(DEFAULT_MODEL), Path::new("."));
    let states = std::env::current_exe()?.with_file_name("bench-states");
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["fidelity", suite] => fidelity::run(&Suite::read(suite.as_ref())?, &mut source.load(&states)?),
        ["speed", suite, stride, request] => {
            let stride: std::num::NonZeroUsize = stride.parse().map_err(|_| USAGE)?;
            speed::run(&Suite::read(suite.as_ref())?, stride.get(), request, &source, &states).map(|()| true)
        }
        _ => Err(USAGE.into()),
    }
}
