//! Reads what libtest says about one test.

use intentc_base::shorten;
use intentc_process::{Ending, Finished};

use crate::providers::cargo::Cargo;
use crate::providers::output::{ending, excerpt};
use crate::providers::{Evidence, Finding, Outcome};

const MOST_PANICS: usize = 10;

/// A pass needs a clean exit, and one test passed in both libtest's summary and its log.
pub fn judge(cargo: &Cargo, name: &str, finished: &Finished, log: &str) -> Evidence {
    let stdout = String::from_utf8_lossy(&finished.stdout);
    let summary = stdout.rsplit_once("\ntest result: ").map_or("", |(_, summary)| summary);
    let passed = summary.starts_with("ok. 1 passed; 0 failed; 0 ignored; 0 measured;") && log == format!("ok {name}\n");
    let say = |outcome, what: &str| Evidence::new(outcome, format!("`{name}` {what}"));
    let ended = ending(finished.ending, cargo.timeout);
    let complaints = || {
        let stderr = String::from_utf8_lossy(&finished.stderr);
        excerpt(
            &stderr.lines().filter(|line| !line.contains("`--logfile` is deprecated")).collect::<Vec<_>>().join("\n"),
        )
    };
    match finished.ending {
        Ending::Exited(0) if passed => say(Outcome::Pass, "passed"),
        Ending::Exited(0) if log.starts_with("ignored") => {
            say(Outcome::Error, "did not run: it is ignored").with_help("remove its `#[ignore]`")
        }
        Ending::Exited(0) => say(Outcome::Error, "gave no result: its process exited before the test was over")
            .with_help("a test must return, not call `process::exit`"),
        Ending::TimedOut | Ending::OutputLimit => say(Outcome::Error, &ended),
        _ if log.starts_with("failed") => say(Outcome::Fail, "failed").with_findings(failure(cargo, name, &stdout)),
        _ if stdout.contains("running 1 test\n") => {
            say(Outcome::Fail, &format!("failed: its process {ended}")).with_findings(complaints())
        }
        _ => say(Outcome::Error, &format!("did not run: its process {ended}")).with_findings(complaints()),
    }
}

/// The panics in a failed test's captured output and libtest's note on them or, if there are none, its end.
pub fn failure(cargo: &Cargo, name: &str, stdout: &str) -> Vec<Finding> {
    let captured = stdout.split_once(&format!("---- {name} stdout ----\n")).map_or("", |(_, rest)| rest);
    let captured = captured.rsplit_once("\nfailures:\n").map_or(captured, |(captured, _)| captured);
    // In a whole program's output, the next failure's follows.
    let captured = captured.split_once("\n\n---- ").map_or(captured, |(own, _)| own);
    let mut findings = Vec::new();
    let mut lines = captured.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some((file, line, column)) = panic_place(line) {
            let ends = |line: &str| {
                let notes = ["stack backtrace:", "note: run with `RUST_BACKTRACE", "note: panic did not contain"];
                panic_place(line).is_some() || notes.iter().any(|note| line.starts_with(note))
            };
            let message: Vec<_> = std::iter::from_fn(|| lines.next_if(|line| !ends(line))).collect();
            let shown: Vec<_> = message.iter().take(60).map(|line| shorten(line, 1000)).collect();
            findings.push(cargo.finding(shown.join("\n").trim_end().to_owned(), file, line, column));
        } else if let Some((file, line, column)) =
            line.strip_prefix("note: test did not panic as expected at ").and_then(place)
        {
            findings.push(cargo.finding("the test did not panic as expected".to_owned(), file, line, column));
        } else if line.starts_with("note: panic did not contain") {
            findings.extend(excerpt(&[line].into_iter().chain(lines.by_ref().take(20)).collect::<Vec<_>>().join("\n")));
            break;
        }
    }
    // Earlier panics may have been caught.
    findings.drain(..findings.len().saturating_sub(MOST_PANICS));
    if findings.is_empty() { excerpt(captured) } else { findings }
}

fn panic_place(line: &str) -> Option<(&str, usize, usize)> {
    place(line.strip_prefix("thread '")?.split_once(" panicked at ")?.1.strip_suffix(':')?)
}

fn place(text: &str) -> Option<(&str, usize, usize)> {
    let (rest, column) = text.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some((file, line.parse().ok()?, column.parse().ok()?))
}
