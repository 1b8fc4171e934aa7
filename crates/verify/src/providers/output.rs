//! Puts a program's ending and output into words.

use std::time::Duration;

use intentc_base::{counted, shorten};
use intentc_process::Ending;

use crate::providers::Finding;

const LINES: usize = 30;

/// Completes a sentence about a program.
pub fn ending(ending: Ending, timeout: Duration) -> String {
    match ending {
        Ending::Exited(status) => format!("exited with status {status}"),
        Ending::Signalled(signal) => format!("was ended by signal {signal}"),
        Ending::TimedOut => format!("timed out after {} s", timeout.as_secs_f64()),
        Ending::OutputLimit => "was stopped for printing too much".to_owned(),
    }
}

/// A colon and the line that best says what went wrong, if there is one.
pub fn reason(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    let line = text.lines().find_map(|line| line.strip_prefix("error: ")).or_else(|| text.trim().lines().last());
    line.map(|line| format!(": {}", shorten(line.trim(), 300))).unwrap_or_default()
}

/// The end of some output as a finding, unless it is blank.
pub fn excerpt(text: &str) -> Vec<Finding> {
    let mut lines: Vec<_> = text.trim().lines().rev().take(LINES).map(|line| shorten(line, 500)).collect();
    lines.reverse();
    let finding = Finding { message: lines.join("\n"), file: None, line: None, column: None };
    if lines.is_empty() { Vec::new() } else { vec![finding] }
}

pub fn how_many(number: usize, noun: &str) -> String {
    if number == 0 { format!("no {noun}s") } else { counted(number, noun) }
}
