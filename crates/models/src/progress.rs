//! Progress on stderr: a bar on a terminal, and otherwise a plain line now and then.

use std::cell::Cell;
use std::fmt::Display;
use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const BETWEEN_LINES: Duration = Duration::from_secs(10);

pub(crate) struct Progress {
    bar: ProgressBar,
    last_line: Cell<Instant>,
}

pub(crate) fn note(line: impl Display) {
    // A closed stderr is no reason to stop.
    let _ = writeln!(std::io::stderr(), "{line}");
}

impl Progress {
    pub(crate) fn bytes(task: &str, total: u64) -> Self {
        Self::new(task, total, "{msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left")
    }

    pub(crate) fn tokens(task: &str, total: u64) -> Self {
        Self::new(task, total, "{msg} {wide_bar} {pos}/{len} tokens, {eta} left")
    }

    fn new(task: &str, total: u64, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are constants");
        let bar = ProgressBar::new(total).with_style(style).with_message(task.to_owned());
        if bar.is_hidden() {
            note(format_args!("{task}..."));
        }
        Self { bar: bar.with_finish(ProgressFinish::AndClear), last_line: Cell::new(Instant::now()) }
    }

    pub(crate) fn advance(&self, amount: u64) {
        self.set(self.bar.position() + amount);
    }

    pub(crate) fn set(&self, done: u64) {
        self.bar.set_position(done);
        if self.bar.is_hidden() && self.last_line.get().elapsed() >= BETWEEN_LINES {
            self.last_line.set(Instant::now());
            note(format_args!("{}: {}%", self.bar.message(), done * 100 / self.bar.length().unwrap_or(0).max(1)));
        }
    }
}
