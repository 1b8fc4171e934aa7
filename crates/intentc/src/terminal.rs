//! Talking to a person, on standard error. With no terminal, nothing waits.

use std::io::{IsTerminal, Write};

use intentc_base::printable;

pub fn is_attended() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

pub fn tell(lines: impl IntoIterator<Item = String>) {
    let mut errors = std::io::BufWriter::new(std::io::stderr().lock());
    drop(lines.into_iter().try_for_each(|line| writeln!(errors, "{}", printable(&line))));
}

/// `None` if the person gives no answer.
pub fn ask(prompt: &str) -> Option<String> {
    drop(write!(std::io::stderr(), "{prompt} "));
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).ok()?;
    Some(line.trim().to_owned()).filter(|answer| !answer.is_empty())
}

pub fn confirm(prompt: &str) -> bool {
    ask(&format!("{prompt} [y/N]")).is_some_and(|answer| matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}
