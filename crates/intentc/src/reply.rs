//! What a command has to say, as text and as JSON, and the one place that prints it.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use intentc_base::{Diagnostic, Diagnostics, printable};
use intentc_engine::{Error, ErrorKind};
use intentc_verify::Conclusion;
use serde_json::{Map, Value, json};

use crate::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Refused = 1,
    Usage = 2,
    Waiting = 3,
    Environment = 4,
}

impl From<Conclusion> for Exit {
    fn from(conclusion: Conclusion) -> Exit {
        match conclusion {
            Conclusion::Passed => Exit::Done,
            Conclusion::Waiting => Exit::Waiting,
            Conclusion::Unavailable => Exit::Environment,
            Conclusion::Failed => Exit::Refused,
        }
    }
}

pub struct Reply {
    pub exit: Exit,
    members: Map<String, Value>,
    lines: Vec<String>,
    diagnostics: Diagnostics,
    /// What to do next. It is printed last, after any diagnostics.
    advice: Vec<String>,
    is_spoken: bool,
}

impl Reply {
    pub fn new(exit: Exit) -> Reply {
        Reply {
            exit,
            members: Map::new(),
            lines: Vec::new(),
            diagnostics: Diagnostics::default(),
            advice: Vec::new(),
            is_spoken: false,
        }
    }

    /// Of a command that has printed all that it had to.
    pub fn spoken() -> Reply {
        Reply { is_spoken: true, ..Reply::new(Exit::Done) }
    }

    /// Adds the members of a JSON object.
    pub fn with(mut self, members: Value) -> Reply {
        if let Value::Object(members) = members {
            self.members.extend(members);
        }
        self
    }

    /// Adds those of `members` that are not there, so that scripts find them on failure too.
    pub fn with_defaults(mut self, members: Value) -> Reply {
        for (key, value) in members.as_object().into_iter().flatten() {
            self.members.entry(key).or_insert_with(|| value.clone());
        }
        self
    }

    pub fn saying(mut self, lines: impl IntoIterator<Item = String>) -> Reply {
        self.lines.extend(lines);
        self
    }

    pub fn noting(mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Reply {
        self.diagnostics.extend(diagnostics);
        self
    }

    pub fn advising(mut self, advice: impl IntoIterator<Item = String>) -> Reply {
        self.advice.extend(advice);
        self
    }

    pub fn print(mut self, format: Format) -> ExitCode {
        let printed = match format {
            _ if self.is_spoken => Ok(()),
            Format::Json => {
                self.members.insert("diagnostics".to_owned(), json!(self.diagnostics));
                print_lines(&[format!("{:#}", Value::Object(self.members))])
            }
            Format::Text | Format::Mermaid => print_lines(&self.lines).and_then(|()| {
                let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
                for diagnostic in self.diagnostics.iter() {
                    drop(writeln!(std::io::stderr(), "{}\n", diagnostic.render(colour)));
                }
                print_lines(&self.advice)
            }),
        };
        match printed {
            Err(fault) if fault.kind() != std::io::ErrorKind::BrokenPipe => {
                drop(writeln!(std::io::stderr(), "error: cannot write the output: {fault}"));
                ExitCode::from(Exit::Environment as u8)
            }
            _ => ExitCode::from(self.exit as u8),
        }
    }
}

fn print_lines(lines: &[String]) -> std::io::Result<()> {
    let mut output = std::io::BufWriter::new(std::io::stdout().lock());
    lines.iter().try_for_each(|line| writeln!(output, "{}", printable(line)))?;
    output.flush()
}

impl From<Error> for Reply {
    fn from(Error { kind, diagnostics }: Error) -> Reply {
        Reply::new(if kind == ErrorKind::Refused { Exit::Refused } else { Exit::Environment }).noting(diagnostics)
    }
}
