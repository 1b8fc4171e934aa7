//! Runs all that `cargo test` would: whole test programs, with or without libtest's harness, and the doctests.

use std::collections::{BTreeMap, BTreeSet};

use intentc_process::Finished;

use super::suite::Binary;
use super::{launch, run};
use crate::providers::cargo::Cargo;
use crate::providers::output::{ending, excerpt};
use crate::providers::{Evidence, Outcome, Stopped, error};

/// How many failures of a whole program are run again alone, for their assertions.
const FAILURES_EXPLAINED: usize = 10;
/// Keeps the command line within the system's bound. Any more are run again, and their first verdict stands.
const MOST_SKIPPED: usize = 2000;

/// The verdicts on a program's tests, but for those that are `judged` already.
pub fn run_program(cargo: &Cargo, binary: &Binary, judged: BTreeSet<&str>) -> Result<Vec<(String, Evidence)>, Stopped> {
    if !binary.has_harness {
        let finished = binary.launch.program().run().map_err(|cause| error(cause.to_string()))?;
        return Ok(vec![(binary.place(), by_exit(cargo, &finished, &finished.stderr))]);
    }
    let rest: Vec<&String> = binary.tests.iter().filter(|name| !judged.contains(name.as_str())).collect();
    if rest.is_empty() {
        return Ok(Vec::new());
    }
    let skips = judged.iter().take(MOST_SKIPPED).flat_map(|name| ["--skip", name]);
    let (finished, log) = launch(cargo, binary, &skips.chain(["--exact"]).collect::<Vec<_>>())?;
    let results: BTreeMap<&str, &str> = log.lines().filter_map(|line| Some((line.rsplit(' ').next()?, line))).collect();
    let mut explained = 0..FAILURES_EXPLAINED;
    let verdict = |name: &String| {
        let (outcome, what) = match results.get(name.as_str()) {
            Some(line) if line.starts_with("ok ") => (Outcome::Pass, "passed"),
            Some(line) if line.starts_with("ignored") => (Outcome::Skip, "is ignored"),
            Some(_) => (Outcome::Fail, "failed"),
            None => (Outcome::Error, "gave no result"),
        };
        let mut findings = match outcome {
            Outcome::Fail => super::report::failure(cargo, name, &String::from_utf8_lossy(&finished.stdout)),
            _ => Vec::new(),
        };
        if findings.is_empty() && matches!(outcome, Outcome::Fail | Outcome::Error) && explained.next().is_some() {
            findings = run(cargo, binary, name).map(|alone| alone.findings).unwrap_or_default();
        }
        (binary.describe(name), Evidence::new(outcome, format!("`{name}` {what}")).with_findings(findings))
    };
    let mut verdicts: Vec<_> = rest.into_iter().map(verdict).collect();
    if !finished.succeeded() && verdicts.iter().all(|(_, one)| matches!(one.outcome, Outcome::Pass | Outcome::Skip)) {
        verdicts.push((binary.place(), by_exit(cargo, &finished, &finished.stderr)));
    }
    Ok(verdicts)
}

/// A doctest's name holds its line, which does not last, so they are judged as one. `None` if there are none.
pub fn run_doctests(cargo: &Cargo) -> Result<Option<(String, Evidence)>, Stopped> {
    let libraries =
        cargo.metadata()?.packages.iter().filter_map(|package| Some((&package.name, package.has_doctests()?)));
    let (with, without): (Vec<_>, Vec<_>) = libraries.partition(|(_, has_doctests)| *has_doctests);
    if with.is_empty() {
        return Ok(None);
    }
    // `--doc` takes no heed of `doctest = false`.
    let excluded = without.iter().flat_map(|(name, _)| ["--exclude", name]);
    let selection = cargo.selection.iter().map(String::as_str).chain(excluded);
    let finished = cargo.run(&["test", "--doc", "--no-fail-fast"].into_iter().chain(selection).collect::<Vec<_>>())?;
    let stdout = String::from_utf8_lossy(&finished.stdout);
    let any_ran = stdout.lines().any(|line| line.starts_with("test ") && line.ends_with("... ok"));
    let output = if stdout.contains("\nfailures:\n") { &finished.stdout } else { &finished.stderr };
    Ok((any_ran || !finished.succeeded()).then(|| ("the doctests".to_owned(), by_exit(cargo, &finished, output))))
}

fn by_exit(cargo: &Cargo, finished: &Finished, output: &[u8]) -> Evidence {
    let summary = format!("it {}", ending(finished.ending, cargo.timeout));
    match finished.succeeded() {
        true => Evidence::new(Outcome::Pass, summary),
        false => Evidence::new(Outcome::Fail, summary).with_findings(excerpt(&String::from_utf8_lossy(output))),
    }
}
